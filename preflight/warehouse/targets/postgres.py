"""A PostgreSQL database. Rows cross in bulk, by COPY.

No setting, lock or temporary table outlives its transaction, since a pooler may give the next one another connection.
"""

import glob
import hashlib
import os
import re
import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from urllib.parse import quote, urlencode

from preflight.errors import PreflightError
from preflight.schema.columns import TableName
from preflight.schema.types import ColumnType
from preflight.sql.dialects.duckdb import DUCKDB, contract_type
from preflight.sql.dialects.postgres import POSTGRES
from preflight.sql.quoting import quote_name, quote_text
from preflight.sql.session import Session
from preflight.warehouse.targets.base import (
    FIX_AND_RETRY,
    FIX_CONSTRAINT,
    Columns,
    Refused,
    Target,
    Unstorable,
    literal,
    lock_wait,
    names,
    still_locked,
)
from preflight.warehouse.targets.location import PostgresLocation

try:
    import psycopg
except ImportError:
    raise PreflightError("PostgreSQL needs psycopg. Run: pip install 'preflight-contracts[postgres]'") from None

_SECRET_KEYS = "password|secret|scram"
_BAD_URL = (
    "--database is not a valid PostgreSQL URL. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of"
    " @ / ? % in the password written as %40 %2F %3F %25; or leave the password to PGPASSWORD."
)
_READ_AS = """case when typcategory = 'E' then 'text' when typcategory = 'C' then 'struct'
    when typtype = 'd' then format_type(typbasetype, typtypmod) else format_type(atttypid, atttypmod) end"""
_CHUNK = 2**20
_LONGEST_LINE = 2_000_000  # DuckDB's own default
_MAY_MAKE_TEMPORARY_TABLES = (
    "has_database_privilege(current_database(), 'temp') and not current_setting('transaction_read_only')::boolean"
)


