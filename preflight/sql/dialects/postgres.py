"""PostgreSQL. It has no cast that may fail, so each is guarded by a test of the value."""

from collections.abc import Callable

from preflight.schema.types import ColumnType
from preflight.sql.dialects.base import SPACES, STANDARD_FUNCTIONS, Dialect, named_types
from preflight.sql.dialects.patterns import RegexSyntax
from preflight.sql.quoting import quote_name, quote_text

_TYPE_NAMES = {
    "integer16": "smallint", "integer32": "integer", "integer64": "bigint", "float32": "real",
    "float64": "double precision", "binary": "bytea", "json": "jsonb", "array": "jsonb", "struct": "jsonb",
    **{name: name for name in ("numeric", "text", "boolean", "date", "time", "timestamp", "timestamptz", "uuid")},
}  # fmt: skip
_FOUND_TYPES = named_types({
    "int16": "smallint", "int32": "integer", "int64": "bigint", "float32": "real", "float64": "double precision",
    "text": "text, character varying, character, bpchar, name, citext", "binary": "bytea", "json": "json, jsonb",
    "time": "time without time zone, time with time zone", "timestamp": "timestamp without time zone",
    "timestamptz": "timestamp with time zone",
    **{name: name for name in ("numeric", "boolean", "date", "uuid", "array", "struct")},
})  # fmt: skip
_FUNCTIONS = STANDARD_FUNCTIONS | {
    "strlen:t": "octet_length({0})",
    "~~:tt": "({0} like {1} escape '')",
    "~~*:tt": "({0} ilike {1} escape '')",
    "isfinite:f": "(abs({0}) < 'infinity')",
    **dict.fromkeys(("trunc:n", "trunc:f"), "trunc({0})"),
    "round:f": "(sign({0}) * floor(abs({0}) + 0.5))",
    "round_to_even:f": "cast({0} as bigint)",
    **{
        f"extract {part}": f"cast(floor(extract({part} from {{0}})) as bigint)"
        for part in "year quarter month week day doy hour minute second dow isodow isoyear".split()  # noqa: SIM905
    },
    "add_days": "({0} + {1})",
    "add_microseconds": "({0} + {1} * interval '1 microsecond')",
    "microseconds_between": "cast(extract(epoch from {1} - {0}) * 1000000 as bigint)",
    "from_epoch_us": "(timestamp 'epoch' + cast({0} || ' microseconds' as interval))",
    "json_root": "cast({0} as jsonb)",
    "json_member": "({0} -> {1})",
    "json_item": "({0} -> {1})",
    "json_is_object": "(jsonb_typeof({0}) = 'object')",
    "json_is_array": "(jsonb_typeof({0}) = 'array')",
    "json_scalar": "(jsonb_build_array({0}) ->> 0)",
    "json_written": "cast({0} as text)",
    "max_over_items": "(select max({2}) from jsonb_array_elements({0}) as items ({1}))",
    "max_over_members": "(select max({2}) from jsonb_each({0}) as {1})",
    "member_key": "{0}.key",
    "member_value": "{0}.value",
    "in_byte_order": '({0} collate "C")',
    "stored_record": "cast({0} as jsonb)",
}
_REGEX = RegexSyntax(end=r"\Z", most_repeats=255, has_unicode_classes=False)
# The sizes between which a number becomes a float that is neither zero nor infinite.
_FLOAT_RANGE = {32: "7.0064924e-46 and 3.4028235677e38", 64: "2.4703282292062328e-324 and 1.7976931348623158e308"}

# JSON is valid if replacing strings (by \1), other scalars and then innermost containers (by \2) leaves one mark.
_JSON_ESCAPE = (
    r'["\\/bfnrt]|u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]{4}'
)
_JSON_STRING = rf'"(?:[^"\\\u0001-\u001f]|\\(?:{_JSON_ESCAPE}))*"'
_JSON_SCALAR = r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,4})?"
_MARKS = r"[\u0001\u0002]"
_JSON_CONTAINER = rf"\[(?:{_MARKS}(?:,{_MARKS})*)?\]|\{{(?:\u0001:{_MARKS}(?:,\u0001:{_MARKS})*)?\}}"


