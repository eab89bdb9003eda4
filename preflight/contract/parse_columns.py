"""Reads one entry of `columns`, and the rules written on it."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from preflight.contract.model import Alias, Column, Deprecation
from preflight.contract.rules import (
    Allowed,
    Bound,
    Conditional,
    Length,
    Pattern,
    References,
    Required,
    Rule,
    Shift,
    Unique,
)
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Entries, Items, Node, Scalar, plain
from preflight.parsing.problems import Problem
from preflight.schema.date_formats import parse_format
from preflight.schema.enforcement import TAKES, parse_action
from preflight.schema.types import COMPARABLE, FAMILIES, NUMBERS, ORDERED, TEMPORAL, ColumnType, parse_type
from preflight.schema.values import (
    Tolerance,
    parse_count,
    parse_date,
    parse_factor,
    parse_flag,
    parse_tolerance,
    parse_value,
)
from preflight.text import listed

# Each rule that a column takes, and the families it applies to.
COLUMN_RULES = {
    "required": FAMILIES,
    "empty_only_when": FAMILIES,
    "unique": (*COMPARABLE, "binary"),
    "allowed": COMPARABLE,
    "min": ORDERED,
    "max": ORDERED,
    "min_length": ("text",),
    "max_length": ("text",),
    "pattern": ("text",),
    "references": COMPARABLE,
    "max_shift": NUMBERS,
}
COLUMN_KEYS = (
    "name", "type", "description", "unit", "format", "aliases", "may_be_absent", "deprecated", "meta", *COLUMN_RULES,
)  # fmt: skip
UNKNOWN_TYPE = ColumnType("other")  # stands in for a type that has an error, so that other errors are still found


def parse_column(node: Node, problems: list[Problem]) -> tuple[Column, list[Rule]] | None:
    fields = Fields(node, "a column", COLUMN_KEYS, problems)
    fields.need("name", "amount")
    fields.need("type", "text")
    name, column_type = fields.value("name", _column_name), fields.value("type", parse_type) or UNKNOWN_TYPE
    if name is None:
        return None
    column = Column(
        name,
        column_type,
        description=fields.text("description"),
        unit=fields.text("unit"),
        formats=_formats(fields, column_type),
        aliases=tuple(alias for item in fields.items("aliases") if (alias := _alias(fields, item))),
        may_be_absent=bool(fields.value("may_be_absent", parse_flag)),
        deprecated=parse_deprecation(fields, ("remove_after", "replaced_by")),
        meta=parse_meta(fields),
        position=node.position,
        key_positions=fields.node.key_positions,
    )
    checks = [check for check in COLUMN_RULES if fields.get(check) is not None]
    for check in COLUMN_RULES:
        if check in fields.node.entries and check not in checks:
            fields.complain(check, f"{check} has no value, so it would check nothing. Give one, or remove it.")
    return column, [rule for check in checks if (rule := _column_rule(fields, check, column))]


def parse_meta(fields: Fields) -> Any:
    node = fields.get("meta")
    return None if node is None else plain(node)


def parse_deprecation(fields: Fields, keys: tuple[str, ...]) -> Deprecation | None:
    node = fields.get("deprecated")
    if node is None or isinstance(node, Scalar):
        return Deprecation() if fields.value("deprecated", parse_flag) else None
    deprecated = fields.child("deprecated", keys)
    return Deprecation(deprecated.value("remove_after", parse_date), deprecated.text("replaced_by"))


def long_form(fields: Fields, key: str, keys: tuple[str, ...]) -> tuple[Fields, str]:
    """Where a rule's value stands: `min: 1`, or `min: {value: 1, …}`."""
    if isinstance(fields.get(key), Entries):
        return fields.child(key, ("value", *keys)), "value"
    node, position = fields.node.entries[key], fields.position_of(key)
    return Fields(Entries({key: node}, position, {key: position}), key, None, fields.problems), key


