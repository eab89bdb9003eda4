"""Accepted rows, written to the contract's table by append, merge or replace."""

from collections.abc import Collection
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.local.result import VARIANT_SUFFIX, Result
from preflight.schema.columns import BATCH_ID
from preflight.schema.types import TEXT, ColumnType
from preflight.sql.convert import convert
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name
from preflight.warehouse.table_schema import TableSchema
from preflight.warehouse.targets.base import Columns, Target, Unstorable, literal, literals, names


class Written(NamedTuple):
    rows: int
    taken_out: int


def write_accepted(
    db: Target,
    result: Result,
    select: str,
    batch_id: str,
    *,
    replaced: Collection[str] = (),
    is_whole: bool = True,
) -> Written:
    """Write the rows of `select`, and take out those of the `replaced` batches.

    Under `write: replace` the table is emptied first, unless these rows only complete the snapshot that it has.
    """
    contract = result.report.contract
    shape = TableSchema(db, contract)
    evolved = {c.name: c.type for c in result.columns if c.name not in contract.by_name and c.name.lower() != BATCH_ID}
    shape.fit(evolved)
    columns: dict[str, ColumnType] = {}
    cells = []
    for name, value in (_values(result, shape, evolved) | {BATCH_ID: literal(batch_id)}).items():
        stored_name, kind = shape.stored(name) or (name, TEXT)
        columns[stored_name] = kind
        cells.append(f"cast({value} as {DUCKDB.type_name(kind)})" if name in evolved else value)
    rows = f"select {', '.join(cells)} from ({select})"

    table = db.name(contract.table)
    take_out = f"delete from {table} where {BATCH_ID} in ({literals(replaced)})"
    if contract.write == "merge":
        written = _merge(db, contract, shape, columns, rows)
        # Afterwards, so that a key that comes again keeps the columns that the batch lacks.
        return Written(written, db.execute(take_out) if replaced else 0)
    if contract.write == "replace" and is_whole:
        taken_out = db.execute(f"delete from {table}")
    else:
        taken_out = db.execute(take_out) if replaced else 0
    return Written(db.insert(contract.table, columns, rows), taken_out)


def require_count(label: str, part: str, written: int, judged: int) -> None:
    if written != judged:
        raise PreflightError(
            f"{label} had {judged:,} {part} rows when it was judged and {written:,} when it was written, so none"
            " was stored. Check that nothing writes to the file, and that no trigger on the table drops rows."
        )


def blocked_as_unstorable(result: Result, error: Unstorable) -> Result:
    return result.blocked_by(Finding("unstorable", None, "block", error.reason, remedy=error.remedy))


def _values(result: Result, shape: TableSchema, evolved: Columns) -> dict[str, str]:
    """SQL for each column that the batch has a value for."""
    contract = result.report.contract
    present = [c.name for c in result.columns if c.present and (c.name in contract.by_name or c.name in evolved)]
    values = {name: quote_name(name) for name in present}
    for name in present:
        if shape.stored(name + VARIANT_SUFFIX):  # A merge must not leave the text of an earlier bad value.
            values.setdefault(name + VARIANT_SUFFIX, "null")
    for old in contract.columns:
        new = old.deprecated and old.deprecated.replaced_by
        if new and old.name in present and new not in present:
            values[new] = _filled_from(quote_name(old.name), old.type, contract.by_name[new].type)
    return values


def _filled_from(old: str, old_type: ColumnType, new_type: ColumnType) -> str:
    return old if old_type == new_type else convert(DUCKDB, old, old_type, new_type).value


def _merge(db: Target, contract: Contract, shape: TableSchema, columns: Columns, rows: str) -> int:
    table = db.name(contract.table)
    keys = [stored[0] for name in contract.primary_key if (stored := shape.stored(name))]
    if not set(keys) <= set(columns):  # With a part of its key absent, no row was accepted.
        return 0
    same_key = " and ".join(f"stored.{key} = sent.{key}" for key in map(quote_name, keys))
    changes = ", ".join(f"{quote_name(name)} = sent.{quote_name(name)}" for name in columns if name not in keys)
    with db.send(columns, rows) as sent:
        db.execute(f"update {table} as stored set {changes} from {sent} as sent where {same_key}")
        db.execute(
            f"insert into {table} ({names(columns)}) select * from {sent} as sent"
            f" where not exists (select 1 from {table} as stored where {same_key})"
        )
        return int(db.value(f"select count(*) from {sent}"))
