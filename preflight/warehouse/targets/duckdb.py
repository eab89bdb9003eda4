"""A DuckDB file, attached to the run's own connection so that no row has to leave it."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import duckdb

from preflight.errors import DiskError, PreflightError, disk_error
from preflight.schema.columns import TableName
from preflight.schema.types import ColumnType
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name, quote_text
from preflight.sql.session import Session, reason_of
from preflight.warehouse.targets.base import (
    FIX_AND_RETRY,
    FIX_CONSTRAINT,
    Columns,
    Refused,
    Target,
    lock_wait,
    names,
    still_locked,
)
from preflight.warehouse.targets.location import DuckDBLocation, NoWarehouse, catalog_name

_RESERVED_CATALOGS = ("main", "temp", "system", "memory")
_SECONDS_BETWEEN_TRIES = 0.05
_STORAGE_VERSION = "v1.4.0"  # so that tools on DuckDB 1.4 and 1.5 can open a new file


class DuckDBTarget(Target):
    dialect = DUCKDB

    def __init__(self, session: Session, location: DuckDBLocation, *, read_only: bool, create: bool) -> None:
        self.session, path = session, location.path
        self.label = str(path)
        # The name that the file has in dbt, since views that dbt made there spell it out.
        stem = location.alias or catalog_name(path) or "warehouse"
        self.catalog = f"{stem}_db" if stem.lower() in _RESERVED_CATALOGS else stem
        if not create and not path.exists():
            raise NoWarehouse(f"The warehouse {path} is not there. `preflight load` makes it; or give --database.")
        if not path.exists():
            self._create(path)
        self._attach(path, read_only)
        # A large commit then goes straight to the file, and is not first written to the log.
        session.execute("set checkpoint_threshold = '4MB'")

    def execute(self, sql: str) -> int:
        counted = self.rows(sql)
        return int(counted[0][0]) if counted else 0

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        try:
            return self.session.rows(sql)
        except (duckdb.InterruptException, duckdb.OutOfMemoryException):
            raise
        except duckdb.Error as error:
            remedy = FIX_CONSTRAINT if isinstance(error, duckdb.ConstraintException) else FIX_AND_RETRY
            kind = None if isinstance(error, duckdb.CatalogException | duckdb.IOException) else type(error).__name__
            raise Refused(self.label, reason_of(error).rstrip("!"), remedy, kind) from error

    def locked(self, name: str) -> AbstractContextManager[None]:
        return nullcontext()  # The whole file is ours for as long as it is attached.

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("begin")
        try:
            yield
        except BaseException:
            with suppress(duckdb.Error, DiskError):
                self.session.execute("rollback")
            raise
        self.execute("commit")

    def describe(self, table: TableName) -> dict[str, str]:
        try:
            found = self.session.db.sql(f"from {self.name(table)}")
        except (duckdb.CatalogException, duckdb.BinderException):
            return {}
        return dict(zip(found.columns, map(str, found.types), strict=True))

    def columns(self, table: TableName) -> dict[str, ColumnType]:
        return {name: DUCKDB.column_type(type_name) for name, type_name in self.describe(table).items()}

    def ensure_schema(self, schema: str) -> None:
        self.execute(f"create schema if not exists {quote_name(self.catalog)}.{quote_name(schema)}")

    def index(self, table: TableName, column: str) -> None:
        """DuckDB passes over blocks of rows by their least and greatest values, with no index."""

    def insert(self, table: TableName, columns: Columns, select: str) -> int:
        return self.execute(f"insert into {self.name(table)} ({names(columns)}) {select}")

    @contextmanager
    def send(self, columns: Columns, select: str) -> Iterator[str]:
        name = self.session.keep("sent", f"from ({select}) sent({names(columns)})")
        yield name
        self.session.execute(f"drop table {name}")

    def fetch(self, columns: Columns, source: str) -> str:
        return f"select {names(columns)} from {source}"

    def matching(self, table: TableName, columns: Columns, among: str) -> AbstractContextManager[str]:
        return nullcontext(self.name(table))  # The caller's own join reads it in place.

    def close(self) -> None:
        with suppress(duckdb.Error, DiskError):  # What was committed is in the log.
            self.session.execute(f"detach {quote_name(self.catalog)}")

    def _create(self, path: Path) -> None:
        """Whole or not at all, since DuckDB never opens a file whose creation was cut short."""
        file = path.resolve()
        draft = file.with_name(f".preflight-{os.urandom(6).hex()}.part")
        options = f"type duckdb, storage_version '{_STORAGE_VERSION}'"
        try:
            self.session.execute(f"attach {quote_text(str(draft))} as draft ({options}); detach draft")
            try:
                os.link(draft, file)  # Unlike a rename, it leaves the file of a run that was first.
            except OSError:
                if not file.exists():  # Some file systems have no hard links.
                    draft.rename(file)
        except (duckdb.IOException, OSError) as error:
            raise _cannot_open(path, error) from None
        finally:
            with suppress(OSError):
                draft.unlink()

    def _attach(self, path: Path, read_only: bool) -> None:
        options = "type duckdb, read_only" if read_only else "type duckdb"
        attach = f"attach {quote_text(str(path.resolve()))} as {quote_name(self.catalog)} ({options})"
        seconds = lock_wait()
        deadline = time.monotonic() + seconds
        while True:
            try:
                return self.session.execute(attach)
            except duckdb.Error as error:
                holder = _lock_holder(str(error))
                if holder is None:
                    raise _cannot_open(path, error) from None
                if time.monotonic() >= deadline:
                    raise still_locked(f"The warehouse {path}", holder, seconds) from None
            time.sleep(_SECONDS_BETWEEN_TRIES)


def _cannot_open(path: Path, error: Exception) -> PreflightError:
    reason = re.sub(r"\.preflight-\w+\.part", lambda _: path.name, reason_of(error).rstrip("!"))
    return disk_error(error) or PreflightError(
        f"The warehouse {path} cannot be opened: {reason}."
        " Give --database with a DuckDB file that you may write to, in a folder that exists, or a PostgreSQL URL."
    )


def _lock_holder(message: str) -> str | None:
    if "Unique file handle conflict" in message:
        return "another connection of this very process"
    if found := re.search(r"(?:lock is held|already open) in\s+(.*?PID \d+\)?)", message, re.DOTALL):
        return found[1]
    return "another process" if "Could not set lock" in message else None
