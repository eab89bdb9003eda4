"""Reads `relationships`: foreign keys, on a property or over several."""

import re

from preflight.contract.odcs.native import Dataset, Property, children
from preflight.parsing.fields import Fields
from preflight.rules.keys import References
from preflight.schema.types import COMPARABLE


def read_relationships(dataset: Dataset, datasets: list[Dataset]) -> None:
    for column in (*dataset.properties, None):
        for link in children((column or dataset).fields, "relationships", "a relationship"):
            if link.need("to", "customers.id") and (column or link.need("from", "orders.customer_id")):
                try:
                    _read_link(dataset, datasets, column, link)
                except ValueError as error:
                    subject = column.name if column else ", ".join(link.values("from", str))
                    reason = f"the relationship of {subject} cannot be checked: {error}"
                    dataset.skip("references", subject, reason, link.position)


def _read_link(dataset: Dataset, datasets: list[Dataset], column: Property | None, link: Fields) -> None:
    sources = [column] if column else [_own(dataset, text) for text in link.values("from", str)]
    targets = [_target(datasets, text) for text in link.values("to", str)]
    if odd := next((source for source in sources if source.type.family not in COMPARABLE), None):
        raise ValueError(f"{odd.name} is {odd.type}.")
    if len(sources) == 1:
        for other, name in targets:
            sources[0].add("references", link.position, value=f"{other}.{name}")
    elif len(sources) == len(targets) and len({other for other, _ in targets}) == 1:
        own, others = tuple(source.name for source in sources), tuple(name for _, name in targets)
        dataset.rules.append(References(", ".join(own), own, targets[0][0], others, position=link.position))
    else:
        link.complain("to", "from and to must name as many properties, each of one object. Fix the lists.")


def _split(reference: str) -> tuple[str, str]:
    """The object and the property, each by its name or its id."""
    if "#" in reference:
        raise ValueError(f"{reference} points into another file. Write it like customers.id.")
    if found := re.fullmatch(r"/?schema/([^/]+)/properties/([^/]+)|([^./]+)\.([^./]+)", reference.strip()):
        return found[1] or found[3], found[2] or found[4]
    raise ValueError(f"{reference} does not name an object and one of its own properties.")


def _own(dataset: Dataset, reference: str) -> Property:
    if column := dataset.find(reference) or dataset.find(_split(reference)[1]):
        return column
    raise ValueError(f"{reference} is not a property of {dataset.name}.")


def _target(datasets: list[Dataset], reference: str) -> tuple[str, str]:
    owner, name = _split(reference)
    other = next((dataset for dataset in datasets if dataset.is_called(owner)), None)
    if other is None and "/" not in reference:
        return re.sub(r"\W", "_", owner), name  # another contract of the project may have it
    if other and (column := other.find(name)):
        return other.name, column.name
    raise ValueError(f"{reference} is not in this file.")
