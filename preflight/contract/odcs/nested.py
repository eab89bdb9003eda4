"""Reads what a property holds, `properties` and `items`, as `fields` and `items`."""

from collections.abc import Callable
from typing import Any

from preflight.contract.consistency import rule_problems
from preflight.contract.odcs.native import Dataset, Property, children, node_of, with_custom
from preflight.contract.odcs.types import type_of
from preflight.contract.parse import parse_contract
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Node
from preflight.parsing.problems import Problem
from preflight.rules import ON_VALUES
from preflight.rules.quality import Unenforced
from preflight.schema.paths import show_step

Read = Callable[[Dataset, Property], None]  # reads one property's own keys and rules
_HOLDS = {"properties": "struct", "items": "array", "map": None}
_WHY = "it is inside a nested value, where only the rules on one value apply"


def read_nested(dataset: Dataset, column: Property, read: Read) -> None:
    """Version 0.1 skipped these. So they only warn unless the file opts in, and an error in them is then no error."""
    problems: list[Problem] = []
    fields = Fields(column.fields.node, column.fields.what, None, problems)
    keys = _contents(dataset, Property(fields, column.name, column.type), read)
    if not keys:
        return
    keys["nested"] = "warn"
    own = with_custom(node_of(keys, fields.position), fields)
    keys_alone = keys | {"name": column.name, "type": str(column.type)}
    alone = {"dataset": "t", "version": "1.0.0", "owner": "t", "columns": [keys_alone]}
    problems += rule_problems(parse_contract(node_of(alone, fields.position), [], problems))
    if not problems:
        column.keys |= keys
    elif Fields(own, "a column", None, []).text("nested") == "warn":
        reason = f"what {column.name} holds cannot be checked: {problems[0].message}"
        dataset.skip("properties" if "fields" in keys else "items", column.name, reason, problems[0].position)
    else:
        column.fields.problems += problems


def _contents(dataset: Dataset, holder: Property, read: Read) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for key in (key for key in _HOLDS if holder.fields.items(key)):
        found = children(holder.fields, key, "a property")
        if holder.type.family != _HOLDS[key] or (key == "items" and len(found) != 1):
            why = "a map has no fixed fields" if key == "map" else f"it is {holder.type}"
            dataset.skip(
                key,
                holder.name,
                f"the {key} of {holder.name} cannot be checked: {why}.",
                holder.fields.position_of(key),
            )
        elif key == "items":
            keys["items"] = _inner(dataset, holder, found[0], None, read)
        else:
            names = [each.text("physicalName") or each.text("name") for each in found if each.need("name", "city")]
            keys["fields"] = [_inner(dataset, holder, *pair, read) for pair in zip(found, names, strict=False)]
    return keys


def _inner(dataset: Dataset, holder: Property, fields: Fields, key: str | None, read: Read) -> Node:
    own = Property(fields, holder.name + show_step(key), type_of(fields))
    if not (fields.get("logicalType") or fields.get("physicalType")):  # ODCS leaves it open
        family = next((_HOLDS[name] for name in _HOLDS if fields.items(name)), None)
        own.type = own.type._replace(family=family or "json")
    apart = Dataset(dataset.fields, dataset.name, [own])
    read(apart, own)
    unchecked = [(name, fields.position_of(name)) for name in ("relationships",) if fields.items(name)]
    unchecked += [("primaryKey", fields.position)] if (fields.text("primaryKey") or "").lower() == "true" else []
    for rule in apart.rules:
        if isinstance(rule, Unenforced):
            dataset.rules.append(rule)
        else:
            unchecked.append((rule.check, rule.position))
    rules: dict[str, Node] = {}
    for check, form in own.rules:
        if check not in ON_VALUES or rules.setdefault(check, form) is not form:
            unchecked.append((check, form.position))
    for check, position in unchecked:
        dataset.skip(check, own.name, f"{check} of {own.name} cannot be checked: {_WHY}, each once.", position)
    keys = own.keys | {"name": key, "type": str(own.type), "deprecated": None} | rules | _contents(dataset, own, read)
    return with_custom(node_of(keys, fields.position), fields)
