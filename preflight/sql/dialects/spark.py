"""Apache Spark 4, and Databricks. The SQL means the same with ANSI mode on or off.

There is no time, UUID or JSON type, so those are text: a time has all six digits of its fraction, and so sorts rightly.
"""

from collections.abc import Callable

from preflight.schema.types import TIMESTAMP, ColumnType
from preflight.sql.dialects.base import SPACES, STANDARD_FUNCTIONS, UNICODE_SPACES, Dialect, backslashed, named_types
from preflight.sql.dialects.patterns import RegexSyntax

_TYPE_NAMES = {
    "integer16": "smallint", "integer32": "int", "integer64": "bigint", "numeric": "decimal", "float32": "float",
    "float64": "double", "timestamp": "timestamp_ntz", "timestamptz": "timestamp",
    **{name: name for name in ("boolean", "date", "binary")},
    **dict.fromkeys(("text", "time", "uuid", "json", "array", "struct"), "string"),
}  # fmt: skip
_FOUND_TYPES = named_types({
    "int16": "smallint, short", "int32": "int, integer", "int64": "bigint, long", "numeric": "decimal",
    "float32": "float", "float64": "double", "text": "string, varchar, char", "timestamp": "timestamp_ntz",
    "timestamptz": "timestamp, timestamp_ltz", "struct": "struct, map", "json": "variant",
    **{name: name for name in ("boolean", "date", "binary", "array")},
}) | {"tinyint": ColumnType("integer", 8), "byte": ColumnType("integer", 8)}  # fmt: skip
_EPOCH = "timestamp_ntz '1970-01-01 00:00:00'"
_FIELDS = ("year({0})", "month({0})", "day({0})", "hour({0})", "minute({0})", "second({0})")
_EXACT = ("ii", "in", "ni", "nn")


def _or_error(result: str, why: str) -> str:
    """Without ANSI mode an integer would wrap, and a division by zero would be null and so pass."""
    return f"coalesce({result}, case when {{0}} is not null and {{1}} is not null then raise_error('{why}') end)"


_FUNCTIONS = STANDARD_FUNCTIONS | {
    **{
        f"{name}:t": f"trim({side} {backslashed(UNICODE_SPACES)} from {{0}})"
        for name, side in (("trim", "both"), ("ltrim", "leading"), ("rtrim", "trailing"))
    },
    "strpos:tt": "instr({0}, {1})",
    "contains:tt": "contains({0}, {1})",
    "starts_with:tt": "startswith({0}, {1})",
    "ends_with:tt": "endswith({0}, {1})",
    "strlen:t": "octet_length({0})",
    "~~:tt": r"({0} like replace({1}, '\\', '\\\\'))",
    "~~*:tt": r"({0} ilike replace({1}, '\\', '\\\\'))",
    **{
        f"{sign}:ii": _or_error(f"try_{name}({{0}}, {{1}})", "integer overflow")
        for sign, name in (("+", "add"), ("-", "subtract"), ("*", "multiply"))
    },
    "out_of_range": "raise_error('out of range: ' || {0})",
    "//:ii": _or_error("{0} div nullif({1}, 0)", "division by zero"),
    **{f"%:{kinds}": _or_error("mod({0}, nullif({1}, 0))", "division by zero") for kinds in _EXACT},
    # Its own `floor` and `ceil` of a float return a bigint, and its `sign` a float.
    **{f"{name}:f": f"if(abs({{0}}) < 1e18, cast({name}({{0}}) as double), {{0}})" for name in ("floor", "ceil")},
    **{f"sign:{kind}": "cast(sign({0}) as int)" for kind in "inf"},
    "isfinite:f": "(abs({0}) < double('inf'))",
    **dict.fromkeys(("trunc:n", "trunc:f"), "({0} - mod({0}, 1))"),
    "round:f": "round({0})",
    "round_to_even:f": "cast(rint({0}) as bigint)",
    **{f"extract {part}": f"{part}({{0}})" for part in ("year", "quarter", "month", "day", "hour", "minute", "second")},
    "extract week": "weekofyear({0})",
    "extract doy": "dayofyear({0})",
    "extract dow": "(dayofweek({0}) - 1)",
    "extract isodow": "(weekday({0}) + 1)",
    "extract isoyear": "extract(yearofweek from {0})",
    "time_to_extract": "cast('1970-01-01 ' || {0} as timestamp_ntz)",
    # `date_trunc` would pass through the session's zone, in which some hours do not exist.
    **{
        f"start_of {unit}": f"cast(trunc(cast({{0}} as date), '{unit}') as timestamp_ntz)"
        for unit in ("year", "quarter", "month", "week")
    },
    **{
        f"start_of {unit}": f"make_timestamp_ntz({', '.join([*_FIELDS[:kept], *'000'][:6])})"
        for kept, unit in enumerate(("day", "hour", "minute", "second"), 3)
    },
    "start_of millisecond": "cast(substr(cast({0} as string), 1, 23) as timestamp_ntz)",
    "from_epoch_us": f"({_EPOCH} + {{0}} * interval '0.000001' second)",
    "json_root": "try_parse_json(cast({0} as string))",
    "json_member": "try_element_at(try_cast({0} as map<string, variant>), {1})",
    "json_item": "try_element_at(try_cast({0} as array<variant>), {1} + 1)",
    "json_is_object": "startswith(to_json({0}), chr(123))",
    "json_is_array": "startswith(to_json({0}), '[')",
    "json_scalar": "cast({0} as string)",
    "json_written": "to_json({0})",
    "max_over_items": "array_max(transform(try_cast({0} as array<variant>), {1} -> {2}))",
    "max_over_members": "array_max(transform(map_entries(try_cast({0} as map<string, variant>)), {1} -> {2}))",
    "member_key": "{0}.key",
    "member_value": "{0}.value",
    "add_days": "date_add({0}, {1})",
    "add_microseconds": "({0} + {1} * interval '0.000001' second)",
    "microseconds_between": "cast(cast({1} - {0} as decimal(20,6)) * 1000000 as bigint)",
}
_REGEX = RegexSyntax(end=r"\z", most_repeats=None, has_unicode_classes=True)


