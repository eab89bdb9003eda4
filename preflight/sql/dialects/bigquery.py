"""BigQuery. It has one integer and one float, no UUID, and no sizes in a cast, so ranges are tested before a cast."""

from collections.abc import Callable

from preflight.schema.types import TIMESTAMP, ColumnType
from preflight.sql.dialects.base import (
    SPACES,
    STANDARD_FUNCTIONS,
    UNICODE_SPACES,
    UNITS,
    Dialect,
    backslashed,
    named_types,
)
from preflight.sql.dialects.patterns import with_only_group

_TYPE_NAMES = {
    "numeric": "bignumeric", "float64": "float64", "text": "string", "uuid": "string", "boolean": "bool",
    "binary": "bytes", "date": "date", "time": "time", "timestamp": "datetime", "timestamptz": "timestamp",
    **dict.fromkeys(("integer16", "integer32", "integer64"), "int64"),
    **dict.fromkeys(("json", "array", "struct"), "json"),
}  # fmt: skip
_FOUND_TYPES = named_types({
    "int64": "int64, integer", "numeric": "numeric, bignumeric", "float64": "float64, float", "text": "string",
    "boolean": "bool, boolean", "binary": "bytes", "timestamp": "datetime", "timestamptz": "timestamp",
    "struct": "struct, record", **{name: name for name in ("date", "time", "json", "array")},
})  # fmt: skip
_PARTS = {name: name for name in ("year", "quarter", "month", "day", "hour", "minute", "second", "isoyear")}
_KEY = """if(starts_with({0}, '"'), json_value({0}), {0})"""  # `json_keys` quotes an odd one
_FUNCTIONS = STANDARD_FUNCTIONS | {
    **{f"{name}:t": f"{name}({{0}}, {backslashed(UNICODE_SPACES)})" for name in ("trim", "ltrim", "rtrim")},
    **{f"{name}:tt": f"{name}({{0}}, {{1}})" for name in ("trim", "ltrim", "rtrim", "ends_with")},
    "strlen:t": "byte_length({0})",
    "~~:tt": r"({0} like replace({1}, '\\', '\\\\'))",
    "~~*:tt": r"(lower({0}) like replace(lower({1}), '\\', '\\\\'))",
    "split_part:tt+": "case when {0} is not null then coalesce(split({0}, {1})[safe_ordinal({2})], '') end",
    "out_of_range": "error('out of range: ' || cast({0} as string))",
    "//:ii": "div({0}, {1})",
    **dict.fromkeys(("floor:i", "ceil:i"), "{0}"),
    "isfinite:f": "not (is_inf({0}) or is_nan({0}))",
    **dict.fromkeys(("trunc:n", "trunc:f"), "trunc({0})"),
    "round:f": "round({0})",
    "round_to_even:f": "cast(if(abs({0} - trunc({0})) = 0.5, 2 * round({0} / 2), {0}) as int64)",
    "boolean_as_integer": "cast({0} as int64)",
    "decimal_literal": "bignumeric '{0}'",
    **{
        f"extract {name}": f"extract({part} from {{0}})"
        for name, part in (_PARTS | {"week": "isoweek", "doy": "dayofyear"}).items()
    },
    "extract dow": "(extract(dayofweek from {0}) - 1)",
    "extract isodow": "(mod(extract(dayofweek from {0}) + 5, 7) + 1)",
    **{f"start_of {unit}": f"datetime_trunc({{0}}, {unit.replace('week', 'isoweek')})" for unit in UNITS},
    "add_days": "date_add({0}, interval {1} day)",
    "add_months": "datetime_add({0}, interval {1} month)",
    "add_microseconds": "datetime_add({0}, interval {1} microsecond)",
    "microseconds_between": "datetime_diff({1}, {0}, microsecond)",
    "from_epoch_us": "datetime(timestamp_micros({0}), 'UTC')",
    "json_root": "{0}",
    **dict.fromkeys(("json_member", "json_item"), "{0}[{1}]"),
    "json_is_object": "(json_type({0}) = 'object')",
    "json_is_array": "(json_type({0}) = 'array')",
    "json_scalar": "json_value({0})",
    "json_written": "to_json_string({0})",
    "max_over_items": "(select max({2}) from unnest(json_query_array({0})) as {1})",
    "max_over_members": "(select max({2}) from unnest(json_keys({0}, 1)) as {1})",
    "member_key": _KEY,
    "member_value": f"{{1}}[{_KEY}]",
    "before_point": "split({0}, '.')[safe_offset(0)]",
    "join_texts": "array_to_string([{1}], {0})",
    "partition_by_float": "cast({0} as string)",
}
del _FUNCTIONS["like_escape:ttt"]
_NUMERIC_SCALE, _NUMERIC_WHOLE_DIGITS = 9, 29


