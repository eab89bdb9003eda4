"""Copies of files that were not read, or perhaps not rightly. They are in the warehouse, to share a transaction."""

import base64
import zipfile
import zlib
from collections.abc import Sequence

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.sources.batch import Batch
from preflight.warehouse.store.batches import StoredBatch
from preflight.warehouse.store.quarantine import hold
from preflight.warehouse.store.tables import FILES, QUARANTINE
from preflight.warehouse.targets.base import Target, literal, literals, storable

_PART = 4 * 2**20


def keep_file(db: Target, contract: Contract, batch: StoredBatch, source: Batch, findings: Sequence[Finding]) -> None:
    """One row of the quarantine, with no row number, stands for the file."""
    keep_copy(db, batch, source)
    record = literal({"file": batch.source, "bytes": source.size, "sha256": batch.digest})
    reasons = literals(finding.label for finding in findings)
    row = f"select null::bigint as _row, [{reasons}] as reasons, {record} as record, 'held' as status"
    hold(db, contract, batch, row)


def keep_copy(db: Target, batch: StoredBatch, source: Batch) -> None:
    """A folder is kept as a zip file of its parts."""
    path = source.fetch()
    if source.is_folder:
        path = db.session.scratch / db.session.new_name("folder")
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
            for member in source.parts:
                archive.write(member.fetch(), storable(member.label))
    with path.open("rb") as file:
        for number, part in enumerate(iter(lambda: file.read(_PART), b"")):
            content = base64.b64encode(zlib.compress(part, 1)).decode()
            db.insert_values(FILES, [{"batch_id": batch.batch_id, "part": number, "zlib_base64": content}])


def may_be_misread(source: Batch) -> bool:
    """Whether `read:` has a say in how the file is split. Rows that were split wrongly are of no use to a replay."""
    if source.is_folder:
        return any(map(may_be_misread, source.parts))
    with source.fetch().open("rb") as file:
        return not source.in_memory and file.read(4) != b"PAR1"


def has_copy(db: Target, batch: StoredBatch) -> bool:
    return bool(db.rows(f"select 1 from {db.name(FILES)} where batch_id = {literal(batch.batch_id)} limit 1"))


def drop_copy(db: Target, batch: StoredBatch) -> None:
    """With the row of the quarantine that stands for it."""
    db.execute(f"delete from {db.name(FILES)} where batch_id = {literal(batch.batch_id)}")
    db.execute(f"delete from {db.name(QUARANTINE)} where batch_id = {literal(batch.batch_id)} and row_number is null")


def restored(db: Target, batch: StoredBatch, *, is_folder: bool = False) -> Batch:
    """The copy, in the session's scratch folder and under the label that it came with."""
    path = db.session.scratch / db.session.new_name("kept")
    parts = f"from {db.name(FILES)} where batch_id = {literal(batch.batch_id)}"
    with path.open("wb") as file:
        for number in range(db.value(f"select count(*) {parts}")):
            file.write(zlib.decompress(base64.b64decode(db.value(f"select zlib_base64 {parts} and part = {number}"))))
    if is_folder:
        with zipfile.ZipFile(path) as archive:
            path = db.session.scratch / db.session.new_name("folder")
            path.mkdir()
            archive.extractall(path)
    return Batch(batch.source, path)
