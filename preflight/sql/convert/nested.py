"""Values inside JSON. A typed struct or array is read as JSON too, so that every source and engine agrees.

An argument called `json` is SQL that is cheap to repeat, in the form that the dialect's `json_root` returns. A dialect
needs these among its `functions`:

    json_root(stored)                      a column of JSON, made ready to be looked into
    json_member(json, key), json_item(json, index)      null where there is none; JSON's null is not SQL's
    json_is_object(json), json_is_array(json)
    json_scalar(json)                      the text of a number, a boolean or a string, with no quotes
    json_written(json)                     its JSON text
    max_over_items(array, name, sql)       the greatest value of `sql`, in which `name` is an item
    max_over_members(object, name, sql)    likewise, with member_key(name) and member_value(name, object)
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from preflight.schema.columns import Column, Schema
from preflight.schema.paths import Path, Step
from preflight.schema.types import NUMBERS, TEXT
from preflight.sql.convert import Converted, ValueFormat, convert, is_empty_text
from preflight.sql.convert.fast_path import fast_cast, fast_cast_can_fail, fast_regex
from preflight.sql.convert.temporal import truncated
from preflight.sql.dialects.base import Dialect
from preflight.sql.dialects.duckdb import DUCKDB

Use = Callable[[str], str]


class Reading(NamedTuple):
    """A `Converted` whose `bad` is as short as it can be, since a contract may have hundreds of fields."""

    value: str
    empty: str
    bad: str


def inside(dialect: Dialect, stored: str, steps: Path, use: Use) -> str:
    """`use` of the value at the steps of a JSON column, and null where there is no object or array to look in.

    An absent key is null. Over an array's items, it is the greatest result, which must be text or a number.
    """
    return dialect.let(dialect.call("json_root", stored), lambda json: _at(dialect, json, steps, use))


def _at(dialect: Dialect, json: str, steps: Path, use: Use) -> str:
    if not steps:
        return use(json)
    if steps[0] is None:
        item = f"_item_{len(steps)}"
        found = dialect.call("max_over_items", json, item, _at(dialect, item, steps[1:], use))
    else:
        found = dialect.let(_child(dialect, json, steps[0]), lambda child: _at(dialect, child, steps[1:], use))
    return f"case when {_can_take(dialect, json, steps[0])} then {found} end"


def obstacle(dialect: Dialect, json: str, steps: Path) -> str:
    """The JSON text of the value that a path runs into and cannot enter; null if there is none."""
    written = f"nullif({dialect.call('json_written', json)}, 'null')"
    if not steps[1:]:
        return f"case when not {_can_take(dialect, json, steps[0])} then {written} end"
    further = dialect.let(_child(dialect, json, steps[0]), lambda child: obstacle(dialect, child, steps[1:]))
    return f"case when {_can_take(dialect, json, steps[0])} then {further} else {written} end"


def reach(dialect: Dialect, json: str, steps: Path, taken: int = 0) -> str:
    """Twice the number of steps that a value has, plus one if it stops at an object that lacks the next key.

    So a path is missing from a batch if the greatest reach of its rows is odd.
    """
    if not steps:
        return str(2 * taken)
    step, stopped = steps[0], 2 * taken + isinstance(steps[0], str)
    if step is None:
        item = f"_item_{len(steps)}"
        further = dialect.call("max_over_items", json, item, reach(dialect, item, steps[1:], taken + 1))
    else:
        further = dialect.let(
            _child(dialect, json, step),
            lambda child: f"case when {child} is not null then {reach(dialect, child, steps[1:], taken + 1)} end",
        )
    return f"case when {_can_take(dialect, json, step)} then coalesce({further}, {stopped}) else {2 * taken} end"


def undeclared(dialect: Dialect, json: str, keys: Collection[str], use: Use) -> str:
    """The greatest `use` of the values under an object's other keys."""
    key, value = (dialect.call(part, "_member", json) for part in ("member_key", "member_value"))
    other = f"case when {key} not in ({', '.join(map(dialect.text, keys))}) then {use(value)} end"
    found = dialect.call("max_over_members", json, "_member", other)
    return f"case when {dialect.call('json_is_object', json)} then {found} end"