class BigQuery(Dialect):
    name, title = "bigquery", "BigQuery"
    type_names, found_types, functions = _TYPE_NAMES, _FOUND_TYPES, _FUNCTIONS
    varchar, materialized = "string", ""
    keeps_constraints = False  # it enforces no key
    not_always_stored = ()
    stand_ins = {"uuid": "text", "integer": "integer", "numeric": "numeric"}
    has_self_test = True

    def type_name(self, column_type: ColumnType) -> str:
        if column_type.family != "numeric":
            return super().type_name(column_type)
        precision, scale = column_type.stored_digits
        return "numeric" if scale <= _NUMERIC_SCALE and precision - scale <= _NUMERIC_WHOLE_DIGITS else "bignumeric"

    def quote(self, name: str) -> str:
        return backslashed(name, "`")

    def text(self, text: str) -> str:
        return backslashed(text)

    def cast(self, sql: str, column_type: ColumnType) -> str:
        if column_type.family in ("json", "array", "struct"):
            return "cast(null as json)" if sql == "null" else sql
        return f"lower({sql})" if column_type.family == "uuid" else super().cast(sql, column_type)

    def try_cast(self, sql: str, column_type: ColumnType) -> str:
        match column_type.family:
            case "uuid":
                return self.cast(sql, column_type)
            case "time":
                sql = f"substr({sql} || substr('00:00:00', length({sql}) + 1), 1, 15)"
            case "integer" if column_type.stored_bits < 64:
                limit, value = 2 ** (column_type.stored_bits - 1), f"safe_cast({sql} as int64)"
                return f"if({value} between {-limit} and {limit - 1}, {value}, null)"
            case "numeric":
                precision, scale = column_type.stored_digits
                value = f"round(safe_cast({sql} as bignumeric), {scale})"
                return f"if(abs({value}) < bignumeric '1e{precision - scale}', {self.cast(value, column_type)}, null)"
        return f"safe_cast({sql} as {self.type_name(column_type)})"

    def once(self, sql: str, use: Callable[[str], str]) -> str:
        return f"(select {use('x')} from unnest([{sql}]) as x)"

    def exact_number(self, sql: str, found: ColumnType) -> str:
        return sql

    def matches(self, text: str, regex: str) -> str:
        is_open = regex.rfind(r"\Q") > regex.rfind(r"\E")
        return self.search(text, rf"\A(?:{regex}" + r"\E" * is_open + r")\z")

    def search(self, text: str, regex: str) -> str:
        return f"regexp_contains({text}, {self.text(regex)})"

    def group(self, text: str, regex: str, number: int) -> str:
        return f"regexp_extract({text}, {self.text(with_only_group(regex, number))})"

    def without(self, text: str, regex: str) -> str:
        return f"regexp_replace({text}, {self.text(regex)}, '')"

    def trimmed(self, text: str) -> str:
        return f"trim({text}, {self.text(SPACES)})"

    def is_finite(self, sql: str) -> str:
        return f"({self.call('isfinite:f', sql)})"

    def is_finite_temporal(self, sql: str) -> str:
        return "true"

    def timestamp_from_iso(self, text: str) -> str:
        # The offset is taken off by hand: BigQuery's zones end at 14 hours.
        def part(regex: str) -> str:
            return f"regexp_extract(x, {self.text(regex)})"

        clock = f"coalesce({part('^.{11}([0-9:]+(?:[.][0-9]{1,6})?)')}, '')"
        local = self.try_cast(
            f"substr(x, 1, 10) || ' ' || {clock} || substr('00:00:00', length({clock}) + 1)", TIMESTAMP
        )
        hours, minutes = (f"cast({part(f'^.{{16,}}[+-]{field}')} as int64)" for field in ("(..)", "..:?([0-9]{2})"))
        offset = f"if({self.search('x', '^.{16,}-')}, 1, -1) * (coalesce({hours}, 0) * 60 + coalesce({minutes}, 0))"
        return self.once(text, lambda _: f"safe.datetime_add({local}, interval {offset} minute)")

    def zoned(self, timestamp: str) -> str:
        return f"timestamp({timestamp}, 'UTC')"

    def unzoned(self, timestamptz: str) -> str:
        return f"datetime({timestamptz}, 'UTC')"

    def as_text(self, sql: str, found: ColumnType) -> str:
        match found.family:
            case "json" | "array" | "struct" | "other":
                return f"if({sql} is null, null, to_json_string({sql}))"
            case "binary":
                return f"safe_cast({sql} as string)"
            case "float":
                return rf"regexp_replace(cast({sql} as string), '^(-?[0-9]+)$', '\\1.0')"
            case "timestamptz":
                return f"({self.as_text(self.unzoned(sql), TIMESTAMP)} || '+00')"
            case "timestamp":
                return f"format_datetime('%E4Y-%m-%d %H:%M:%E*S', {sql})"
            case "time":
                return f"format_time('%H:%M:%E*S', {sql})"
        return f"cast({sql} as string)"

    def text_as_bytes(self, text: str) -> str:
        return f"cast({text} as bytes)"

    def text_as_json(self, text: str) -> str:
        return f"safe.parse_json({text})"

    def is_false_or_fails(self, condition: str) -> str:
        return f"not coalesce({condition}, true)"


BIGQUERY = BigQuery()
