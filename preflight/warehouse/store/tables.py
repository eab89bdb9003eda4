"""preflight's own tables in a warehouse, and the steps that bring them to today's format."""

from collections.abc import Callable

from preflight.errors import PreflightError
from preflight.schema.columns import TableName
from preflight.warehouse.store.format_2 import add_deliveries
from preflight.warehouse.targets.base import Target

SCHEMA = "_preflight"
STORE, BATCHES, QUARANTINE, FILES, COLUMNS = (
    TableName(SCHEMA, name) for name in ("store", "batches", "quarantine", "files", "columns")
)
PATHS, VERSIONS, DELETES, MERGES = (TableName(SCHEMA, name) for name in ("paths", "versions", "deletes", "merges"))
EVENTS = TableName(SCHEMA, "events")

# `json` rather than PostgreSQL's `jsonb`, which would reorder a record's keys and respell its numbers.
_FIRST_TABLES = {
    STORE: "format_version integer not null",
    BATCHES: """batch_id text not null, dataset text not null, version text not null, source text not null,
        verdict text not null, rows_total bigint not null, rows_accepted bigint not null, rows_held bigint not null,
        loaded_at timestamptz not null, findings json not null, rows_good_held bigint not null,
        rows_discarded bigint not null, table_name text not null, path text, digest text not null,
        sequence bigint not null, replaces text, superseded_by text, profile json not null,
        starts_baseline boolean not null, reading json not null""",
    QUARANTINE: """batch_id text not null, dataset text not null, version text not null, owner text not null,
        system text, source text not null, row_number bigint, reasons json not null, record json not null,
        status text not null, held_at timestamptz not null, settled_at timestamptz""",
    FILES: "batch_id text not null, part integer not null, zlib_base64 text not null",
    COLUMNS: "table_name text not null, column_name text not null, origin text not null, unit text, replaced_by text",
}


def _create_tables(db: Target) -> None:
    db.ensure_schema(SCHEMA)
    for table, columns in _FIRST_TABLES.items():
        db.execute(f"create table {db.name(table)} ({columns})")
    db.insert_values(STORE, [{"format_version": 0}])
    db.index(QUARANTINE, "batch_id")
    db.index(BATCHES, "batch_id")


# Step n takes a store of format n to format n + 1. Add to the end; never change a step that was released.
MIGRATIONS: list[Callable[[Target], None]] = [_create_tables, add_deliveries]


def upgrade_store(db: Target, *, create: bool) -> int:
    """Run the steps that the store lacks, all or none. Returns its format, which is 0 if there is no store."""
    found = store_format(db)
    if found == 0 and not create:
        return 0
    if found < len(MIGRATIONS):
        with db.locked("preflight's store"), db.transaction():
            for step in MIGRATIONS[store_format(db) :]:  # Another run may have been first.
                step(db)
            db.execute(f"update {db.name(STORE)} set format_version = {len(MIGRATIONS)}")
    return len(MIGRATIONS)


def store_format(db: Target) -> int:
    """0 if there is no store. A reader cannot migrate, so it reads every released format."""
    found = int(db.value(f"select coalesce(max(format_version), 0) from {db.name(STORE)}")) if db.columns(STORE) else 0
    if found > len(MIGRATIONS):
        raise PreflightError(
            f"The store in {db.label} has format {found}, and this preflight knows formats up to {len(MIGRATIONS)}."
            " Run: pip install --upgrade preflight-contracts"
        )
    return found