class Postgres(Dialect):
    name, title = "postgres", "PostgreSQL"
    type_names, found_types, functions = _TYPE_NAMES, _FOUND_TYPES, _FUNCTIONS
    varchar, materialized, keeps_constraints = "varchar", "materialized ", True
    not_always_stored = ()

    def quote(self, name: str) -> str:
        return quote_name(name)

    def text(self, text: str) -> str:
        return quote_text(text)

    def try_cast(self, sql: str, column_type: ColumnType) -> str:
        number = "cast(cast(x as text) as numeric)"  # through text, or a float would keep only 15 digits
        match column_type.family:
            case "integer":
                limit = 2 ** (column_type.stored_bits - 1)
                fits = f"{number} between {-limit} and {limit - 1}"
            case "numeric":
                precision, scale = column_type.stored_digits
                fits = f"abs({number}) < 1e{precision - scale}"
            case "float":
                fits = f"abs({number}) between {_FLOAT_RANGE[column_type.stored_bits]} or {number} = 0"
            case _:
                return self.cast(sql, column_type)
        return self.once(sql, lambda x: f"case when {fits} then {self.cast(x, column_type)} end")

    def once(self, sql: str, use: Callable[[str], str]) -> str:
        return f"(select {use('x')} from (select {sql} as x offset 0) as once)"

    def exact_number(self, sql: str, found: ColumnType) -> str:
        return f"nullif({sql}, 'NaN')" if found.family == "numeric" else sql

    def matches(self, text: str, regex: str) -> str:
        return f"({text} ~ {self.text(_REGEX.translate(regex, whole=True))})"

    def search(self, text: str, regex: str) -> str:
        return f"({text} ~ {self.text(_REGEX.translate(regex, whole=False))})"

    def is_finite_temporal(self, sql: str) -> str:
        return self.is_finite(sql)

    def group(self, text: str, regex: str, number: int) -> str:
        return f"(regexp_match({text}, {self.text(regex)}))[{number}]"

    def without(self, text: str, regex: str) -> str:
        return f"regexp_replace({text}, {self.text(regex)}, '', 'g')"

    def trimmed(self, text: str) -> str:
        return f"btrim({text}, E'{SPACES.encode('unicode_escape').decode().replace('xa0', 'u00a0')}')"

    def is_finite(self, sql: str) -> str:
        return f"({sql} > '-infinity' and {sql} < 'infinity')"  # NaN is above infinity

    def timestamp_from_iso(self, text: str) -> str:
        year, month, day = (f"cast(substr(x, {start}, {size}) as integer)" for start, size in ((1, 4), (6, 2), (9, 2)))
        is_real_day = f"extract(day from make_date({year}, {month}, 1) + {day} - 1) = {day}"
        timestamp = (
            f"case when x ~ '^.{{16,}}[Z+-]' then {self.unzoned('cast(x as timestamptz)')}"
            " else cast(x as timestamp) end"
        )
        guarded = f"case when {month} between 1 and 12 then case when {is_real_day} then {timestamp} end end"
        return self.once(text, lambda _: guarded)

    def zoned(self, timestamp: str) -> str:
        return f"timezone('UTC', {timestamp})"

    def unzoned(self, timestamptz: str) -> str:
        return f"timezone('UTC', {timestamptz})"

    def as_text(self, sql: str, found: ColumnType) -> str:
        match found.family:
            case "array" | "struct":
                return f"cast(to_jsonb({sql}) as text)"
            case "binary":
                return f"convert_from({sql}, 'UTF8')"
            case "float":
                return rf"regexp_replace(cast({sql} as text), '^(-?[0-9]+)$', '\1.0')"
            case "timestamptz":
                return f"(cast({self.unzoned(sql)} as text) || '+00')"
        return f"cast({sql} as text)"

    def text_as_bytes(self, text: str) -> str:
        return f"convert_to({text}, 'UTF8')"

    def text_as_json(self, text: str) -> str:
        marked = f"regexp_replace(regexp_replace(x, '{_JSON_STRING}', chr(1), 'g'), '{_JSON_SCALAR}', chr(2), 'g')"
        first = self.without(marked, r"[ \t\r\n]")
        step = f"select regexp_replace(rest, '{_JSON_CONTAINER}', chr(2), 'g') from steps"
        steps = f"with recursive steps (rest) as (select {first} union {step})"
        is_json = f"x !~ '{_MARKS}' and exists ({steps} select from steps where rest in (chr(1), chr(2)))"
        return self.once(text, lambda x: f"case when {is_json} then cast({x} as jsonb) end")

    def is_false_or_fails(self, condition: str) -> str:
        return f"not coalesce({condition}, true)"


POSTGRES = Postgres()
