"""Finds columns that are written throughout in another ordinary way. It runs only once a scan has met bad values."""

from collections.abc import Collection

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.local.projection import Projection
from preflight.schema.types import NUMBERS, TEMPORAL, TEXT
from preflight.sql.convert import ValueFormat
from preflight.sql.session import Session


def declared_formats(contract: Contract) -> dict[str, ValueFormat]:
    decimal = contract.read.decimal
    numbers = {c.name: ValueFormat(decimal) for c in contract.columns if decimal and c.type.family in NUMBERS}
    return numbers | {column.name: ValueFormat(formats=column.formats) for column in contract.columns if column.formats}


def detect_formats(
    session: Session, projection: Projection, rows: str, bad: Collection[str]
) -> tuple[dict[str, ValueFormat], list[Finding]]:
    """`bad` are the columns with bad values. What the contract declares is never second-guessed."""
    from preflight.local.detection.dates import date_formats
    from preflight.local.detection.numbers import number_formats

    contract, layout = projection.contract, projection.layout
    declared = declared_formats(contract)
    texts = [
        contract.by_name[name]
        for name, matches in layout.matches.items()
        if name not in declared and all((layout.fields[m.field].type or TEXT).family == "text" for m in matches)
    ]
    numbers = [column for column in texts if column.type.family in NUMBERS]
    dates = [column for column in texts if column.type.family in (*TEMPORAL, "time") and column.name in bad]
    outcomes = list(date_formats(session, projection, rows, dates)) if dates else []
    if any(column.name in bad for column in numbers):
        outcomes += number_formats(session, projection, rows, numbers, bad)
    formats = {name: found for name, found, _ in outcomes if found}
    return formats, [finding for _, _, finding in outcomes if finding]
