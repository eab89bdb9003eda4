"""Finds the errors in a contract that only an engine can see: in its SQL, and in its patterns."""

import re
from collections.abc import Iterator

import duckdb

from preflight.contract.model import Contract
from preflight.contract.parse_columns import UNKNOWN_TYPE
from preflight.contract.rules import Conditional, Pattern, Reconcile, Rule
from preflight.parsing.problems import Problem
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.session import ask, reason_of
from preflight.text import closest


def sql_problems(contract: Contract) -> Iterator[Problem]:
    for rule in contract.declared_rules if contract.columns else ():
        try:
            _validate(rule, contract)
        except ValueError as error:
            name = f"the rule {rule.subject}" if rule.check in ("expect", "reconcile") else rule.check
            yield Problem(rule.position, f"{name} {error}")


def _validate(rule: Rule, contract: Contract) -> None:
    if isinstance(rule, Conditional):
        if (found := _type_of(rule.sql, contract, total=False)) not in (None, "BOOLEAN"):
            raise ValueError(f"gives {found}, not true or false. Compare it with something, as in `amount > 0`.")
    elif isinstance(rule, Reconcile):
        validate_total(rule.value, contract)
    elif isinstance(rule, Pattern):
        try:
            ask(f"select {DUCKDB.matches(DUCKDB.text(''), rule.pattern)}")
        except duckdb.Error as error:
            remedy = "Write it in RE2's syntax, which has no lookahead and no backreference."
            raise ValueError(f"is not a regular expression: {reason_of(error)}. {remedy}") from None


def validate_total(sql: str, contract: Contract) -> None:
    """One side of a `reconcile`. Raises ValueError."""
    found = _type_of(sql, contract, total=True)
    if found and not re.match(r"\w*INT|DECIMAL|DOUBLE|FLOAT", found.replace("INTERVAL", "")):
        raise ValueError(f"compares {sql}, which is {found}. Give a number, such as sum(amount) or count(*).")


def _type_of(sql: str, contract: Contract, *, total: bool) -> str | None:
    """None where a type that it reads has an error of its own."""
    expression = expression_of(sql, contract, total=total)
    columns = {name: contract.by_name[name].type for name in expression.names("column")}
    if UNKNOWN_TYPE in (*columns.values(), *contract.params.values()):
        return None
    if total and not re.search(r"\b(avg|count|count_if|count_star|max|min|sum)\(", expression.template, re.IGNORECASE):
        raise ValueError(f"compares {sql}, which is not a total. Write it like sum({sql}).")
    aliases = {name: f"c{number}" for number, name in enumerate(columns)}
    row = ", ".join(["1", *(f"{DUCKDB.cast('null', columns[name])} as {alias}" for name, alias in aliases.items())])
    params = {name: DUCKDB.cast("null", param_type) for name, param_type in contract.params.items()}
    filled = expression.sql(contract, aliases.__getitem__, params, "cast(null as timestamptz)")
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
            near = closest(word, list(contract.by_name))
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
