"""Finds the errors in a contract's SQL that only an engine can see. Each function raises ValueError."""

import re

import duckdb

from preflight.schema.columns import Schema
from preflight.schema.types import NUMBERS, UNKNOWN_TYPE, ColumnType
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.session import ask, reason_of
from preflight.text import closest


def validate_condition(sql: str, schema: Schema) -> None:
    if (found := _type_of(sql, schema, total=False)) not in (None, "BOOLEAN"):
        raise ValueError(f"returns {found}, not true or false. Compare it with something, as in `amount > 0`.")


def validate_pattern(pattern: str) -> None:
    try:
        ask(f"select {DUCKDB.matches(DUCKDB.text(''), pattern)}")
    except duckdb.Error as error:
        remedy = "Write it in RE2's syntax, which has no lookahead and no backreference."
        raise ValueError(f"is not a regular expression: {reason_of(error)}. {remedy}") from None


def aggregate_type(sql: str, schema: Schema) -> ColumnType:
    """The type of one number that is computed over a batch."""
    name = _type_of(sql, schema, total=True)
    if (found := DUCKDB.column_type(name or "double")).family not in NUMBERS:
        raise ValueError(f"compares {sql}, which is {name}. Give a number, such as sum(amount) or count(*).")
    return found


def _type_of(sql: str, schema: Schema, *, total: bool) -> str | None:
    """None where a type that it reads has an error of its own."""
    expression = expression_of(sql, schema, total=total)
    columns = {name: schema.by_name[name].type for name in expression.names("column")}
    if UNKNOWN_TYPE in (*columns.values(), *schema.params.values()):
        return None
    if total and not re.search(r"\b(avg|count|count_if|count_star|max|min|sum)\(", expression.template, re.IGNORECASE):
        raise ValueError(f"compares {sql}, which is not a total. Write it like sum({sql}).")
    aliases = {name: f"c{number}" for number, name in enumerate(columns)}
    row = ", ".join(["1", *(f"{DUCKDB.cast('null', columns[name])} as {alias}" for name, alias in aliases.items())])
    params = {name: DUCKDB.cast("null", param_type) for name, param_type in schema.params.items()}
    filled = expression.sql(schema, aliases.__getitem__, params.__getitem__, "cast(null as timestamp)")
    try:
        found: str = ask(f"select typeof({filled}) from (select {row})")
    except duckdb.Error as error:
        names = {alias: name for name, alias in aliases.items()}
        reason = re.sub(r"\bc[0-9]+\b", lambda alias: names.get(alias[0], alias[0]), reason_of(error))
        raise ValueError(f"cannot run: {reason}. Fix it, or add a cast.") from None
    if "'" in filled and not total:
        _try_constants(f"with empty as materialized (select {row}) select ({filled}) is null from empty", sql)
    for word in expression.names("word"):
        # Beside no text column, a bare word can only be a column's name mistyped.
        if not any(column_type.family in ("text", "json") for column_type in columns.values()):
            near = closest(word, list(schema.by_name))
            raise ValueError(
                f"names {word}, which is not a column. {f'Did you mean {near}?' if near else 'Declare it.'}"
            )
    return found


def _try_constants(query: str, sql: str) -> None:
    """A date or a pattern that is wrong in itself would otherwise fail on every row, and hold them all."""
    try:
        ask(query)
    except duckdb.Error as error:
        reason = reason_of(error)
        named = re.findall(r"""["']([^"']+)["']""", reason) or reason.split(": ")[1:]
        if any(text in literal for text in named for literal in re.findall("'([^']+)'", sql)):
            raise ValueError(f"cannot run: {reason}. Fix that value.") from None
