"""Load, quarantine and history, with DuckDB and PostgreSQL behind one small interface."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path

from preflight.sql.session import Session
from preflight.warehouse.commands import Commands
from preflight.warehouse.store.tables import store_format, upgrade_store
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.targets.base import Target
from preflight.warehouse.targets.duckdb import DuckDBTarget
from preflight.warehouse.targets.location import DuckDBLocation, NoWarehouse, locate

__all__ = ["NoWarehouse", "Warehouse", "open_warehouse"]


@contextmanager
def open_warehouse(
    session: Session,
    root: Path,
    *,
    database: str | PathLike[str] | None = None,
    target: str | None = None,
    profiles_dir: str | PathLike[str] | None = None,
    read_only: bool = False,
    create: bool = False,
    project_dir: str | PathLike[str] | None = None,
    contract_file: str | None = None,
) -> Iterator[Warehouse]:
    """The warehouse that `database` names, or else the dbt profile. Only `create` makes a file or the store's tables.

    The last two arguments are only repeated in the commands that reports offer. Raises NoWarehouse where nothing names
    a warehouse, or its file is not there.
    """
    location = locate(root, database, target, profiles_dir)
    db: Target
    if isinstance(location, DuckDBLocation):
        db = DuckDBTarget(session, location, read_only=read_only, create=create)
    else:
        from preflight.warehouse.targets.postgres import PostgresTarget, without_secrets

        db, database = PostgresTarget(session, location), without_secrets(location.url)
    with closing(db):
        found = store_format(db) if read_only else upgrade_store(db, create=create)
        given = {"--database": database, "--target": target, "--profiles-dir": profiles_dir}
        yield Warehouse(db, found, root, Commands(given | {"--project-dir": project_dir}, contract_file))
