"""Connecting to PostgreSQL, with errors that never hold the password."""

import os
import re
import socket
from typing import Any
from urllib.parse import quote, urlencode

from preflight.errors import PreflightError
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


def connect(location: PostgresLocation) -> psycopg.Connection[Any]:
    # The name tells a run that waits for a lock where to find this one.
    defaults = {"connect_timeout": "10", "application_name": f"preflight PID {os.getpid()} on {socket.gethostname()}"}
    settings: dict[str, Any] = defaults | _parse(location.url) | dict(location.settings) | {"client_encoding": "UTF8"}
    try:
        return psycopg.connect(autocommit=True, prepare_threshold=None, **settings)
    except (psycopg.Error, UnicodeError) as error:
        reason = " ".join(str(error).partition("\n")[0].split())
    if password := settings.get("password"):
        reason = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", reason)
    # Raised out here, so that no traceback leads to psycopg's error, which carries the connection's settings.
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