def rule_options(fields: Fields, *, on_batch: bool = False) -> dict[str, Any]:
    """The keys that every rule shares, as arguments for its class."""
    takes = tuple(action for action in TAKES["broken_rules"] if not (on_batch and action == "quarantine"))
    return {
        "tolerance": fields.value("tolerance", parse_tolerance) or Tolerance(),
        "action": fields.value("action", partial(parse_action, takes=takes)),
        "description": fields.text("description"),
        "position": fields.position,
    }


def _column_name(text: str) -> str:
    if not text.strip():
        raise ValueError("a column's name cannot be blank.")
    if text.lower() == "_batch_id":
        raise ValueError("preflight load adds _batch_id itself. Leave it out of the contract.")
    return text


def _formats(fields: Fields, column_type: ColumnType) -> tuple[str, ...]:
    if column_type.family in (*TEMPORAL, "time"):
        return fields.values("format", partial(parse_format, family=column_type.family))
    if fields.get("format") is not None and column_type != UNKNOWN_TYPE:
        fields.complain("format", f"format is for dates and times, not {column_type}. For text, use pattern.")
    return ()


def _alias(fields: Fields, node: Node) -> Alias | None:
    if isinstance(node, Scalar):
        name = fields.parsed("aliases", node, _column_name)
        return Alias(name) if name else None
    alias = Fields(node, "an alias", ("name", "until"), fields.problems)
    alias.need("name", "old_name")
    name, until = alias.value("name", _column_name), alias.value("until", parse_date)
    return Alias(name, until) if name else None


def _column_rule(fields: Fields, check: str, column: Column) -> Rule | None:
    if column.type == UNKNOWN_TYPE:
        return None
    if column.type.family not in COLUMN_RULES[check]:
        instead = f"For its length, use {check}_length." if f"{check}:{column.type.family}" in _LENGTH_MEANT else ""
        applies = f"It is for {listed(COLUMN_RULES[check], 'or')} columns. {instead}".strip()
        fields.complain(check, f"{check} cannot apply to {column.name}, which is {column.type}. {applies}")
        return None
    on_batch = check == "max_shift"
    keys = ("action", "description") if on_batch else ("tolerance", "action", "description")
    form, key = long_form(fields, check, (*keys, "exclusive") if check in ("min", "max") else keys)
    if check not in ("required", "unique"):
        form.need(key, "…")
    options = rule_options(form, on_batch=on_batch)
    build = _builder(form, key, check, column)
    return build(check, column.name, (column.name,), **options) if build else None


_LENGTH_MEANT = ("min:text", "max:text")


def _builder(form: Fields, key: str, check: str, column: Column) -> Callable[..., Rule] | None:
    """The rule's class with its own value filled in; None where it is switched off or has an error."""
    typed = partial(parse_value, column_type=column.type)
    match check:
        case "required" | "unique" if form.value(key, parse_flag) is not False:
            return Required if check == "required" else Unique
        case "empty_only_when" if (sql := form.text(key)) is not None:
            return partial(Conditional, sql=sql.strip())
        case "allowed" if isinstance(listing := form.get(key), Items) and listing.items:
            return partial(Allowed, values=tuple(dict.fromkeys(form.values(key, typed))))
        case "allowed" if form.get(key) is not None:
            form.complain(key, "allowed must be a list of one or more values, such as [paid, pending].")
        case "min" | "max" if (bound := form.value(key, typed)) is not None:
            return partial(Bound, value=bound, exclusive=bool(form.value("exclusive", parse_flag)))
        case "min_length" | "max_length" if (length := form.value(key, parse_count)) is not None:
            return partial(Length, length=length)
        case "pattern" if (pattern := form.text(key)) is not None:
            return partial(Pattern, pattern=pattern)
        case "references" if target := form.value(key, _reference):
            return partial(References, dataset=target[0], other_columns=(target[1],))
        case "max_shift" if factor := form.value(key, parse_factor):
            return partial(Shift, factor=factor)
    return None


def _reference(text: str) -> tuple[str, str]:
    if found := re.fullmatch(r"(\w+(?:@[0-9]+)?)\.(.+)", text.strip()):
        return found[1], found[2]
    raise ValueError(f"{text} does not name a dataset and its column. Write it like customers.customer_id.")
