"""A warehouse as release 0.1.0 left it. `tests/released/store_format_1/rows.sql` says how it was made."""

import shutil
from pathlib import Path

import duckdb

FIXTURE = Path(__file__).parents[1] / "released" / "store_format_1"
LOADED_AT = "2026-01-22T03:00:00Z"
USER_TABLES = ("raw.orders", "crm.people", "raw.stock", "raw.typed", "raw.meters")


def restore_format_1(database, folder):
    """Fill an empty warehouse, and copy its project (`contracts/` and `in/`) into `folder`.

    `database` is a PostgreSQL URL, or the path of a DuckDB file from `folder`.
    """
    shutil.copytree(FIXTURE / "project", folder, dirs_exist_ok=True)
    engine = "postgres" if _is_postgres(database) else "duckdb"
    with connect(database, folder) as connection:
        for name in (f"tables_{engine}.sql", "rows.sql"):
            connection.execute((FIXTURE / name).read_text(encoding="utf-8"))


def connect(database, folder):
    if _is_postgres(database):
        import psycopg

        return psycopg.connect(database, autocommit=True)
    return duckdb.connect(Path(folder, database))


def _is_postgres(database):
    return str(database).startswith("postgresql:")
