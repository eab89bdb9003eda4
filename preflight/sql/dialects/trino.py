"""Trino."""

from collections.abc import Callable

from preflight.schema.types import TIMESTAMP, ColumnType
from preflight.sql.dialects.base import SPACES, STANDARD_FUNCTIONS, Dialect, named_types
from preflight.sql.dialects.duckdb_json import FRACTION, MARK, STRING
from preflight.sql.dialects.patterns import RegexSyntax
from preflight.sql.quoting import quote_name, quote_text

_TYPE_NAMES = {
    "integer16": "smallint", "integer32": "integer", "integer64": "bigint", "numeric": "decimal", "float32": "real",
    "float64": "double", "text": "varchar", "binary": "varbinary", "time": "time(6)", "timestamp": "timestamp(6)",
    "timestamptz": "timestamp(6) with time zone", "array": "json", "struct": "json",
    **{name: name for name in ("boolean", "date", "uuid", "json")},
}  # fmt: skip
_FOUND_TYPES = named_types({
    "int16": "smallint", "int32": "integer", "int64": "bigint", "numeric": "decimal", "float32": "real",
    "float64": "double", "text": "varchar, char", "binary": "varbinary", "time": "time, time with time zone",
    "timestamptz": "timestamp with time zone", "struct": "row, map",
    **{name: name for name in ("boolean", "date", "timestamp", "uuid", "json", "array")},
}) | {"tinyint": ColumnType("integer", 8)}  # fmt: skip
_GREATEST = "array_max(filter(transform({}, {{1}} -> {{2}}), _found -> _found is not null))"
_FUNCTIONS = STANDARD_FUNCTIONS | {
    "strlen:t": "length(to_utf8({0}))",
    "~~:tt": "({0} like {1})",
    "~~*:tt": "(lower({0}) like lower({1}))",
    "isfinite:f": "is_finite({0})",
    **dict.fromkeys(("trunc:n", "trunc:f"), "truncate({0})"),
    "round:f": "round({0})",
    "round_to_even:f": "cast(if(abs({0} - truncate({0})) = 0.5e0, 2 * round({0} / 2), round({0})) as bigint)",
    **{
        f"extract {part}": f"{part}({{0}})"
        for part in ("year", "quarter", "month", "week", "day", "doy", "hour", "minute", "second")
    },
    "extract dow": "mod(day_of_week({0}), 7)",
    "extract isodow": "day_of_week({0})",
    "extract isoyear": "year_of_week({0})",
    "add_days": "date_add('day', {1}, {0})",
    # In two steps, since the amount must fit in 32 bits.
    "add_microseconds": "date_add('millisecond', mod({1} / 1000, 86400000), date_add('day', {1} / 86400000000, {0}))",
    # Trino's own differences stop at milliseconds.
    "microseconds_between": (
        "(date_diff('second', date_trunc('second', {0}), date_trunc('second', {1})) * 1000000"
        " + cast(substr(cast({1} as varchar), -6) as bigint) - cast(substr(cast({0} as varchar), -6) as bigint))"
    ),
    "from_epoch_us": "cast(at_timezone(from_unixtime_nanos(cast({0} as decimal(30,0)) * 1000), 'UTC') as timestamp(6))",
    # It also takes text, as a lake's table stores JSON. A fraction would pass through a double, unless it is a string.
    "json_root": (
        f"try(json_parse(regexp_replace(format('%s', {{0}}), '({STRING})|({FRACTION})',"
        f""" _number -> coalesce(_number[1], '"' || {MARK} || _number[2] || '"'))))"""
    ),
    "json_in_text": "{0}",
    "json_member": "element_at(try_cast({0} as map(varchar, json)), {1})",
    "json_item": "element_at(try_cast({0} as array(json)), {1} + 1)",
    "json_is_object": "starts_with(json_format({0}), chr(123))",
    "json_is_array": "starts_with(json_format({0}), '[')",
    "json_scalar": f"ltrim(json_extract_scalar({{0}}, '$'), {MARK})",
    "json_written": f"""regexp_replace(json_format({{0}}), '"' || {MARK} || '([^"]*)"', '$1')""",
    "max_over_items": _GREATEST.format("cast({0} as array(json))"),
    "max_over_members": _GREATEST.format("map_entries(cast({0} as map(varchar, json)))"),
    "member_key": "{0}[1]",
    "member_value": "{0}[2]",
}
_REGEX = RegexSyntax(end=r"\z", most_repeats=None, has_unicode_classes=True)
_SPACES = "U&'" + "".join(f"\\{ord(space):04x}" for space in SPACES) + "'"
_ISO = r"^(.{10})[ T]?([0-9:]*(?:\.[0-9]{1,6})?)0*(?:Z|([+-])([0-9]{2}):?([0-9]{2})?)?$"


class Trino(Dialect):
    name, title = "trino", "Trino"
    type_names, found_types, functions = _TYPE_NAMES, _FOUND_TYPES, _FUNCTIONS
    varchar, materialized = "varchar", ""
    keeps_constraints = False  # its connectors keep no keys, and not all of them keep `not null`
    not_always_stored = ("json", "smallint")  # Iceberg has neither

    def quote(self, name: str) -> str:
        return quote_name(name)

    def text(self, text: str) -> str:
        return quote_text(text)

    def try_cast(self, sql: str, column_type: ColumnType) -> str:
        if column_type.family == "time":
            sql = rf"regexp_replace({sql}, '(\.[0-9]{{6}})0+', '$1')"
        return f"try_cast({sql} as {self.type_name(column_type)})"

    def exact_number(self, sql: str, found: ColumnType) -> str:
        return sql

    def once(self, sql: str, use: Callable[[str], str]) -> str:
        return f"transform(array[{sql}], x -> {use('x')})[1]"

    def matches(self, text: str, regex: str) -> str:
        return f"regexp_like({text}, {self.text(_REGEX.translate(regex, whole=True))})"

    def search(self, text: str, regex: str) -> str:
        return f"regexp_like({text}, {self.text(_REGEX.translate(regex, whole=False))})"

    def group(self, text: str, regex: str, number: int) -> str:
        return f"regexp_extract({text}, {self.text(regex)}, {number})"

    def without(self, text: str, regex: str) -> str:
        return f"regexp_replace({text}, {self.text(regex)})"

    def trimmed(self, text: str) -> str:
        return f"trim(both {_SPACES} from {text})"

    def is_finite(self, sql: str) -> str:
        return f"is_finite({sql})"

    def is_finite_temporal(self, sql: str) -> str:
        return "true"

    def timestamp_from_iso(self, text: str) -> str:
        # The offset is taken off by hand: Trino's zones end at 14 hours.
        local = self.try_cast("rtrim(x[1] || ' ' || x[2])", TIMESTAMP)
        minutes = "(coalesce(try_cast(x[4] as integer), 0) * 60 + coalesce(try_cast(x[5] as integer), 0))"
        parts = f"split(regexp_replace({text}, '{_ISO}', '$1|$2|$3|$4|$5'), '|')"
        timestamp = f"date_add('minute', if(x[3] = '-', 1, -1) * {minutes}, {local})"
        return self.once(parts, lambda _: timestamp)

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
