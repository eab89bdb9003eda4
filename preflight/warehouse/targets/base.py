"""A load destination and its capabilities. It knows nothing of the store's tables."""

import json
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from typing import Any

import duckdb

from preflight.errors import PreflightError, disk_error
from preflight.schema.columns import TableName
from preflight.schema.types import ColumnType
from preflight.sql.dialects.base import Dialect
from preflight.sql.quoting import quote_name, quote_text
from preflight.sql.session import Session, reason_of

Columns = Mapping[str, ColumnType]

LOCK_WAIT = "PREFLIGHT_LOCK_WAIT"
_DEFAULT_LOCK_WAIT = 60.0
FIX_CONSTRAINT = "Hold such rows with a rule in the contract, or drop the table's constraint."
FIX_AND_RETRY = "Run again once that is fixed."


class Refused(PreflightError):
    """The warehouse would not run a statement. An error that is about data may quote it."""

    def __init__(self, label: str, reason: str, remedy: str, kind: str | None = None) -> None:
        """`kind` names the error, and stands for a `reason` that may quote a value."""
        super().__init__(f"{label} refused a statement: {reason}. {remedy}")
        self.reason = reason
        self.unquoted = f"{label} refused a statement: {kind or reason}. {remedy}"


class Unstorable(PreflightError):
    """A value or a new column that meets the contract, and that this warehouse cannot hold."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(f"{reason}. {remedy}")
        self.reason, self.remedy = reason, remedy


class Target(ABC):
    """SQL runs in the warehouse, except for a `select`, which is for the run's session. Errors are PreflightErrors."""

    session: Session
    label: str  # for messages: never a password
    catalog: str
    dialect: Dialect
    keeps_case = True  # of a column's name
    longest_name: float = math.inf  # in bytes
    system_columns: Collection[str] = ()

    @abstractmethod
    def execute(self, sql: str) -> int:
        """Run a statement, and return the number of rows that it changed."""

    @abstractmethod
    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def locked(self, name: str) -> AbstractContextManager[None]:
        """Keep out other runs that ask for this name, so that what is read in the block stays true."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def columns(self, table: TableName) -> dict[str, ColumnType]:
        """The table's columns in order, or none if it does not exist."""

    @abstractmethod
    def describe(self, table: TableName) -> dict[str, str]:
        """The same, each with the dialect's name for the type that it is read as."""

    @abstractmethod
    def ensure_schema(self, schema: str) -> None: ...

    @abstractmethod
    def index(self, table: TableName, column: str) -> None:
        """Make it quick to find rows by this column, whose values rise as rows are added."""

    @abstractmethod
    def insert(self, table: TableName, columns: Columns, select: str) -> int:
        """Insert the rows of a session's query, which has these columns in order. Returns their number."""

    @abstractmethod
    def send(self, columns: Columns, select: str) -> AbstractContextManager[str]:
        """A session's rows as a temporary table that the warehouse's SQL can read within the block."""

    @abstractmethod
    def fetch(self, columns: Columns, source: str) -> str:
        """A SELECT for the session that returns `select <columns> from <source>` of the warehouse."""

    @abstractmethod
    def matching(self, table: TableName, columns: Columns, among: str) -> AbstractContextManager[str]:
        """A FROM item, to `fetch` within the block, with at least the rows that match one of the session's `among`."""

    @abstractmethod
    def close(self) -> None: ...

    def name(self, table: TableName) -> str:
        """Always in three parts, since a DuckDB file may be called what a schema is."""
        return ".".join(map(quote_name, (table.database or self.catalog, table.schema, table.name)))

    def type_name(self, column_type: ColumnType) -> str:
        """The type in which this warehouse stores a contract's."""
        return self.dialect.type_name(column_type)

    def json_list(self, text: str) -> str:
        """SQL for the parts of `a, b`, as the text of a JSON array."""
        return f"cast(to_json(string_to_array({text}, ', ')) as varchar)"

    def value(self, sql: str) -> Any:
        return self.rows(sql)[0][0]

    def create_table(self, table: TableName, columns: Columns) -> None:
        self.ensure_schema(table.schema)
        self.execute(f"create table {self.name(table)} ({self.definitions(columns)})")

    def definitions(self, columns: Columns) -> str:
        return ", ".join(f"{quote_name(name)} {self.type_name(kind)}" for name, kind in columns.items())

    def insert_values(self, table: TableName, rows: Sequence[Mapping[str, object]]) -> None:
        values = ", ".join(f"({literals(row.values())})" for row in rows)
        self.execute(f"insert into {self.name(table)} ({names(rows[0])}) values {values}")


@contextmanager
def explained(label: str, *, is_sensitive: bool = False) -> Iterator[None]:
    """Whatever stops one batch is a PreflightError, so that other datasets go on."""
    try:
        yield
    except Refused as error:
        raise PreflightError(f"{label} was not stored. {error.unquoted if is_sensitive else error}") from None
    except duckdb.InterruptException:
        raise
    except duckdb.OutOfMemoryException:
        raise PreflightError(
            f"{label} ran out of memory, so none of it was stored. Raise --memory-limit, or lower --threads."
        ) from None
    except (duckdb.Error, OSError) as error:
        if fault := disk_error(error):
            raise fault from None
        said = type(error).__name__ if is_sensitive else reason_of(error)
        reason = (error.strerror or error) if isinstance(error, OSError) else said
        cause = None if is_sensitive else error  # A scheduler logs the whole traceback.
        raise PreflightError(f"{label} could not be stored: {reason}. Check the file and its rights.") from cause


def literal(value: object) -> str:
    """A value in SQL. Lists and mappings become JSON text, and bytes of a file's name that are no text, escapes."""
    match value:
        case None:
            return "null"
        case bool() | int():
            return str(value)
        case datetime():
            return quote_text(value.isoformat(" "))
        case str():
            return quote_text(storable(value))
    return literal(json.dumps(value))


def storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def literals(values: Iterable[object]) -> str:
    """For `in (…)`: with no values, nothing matches."""
    return ", ".join(map(literal, values)) or "null"


def names(columns: Iterable[str]) -> str:
    return ", ".join(map(quote_name, columns))


def lock_wait() -> float:
    """How many seconds to wait for another process."""
    text = os.environ.get(LOCK_WAIT)
    try:
        seconds = float(text or _DEFAULT_LOCK_WAIT)
    except ValueError:
        seconds = -1
    if not 0 <= seconds <= 86400:
        raise PreflightError(f"{LOCK_WAIT}={text} is not a number of seconds up to a day. Write it like 300.")
    return seconds


def still_locked(what: str, holder: str, seconds: float) -> PreflightError:
    return PreflightError(
        f"{what} is still held by {holder} after {seconds:g} s. Run again once that has ended,"
        f" or set {LOCK_WAIT} to more seconds."
    )
