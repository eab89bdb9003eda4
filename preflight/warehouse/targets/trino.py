"""A Trino catalog, which preflight only reads."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NoReturn

from preflight.errors import PreflightError
from preflight.schema.columns import TableName
from preflight.schema.types import ColumnType
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.dialects.trino import TRINO
from preflight.sql.quoting import quote_name, quote_text
from preflight.sql.session import Session
from preflight.warehouse.targets.base import FIX_AND_RETRY, Columns, Refused, Target, literal
from preflight.warehouse.targets.location import NO_STORE, NoWarehouse, TrinoLocation

try:
    import trino
except ImportError:
    raise NoWarehouse("Trino needs its client. Run: pip install trino") from None

_ROWS_AT_ONCE = 10_000


class TrinoTarget(Target):
    dialect, keeps_case = TRINO, False

    def __init__(self, session: Session, location: TrinoLocation) -> None:
        self.session, self.catalog, self.label = session, location.catalog.lower(), location.label
        try:
            self._connection = trino.dbapi.Connection(source="preflight", timezone="UTC", **_settings(location))
            self.rows(f"select 1 from {quote_name(self.catalog)}.information_schema.schemata limit 1")
        except (trino.exceptions.Error, Refused, ValueError) as error:
            reason = error.reason if isinstance(error, Refused) else type(error).__name__
            raise NoWarehouse(
                f"{self.label} cannot be reached: {reason}. Check --database, or the dbt profile's target."
            ) from None

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for some in self._fetched(sql) for row in some]

    def describe(self, table: TableName) -> dict[str, str]:
        catalog = quote_name(table.database or self.catalog)
        found = self.rows(
            f"select column_name, data_type from {catalog}.information_schema.columns"
            f" where table_schema = {literal(table.schema.lower())} and table_name = {literal(table.name.lower())}"
            " order by ordinal_position"
        )
        return dict(found)

    def columns(self, table: TableName) -> dict[str, ColumnType]:
        return {name: TRINO.column_type(type_name) for name, type_name in self.describe(table).items()}

    def json_list(self, text: str) -> str:
        return f"json_format(cast(split({text}, ', ') as json))"

    def fetch(self, columns: Columns, source: str) -> str:
        """Values cross as text."""
        texts = (
            name if kind.family == "text" else TRINO.as_text(name, kind)
            for name, kind in zip(map(quote_name, columns), columns.values(), strict=True)
        )
        path = self.session.scratch / self.session.new_name("fetched")
        with path.open("w", encoding="ascii") as file:
            for some in self._fetched(f"select {', '.join(texts)} from {source}"):
                file.writelines(f"{json.dumps(row)}\n" for row in some)
        cells = (
            f"{DUCKDB.try_cast(f'json->>{n}', kind)} as {quote_name(name)}"
            for n, (name, kind) in enumerate(columns.items())
        )
        return f"select {', '.join(cells)} from read_ndjson_objects({quote_text(str(path))})"

    def matching(self, table: TableName, columns: Columns, among: str) -> AbstractContextManager[str]:
        return nullcontext(self.name(table))

    def close(self) -> None:
        self._connection.close()  # type: ignore[no-untyped-call]

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise PreflightError(f"This needs to write to {self.label}, and {NO_STORE}")

    execute = locked = transaction = ensure_schema = index = insert = send = _refuse

    def _fetched(self, sql: str) -> Iterator[list[list[Any]]]:
        try:
            with self._connection.cursor() as cursor:  # On leaving, it cancels a query that still runs.
                cursor.execute(sql)
                yield from iter(lambda: cursor.fetchmany(_ROWS_AT_ONCE), [])
        except trino.exceptions.TrinoQueryError as error:
            raise Refused(self.label, error.message.rstrip("."), FIX_AND_RETRY, error.error_name) from None
        except (trino.exceptions.Error, trino.exceptions.HttpError, OSError) as error:
            raise Refused(self.label, str(error).partition("\n")[0][:300], FIX_AND_RETRY) from None


def _settings(location: TrinoLocation) -> dict[str, Any]:
    """The client's arguments, from dbt-trino's. Credentials go only over HTTPS."""
    given, method = location.settings, location.settings.get("method", "none")
    auth: trino.auth.Authentication | None
    match method:
        case "none":
            auth = None
        case "ldap":
            auth = trino.auth.BasicAuthentication(given.get("user", ""), given.get("password", ""))
        case "jwt":
            auth = trino.auth.JWTAuthentication(given.get("jwt_token", ""))
        case "certificate":
            auth = trino.auth.CertificateAuthentication(
                given.get("client_certificate", ""), given.get("client_private_key", "")
            )
        case _:
            raise NoWarehouse(f"preflight cannot sign in to Trino by {method}. Use ldap, jwt, certificate or none.")
    cert = given.get("cert", "true")
    same = ("host", "port", "roles", "http_headers", "session_properties")
    return {key: given.get(key) for key in same} | {
        "user": given.get("impersonation_user") or given.get("user"),
        "catalog": location.catalog,
        "auth": auth,
        "http_scheme": "https" if auth else given.get("http_scheme"),
        "verify": {"true": True, "false": False}.get(cert.lower(), cert),
    }
