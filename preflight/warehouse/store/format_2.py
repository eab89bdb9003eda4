"""The step from store format 1 to 2, which knows deliveries and keeps merge history."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from preflight.schema.columns import TableName
from preflight.warehouse.targets.base import Target, literal

_SCHEMA = "_preflight"
_BATCHES, _PATHS, _VERSIONS, _DELETES, _MERGES = (
    TableName(_SCHEMA, name) for name in ("batches", "paths", "versions", "deletes", "merges")
)
_NEW_COLUMNS = {
    "placeholders": "json",
    "period": "text",
    "period_start": "timestamp",
    "position": "bigint",
    "merged_columns": "json",
}
_VERSION = """table_name text not null, key_hash uuid not null, batch_id text not null, record json not null,
    kept_at timestamptz not null"""
_NEW_TABLES = {
    _PATHS: "dataset text not null, major integer not null, path text not null, digest text not null, batch_id text",
    _VERSIONS: _VERSION,
    _DELETES: _VERSION,
    _MERGES: "table_name text not null, key json not null, columns json not null",
}


def add_deliveries(db: Target) -> None:
    batches = db.name(_BATCHES)
    found = positions(db)
    for name, type_name in _NEW_COLUMNS.items():
        db.execute(f'alter table {batches} add column "{name}" {type_name}')
    for table, columns in _NEW_TABLES.items():
        db.execute(f"create table {db.name(table)} ({columns})")
    for table in (_VERSIONS, _DELETES):
        db.index(table, "key_hash")
        db.index(table, "batch_id")
    if not found:
        return
    pairs = ", ".join(f"({literal(batch_id)}, {position})" for batch_id, position in found.items())
    db.execute(f'update {batches} set "position" = place from (values {pairs}) as found(id, place) where batch_id = id')
    db.execute(
        f"""insert into {db.name(_PATHS)} select dataset, major, path, digest, batch_id from (
            select *, row_number() over (partition by dataset, major, path order by sequence desc) as age from (
                select dataset, cast(split_part(version, '.', 1) as integer) as major, path, digest, batch_id, sequence
                from {batches} where path is not null
            ) as named
        ) as aged where age = 1"""
    )


def positions(db: Target) -> dict[str, int]:
    """Each batch's position, by id: the order of arrival, but a correction has that of the batch that it corrects."""
    rows: Sequence[tuple[Any, ...]] = db.rows(
        "select batch_id, dataset, cast(loaded_at as timestamp), superseded_by, replaces"
        f" from {db.name(_BATCHES)} order by dataset, sequence"
    )
    latest: dict[str, datetime] = defaultdict(lambda: datetime.min)
    arrivals = {}
    for batch_id, dataset, loaded_at, _, _ in rows:  # `--now` can set the clock back, and a sequence never goes back.
        arrivals[batch_id] = latest[dataset] = max(latest[dataset], loaded_at)
    found = {batch_id: at for at, batch_id in enumerate(sorted(arrivals, key=arrivals.__getitem__), 1)}
    for batch_id, _, _, heir, corrected in rows:
        found[batch_id] = min(found[batch_id], found.get(corrected, found[batch_id]))
        if heir in found:
            found[heir] = min(found[heir], found[batch_id])
    return found
