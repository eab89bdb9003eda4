"""Snowflake. Its safe casts take only text, and its casts of times to text follow the session's formats."""

import re
from collections.abc import Callable

from preflight.schema.types import TIMESTAMP, ColumnType
from preflight.sql.dialects.base import SPACES, STANDARD_FUNCTIONS, UNICODE_SPACES, Dialect, backslashed, named_types
from preflight.sql.dialects.patterns import among_all_groups, as_posix
from preflight.sql.quoting import quote_name

_TYPE_NAMES = {
    "numeric": "number", "float64": "float", "text": "varchar", "uuid": "varchar", "time": "time(6)",
    "timestamp": "timestamp_ntz(6)", "timestamptz": "timestamp_tz(6)",
    **{name: name for name in ("boolean", "date", "binary")},
    **dict.fromkeys(("integer16", "integer32", "integer64"), "bigint"),
    **dict.fromkeys(("json", "array", "struct"), "variant"),
}  # fmt: skip
_FOUND_TYPES = named_types({
    "numeric": "number, fixed, decimal", "float64": "float, real", "text": "text, varchar",
    "timestamp": "timestamp_ntz", "timestamptz": "timestamp_tz, timestamp_ltz", "json": "variant",
    "struct": "object, map", **{name: name for name in ("boolean", "date", "time", "binary", "array", "uuid")},
})  # fmt: skip
_PARTS = {name: name for name in ("year", "quarter", "month", "day", "hour", "minute", "second")}
# The ISO forms, since the others follow the session's first day of the week.
_PARTS |= {"week": "weekiso", "doy": "dayofyear", "isodow": "dayofweekiso", "isoyear": "yearofweekiso"}
_FUNCTIONS = STANDARD_FUNCTIONS | {
    **{f"{name}:t": f"{name}({{0}}, {backslashed(UNICODE_SPACES)})" for name in ("trim", "ltrim", "rtrim")},
    **{f"{name}:tt": f"{name}({{0}}, {{1}})" for name in ("trim", "ltrim", "rtrim", "contains")},
    "strpos:tt": "charindex({1}, {0})",
    "starts_with:tt": "startswith({0}, {1})",
    "ends_with:tt": "endswith({0}, {1})",
    "strlen:t": "octet_length({0})",
    "~~:tt": "({0} like replace({1}, '!', '!!') escape '!')",
    "~~*:tt": "({0} ilike replace({1}, '!', '!!') escape '!')",
    "out_of_range": "cast('out of range: ' || {0} as number)",
    "//:ii": "cast(({0} - mod({0}, {1})) / {1} as bigint)",  # its own quotient is rounded to six places
    "isfinite:f": "(abs({0}) < cast('inf' as float))",
    **dict.fromkeys(("trunc:n", "trunc:f"), "trunc({0})"),
    "round:f": "round({0})",
    "round_to_even:f": "cast(iff(abs({0} - trunc({0})) = 0.5, 2 * round({0} / 2), round({0})) as bigint)",
    **{f"extract {name}": f"{part}({{0}})" for name, part in _PARTS.items()},
    "extract dow": "mod(dayofweekiso({0}), 7)",
    "start_of week": "dateadd(day, 1 - dayofweekiso({0}), date_trunc('day', {0}))",
    "add_days": "dateadd(day, {1}, {0})",
    "add_months": "dateadd(month, {1}, {0})",
    "add_microseconds": "dateadd(microsecond, {1}, {0})",
    "microseconds_between": "datediff(microsecond, {0}, {1})",
    "from_epoch_us": "to_timestamp_ntz({0}, 6)",
    "json_root": "to_variant({0})",
    **dict.fromkeys(("json_member", "json_item"), "get({0}, {1})"),
    "json_is_object": "is_object({0})",
    "json_is_array": "is_array({0})",
    "json_scalar": "iff(is_varchar({0}), as_varchar({0}), nullif(to_json({0}), 'null'))",
    "json_written": "to_json({0})",
    # `array_max` returns a variant, and dbt's SQL asks only for integers.
    "max_over_items": "cast(array_max(transform(as_array({0}), {1} -> {2})) as integer)",
    "max_over_members": "cast(array_max(transform(object_keys(as_object({0})), {1} varchar -> {2})) as integer)",
    "member_key": "{0}",
    "member_value": "get({1}, {0})",
    # Its `concat_ws` returns null if any text is null.
    "join_texts": "substr(concat({1}), length({0}) + 1)",
    "text_to_join": "coalesce({0} || {1}, '')",
}


