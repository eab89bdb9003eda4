"""Finds the parts of a contract that are each well formed but do not fit together."""

from collections.abc import Iterable, Iterator
from typing import Any

from preflight.contract.model import Column, Contract
from preflight.contract.rules import Bound, Freshness, Length, Unique
from preflight.parsing.problems import Position, Problem
from preflight.schema.types import COMPARABLE, TEMPORAL
from preflight.schema.values import show_value
from preflight.text import suggest


def inconsistencies(contract: Contract) -> Iterator[Problem]:
    yield from _repeated_names(contract)
    yield from _empty_ranges(contract)
    yield from _misplaced_rules(contract)
    for column in contract.columns:
        yield from _bad_replacement(contract, column)
    if contract.batch_by is not None:
        yield from unknown_columns(contract, [contract.batch_by], "batch_by", contract.position_of("batch_by"))
    if contract.write == "merge" and "primary_key" not in contract.key_positions:
        yield Problem(contract.position_of("write"), "write: merge needs a key. Add `primary_key: [id]`.")


def unknown_columns(contract: Contract, names: Iterable[str], user: str, position: Position) -> Iterator[Problem]:
    for name in names:
        if contract.columns and name not in contract.by_name:
            remedy = suggest(name, contract.by_name)
            yield Problem(position, f"{user} names {name}, which is not a column of {contract.dataset}. {remedy}")


def _repeated_names(contract: Contract) -> Iterator[Problem]:
    """Letter case does not tell names apart, since it does not in DuckDB or Trino."""
    owners: dict[str, Column] = {}
    for column in contract.columns:
        if (first := owners.setdefault(column.name.lower(), column)) is not column:
            yield Problem(column.position, f"{column.name} is also declared at line {first.position.line}. Keep one.")
    for column in contract.columns:
        for alias in column.aliases:
            first = owners.setdefault(alias.name.lower(), column)
            if first is not column or alias.name == column.name:
                message = f"the alias {alias.name} is already a name of the column {first.name}. Remove one."
                yield Problem(column.position_of("aliases"), message)
    labels = set()
    for rule in contract.declared_rules:
        if rule.check in ("expect", "reconcile") and rule.label in labels:
            yield Problem(rule.position, f"two rules are named {rule.subject}. Rename one.")
        labels.add(rule.label)


def _empty_ranges(contract: Contract) -> Iterator[Problem]:
    limits: dict[str, Any] = {rule.label: rule.value for rule in contract.rules if isinstance(rule, Bound)}
    limits |= {rule.label: rule.length for rule in contract.rules if isinstance(rule, Length)}
    for column in contract.by_name.values():
        for low, high in (("min", "max"), ("min_length", "max_length")):
            least, most = limits.get(f"{low}:{column.name}"), limits.get(f"{high}:{column.name}")
            if least is not None and most is not None and type(least) is type(most) and least > most:
                bounds = f"{low} {show_value(least)} is above {high} {show_value(most)}"
                yield Problem(column.position_of(low), f"{bounds}, so no {column.name} can pass. Swap or fix them.")
        if column.type.length and limits.get(f"max_length:{column.name}", 0) > column.type.length:
            yield Problem(column.position_of("max_length"), f"max_length is above what {column.type} holds. Lower it.")
    for rule in contract.declared_rules:
        if isinstance(rule, Length) and rule.check == "max_length" and (rule.tolerance or rule.action == "warn"):
            found = contract.by_name[rule.columns[0]].type
            if rule.length < (found.length or 0):
                message = f"a lenient max_length would also let through what {found} cannot hold. Make the type text."
                yield Problem(rule.position, message)


def _misplaced_rules(contract: Contract) -> Iterator[Problem]:
    for rule in contract.declared_rules:
        yield from unknown_columns(contract, rule.columns, rule.check, rule.position)
        if len(set(rule.columns)) < len(rule.columns):
            yield Problem(rule.position, f"{rule.check} names a column twice. Keep one.")
        for column in filter(None, map(contract.by_name.get, rule.columns)):
            family = column.type.family
            if isinstance(rule, Freshness) and family not in (*TEMPORAL, "other"):
                yield Problem(rule.position, f"freshness needs a date or a timestamp; {column.name} is {column.type}.")
            if isinstance(rule, Unique) and family not in (*COMPARABLE, "binary", "other"):
                yield Problem(rule.position, f"{column.name} is {column.type}, which cannot be a key. Use another.")


def _bad_replacement(contract: Contract, old: Column) -> Iterator[Problem]:
    name = old.deprecated.replaced_by if old.deprecated else None
    if name is None:
        return
    position = old.position_of("deprecated")
    yield from unknown_columns(contract, [name], "replaced_by", position)
    new = contract.by_name.get(name)
    if new is old:
        yield Problem(position, f"{name} cannot replace itself. Name the new column.")
    elif new and old.unit and new.unit and old.unit != new.unit:
        message = (
            f"{name} is in {new.unit} and {old.name} in {old.unit}, so one cannot be filled from the other. "
            "Leave out replaced_by, and tie them with an `expect` rule."
        )
        yield Problem(position, message)