def text_of(dialect: Dialect, json: str) -> str:
    """A string without its quotes, null for null, and the JSON text of anything else."""
    written, scalar = dialect.call("json_written", json), dialect.call("json_scalar", json)
    return f"case when {_is_nested(dialect, json)} then {written} else {scalar} end"


def with_converted(dialect: Dialect, json: str, column: Column, schema: Schema, use: Callable[[Reading], str]) -> str:
    """`use` of a JSON value as the column's type. It converts as the value of a key at the top of a record does."""
    family, is_nested, scalar = column.type.family, _is_nested(dialect, json), dialect.call("json_scalar", json)
    written = dialect.call("json_written", json)

    def of_text(text: str, decimal: str | None = None) -> str:
        raw, keeps = truncated(dialect, text) if column.truncate else text, schema.keeps_blanks_in(column)
        value_format = ValueFormat(decimal, column.formats)
        found = convert(dialect, raw, TEXT, column.type, value_format, schema.null_values, keep_blanks=keeps)
        return use(Reading(*found, "false" if family == "text" else found.bad))

    if family not in ("json", "array", "struct"):
        plain = of_text(scalar) if family == "text" else dialect.let(scalar, of_text)
        if schema.decimal_mark and family in NUMBERS:  # a bare number has no format
            formatted = dialect.let(scalar, lambda text: of_text(text, schema.decimal_mark))
            plain = f"case when substr({written}, 1, 1) = '\"' then {formatted} else {plain} end"
        bad = use(Reading(dialect.cast("null", column.type), "false", "true"))
        shortcuts = _when_plain(json, column, schema, use) if dialect is DUCKDB else ""
        return f"case {shortcuts}when {is_nested} then {bad} else {plain} end"
    if family != "json" and not column.within:
        return dialect.let(text_of(dialect, json), of_text)
    # A field's value is only ever tested for null. It is not read from a string, where no rule below it could look.
    empty = f"(not coalesce({is_nested}, false) and {is_empty_text(dialect, scalar, schema.null_values)})"
    fits = f"not {empty}" if family == "json" else _can_take(dialect, json, None if family == "array" else "")
    found = Converted(f"case when {fits} then {'1' if column.within else dialect.text_as_json(written)} end", empty)
    return use(Reading(*found, "false" if family == "json" else found.bad))


def _when_plain(json: str, column: Column, schema: Schema, use: Callable[[Reading], str]) -> str:
    """The branches that spare most values the exact conversion."""
    value_format = ValueFormat(schema.decimal_mark, column.formats)
    if (regex := fast_regex(column.type, value_format)) is None or schema.null_values:
        return ""
    value = fast_cast(f"""trim({json}, '"')""", column.type, value_format)
    is_plain = DUCKDB.matches(json, f'"?(?:{regex})"?') + f" and {value} is not null" * fast_cast_can_fail(column.type)
    empty = use(Reading(DUCKDB.cast("null", column.type), "true", "false"))
    filled = use(Reading(value, "false", "false"))
    return f"when {is_plain} then {filled} when coalesce({json}, 'null') = 'null' then {empty} "


def value_of(dialect: Dialect, field: Column, schema: Schema, column: Use) -> str:
    """A field that is in no array, as its type; null where it is empty or bad. `column` returns SQL for a name."""

    def value(json: str) -> str:
        return with_converted(dialect, json, field, schema, lambda found: found.value)

    return dialect.cast(inside(dialect, column(str(field.within[0])), field.within[1:], value), field.type)


def is_present(dialect: Dialect, path: Path, column: Use) -> str:
    """1 where a path from a column has its last key or index, even with null; otherwise null."""
    return inside(dialect, column(str(path[0])), path[1:], lambda json: f"case when {json} is not null then 1 end")


def _child(dialect: Dialect, json: str, step: Step) -> str:
    if isinstance(step, str):
        return dialect.call("json_member", json, dialect.text(step))
    return dialect.call("json_item", json, str(step))


def _can_take(dialect: Dialect, json: str, step: Step) -> str:
    return dialect.call("json_is_object" if isinstance(step, str) else "json_is_array", json)


def _is_nested(dialect: Dialect, json: str) -> str:
    return f"({_can_take(dialect, json, '')} or {_can_take(dialect, json, None)})"
