"""The step from store format 1 to 2, which knows deliveries and keeps merge history and events."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from preflight.schema.columns import TableName
from preflight.warehouse.targets.base import Target, literal

_SCHEMA = "_preflight"
_BATCHES, _PATHS, _VERSIONS, _DELETES, _MERGES = (
    TableName(_SCHEMA, name) for name in ("batches", "paths", "versions", "deletes", "merges")
)
_EVENTS, _QUARANTINE = TableName(_SCHEMA, "events"), TableName(_SCHEMA, "quarantine")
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
    _PATHS: """dataset text not null, major integer not null, path text not null, digest text not null, batch_id text,
        fingerprint text""",
    _VERSIONS: _VERSION,
    _DELETES: _VERSION,
    _MERGES: "table_name text not null, key json not null, columns json not null",
    _EVENTS: """happened_at timestamptz not null, event text not null, dataset text not null, owner text,
        batch_id text, verdict text, checks json not null""",
}


def add_deliveries(db: Target) -> None:
    batches = db.name(_BATCHES)
    found = positions(db)
    for name, type_name in _NEW_COLUMNS.items():
        db.execute(f'alter table {batches} add column "{name}" {type_name}')
    db.execute(f"alter table {db.name(TableName(_SCHEMA, 'quarantine'))} add column edited_record json")
    for table, columns in _NEW_TABLES.items():
        db.execute(f"create table {db.name(table)} ({columns})")
    for table in (_VERSIONS, _DELETES):
        db.index(table, "key_hash")
        db.index(table, "batch_id")
    if not found:
        return
    db.insert_values(_EVENTS, past_events(db))
    pairs = ", ".join(f"({literal(batch_id)}, {position})" for batch_id, position in found.items())
    db.execute(f'update {batches} set "position" = place from (values {pairs}) as found(id, place) where batch_id = id')
    db.execute(
        f"""insert into {db.name(_PATHS)} select dataset, major, path, digest, batch_id, null from (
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


def past_events(db: Target, where: str = "true") -> list[dict[str, Any]]:
    """The rows of `events`, as far as format 1 tells. It has an owner only for a batch that held something.

    A replay overwrote the verdict, so a batch with released rows counts as blocked if all its rows had been held.
    """
    settled = "cast(max(case when status = '{}' then settled_at end) as timestamp)"
    rows = db.rows(
        f"""select batch_id, dataset, cast(loaded_at as timestamp), verdict, findings::text, superseded_by, held_owner,
            held >= rows_total, released_at, discarded_at
        from {db.name(_BATCHES)} as batches left join (
            select batch_id, max(owner) as held_owner, count(case when status <> 'emptied' then 1 end) as held,
                {settled.format("released")} as released_at, {settled.format("discarded")} as discarded_at
            from {db.name(_QUARANTINE)} where {where} group by batch_id
        ) as quarantine using (batch_id) where {where} order by dataset, sequence"""
    )
    loaded = {row[0]: row[2] for row in rows}
    events = []
    for batch_id, dataset, loaded_at, verdict, findings, heir, owner, all_held, released_at, discarded_at in rows:
        checks = sorted({finding["check"] for finding in json.loads(findings)})
        first = verdict if not released_at or verdict == "block" else "block" if all_held else "quarantine"
        happened = [
            (loaded_at, "load", first, checks),
            (released_at, "replay", verdict, checks),
            (discarded_at, "discard", None, []),
            (loaded.get(heir), "supersession", None, []),
        ]
        same = {"dataset": dataset, "owner": owner, "batch_id": batch_id}
        events += [
            {"happened_at": at.replace(tzinfo=UTC), "event": event, **same, "verdict": outcome, "checks": names}
            for at, event, outcome, names in happened
            if at
        ]
    return events
