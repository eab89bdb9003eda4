"""Reads `slaProperties`: latency is a freshness rule, and the end of life a removal date."""

import re

from preflight.contract.odcs.native import Dataset, Property, children, node_of
from preflight.parsing.fields import Fields
from preflight.rules.freshness import Freshness
from preflight.schema.types import TEMPORAL
from preflight.schema.values import parse_number, parse_span, show_value

_LATENCY = ("latency", "ly", "freshness")
_END_OF_LIFE = ("endoflife", "el")
_ANNOUNCEMENTS = ("generalavailability", "ga", "endofsupport", "es")
_UNITS = {"hr": "h", "hrs": "h"}
_YEARS = ("y", "yr", "yrs", "year", "years")


def read_service_levels(document: Fields, dataset: Dataset, datasets: list[Dataset]) -> None:
    for level in children(document, "slaProperties", "an SLA property"):
        name = level.text("property") or "unnamed"
        elements = level.text("element") or document.text("slaDefaultElement") or ""
        for element in re.split(r", *(?=\w+\.)", elements.strip()):
            owner = next((other for other in datasets if _is_about(other, element)), dataset)
            if owner is not dataset or name.lower() in _ANNOUNCEMENTS:
                continue
            try:
                _read_level(dataset, level, name.lower(), element)
            except ValueError as error:
                dataset.skip("sla", name, f"the service level {name} cannot be checked: {error}", level.position)


def _is_about(dataset: Dataset, element: str) -> bool:
    return dataset.is_called(element.partition(".")[0]) if "." in element else bool(element and dataset.find(element))


def _read_level(dataset: Dataset, level: Fields, name: str, element: str) -> None:
    value = level.text("value") or ""
    if name in _END_OF_LIFE:
        dataset.keys["deprecated"] = node_of({"remove_after": value[:10]}, level.position)
        return
    if name not in _LATENCY:
        raise ValueError("one batch does not show it.")
    column, unit = _dated_column(dataset, element), (level.text("unit") or "").lower()
    span = f"{show_value(parse_number(value) * 365)}d" if unit in _YEARS else value + _UNITS.get(unit, unit)
    if span.startswith("P") and "M" not in span.partition("T")[0]:  # ISO 8601, where an M before the T is a month
        span = span[1:].replace("T", "")
    max_age = parse_span(span)
    if "freshness" in dataset.keys:
        dataset.rules.append(Freshness(column.name, (column.name,), max_age, position=level.position))
    else:
        dataset.keys["freshness"] = node_of({"column": column.name, "max_age": span}, level.position)


def _dated_column(dataset: Dataset, element: str) -> Property:
    if not element:
        raise ValueError(f"it names no element. Add `element: {dataset.name}.<a date or timestamp>`.")
    column = dataset.find(element.partition(".")[2] or element) if _is_about(dataset, element) else None
    if column is None:
        raise ValueError(f"its element {element} is not in the schema.")
    if column.type.family not in TEMPORAL:
        raise ValueError(f"{column.name} is {column.type}, not a date or a timestamp.")
    return column
