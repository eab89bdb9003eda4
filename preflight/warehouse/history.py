"""What a warehouse remembers: batches with their findings and profiles, and what is held now."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.local.history import Profile
from preflight.plan.redaction import redacted, shown_reason
from preflight.warehouse.store.batches import StoredBatch, read_details
from preflight.warehouse.store.events import discarded_from
from preflight.warehouse.store.quarantine import STATUSES, Selection
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.targets.base import Target


@dataclass
class Held:
    """What one batch has in quarantine. `reasons` counts rows for each finding's label."""

    owner: str = ""
    system: str | None = None
    rows: int = 0
    has_file: bool = False  # the kept copy of a file that could not be read
    reasons: Counter[str] = field(default_factory=Counter)

    def __bool__(self) -> bool:
        return self.rows > 0 or self.has_file


class Entry(NamedTuple):
    batch: StoredBatch
    findings: tuple[Finding, ...]
    profile: Profile  # as measured, even where the batch was blocked or a column was flagged
    held: Held

    def redacted(self, contract: Contract | None) -> "Entry":
        findings, reasons = redacted(contract, self.findings), Counter[str]()
        for label, rows in self.held.reasons.items():
            reasons |= Counter({shown_reason(label, findings): rows})
        return self._replace(findings=findings, held=replace(self.held, reasons=reasons))


def history(warehouse: Warehouse, dataset: str | None = None) -> list[Entry]:
    """Oldest first within each dataset. `entry.batch.is_of(contract)` picks out one major version's."""
    batches = warehouse.batches(dataset)
    if not batches:
        return []
    details, held = read_details(warehouse.db, batches), count_held(warehouse.db, Selection(batches))
    found = ((batch, details[batch.batch_id]) for batch in batches)
    return [Entry(batch, more.findings, more.profile, held.get(batch.batch_id, Held())) for batch, more in found]


def count_held(db: Target, selection: Selection) -> dict[str, Held]:
    """By batch id, for those with anything selected."""
    if not selection.batches:
        return {}
    groups = db.rows(
        f"select batch_id, owner, system, reasons::text, count(row_number), count(*) from {selection.source(db)}"
        " group by 1, 2, 3, 4 order by 1, 4"
    )
    found: dict[str, Held] = {}
    for batch_id, owner, system, reasons, rows, rows_and_files in groups:
        held = found.setdefault(batch_id, Held(owner, system))
        held.rows += rows
        held.has_file |= rows_and_files > rows
        held.reasons.update(dict.fromkeys(json.loads(reasons), rows))
    return found


def blocked_and_empty(warehouse: Warehouse, batches: Sequence[StoredBatch]) -> list[StoredBatch]:
    """Of one dataset's batches, those that have nothing in the quarantine, and wait for a resend or a discard."""
    db = warehouse.db
    empty = [batch for batch in batches if batch.is_blocked and batch.is_live and not batch.rows_total]
    if not empty:
        return []
    discarded = discarded_from(db, warehouse.store_format, empty[0].dataset)
    kept = count_held(db, Selection(empty, statuses=STATUSES))
    return [batch for batch in empty if batch.batch_id not in discarded and batch.batch_id not in kept]
