"""Load, quarantine and history, with DuckDB and PostgreSQL behind one small interface. Trino is only read."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Literal, NamedTuple

from preflight.project.project import ContractLike, PathLike, Project
from preflight.sql.session import Session
from preflight.warehouse.commands import Commands, contract_file
from preflight.warehouse.store.tables import store_format, upgrade_store
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.targets.base import Target
from preflight.warehouse.targets.duckdb import DuckDBTarget
from preflight.warehouse.targets.location import NO_STORE, DuckDBLocation, NoWarehouse, TrinoLocation, locate

__all__ = ["NoWarehouse", "Warehouse", "WarehouseOptions"]

Access = Literal["read", "copy", "write", "create"]  # `copy` reads whole tables; `create` may make a file and the store


class WarehouseOptions(NamedTuple):
    """The options that name a warehouse. `project_dir` is only repeated in the commands that reports offer."""

    database: PathLike | None = None
    target: str | None = None
    profiles_dir: PathLike | None = None
    project_dir: PathLike | None = None

    @contextmanager
    def open(
        self, session: Session, project: Project, access: Access, contract: ContractLike | None = None
    ) -> Iterator[Warehouse]:
        """The one that `database` names, or else the dbt profile. Raises NoWarehouse where there is none to open."""
        location, database = locate(project.root, self.database, self.target, self.profiles_dir), self.database
        read_only, create = access in ("read", "copy"), access == "create"
        db: Target
        if isinstance(location, DuckDBLocation):
            db = DuckDBTarget(session, location, read_only=read_only, create=create)
        elif isinstance(location, TrinoLocation):
            if access == "copy":
                raise NoWarehouse(f"preflight copies no table from {location.label}. Give a file of its rows.")
            if create:
                raise NoWarehouse(f"The warehouse is {location.label}, and {NO_STORE}")
            from preflight.warehouse.targets.trino import TrinoTarget

            db, database = TrinoTarget(session, location), location.url
        else:
            from preflight.warehouse.targets.postgres import PostgresTarget, without_secrets

            db, database = PostgresTarget(session, location), without_secrets(location.url)
        with closing(db):
            found = store_format(db) if read_only else upgrade_store(db, create=create)
            given = {f"--{k.replace('_', '-')}": v for k, v in self._replace(database=database)._asdict().items()}
            yield Warehouse(db, found, project.root, Commands(given, contract_file(project, contract)))
