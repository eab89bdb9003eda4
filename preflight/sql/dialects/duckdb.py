"""DuckDB's primitives."""

from preflight.schema.types import ColumnType
from preflight.sql.dialects.base import SPACES, Dialect

_TYPE_NAMES = {
    "numeric": "decimal",
    "float32": "float",
    "float64": "double",
    "text": "varchar",
    "binary": "blob",
    "array": "json",
    "struct": "json",
}
_SPACES = " || ".join(f"chr({ord(space)})" for space in SPACES)
# DuckDB takes NaN, infinity and a trailing comma for JSON.
_LOOSE_JSON = r"""(?is)(?:[^"]|"(?:[^"\\]|\\.)*")*(?:nan|inf|,\s*[\]}]).*"""


class DuckDB(Dialect):
    name = "duckdb"
    type_names = _TYPE_NAMES

    def matches(self, text: str, regex: str) -> str:
        return f"regexp_full_match({text}, {self.text(regex)})"

    def group(self, text: str, regex: str, number: int) -> str:
        if number > 9:  # a single group can be asked for only up to the ninth
            return f"regexp_extract({text}, {self.text(regex)}, {[f'g{n + 1}' for n in range(number)]}).g{number}"
        return super().group(text, regex, number)

    def without(self, text: str, regex: str) -> str:
        return f"regexp_replace({text}, {self.text(regex)}, '', 'g')"

    def trimmed(self, text: str) -> str:
        return f"trim({text}, {_SPACES})"

    def is_blank(self, text: str) -> str:
        # The first character rules out nearly every value, at a fraction of the cost of trimming it.
        return f"case when {text} < '!' or {text} >= chr(160) then {super().is_blank(text)} else false end"

    def is_finite(self, sql: str) -> str:
        return f"isfinite({sql})"

    def timestamp_from_iso(self, text: str) -> str:
        # An offset is read only after seconds.
        whole = f"regexp_replace({text}, '^(.{{16}})([Z+-])', '\\1:00\\2')"
        zoned = self.unzoned(f"try_cast({whole} as timestamptz)")
        has_offset = self.matches(text, ".{16,}[+-].*|.*Z")
        return f"case when {has_offset} then {zoned} else try_cast({text} as timestamp) end"

    def zoned(self, timestamp: str) -> str:
        return f"make_timestamptz(epoch_us({timestamp}))"

    def unzoned(self, timestamptz: str) -> str:
        return f"make_timestamp(epoch_us({timestamptz}))"

    def as_text(self, sql: str, found: ColumnType) -> str:
        match found.family:
            case "binary":
                return f"try(decode({sql}))"
            case "array" | "struct":
                return f"cast(to_json({sql}) as varchar)"
        return f"cast({sql} as varchar)"

    def text_as_bytes(self, text: str) -> str:
        return f"encode({text})"

    def text_as_json(self, text: str) -> str:
        return f"case when not {self.matches(text, _LOOSE_JSON)} then try_cast({text} as json) end"

    def is_false_or_fails(self, condition: str) -> str:
        # Only in a `when` does `b = 0 or a // b > 1` stop at its first half.
        return f"not coalesce(try(case when {condition} then true else {condition} is null end), false)"


DUCKDB = DuckDB()
