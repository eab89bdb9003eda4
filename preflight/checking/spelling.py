"""Finds columns that are written throughout in another ordinary way. It runs only once a scan has met bad values."""

from collections.abc import Collection

from preflight.checking.projection import Projection
from preflight.checking.report import Finding
from preflight.contract.model import Contract
from preflight.contract.types import MOMENTS, NUMBERS, TEXT
from preflight.sql.convert import Spelling
from preflight.sql.session import Session


def declared_spellings(contract: Contract) -> dict[str, Spelling]:
    decimal = contract.read.decimal
    numbers = {c.name: Spelling(decimal) for c in contract.columns if decimal and c.type.family in NUMBERS}
    return numbers | {column.name: Spelling(formats=column.formats) for column in contract.columns if column.formats}


def detect_spellings(
    session: Session, projection: Projection, rows: str, bad: Collection[str]
) -> tuple[dict[str, Spelling], list[Finding]]:
    """`bad` are the columns with bad values. What the contract declares is never second-guessed."""
    from preflight.checking.date_spelling import date_spellings
    from preflight.checking.number_spelling import number_spellings

    contract, layout = projection.contract, projection.layout
    declared = declared_spellings(contract)
    texts = [
        contract.by_name[name]
        for name, matches in layout.matches.items()
        if name not in declared and all((layout.fields[m.field].type or TEXT).family == "text" for m in matches)
    ]
    numbers = [column for column in texts if column.type.family in NUMBERS]
    moments = [column for column in texts if column.type.family in (*MOMENTS, "time") and column.name in bad]
    outcomes = list(date_spellings(session, projection, rows, moments)) if moments else []
    if any(column.name in bad for column in numbers):
        outcomes += number_spellings(session, projection, rows, numbers, bad)
    spellings = {name: spelling for name, spelling, _ in outcomes if spelling}
    return spellings, [finding for _, _, finding in outcomes if finding]
