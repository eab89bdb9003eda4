"""Reads rules, each through its class in the registry."""

from collections.abc import Iterator
from functools import partial

from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Entries
from preflight.rules import ON_COLUMNS, ON_CONTRACTS
from preflight.rules.base import BatchRule, Rule
from preflight.rules.syntax import Form, Syntax
from preflight.schema.columns import Column
from preflight.schema.enforcement import TAKES, parse_action
from preflight.schema.types import UNKNOWN_TYPE
from preflight.schema.values import Tolerance, parse_tolerance
from preflight.text import listed


def column_rules(fields: Fields, column: Column) -> Iterator[Rule]:
    for key, (kind, syntax) in ON_COLUMNS.items():
        if key not in fields.node.entries:
            continue
        if fields.get(key) is None:
            fields.complain(key, f"{key} has no value, so it would check nothing. Give one, or remove it.")
        elif column.type.family in syntax.families:
            yield from _parse(kind, syntax, *_written_at(fields, kind, syntax), column)
        elif column.type != UNKNOWN_TYPE:
            is_length = column.type.family == "text" and f"{key}_length" in ON_COLUMNS
            applies = f"It is for {listed(syntax.families, 'or')} columns."
            applies += f" For its length, use {key}_length." if is_length else ""
            fields.complain(key, f"{key} cannot apply to {column.name}, which is {column.type}. {applies}")


def contract_rules(fields: Fields) -> Iterator[Rule]:
    for key, (kind, syntax) in ON_CONTRACTS.items():
        if syntax.place == "list":
            what = "a rule" if key == "rules" else f"a {kind.name} rule"
            for node in fields.items(key):
                yield from _parse(kind, syntax, Fields(node, what, keys_of(kind, syntax), fields.problems), "value")
        elif fields.get(key) is not None:
            yield from _parse(kind, syntax, *_written_at(fields, kind, syntax))


def keys_of(kind: type[Rule], syntax: Syntax) -> tuple[str, ...]:
    """Those of the long form."""
    return (*syntax.keys, *(() if issubclass(kind, BatchRule) else ("tolerance",)), "action", "description")


def _written_at(fields: Fields, kind: type[Rule], syntax: Syntax) -> tuple[Fields, str]:
    """A rule's keys, and the one that has its value: `min: 1`, or `min: {value: 1, …}`."""
    key = syntax.key
    if isinstance(fields.get(key), Entries) or not syntax.has_short_form:
        return fields.child(key, keys_of(kind, syntax)), "value"
    node, position = fields.node.entries[key], fields.position_of(key)
    return Fields(Entries({key: node}, position, {key: position}), key, None, fields.problems), key


def _parse(
    kind: type[Rule], syntax: Syntax, fields: Fields, value_key: str, on: Column | None = None
) -> Iterator[Rule]:
    for name, key in syntax.keys.items():
        if key.example:
            fields.need(value_key if name == "value" else name, key.example)
    if syntax.one_of and all(fields.get(name) is None for name in syntax.one_of):
        fields.need(syntax.one_of[0], "1")
    takes = tuple(a for a in TAKES["broken_rules"] if not (issubclass(kind, BatchRule) and a == "quarantine"))
    options = {
        "tolerance": fields.value("tolerance", parse_tolerance) or Tolerance(),
        "action": fields.value("action", partial(parse_action, takes=takes)),
        "description": fields.text("description"),
        "position": fields.position,
    }
    if rule := kind.parse(Form(fields, value_key, options, on)):
        yield rule
