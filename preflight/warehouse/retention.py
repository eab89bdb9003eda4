"""Applies a contract's `keep`. Held rows, remembered deletes and the batches themselves always stay."""

from datetime import datetime

from preflight.contract.model import Contract
from preflight.plan.redaction import redacted
from preflight.warehouse.store.batches import read_details, update_batch
from preflight.warehouse.store.tables import BATCHES, FILES, QUARANTINE, VERSIONS
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.table_schema import table_key
from preflight.warehouse.targets.base import literal, literals


def expire(warehouse: Warehouse, contract: Contract, now: datetime) -> None:
    if contract.keep is None or contract.keep > now - datetime.min.replace(tzinfo=now.tzinfo):
        return
    db, cutoff = warehouse.db, now - contract.keep
    before, quarantine = f"< cast({literal(cutoff)} as timestamptz)", db.name(QUARANTINE)
    with db.session.scope(), warehouse.locked(contract), db.transaction():
        batches = [batch for batch in warehouse.batches(contract.dataset) if batch.is_of(contract)]
        ours = f"batch_id in ({literals(batch.batch_id for batch in batches)})"
        holding = f"select batch_id from {quarantine} where {ours} and status = 'held'"
        # A superseded row still counts towards a rule's share when its batch's held rows are replayed.
        expired = (
            f"from {quarantine} where {ours} and status <> 'held' and coalesce(settled_at, held_at) {before}"
            f" and not (status = 'superseded' and batch_id in ({holding}))"
        )
        thinned = {batch_id for (batch_id,) in db.rows(f"select distinct batch_id {expired}")}
        db.execute(f"delete {expired}")
        in_use = {batch_id for (batch_id,) in db.rows(f"select distinct batch_id from {quarantine} where {ours}")}
        spent = [batch for batch in batches if batch.loaded_at < cutoff and batch.batch_id not in in_use]
        db.execute(f"delete from {db.name(FILES)} where batch_id in ({literals(batch.batch_id for batch in spent)})")
        for batch in (batch for batch in batches if batch.batch_id in thinned & in_use):
            update_batch(db, batch, findings=redacted(contract, read_details(db, [batch])[batch.batch_id].findings))
        details = read_details(db, spent)
        for batch in spent:
            stored = details[batch.batch_id]
            findings = redacted(contract, stored.findings)
            if findings != stored.findings or stored.reading["fields"]:  # Names may be a first row of data.
                update_batch(db, batch, findings=findings, reading={**stored.reading, "fields": [], "parts": []})
        of_table = f"table_name = {literal(table_key(contract))}"
        others = f"select batch_id from {db.name(BATCHES)} where {of_table} and dataset <> {literal(contract.dataset)}"
        if db.execute(
            f"delete from {db.name(VERSIONS)} where {of_table} and kept_at {before} and batch_id not in ({others})"
        ):
            db.execute(f"update {db.name(BATCHES)} set merged_columns = null where {of_table} and loaded_at {before}")