class Snowflake(Dialect):
    name, title = "snowflake", "Snowflake"
    type_names, found_types, functions = _TYPE_NAMES, _FOUND_TYPES, _FUNCTIONS
    varchar, materialized = "varchar", ""
    keeps_constraints = False  # it enforces no key
    not_always_stored = ()
    stand_ins = {"uuid": "text", "integer": "numeric"}
    has_self_test = True

    def stored_name(self, name: str) -> str:
        """A user's `select amount` looks for AMOUNT."""
        return name.upper() if re.fullmatch("[A-Za-z_][A-Za-z0-9_$]*", name) else name

    def quote(self, name: str) -> str:
        return quote_name(self.stored_name(name))

    def text(self, text: str) -> str:
        return backslashed(text)

    def cast(self, sql: str, column_type: ColumnType) -> str:
        return f"lower({sql})" if column_type.family == "uuid" else super().cast(sql, column_type)

    def try_cast(self, sql: str, column_type: ColumnType) -> str:
        match column_type.family:
            case "integer":
                limit, value = 2 ** (column_type.stored_bits - 1), f"try_to_decimal(cast({sql} as varchar), 38, 0)"
                return f"case when {value} between {-limit} and {limit - 1} then {value} end"
            case "numeric":
                return "try_to_decimal(cast({} as varchar), {}, {})".format(sql, *column_type.stored_digits)
            case "float":
                return f"try_cast({sql} as float)"
            case "time":
                return f"try_cast(substr({sql} || substr('00:00:00', length({sql}) + 1), 1, 15) as time(6))"
        return self.cast(sql, column_type)

    def once(self, sql: str, use: Callable[[str], str]) -> str:
        return use(sql)

    def exact_number(self, sql: str, found: ColumnType) -> str:
        return sql

    def matches(self, text: str, regex: str) -> str:
        posix, ignores_case = as_posix(regex)
        return f"regexp_like({text}, {self.text(f'({posix})')}, '{'i' if ignores_case else 'c'}')"

    def search(self, text: str, regex: str) -> str:
        posix, ignores_case = as_posix(regex)
        return f"regexp_like({text}, {self.text(f'.*({posix}).*')}, '{'i' if ignores_case else 'c'}s')"

    def group(self, text: str, regex: str, number: int) -> str:
        return f"regexp_substr({text}, {self.text(as_posix(regex)[0])}, 1, 1, 'e', {among_all_groups(regex, number)})"

    def without(self, text: str, regex: str) -> str:
        return f"regexp_replace({text}, {self.text(as_posix(regex)[0])}, '')"

    def trimmed(self, text: str) -> str:
        return f"trim({text}, {self.text(SPACES)})"

    def is_finite(self, sql: str) -> str:
        return self.call("isfinite:f", sql)

    def is_finite_temporal(self, sql: str) -> str:
        return "true"

    def timestamp_from_iso(self, text: str) -> str:
        # The offset is taken off by hand: a cast would drop it. Where a pattern does not match, the text is no number.
        def rewritten(regex: str, replacement: str) -> str:
            return f"regexp_replace({text}, {self.text(regex)}, {self.text(replacement)})"

        local = rewritten("^(.{10})[ T]?([0-9:]*([.][0-9]{1,6})?).*$", r"\1 \2")
        hours, minutes = (
            "coalesce(try_to_decimal({}, 2, 0), 0)".format(rewritten(f"^.{{16,}}([+-]){field}$", r"\1\2"))
            for field in ("([0-9]{2}).*", "..:?([0-9]{2})")
        )
        return f"dateadd(minute, -({hours} * 60 + {minutes}), try_cast(rtrim({local}) as timestamp_ntz(6)))"

    def zoned(self, timestamp: str) -> str:
        return f"cast(to_char({timestamp}, 'YYYY-MM-DD HH24:MI:SS.FF6') || '+00:00' as timestamp_tz(6))"

    def unzoned(self, timestamptz: str) -> str:
        return f"cast(convert_timezone('UTC', {timestamptz}) as timestamp_ntz)"

    def as_text(self, sql: str, found: ColumnType) -> str:
        match found.family:
            case "json" | "array" | "struct":
                return f"to_json({sql})"
            case "binary":
                return f"try_hex_decode_string(hex_encode({sql}))"
            case "float":
                # A cast keeps ten digits. The fewest of these that give the float back are its own.
                texts = [f"cast({sql} as varchar)", *(f"trim(to_char({sql}, '9.{'9' * n}EEEE'))" for n in (14, 15))]
                whens = " ".join(f"when try_cast({text} as float) = {sql} then {text}" for text in texts)
                return f"case {whens} else trim(to_char({sql}, '9.{'9' * 16}EEEE')) end"
            case "timestamptz":
                return f"({self.as_text(self.unzoned(sql), TIMESTAMP)} || '+00')"
            case "timestamp":
                text = f"to_char({sql}, 'YYYY-MM-DD HH24:MI:SS.FF9')"
                return rf"regexp_replace({text}, '([.][0-9]*[1-9])0*$|[.]0*$', '\\1')"
            case "time":
                timestamp = f"timestamp_ntz_from_parts(cast('1970-01-01' as date), {sql})"
                return f"substr({self.as_text(timestamp, TIMESTAMP)}, 12)"
            case "date":
                return f"to_char({sql}, 'YYYY-MM-DD')"
        return f"cast({sql} as varchar)"

    def text_as_bytes(self, text: str) -> str:
        return f"to_binary({text}, 'UTF-8')"

    def text_as_json(self, text: str) -> str:
        return f"case when not {self.matches(text, _LOOSE_JSON)} then try_parse_json({text}) end"

    def is_false_or_fails(self, condition: str) -> str:
        return f"not coalesce({condition}, true)"


# Outside its strings, JSON has none of these. Snowflake also takes bare keys, single quotes, NaN and spare commas.
_LOOSE_JSON = (
    r"""(?s)(?:[^"]|"(?:[^"\\]|\\.)*")*"""
    r"""(?:[^"0-9+\-.,:\[\]{}\sEtruefalsn]|nan|,\s*[,\]}]|\[\s*,|[{]\s*[^"}\s]).*|\s*-?0[0-9].*"""
)

SNOWFLAKE = Snowflake()
