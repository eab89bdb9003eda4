"""What `quarantine list`, `show` and `discard` tell: for each batch, what is held, since when, why and whose it is."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.plan.redaction import shown_reason
from preflight.plan.report import REPORT_VERSION
from preflight.sources.json.parser import DECODER
from preflight.warehouse.dbt_tables import DbtGate, is_in_dbt
from preflight.warehouse.history import Entry, Held, blocked_and_empty, count_held
from preflight.warehouse.store.batches import StoredBatch, read_details
from preflight.warehouse.store.events import record_event
from preflight.warehouse.store.quarantine import Selection
from preflight.warehouse.store.records import text_of
from preflight.warehouse.stored import Warehouse


class HeldRow(NamedTuple):
    row: int
    status: str
    reasons: tuple[str, ...]
    record: str | None  # JSON, as it was stored; None where it is hidden
    edited: str | None = None  # the version that `replay --from` released

    def values(self) -> dict[str, str | None]:
        """Each value as text, so that no digit is lost."""
        return values_in(self.record or "{}")

    def to_dict(self) -> dict[str, Any]:
        record = None if self.record is None else self.values()
        edited = {"edited_record": values_in(self.edited)} if self.edited else {}
        return {"row": self.row, "status": self.status, "reasons": list(self.reasons), "record": record, **edited}


def values_in(record: str) -> dict[str, str | None]:
    return {name: text_of(value) for name, value in DECODER.decode(record)}


@dataclass(frozen=True)
class HeldBatch:
    batch: StoredBatch
    held: Held
    findings: tuple[Finding, ...]
    commands: dict[str, str]
    contact: str | None = None
    records: tuple[HeldRow, ...] = ()
    hides_values: bool = False

    @property
    def is_in_dbt(self) -> bool:
        return is_in_dbt(self.batch.batch_id)

    def to_dict(self) -> dict[str, Any]:
        batch, held = self.batch, self.held
        return {
            **{name: getattr(batch, name) for name in ("batch_id", "dataset", "version", "source", "verdict")},
            "held_by": "dbt" if self.is_in_dbt else "load",
            "owner": held.owner,
            "contact": self.contact,
            "system": held.system,
            "held_at": batch.loaded_at.isoformat(),
            "rows": held.rows,
            "rows_total": batch.rows_total,
            "kept_file": held.has_file,
            "reasons": dict(held.reasons.most_common()),
            "findings": [finding.to_dict() for finding in self.findings],
            "commands": self.commands,
            "records": [record.to_dict() for record in self.records],
        }


@dataclass(frozen=True)
class Listing:
    """Batches with rows in the quarantine, oldest first. `status` is what those rows are, or have just become.

    `notes` say what dbt may hold beside these, and what to do about it.
    """

    batches: tuple[HeldBatch, ...]
    status: str
    now: datetime
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return sum(each.held.rows for each in self.batches)

    def to_dict(self) -> dict[str, Any]:
        batches = [each.to_dict() for each in self.batches]
        heading = {"report_version": REPORT_VERSION, "status": self.status, "rows": self.rows}
        return heading | {"batches": batches, "notes": list(self.notes)}


def held_batches(
    warehouse: Warehouse, selection: Selection, contracts: list[Contract], *, show_values: bool = False
) -> tuple[HeldBatch, ...]:
    if not selection.batches:
        return ()
    counts = count_held(warehouse.db, selection)
    batches = sorted((b for b in selection.batches if b.batch_id in counts), key=lambda batch: batch.loaded_at)
    details = read_details(warehouse.db, batches)
    sensitive = {contract.dataset for contract in contracts if contract.sensitive}

    def listed(batch: StoredBatch) -> HeldBatch:
        contract, stored = next(filter(batch.is_of, contracts), None), details[batch.batch_id]
        entry = Entry(batch, stored.findings, {}, counts[batch.batch_id])
        is_sensitive = batch.dataset in sensitive or (not contract and stored.reading.get("is_sensitive", False))
        hides = is_sensitive and not show_values
        entry = entry.redacted(contract) if hides else entry
        commands = {verb: warehouse.commands.on(verb, batch) for verb in ("show", "export", "replay", "discard")}
        causes = _causes(entry.findings, entry.held.reasons)
        return HeldBatch(batch, entry.held, causes, commands, contract.contact if contract else None, (), hides)

    return tuple(map(listed, batches))


def discard_empty(warehouse: Warehouse, selection: Selection) -> list[HeldBatch]:
    """Give up on the blocked batches that have no rows. Only the event says so, as they hold nothing."""
    is_whole = "held" in selection.statuses and not selection.rows
    empty = blocked_and_empty(warehouse, selection.batches) if is_whole else []
    for batch in empty:
        record_event(warehouse.db, "discard", batch.dataset, batch.batch_id)
    return [HeldBatch(batch, Held(), (), {}) for batch in empty]


def with_records(warehouse: Warehouse, selection: Selection, listed: HeldBatch, most: int) -> HeldBatch:
    source = replace(selection, batches=[listed.batch]).source(warehouse.db)
    return _with_rows_of(warehouse, source, listed, most, "edited_record" if warehouse.store_format > 1 else "null")


def dbt_batches(
    warehouse: Warehouse, gate: DbtGate, numbers: Collection[int], most: int, *, show_values: bool
) -> Iterator[HeldBatch]:
    """The batches that one of dbt's gates holds, each with its first `most` rows."""
    for entry in gate.entries:
        commands = {verb: warehouse.commands.on(verb, entry.batch) for verb in ("show", "export")}
        listed = HeldBatch(entry.batch, entry.held, entry.findings, commands, gate.contract.contact)
        listed = replace(listed, hides_values=bool(gate.contract.sensitive) and not show_values)
        source = gate.rows(warehouse.db, [entry], numbers) if most and gate.held else None
        yield _with_rows_of(warehouse, source, listed, most) if source else listed


def _with_rows_of(warehouse: Warehouse, source: str, listed: HeldBatch, most: int, edited: str = "null") -> HeldBatch:
    records = "null, null" if listed.hides_values else f"cast(record as varchar), cast({edited} as varchar)"
    found = warehouse.db.rows(
        f"select row_number, status, cast(reasons as varchar), {records}"
        f" from {source} and row_number is not null order by row_number limit {most}"
    )

    def labels(reasons: str) -> tuple[str, ...]:
        stored = json.loads(reasons)
        return tuple(dict.fromkeys(shown_reason(r, listed.findings) if listed.hides_values else r for r in stored))

    rows = (HeldRow(row, status, labels(reasons), *versions) for row, status, reasons, *versions in found)
    return replace(listed, records=tuple(rows))


def _causes(findings: tuple[Finding, ...], reasons: Counter[str]) -> tuple[Finding, ...]:
    """The findings that hold these rows, those that block first."""
    causes = (finding for finding in findings if finding.label in reasons or finding.action == "block")
    return tuple(sorted(causes, key=lambda finding: finding.action != "block"))
