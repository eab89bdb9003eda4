"""When a contract gains placeholders, its stored batches are given their values, and its table their order."""

from preflight.contract.model import Contract
from preflight.warehouse.merge import Merge
from preflight.warehouse.store.batches import update_batch
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.table_schema import TableSchema
from preflight.warehouse.timeline import Timeline


def settled_timeline(warehouse: Warehouse, contract: Contract) -> Timeline:
    """The contract's timeline, with the store and the table brought in line with it. Hold the contract's lock."""
    db, timeline = warehouse.db, warehouse.timeline(contract)
    if not timeline.adopted:
        return timeline
    with db.transaction():
        for batch in timeline.adopted:
            update_batch(
                db, batch, placeholders=batch.placeholders, period=batch.period, period_start=batch.period_start
            )
        if contract.write == "merge" and timeline.moved and (schema := TableSchema(db, contract)).exists:
            schema.fit({})
            Merge(db, contract, schema, timeline.in_order).reorder(timeline.moved)
    return warehouse.timeline(contract)