class PostgresTarget(Target):
    dialect = POSTGRES
    longest_name = 63
    system_columns = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")

    def __init__(self, session: Session, location: PostgresLocation) -> None:
        self.session = session
        self._wait = lock_wait()
        self._connection = _connect(location)
        info = self._connection.info
        self.catalog = info.dbname
        self.label = f"PostgreSQL at {info.host}:{info.port}/{info.dbname}"
        # What is read after a lock is won must be fresh.
        self._connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        settings = {
            "TimeZone": "UTC",
            "DateStyle": "ISO, YMD",
            "standard_conforming_strings": "on",
            "extra_float_digits": "3",
            "jit": "off",  # It takes longer to compile an audit than to run it.
            "lock_timeout": f"{max(1, round(self._wait * 1000))}ms",
        } | ({"role": location.role} if location.role else {})
        self._set_local = "; ".join(f"set local {key} = {literal(value)}" for key, value in settings.items()).encode()

    def execute(self, sql: str) -> int:
        with self._in_transaction():
            return self._connection.execute(sql.encode()).rowcount

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self._in_transaction():
            return self._connection.execute(sql.encode()).fetchall()

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        with self._in_transaction():
            self._lock(name)
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Inside another, this is a savepoint."""
        is_outermost = self._is_idle
        with self._explained(), self._connection.transaction():
            if is_outermost:
                self._connection.execute(self._set_local)
            yield

    def columns(self, table: TableName) -> dict[str, ColumnType]:
        found = self._columns(table, "format_type(atttypid, atttypmod)")
        return {name: _stored_type(type_name) for name, type_name in found}

    def describe(self, table: TableName) -> dict[str, str]:
        return dict(self._columns(table, _READ_AS))

    def _columns(self, table: TableName, type_name: str) -> list[tuple[Any, ...]]:
        if table.database not in (None, self.catalog):
            return []
        return self.rows(
            f"select attname, {type_name} from pg_attribute join pg_type t on t.oid = atttypid"
            " join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace"
            f" where nspname = {literal(table.schema)} and relname = {literal(table.name)}"
            " and attnum > 0 and not attisdropped order by attnum"
        )

    def ensure_schema(self, schema: str) -> None:
        # Asking first spares a role that may write to the schema, but not make one.
        if not self.rows(f"select 1 from pg_namespace where nspname = {literal(schema)}"):
            self._lock(f"the schema {schema}")
            if not self.rows(f"select 1 from pg_namespace where nspname = {literal(schema)}"):
                self.execute(f"create schema {quote_name(schema)}")

    def index(self, table: TableName, column: str) -> None:
        self.execute(f"create index on {self.name(table)} ({quote_name(column)})")

    def insert(self, table: TableName, columns: Columns, select: str) -> int:
        return self._copy_in(self.name(table), columns, select)

    @contextmanager
    def send(self, columns: Columns, select: str) -> Iterator[str]:
        name = f"pg_temp.{self.session.new_name('sent')}"
        with self._in_transaction():
            self.execute(f"create temp table {name} ({self.definitions(columns)}) on commit drop")
            self._copy_in(name, columns, select)
            self.execute(f"analyze {name}")
            yield name
            self.execute(f"drop table {name}")

    def fetch(self, columns: Columns, source: str) -> str:
        crossings = [_from_postgres(quote_name(name), kind) for name, kind in columns.items()]
        path = self.session.scratch / self.session.new_name("fetched")
        longest = _LONGEST_LINE
        # The leading 1 keeps a row of one null from being a blank line.
        query = f"copy (select 1, {', '.join(out for out, _ in crossings)} from {source}) to stdout (format csv)"
        with self._in_transaction(), path.open("wb") as file, self._connection.cursor().copy(query.encode()) as copy:
            for line in copy:
                longest = max(longest, file.write(line))
        cells = [reading.format(f"c{i}") for i, (_, reading) in enumerate(crossings, 1)]
        texts = ", ".join(f"c{i}: 'varchar'" for i in range(len(columns) + 1))
        scan = f"""read_csv({quote_text(glob.escape(str(path)))}, auto_detect=false, header=false, delim=',',
            quote='"', escape='"', new_line='\\n', allow_quoted_nulls=false, parallel=false, hive_partitioning=false,
            max_line_size={longest + 1}, columns={{{texts}}})"""
        kept = self.session.keep("fetched", f"from (select {', '.join(cells)} from {scan}) t({names(columns)})")
        path.unlink()
        return f"select * from {kept}"

    @contextmanager
    def matching(self, table: TableName, columns: Columns, among: str) -> Iterator[str]:
        """Whichever is smaller crosses: the table, or the keys that are looked for in it."""
        whole = self.name(table)
        wanted = self.session.db.sql(among)
        keys = {
            name: columns[name]
            for name, duck_type in zip(wanted.columns, wanted.types, strict=True)
            if name in columns and columns[name].family == contract_type(duck_type).family not in ("json", "other")
        }
        if not (keys and self._has_more_rows(whole, among) and self.value(f"select {_MAY_MAKE_TEMPORARY_TABLES}")):
            yield whole
            return
        cells = ", ".join(f"try_cast({quote_name(name)} as {DUCKDB.type_name(kind)})" for name, kind in keys.items())
        texts = ", ".join(quote_name(name) for name, kind in keys.items() if kind.family == "text") or "''"
        # No stored key has a NUL in it, and one could not be sent.
        distinct = f"select distinct {cells} from ({among}) where not contains(concat({texts}), chr(0))"
        with self.send(keys, distinct) as sent:
            found = f"select * from {whole} where ({names(keys)}) in (select * from {sent})"
            has_null = " or ".join(f"{quote_name(name)} is null" for name in keys)
            if self.rows(f"select 1 from {sent} where {has_null} limit 1"):
                found += f" union all select * from {whole} where {has_null}"
            yield f"({found})"

    def close(self) -> None:
        self._connection.close()

    @property
    def _is_idle(self) -> bool:
        return self._connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE

    def _in_transaction(self) -> AbstractContextManager[None]:
        return self.transaction() if self._is_idle else self._explained()

    def _has_more_rows(self, table: str, select: str) -> bool:
        if not self.rows(f"select 1 from {table} limit 1"):
            return False
        count = self.session.value(f"select count(*) from ({select})")
        return bool(self.rows(f"select 1 from {table} offset {count} limit 1"))

    def _copy_in(self, table: str, columns: Columns, select: str) -> int:
        cells = ", ".join(_to_postgres(f"c{i}", kind) for i, kind in enumerate(columns.values()))
        rows = f"select {cells} from ({select}) t({', '.join(f'c{i}' for i in range(len(columns)))})"
        path = self.session.scratch / self.session.new_name("rows")
        # In a table of one column, an unquoted row of `\.` would end the data.
        options = "format csv, header false" + (", force_quote *" if len(columns) == 1 else "")
        self.session.execute(f"copy ({rows}) to {quote_text(str(path))} ({options})")
        with self._in_transaction(), self._connection.cursor() as cursor, path.open("rb") as file:
            try:
                with cursor.copy(f"copy {table} ({names(columns)}) from stdin (format csv)".encode()) as copy:
                    while chunk := file.read(_CHUNK):
                        copy.write(chunk)
            except psycopg.DataError as error:
                raise _unstorable(error) from None
            count = cursor.rowcount
        path.unlink()
        return count

    def _lock(self, name: str) -> None:
        """Held until the transaction ends, so a run that is killed lets go of it."""
        digest = hashlib.sha256(f"preflight {name}".encode()).digest()
        high, low = (int.from_bytes(digest[at : at + 4]) >> 1 for at in (0, 4))
        try:
            with self._connection.transaction():
                self._connection.execute(f"select pg_advisory_xact_lock({high}, {low})".encode())
        except psycopg.errors.LockNotAvailable:
            holders = self.rows(
                "select format('%s (backend PID %s, user %s)', application_name, pid, usename) from pg_locks"
                f" join pg_stat_activity using (pid) where granted and classid = {high} and objid = {low}"
            )
            holder = holders[0][0] if holders else "another run"
            raise still_locked(f"In {self.label}, {name}", holder, self._wait) from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.errors.LockNotAvailable:
            raise still_locked(f"A table in {self.label}", "another transaction", self._wait) from None
        except psycopg.Error as error:
            reason = _reason(error)
            if self._connection.closed:  # Not `Refused`: if it was lost during the commit, the batch may be stored.
                raise PreflightError(
                    f"The connection to {self.label} was lost: {reason}. Run again once the server can be reached."
                    " Each batch is stored whole or not at all, and none is stored twice."
                ) from None
            kind = None if isinstance(error, psycopg.errors.InsufficientPrivilege) else type(error).__name__
            raise Refused(self.label, reason, _remedy(error, reason), kind) from None


def _connect(location: PostgresLocation) -> psycopg.Connection[Any]:
    # The name tells a run that waits for a lock where to find this one.
    defaults = {"connect_timeout": "10", "application_name": f"preflight PID {os.getpid()} on {socket.gethostname()}"}
    settings: dict[str, Any] = defaults | _parse(location.url) | dict(location.settings) | {"client_encoding": "UTF8"}
    try:
        return psycopg.connect(autocommit=True, prepare_threshold=None, **settings)
    except (psycopg.Error, UnicodeError) as error:
        reason = " ".join(str(error).partition("\n")[0].split())
    if password := settings.get("password"):
        reason = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", reason)
    # Raised out here, so that no traceback leads to psycopg's error, which holds the connection's settings.
    raise PreflightError(f"PostgreSQL cannot be reached: {reason}. Check --database, or the dbt profile's target.")


def without_secrets(url: str) -> str:
    """The same place, for a command that is shown. Whoever pastes it has the password in PGPASSWORD or ~/.pgpass."""
    if not url:
        return ""
    settings = {key: str(value) for key, value in _parse(url).items() if not re.search(_SECRET_KEYS, key)}
    user = f"{quote(settings.pop('user'), safe='')}@" if "user" in settings else ""
    address, name = "", quote(settings.pop("dbname", ""), safe="")
    if re.fullmatch(r"[\w.-]+", settings.get("host", "")):
        address = ":".join(settings.pop(key) for key in ("host", "port") if key in settings)
    return f"postgresql://{user}{address}/{name}?{urlencode(settings, quote_via=quote)}".removesuffix("?")


def _parse(url: str) -> dict[str, Any]:
    """A stray `@` or `/` makes libpq take part of the password for a host, a port or a database, which errors name."""
    try:
        settings = psycopg.conninfo.conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        settings = None
    if settings is None or any("@" in str(settings.get(key, "")) for key in ("host", "port", "dbname")):
        raise PreflightError(_BAD_URL)
    if not re.fullmatch(r"[0-9,]*", str(settings.get("port", ""))):
        raise PreflightError(_BAD_URL)
    return settings


def _to_postgres(column: str, column_type: ColumnType) -> str:
    """In the session: a value as PostgreSQL's COPY reads it."""
    match column_type.family:
        case "binary":
            return f"'\\x' || hex({column})"
        case "json" | "array" | "struct":
            return f"{column}::json"
    return column


