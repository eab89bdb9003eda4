"""Turns an ODCS file into one contract for each of its schema objects."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from preflight.contract.model import Contract
from preflight.contract.odcs.heading import heading_of, read_servers
from preflight.contract.odcs.native import Dataset, Property, children, descriptive, node_of, with_custom
from preflight.contract.odcs.properties import properties_of, read_properties
from preflight.contract.odcs.quality import read_quality
from preflight.contract.odcs.relationships import read_relationships
from preflight.contract.odcs.service import read_service_levels
from preflight.contract.odcs.types import open_families
from preflight.contract.parse import parse_contract
from preflight.contract.parse_columns import parse_column
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Node, Scalar
from preflight.parsing.problems import Problem
from preflight.rules.base import Rule

_DOCUMENT_KEYS = (
    "apiVersion", "kind", "id", "name", "version", "status", "description", "schema", "servers", "team", "support",
    "slaProperties", "slaDefaultElement", "customProperties",
)  # fmt: skip
_OBJECT_KEYS = (
    "name", "physicalName", "logicalType", "physicalType", "description", "deprecated", "properties", "quality",
    "relationships", "customProperties",
)  # fmt: skip


def parse_odcs(node: Node, defaults: Sequence[Node], problems: list[Problem]) -> list[Contract]:
    """`defaults` run from outer to inner. Where `problems` gains any, the result only serves to find more."""
    document = Fields(node, "an ODCS contract", None, problems)
    standard = document.text("apiVersion") or "v3"
    if not re.match(r"v?3\b", standard):
        document.complain("apiVersion", f"apiVersion is {standard}, but preflight reads ODCS 3. Convert it to v3.")
        return []
    about = descriptive(document, _DOCUMENT_KEYS)
    datasets = _datasets(document)
    heading = heading_of(document, defaults)
    for dataset in datasets:
        dataset.keys |= heading | {
            "dataset": node_of(dataset.name, dataset.fields.position_of("name")),
            "description": dataset.fields.get("description") or _purpose(document),
            "deprecated": heading["deprecated"] or dataset.fields.get("deprecated"),
            "meta": about | descriptive(dataset.fields, _OBJECT_KEYS) or None,
        }
        read_servers(document, dataset, len(datasets) == 1)
        read_properties(dataset)
        read_quality(dataset, None)
        read_service_levels(document, dataset, datasets)
        for key in (key for key in ("quality", "relationships") if document.get(key)):
            reason = f"the {key} at the top of the file cannot be checked: it belongs on an object or a property."
            dataset.skip(key, None, reason, document.position_of(key))
    for dataset in datasets:
        read_relationships(dataset, datasets)
    return [_contract(document, dataset, defaults) for dataset in datasets]


def _datasets(document: Fields) -> list[Dataset]:
    objects = [found for found in children(document, "schema", "a schema object") if found.need("name", "orders")]
    every = [
        Dataset(found, re.sub(r"[^A-Za-z0-9_]+", "_", found.text("name") or ""), properties_of(found))
        for found in objects
    ]
    datasets = [dataset for dataset in every if dataset.properties]
    if not every:
        document.complain("schema", "has no schema, so there is nothing to check. Add an object with its properties.")
    for bare in (dataset for dataset in every if not dataset.properties):
        reason = f"the schema object {bare.name} has no properties, so there is nothing to check."
        if datasets:
            datasets[0].skip("schema", bare.name, reason, bare.fields.position)
        else:
            bare.fields.complain(None, f"{reason} List its columns under properties.")
    return datasets


def _purpose(document: Fields) -> Node | None:
    node = document.get("description")
    return node if isinstance(node, Scalar) else document.child("description", None).get("purpose")


def _contract(document: Fields, dataset: Dataset, defaults: Sequence[Node]) -> Contract:
    columns, repeated = zip(*map(_column, dataset.properties), strict=True)
    node = node_of(dataset.keys | {"columns": list(columns)}, dataset.fields.position)
    contract = parse_contract(with_custom(with_custom(node, document), dataset.fields), defaults, document.problems)
    rules = [*contract.declared_rules, *(rule for rules in repeated for rule in rules), *dataset.rules]
    takes = {(own.name, own.type): open_families(own.fields, own.type) for own in dataset.properties}
    opened = tuple(replace(c, takes_families=takes.get((c.name, c.type), ())) for c in contract.columns)
    return replace(contract, columns=opened, declared_rules=_named_apart(dict.fromkeys(rules)))


def _column(column: Property) -> tuple[Node, list[Rule]]:
    """The native column with the first rule of each kind, and the rules that repeat a kind."""
    fields, repeated = column.fields, []
    identity = {"name": column.name, "type": str(column.type)}
    first: dict[str, Any] = {}
    for check, form in column.rules:
        if first.setdefault(check, form) is not form:
            parsed = parse_column(node_of(identity | {check: form}, form.position), fields.problems)
            repeated += parsed[1] if parsed else []
    return with_custom(node_of(identity | column.keys | first, fields.position), fields), repeated


def _named_apart(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """Reports, dbt tests and diffs know a rule by its label, so the second of one label gains a number."""
    by_label: dict[str, Rule] = {}
    for rule in rules:
        subject, number = rule.subject, 1
        while rule.label in by_label:
            number += 1
            rule = replace(rule, subject=f"{subject or ''} ({number})".strip())
        by_label[rule.label] = rule
    return tuple(by_label.values())
