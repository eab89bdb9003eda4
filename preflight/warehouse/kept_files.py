"""Copies of files that could not be read, kept in the warehouse so that they share the batch's transaction."""

import base64
from collections.abc import Sequence
from pathlib import Path

from preflight.checking.report import Finding
from preflight.contract.model import Contract
from preflight.readers.source import Source
from preflight.warehouse.batches import Batch
from preflight.warehouse.database import Database, literal, literals
from preflight.warehouse.held import hold
from preflight.warehouse.store import FILES

_PART = 3 * 2**20


def keep_file(db: Database, contract: Contract, batch: Batch, path: Path, findings: Sequence[Finding]) -> None:
    """One row of the quarantine, with no row number, stands for the file."""
    with path.open("rb") as file:
        for number, part in enumerate(iter(lambda: file.read(_PART), b"")):
            content = base64.b64encode(part).decode()
            db.insert_values(FILES, [{"batch_id": batch.batch_id, "part": number, "base64": content}])
        record = literal({"file": batch.source, "bytes": file.tell(), "sha256": batch.digest})
    reasons = literals(finding.label for finding in findings)
    row = f"select null::bigint as _row, [{reasons}] as reasons, {record} as record, 'held' as status"
    hold(db, contract, batch, row)


def restored(db: Database, batch: Batch) -> Source:
    """The copy, in the session's scratch folder and under the label that it came with."""
    path = db.session.scratch / db.session.new_name("kept")
    parts = f"from {db.name(FILES)} where batch_id = {literal(batch.batch_id)}"
    with path.open("wb") as file:
        for number in range(db.value(f"select count(*) {parts}")):
            file.write(base64.b64decode(db.value(f"select base64 {parts} and part = {number}")))
    return Source(batch.source, path)
