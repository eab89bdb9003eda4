"""Trino's primitives."""

from collections.abc import Callable

from preflight.schema.types import ColumnType
from preflight.sql.dialects.base import SPACES, TIMESTAMP, Dialect
from preflight.sql.dialects.patterns import portable_pattern

_TYPE_NAMES = {
    "numeric": "decimal",
    "float32": "real",
    "float64": "double",
    "text": "varchar",
    "binary": "varbinary",
    "time": "time(6)",
    "timestamp": "timestamp(6)",
    "timestamptz": "timestamp(6) with time zone",
    "array": "json",
    "struct": "json",
}
_SPACES = "U&'" + "".join(f"\\{ord(space):04x}" for space in SPACES) + "'"
_ISO = r"^(.{10})[ T]?([0-9:]*(?:\.[0-9]{1,6})?)0*(?:Z|([+-])([0-9]{2}):?([0-9]{2})?)?$"


class Trino(Dialect):
    name = "trino"
    type_names = _TYPE_NAMES

    def try_cast(self, sql: str, column_type: ColumnType) -> str:
        if column_type.family == "time":
            sql = rf"regexp_replace({sql}, '(\.[0-9]{{6}})0+', '$1')"
        return super().try_cast(sql, column_type)

    def once(self, sql: str, use: Callable[[str], str]) -> str:
        return f"transform(array[{sql}], x -> {use('x')})[1]"

    def matches(self, text: str, regex: str) -> str:
        return f"regexp_like({text}, {self.text(portable_pattern(regex, self.name, whole=True))})"

    def without(self, text: str, regex: str) -> str:
        return f"regexp_replace({text}, {self.text(regex)})"

    def trimmed(self, text: str) -> str:
        return f"trim(both {_SPACES} from {text})"

    def is_finite(self, sql: str) -> str:
        return f"is_finite({sql})"

    def is_finite_moment(self, sql: str) -> str:
        return "true"

    def timestamp_from_iso(self, text: str) -> str:
        # The offset is taken off by hand: Trino's zones end at 14 hours.
        local = self.try_cast("rtrim(x[1] || ' ' || x[2])", TIMESTAMP)
        minutes = "(coalesce(try_cast(x[4] as integer), 0) * 60 + coalesce(try_cast(x[5] as integer), 0))"
        parts = f"split(regexp_replace({text}, '{_ISO}', '$1|$2|$3|$4|$5'), '|')"
        moment = f"date_add('minute', if(x[3] = '-', 1, -1) * {minutes}, {local})"
        return self.once(parts, lambda _: moment)

    def zoned(self, timestamp: str) -> str:
        return f"with_timezone({timestamp}, 'UTC')"

    def unzoned(self, timestamptz: str) -> str:
        return self.cast(f"at_timezone({timestamptz}, 'UTC')", TIMESTAMP)

    def as_text(self, sql: str, found: ColumnType) -> str:
        match found.family:
            case "json" | "array" | "struct":
                return f"json_format(cast({sql} as json))"
            case "binary":
                return f"if(to_utf8(from_utf8({sql})) = {sql}, from_utf8({sql}))"
            case "float":
                return f"if({sql} is not null, format('%s', {sql}))"  # a cast writes 1.5 as 1.5E0
            case "timestamptz":
                return f"({self.as_text(self.unzoned(sql), TIMESTAMP)} || '+00')"
            case "timestamp" | "time":
                return rf"regexp_replace(cast({sql} as varchar), '\.0+$|(\.[0-9]*[1-9])0+$', '$1')"
        return f"cast({sql} as varchar)"

    def text_as_bytes(self, text: str) -> str:
        return f"to_utf8({text})"

    def text_as_json(self, text: str) -> str:
        return f"try(json_parse({text}))"

    def is_false_or_fails(self, condition: str) -> str:
        return f"not coalesce(try(coalesce({condition}, true)), false)"


TRINO = Trino()
