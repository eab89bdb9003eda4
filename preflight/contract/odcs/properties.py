"""Reads the properties of one schema object: columns, their rules, and the key."""

from preflight.contract.odcs.metrics import listed_values
from preflight.contract.odcs.native import Dataset, Property, children, descriptive, node_of
from preflight.contract.odcs.nested import read_nested
from preflight.contract.odcs.options import read_options
from preflight.contract.odcs.quality import read_quality
from preflight.contract.odcs.types import type_of
from preflight.parsing.fields import Fields
from preflight.rules import COLUMN_RULES
from preflight.schema.columns import name_key
from preflight.schema.values import parse_flag, parse_number

_NESTING = ("properties", "items", "map")
_UNDERSTOOD = (
    "name", "physicalName", "description", "logicalType", "physicalType", "logicalTypeOptions", "required", "unique",
    "primaryKey", "primaryKeyPosition", "enum", "deprecated", "quality", "relationships", "customProperties", *_NESTING,
)  # fmt: skip


def properties_of(fields: Fields) -> list[Property]:
    """A column is known by its physical name, which is the one in the data. A measure is no column."""
    found = [child for child in children(fields, "properties", "a property") if child.need("name", "amount")]
    columns = [child for child in found if child.text("semanticType") != "measure"]
    return [
        Property(child, child.text("physicalName") or child.text("name") or "", type_of(child)) for child in columns
    ]


def read_properties(dataset: Dataset) -> None:
    taken = {name_key(column.name) for column in dataset.properties}
    for column in dataset.properties:
        fields = column.fields
        if (logical_name := fields.text("name")) and name_key(logical_name) not in taken:
            column.keys["aliases"] = [logical_name]
            taken.add(name_key(logical_name))
        _read_own(dataset, column)
        read_nested(dataset, column, _read_own)
    _read_key(dataset)


def _read_own(dataset: Dataset, column: Property) -> None:
    column.keys |= {key: column.fields.get(key) for key in ("description", "deprecated")}
    column.keys["meta"] = descriptive(column.fields, _UNDERSTOOD) or None
    _read_flags(dataset, column)
    read_options(dataset, column)
    read_quality(dataset, column)


def _read_flags(dataset: Dataset, column: Property) -> None:
    fields = column.fields
    asked = [(key, key, None) for key in ("required", "unique") if fields.value(key, parse_flag)]
    entries = [getattr(item, "entries", {}).get("value", item) for item in fields.items("enum")]
    values = listed_values(column, entries)
    for key, check, value in [*asked, *([("enum", "allowed", values)] if values else [])]:
        if column.type.family in COLUMN_RULES[check]:
            column.add(check, fields.position_of(key), value=value)
        else:
            reason = f"{key} of {column.name} cannot be checked: the column is {column.type}."
            dataset.skip(key, column.name, reason, fields.position_of(key))


def _read_key(dataset: Dataset) -> None:
    parts = [column for column in dataset.properties if column.fields.value("primaryKey", parse_flag)]
    if not parts:
        return
    position = parts[0].fields.position_of("primaryKey")
    if odd := next((part for part in parts if part.type.family not in COLUMN_RULES["unique"]), None):
        dataset.skip("primary_key", None, f"the key cannot be checked: {odd.name} is {odd.type}.", position)
        return
    places = {part.name: part.fields.value("primaryKeyPosition", parse_number) or -1 for part in parts}
    ordered = sorted(places, key=lambda name: (places[name] < 0, places[name]))
    dataset.keys["primary_key"] = node_of({"value": ordered}, position)