class Spark(Dialect):
    name, title, other_adapters = "spark", "Spark", ("databricks",)
    type_names, found_types, functions = _TYPE_NAMES, _FOUND_TYPES, _FUNCTIONS
    varchar, materialized = "string", ""
    keeps_constraints = False  # only some table formats do, and the others fail once the table is made
    not_always_stored = ()
    stand_ins = dict.fromkeys(("time", "uuid", "json", "array", "struct"), "text")
    has_self_test = True

    def quote(self, name: str) -> str:
        return f"`{name.replace('`', '``')}`"

    def text(self, text: str) -> str:
        return backslashed(text).replace("${", r"\u0024{")  # Spark would put a variable's value there

    def cast(self, sql: str, column_type: ColumnType) -> str:
        if column_type.family == "time":
            return f"rpad({sql} || substr('00:00:00.', length({sql}) + 1), 15, '0')"
        return f"lower({sql})" if column_type.family == "uuid" else super().cast(sql, column_type)

    def try_cast(self, sql: str, column_type: ColumnType) -> str:
        if column_type.family in ("time", "uuid"):
            return self.cast(sql, column_type)
        return f"try_cast({sql} as {self.type_name(column_type)})"

    def once(self, sql: str, use: Callable[[str], str]) -> str:
        return f"transform(array({sql}), x -> {use('x')})[0]"

    def exact_number(self, sql: str, found: ColumnType) -> str:
        return sql

    def matches(self, text: str, regex: str) -> str:
        return f"regexp_like({text}, {self.text(_REGEX.translate(regex, whole=True))})"

    def search(self, text: str, regex: str) -> str:
        return f"regexp_like({text}, {self.text(_REGEX.translate(regex, whole=False))})"

    def group(self, text: str, regex: str, number: int) -> str:
        return f"regexp_extract({text}, {self.text(regex)}, {number})"

    def without(self, text: str, regex: str) -> str:
        return f"regexp_replace({text}, {self.text(regex)}, '')"

    def trimmed(self, text: str) -> str:
        return f"btrim({text}, {self.text(SPACES)})"

    def is_finite(self, sql: str) -> str:
        return self.call("isfinite:f", sql)

    def is_finite_temporal(self, sql: str) -> str:
        return "true"

    def timestamp_from_iso(self, text: str) -> str:
        # An offset is read only after seconds, and a cast to timestamp_ntz would drop it.
        zoned = self.unzoned("try_cast(regexp_replace(x, '^(.{16})([Z+-])', '$1:00$2') as timestamp)")
        local = self.try_cast("x", TIMESTAMP)
        return self.once(text, lambda _: f"if(regexp_like(x, '^.{{16,}}[Z+-]'), {zoned}, {local})")

    def zoned(self, timestamp: str) -> str:
        return f"timestamp_micros({self.call('microseconds_between', _EPOCH, f'({timestamp})')})"

    def unzoned(self, timestamptz: str) -> str:
        return self.call("add_microseconds", _EPOCH, f"unix_micros({timestamptz})")

    def as_text(self, sql: str, found: ColumnType) -> str:
        match found.family:
            case "array" | "struct":
                return f"to_json({sql}, map('ignoreNullFields', 'false', 'timeZone', 'UTC'))"
            case "numeric":
                return f"try_cast({sql} as string)"  # without ANSI mode a cast writes 0E-9
            case "binary":
                return f"try_validate_utf8(cast({sql} as string))"
            case "timestamptz":
                return f"(cast({self.unzoned(sql)} as string) || '+00')"
            case "time":
                return f"regexp_replace({sql}, '[.]?0*$', '')"
        return f"cast({sql} as string)"

    def text_as_bytes(self, text: str) -> str:
        return f"cast({text} as binary)"

    def text_as_json(self, text: str) -> str:
        # Its parser stops at the end of the first value, so the text goes in a list, which must then have only that.
        listed = f"try_parse_json('[' || {text} || ', 0]')"
        return f"case when try_parse_json({text}) is not null and {listed} is not null then {text} end"

    def is_false_or_fails(self, condition: str) -> str:
        return f"not coalesce({condition}, true)"


SPARK = Spark()
