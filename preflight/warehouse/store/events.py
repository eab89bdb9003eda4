"""The rows of `_preflight.events`: what happened to each batch. Rows are only ever added, and hold no data values."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

from preflight.findings import Finding, Verdict
from preflight.warehouse.store.format_2 import past_events
from preflight.warehouse.store.tables import EVENTS
from preflight.warehouse.targets.base import Target, literal

Event = Literal["load", "replay", "discard", "supersession", "erasure"]


def record_event(
    db: Target,
    event: Event,
    dataset: str,
    batch_id: str | None = None,
    *,
    owner: str | None = None,
    verdict: Verdict | None = None,
    findings: Iterable[Finding] = (),
    at: datetime | None = None,
) -> None:
    """Call it in the transaction that does the thing. `owner` defaults to that of the dataset's latest event."""
    if owner is None:
        where = f"dataset = {literal(dataset)} and owner is not null"
        latest = db.rows(f"select owner from {db.name(EVENTS)} where {where} order by happened_at desc limit 1")
        owner = latest[0][0] if latest else None
    # No subjects: that of an undeclared column is a data value where a file has lost its header.
    checks = sorted({finding.check for finding in findings})
    row = {"happened_at": at or datetime.now(UTC), "event": event, "dataset": dataset, "owner": owner}
    db.insert_values(EVENTS, [{**row, "batch_id": batch_id, "verdict": verdict, "checks": checks}])


def first_verdicts(db: Target, store_format: int, dataset: str) -> dict[str, Verdict]:
    """Each batch's verdict on arrival, by id."""
    return dict(_read(db, store_format, dataset, "load"))


def discarded_from(db: Target, store_format: int, dataset: str) -> set[str]:
    """The ids of the batches of which anything was discarded."""
    return {batch_id for batch_id, _ in _read(db, store_format, dataset, "discard")}


def _read(db: Target, store_format: int, dataset: str, event: Event) -> list[tuple[str, Verdict]]:
    where = f"dataset = {literal(dataset)}"
    if store_format < 2:
        found = past_events(db, where) if store_format else []
        return [(row["batch_id"], row["verdict"]) for row in found if row["event"] == event]
    return db.rows(f"select batch_id, verdict from {db.name(EVENTS)} where {where} and event = {literal(event)}")
