"""What `quarantine list`, `show` and `discard` tell: for each batch, what is held, since when, why and whose it is."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.plan.report import REPORT_VERSION
from preflight.sources.json.parser import DECODER, json_text
from preflight.warehouse.history import Held, count_held
from preflight.warehouse.store.batches import StoredBatch, read_details
from preflight.warehouse.store.quarantine import Selection
from preflight.warehouse.stored import Warehouse


class HeldRow(NamedTuple):
    row: int
    status: str
    reasons: tuple[str, ...]
    record: str  # JSON, as it was stored

    def values(self) -> dict[str, str | None]:
        """Each value as text, so that no digit is lost."""
        return {
            name: value if value is None or isinstance(value, str) else json_text(value)
            for name, value in DECODER.decode(self.record)
        }

    def to_dict(self) -> dict[str, Any]:
        return {"row": self.row, "status": self.status, "reasons": list(self.reasons), "record": self.values()}


@dataclass(frozen=True)
class HeldBatch:
    batch: StoredBatch
    held: Held
    findings: tuple[Finding, ...]
    commands: dict[str, str]
    contact: str | None = None
    records: tuple[HeldRow, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        batch, held = self.batch, self.held
        return {
            **{name: getattr(batch, name) for name in ("batch_id", "dataset", "version", "source", "verdict")},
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
    """Batches with rows in the quarantine, oldest first. `status` is what those rows are, or have just become."""

    batches: tuple[HeldBatch, ...]
    status: str
    now: datetime

    @property
    def rows(self) -> int:
        return sum(each.held.rows for each in self.batches)

    def to_dict(self) -> dict[str, Any]:
        batches = [each.to_dict() for each in self.batches]
        return {"report_version": REPORT_VERSION, "status": self.status, "rows": self.rows, "batches": batches}


def held_batches(warehouse: Warehouse, selection: Selection, contracts: list[Contract]) -> tuple[HeldBatch, ...]:
    if not selection.batches:
        return ()
    counts = count_held(warehouse.db, selection)
    batches = sorted((b for b in selection.batches if b.batch_id in counts), key=lambda batch: batch.loaded_at)
    details = read_details(warehouse.db, batches)
    return tuple(
        HeldBatch(
            batch,
            counts[batch.batch_id],
            _causes(details[batch.batch_id].findings, counts[batch.batch_id].reasons),
            {verb: warehouse.commands.on(verb, batch) for verb in ("show", "export", "replay", "discard")},
            next((contract.contact for contract in contracts if batch.is_of(contract)), None),
        )
        for batch in batches
    )


def with_records(warehouse: Warehouse, selection: Selection, listed: HeldBatch, most: int) -> HeldBatch:
    source = replace(selection, batches=[listed.batch]).source(warehouse.db)
    found = warehouse.db.rows(
        f"select row_number, status, reasons::text, record::text from {source} and row_number is not null"
        f" order by row_number limit {most}"
    )
    records = (HeldRow(row, status, tuple(json.loads(reasons)), record) for row, status, reasons, record in found)
    return replace(listed, records=tuple(records))


def _causes(findings: tuple[Finding, ...], reasons: Counter[str]) -> tuple[Finding, ...]:
    """The findings that hold these rows, those that block first."""
    causes = (finding for finding in findings if finding.label in reasons or finding.action == "block")
    return tuple(sorted(causes, key=lambda finding: finding.action != "block"))