def _from_postgres(column: str, column_type: ColumnType) -> tuple[str, str]:
    """A value as PostgreSQL is to write it, and the session's reading of that text, which is `{}`."""
    match column_type.family:
        case "binary":
            return f"encode({column}, 'hex')", "unhex({})"
        case "array":
            return f"to_json({column})", "{}::json"
        case "other":
            return column, "{}"
    return column, f"try_cast({{}} as {DUCKDB.type_name(column_type)})"


def _reason(error: psycopg.Error) -> str:
    said = error.diag.message_primary or str(error).partition("\n")[0]
    return "; ".join(filter(None, (said, error.diag.message_detail))).rstrip(".")


def _unstorable(error: psycopg.DataError) -> Unstorable:
    reason, remedy = _reason(error), "Add a rule that holds such rows, or discard them"
    if "0x00" in reason or "\\u0000" in reason:
        reason, remedy = "it has a NUL character", r"Hold such rows with `pattern: '[^\x00]*'` on the text column"
    return Unstorable(f"PostgreSQL cannot store a value: {reason}", f"{remedy}, then replay the batch.")


def _remedy(error: psycopg.Error, reason: str) -> str:
    if "used by a view" in reason:
        return "Drop that view, run this again, and let dbt make the view anew."
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return "Grant the role that right, or use another."
    if isinstance(error, psycopg.errors.DiskFull):
        return "The server's disk is full. Free some space there, and run again."
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        return "The database is read-only, as a replica is. Connect to one that takes writes."
    return FIX_CONSTRAINT if isinstance(error, psycopg.IntegrityError) else FIX_AND_RETRY


def _stored_type(name: str) -> ColumnType:
    """`name` is what `format_type` returns. A type that would change what is put in it counts as `other`."""
    found = POSTGRES.column_type(name)
    rounds = re.search(r"^time.*\([0-5]\)|^time(\(6\))? with time zone|^numeric.*-|^name$", name)
    is_too_wide = found.precision and not (found.scale or 0) <= found.precision <= 38
    return ColumnType("other") if rounds or is_too_wide else found
