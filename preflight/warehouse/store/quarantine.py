"""The rows of `_preflight.quarantine`: adding them, picking them out, and moving them from one status to another."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from preflight.contract.model import Contract
from preflight.schema.types import TEXT, ColumnType
from preflight.warehouse.store.batches import StoredBatch, read_details, update_batch
from preflight.warehouse.store.events import record_event
from preflight.warehouse.store.tables import BATCHES, FILES, QUARANTINE
from preflight.warehouse.targets.base import Target, literal, literals

STATUSES = ("held", "released", "discarded", "superseded", "emptied")
INTEGER, JSON = ColumnType("integer"), ColumnType("json")


@dataclass(frozen=True)
class Selection:
    """Some of the quarantine. With no `rows` named, all of each batch."""

    batches: Sequence[StoredBatch]
    rows: Collection[int] = ()
    statuses: Collection[str] = ("held",)
    reasons: Collection[str] = ()

    def source(self, db: Target) -> str:
        return f"{db.name(QUARANTINE)} where {self.condition}"

    @property
    def condition(self) -> str:
        in_batches = f"batch_id in ({literals(batch.batch_id for batch in self.batches)})"
        in_rows = f" and row_number in ({literals(self.rows)})" if self.rows else ""
        return f"{in_batches} and status in ({literals(self.statuses)}){in_rows}{for_reasons(self.reasons)}"


def for_reasons(reasons: Collection[str]) -> str:
    """A further condition on a row's `reasons`. Each is a label, such as `max:amount`, or a check alone."""
    texts = [json.dumps(reason, ensure_ascii=False) for reason in reasons]
    texts += [text[:-1] + ":" for text in texts if ":" not in text]
    tests = " or ".join(f"strpos(cast(reasons as varchar), {literal(text)}) > 0" for text in texts)
    return f" and ({tests})" if tests else ""


def hold(db: Target, contract: Contract, batch: StoredBatch, select: str) -> int:
    """Add the rows of a SELECT of `_row`, `reasons` (a list), `record` and `status`. Gives the number of held rows."""
    same: dict[str, object] = {
        "batch_id": batch.batch_id,
        "dataset": batch.dataset,
        "version": batch.version,
        "source": batch.source,
    }
    same |= {"owner": contract.owner, "system": contract.system, "held_at": batch.loaded_at}
    columns = dict.fromkeys((*same, "row_number", "reasons", "record", "status"), TEXT)
    cells = f"{literals(same.values())}, _row, to_json(reasons), record, status"
    added = db.insert(QUARANTINE, columns, f"select {cells} from ({select})")
    return int(db.value(f"select count(row_number) from {Selection([batch]).source(db)}")) if added else 0


def drop_misread(db: Target, batch: StoredBatch) -> None:
    """For rows that were split wrongly, and are about to be held again as their kept file is now read."""
    db.execute(f"delete from {Selection([batch]).source(db)} and row_number is not null")


def set_status(db: Target, selection: Selection, status: str) -> int:
    return db.execute(f"update {db.name(QUARANTINE)} set {_becomes(literal(status))} where {selection.condition}")


def settle(db: Target, batch: StoredBatch, outcomes: str) -> None:
    """Give held rows their new `status`, and new `reasons` unless null, from a SELECT of `_row` and those two."""
    table = db.name(QUARANTINE)
    with db.send({"_row": INTEGER, "_status": TEXT, "_reasons": TEXT}, outcomes) as sent:
        db.execute(
            f"update {table} set {_becomes('_status')}, reasons = coalesce(_reasons::json, reasons) from {sent}"
            f" where {Selection([batch]).condition} and row_number = _row"
            " and (_status <> 'held' or _reasons <> reasons::text)"
        )


def supersede(db: Target, batches: Sequence[StoredBatch], by: str, at: datetime | None = None) -> None:
    """A blocked attempt to correct one of these batches gives way too, or a replay would add its rows to theirs."""
    if not batches:
        return
    named = literals(batch.batch_id for batch in batches)
    attempts = f"replaces in ({named}) and verdict = 'block' and superseded_by is null"
    where = f"(batch_id in ({named}) or {attempts}) and batch_id <> {literal(by)}"
    for dataset, batch_id in db.rows(f"select dataset, batch_id from {db.name(BATCHES)} where {where}"):
        record_event(db, "supersession", dataset, batch_id, at=at)
    db.execute(f"update {db.name(BATCHES)} set superseded_by = {literal(by)} where {where}")
    db.execute(
        f"update {db.name(QUARANTINE)} set {_becomes(literal('superseded'))} where status = 'held'"
        f" and batch_id in (select batch_id from {db.name(BATCHES)} where superseded_by = {literal(by)})"
    )


def overtake_snapshots(db: Target, batches: Sequence[StoredBatch]) -> None:
    """Once a snapshot is in the table, no row of an earlier one can be."""
    standing = max(batch.place for batch in batches if batch.is_live and not batch.is_blocked)
    if earlier := [batch for batch in batches if batch.place < standing]:
        set_status(db, Selection(earlier), "superseded")


def discard(db: Target, selection: Selection, *, purge: bool) -> None:
    """Give up on the selected held rows. `purge` deletes all that is selected, kept files included."""
    for batch in count_as_discarded(db, selection):
        record_event(db, "discard", batch.dataset, batch.batch_id)
    if not purge:
        set_status(db, _waiting(selection), "discarded")
        return
    purged = {batch_id for (batch_id,) in db.rows(f"select distinct batch_id from {selection.source(db)}")}
    db.execute(f"delete from {db.name(FILES)} where batch_id in ({literals(purged)})")  # A copy has those rows too.
    db.execute(f"delete from {selection.source(db)}")
    batches = [batch for batch in selection.batches if batch.batch_id in purged]
    details = read_details(db, batches)
    for batch in batches:  # Examples quote the rows' values.
        update_batch(db, batch, findings=[replace(f, examples=()) for f in details[batch.batch_id].findings])


def count_as_discarded(db: Target, selection: Selection) -> list[StoredBatch]:
    """Leave these rows out of the shares that later replays work out. Returns the batches that had any waiting."""
    counts = dict(db.rows(f"select batch_id, count(row_number) from {_waiting(selection).source(db)} group by 1"))
    for batch in selection.batches:
        if counts.get(batch.batch_id):
            update_batch(db, batch, rows_discarded=batch.rows_discarded + counts[batch.batch_id])
    return [batch for batch in selection.batches if batch.batch_id in counts]


def keep_edits(db: Target, batch: StoredBatch, edits: str) -> None:
    """Store edited records beside the originals, from a SELECT of a row's number and its record."""
    with db.send({"_row": INTEGER, "_record": TEXT}, edits) as sent:
        db.execute(
            f"update {db.name(QUARANTINE)} set edited_record = _record::json from {sent}"
            f" where {Selection([batch]).condition} and row_number = _row"
        )


def _waiting(selection: Selection) -> Selection:
    return replace(selection, statuses=set(selection.statuses) & {"held", "superseded"})


def _becomes(status: str) -> str:
    return f"status = {status}, settled_at = case when {status} <> 'held' then now() end"
