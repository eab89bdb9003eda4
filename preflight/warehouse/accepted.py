"""Accepted rows, written to the contract's table by append, merge or replace."""

from collections.abc import Sequence
from dataclasses import replace

from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.local.result import VARIANT_SUFFIX, Result
from preflight.schema.columns import BATCH_ID
from preflight.schema.types import TEXT
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name
from preflight.text import plural
from preflight.warehouse.candidates import filled_from
from preflight.warehouse.merge import Counts, Merge
from preflight.warehouse.store.batches import StoredBatch
from preflight.warehouse.store.versions import MergeHistory
from preflight.warehouse.table_schema import TableSchema, table_key
from preflight.warehouse.targets.base import Columns, Target, Unstorable, literal, literals
from preflight.warehouse.timeline import Timeline


def write_accepted(
    db: Target,
    timeline: Timeline,
    result: Result,
    batch: StoredBatch,
    replaced: Sequence[StoredBatch],
    rows: str | None = None,
) -> tuple[Counts, tuple[str, ...] | None]:
    """Write the accepted rows, or those that a SELECT of `rows` numbers, and take out the `replaced` batches.

    `batch` is blocked until its first rows are written. Under `write: replace`, those empty the table first. Returns
    the counts, and the batch's `merged_columns`.
    """
    contract = result.report.contract
    schema = TableSchema(db, contract)
    evolved = {c.name: c.type for c in result.columns if c.name not in contract.by_name and c.name.lower() != BATCH_ID}
    schema.fit(evolved)
    values, old_ids = _values(result, schema, evolved), [old.batch_id for old in replaced if not old.is_blocked]
    row = f"#{len(result.columns) + 1}"  # By position, since a declared column may be called `_row`.
    select = result.accepted_sql(numbered=bool(rows or result.deletes_sql))
    select = f"(from ({select}) where {row} in ({rows}))" if rows else f"({select})"
    table, history, taken_out = db.name(contract.table), MergeHistory(db, table_key(contract)), 0
    columns: tuple[str, ...] | None = None
    if contract.write == "merge":
        values = {name.lower(): value for name, value in values.items()}
        if batch.is_blocked or batch.merged_columns is not None:
            columns = tuple(dict.fromkeys((*(batch.merged_columns or ()), *values)))
        others = [other for other in timeline.in_order if other.batch_id != batch.batch_id and not other.is_blocked]
        in_order = sorted([*others, replace(batch, merged_columns=columns)], key=lambda each: each.place)
        merge = Merge(db, contract, schema, in_order)
        if others or contract.has_merge_options or db.rows(f"select 1 from {table} limit 1"):
            is_delete = f"{row} in ({result.deletes_sql})" if result.deletes_sql else "false"
            counts = merge.write(batch.batch_id, values, select, is_delete, old_ids)
            return counts, columns if merge.has_history or batch.is_blocked else None
    elif contract.write == "replace" and batch.is_blocked:
        db.execute(f"delete from {table}")
        history.clear()
    elif old_ids:
        taken_out = db.execute(f"delete from {table} where {BATCH_ID} in ({literals(old_ids)})")
        history.forget(old_ids)
    values[BATCH_ID] = literal(batch.batch_id)
    inserted = dict(schema.stored(name) or (name, TEXT) for name in values)
    count = db.insert(contract.table, inserted, f"select {', '.join(values.values())} from {select}")
    return Counts(count, taken_out), columns


def require_count(label: str, part: str, written: int, validated: int) -> None:
    if written != validated:
        raise PreflightError(
            f"{label} had {validated:,} {part} rows when it was validated and {written:,} when it was written, so none"
            " was stored. Check that nothing writes to the file, and that no trigger on the table drops rows."
        )


def blocked_as_unstorable(result: Result, error: Unstorable) -> Result:
    return result.blocked_by(Finding("unstorable", None, "block", error.reason, remedy=error.remedy))


def warned_of_history(result: Result, counts: Counts) -> Result:
    if not counts.unrestored:
        return result
    message = (
        f"{plural(counts.unrestored, 'key')} of the replaced batch left {result.report.contract.table}, and could not"
        " go back to an earlier state: no merge history was kept for that batch"
    )
    remedy = "If earlier batches had those keys, load each of their files again, with --replaces and its own batch id."
    return result.warned_by(Finding("history", None, "warn", message, remedy=remedy))


def _values(result: Result, schema: TableSchema, evolved: Columns) -> dict[str, str]:
    """SQL for each column that the batch has a value for."""
    contract = result.report.contract
    present = [c.name for c in result.columns if c.present and (c.name in contract.by_name or c.name in evolved)]
    values = {name: quote_name(name) for name in present}
    for name in present:
        if name in evolved and (stored := schema.stored(name)):
            values[name] = DUCKDB.cast(values[name], stored[1])
        if schema.stored(name + VARIANT_SUFFIX):  # A merge must not leave the text of an earlier bad value.
            values.setdefault(name + VARIANT_SUFFIX, "null")
    for old in contract.columns:
        new = old.deprecated and old.deprecated.replaced_by
        if new and old.name in present and new not in present:
            values[new] = filled_from(quote_name(old.name), old.type, contract.by_name[new].type)
    return values
