"""Where the warehouse is: `--database`, or the target of the project's dbt profile."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from preflight.errors import PreflightError
from preflight.project.dbt_project import mappings
from preflight.project.profile import NoProfile, Profile

_GIVE_DATABASE = "Give --database with a DuckDB file or a PostgreSQL URL."
NO_STORE = (
    "preflight stores only in DuckDB and PostgreSQL."
    " For another loader, `preflight check --accepted` writes the good rows to a file."
)
_BAD_TRINO_URL = (
    "--database is not a valid Trino URL. Write trino://USER@HOST:PORT/CATALOG, with ?http_scheme=https for HTTPS."
    " A password goes after USER:, with any of @ / ? # % in it written as %40 %2F %3F %23 %25."
)
_SAME_IN_LIBPQ = ("host", "port", "user", "password", "dbname", "sslmode", "sslcert", "sslkey", "sslrootcert")
_LIBPQ_KEYS = {key: key for key in (*_SAME_IN_LIBPQ, "connect_timeout")} | {"pass": "password", "database": "dbname"}


class NoWarehouse(PreflightError):
    """Nothing names a warehouse, or its file has yet to be made."""


@dataclass(frozen=True)
class DuckDBLocation:
    path: Path
    alias: str = ""  # the name under which dbt attaches it


@dataclass(frozen=True)
class PostgresLocation:
    """A URL, or libpq's settings. Either may hold a password, so neither is ever shown."""

    url: str = field(default="", repr=False)
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)
    role: str | None = None


@dataclass(frozen=True)
class TrinoLocation:
    """`settings` have dbt-trino's names. `url` has no password, and is empty for a profile."""

    catalog: str
    settings: Mapping[str, Any] = field(repr=False)
    url: str = ""

    @property
    def label(self) -> str:
        return f"Trino at {self.settings['host']}:{self.settings['port']}/{self.catalog}"


Location = DuckDBLocation | PostgresLocation | TrinoLocation


def locate(
    root: Path, database: str | PathLike[str] | None, target: str | None, profiles_dir: str | PathLike[str] | None
) -> Location:
    if database is None:
        try:
            return _from_profile(Profile(root, profiles_dir), target, root)
        except PreflightError as error:
            kind = NoWarehouse if isinstance(error, NoProfile | NoWarehouse) else PreflightError
            raise kind(f"There is no warehouse. {error} Or give --database.") from None
    if target is not None:
        raise PreflightError("--database and --target both name a warehouse. Give one of them.")
    text = os.fspath(database)
    if text.startswith("trino://"):
        return _from_trino_url(text)
    if re.search(r"^postgres(ql)?://|(^|\s)(host|hostaddr|port|dbname|user|password|service)\s*=", text):
        return PostgresLocation(url=text)
    return DuckDBLocation(_local_file(text, "--database", _GIVE_DATABASE))


def catalog_name(path: str | Path) -> str:
    """The name that DuckDB gives a file."""
    return Path(path).name.lstrip(".").partition(".")[0]


def _local_file(text: str, origin: str, remedy: str) -> Path:
    if not text or text.startswith(":memory:"):
        raise PreflightError(f"{origin} names no file, so nothing would be kept. {remedy}")
    if "://" in text or re.match(r"(md|motherduck|ducklake|sqlite|mysql|postgres(ql)?):|[\w.-]{2,}:.*@", text):
        raise PreflightError(f"{origin} is neither a local DuckDB file nor a postgresql:// or trino:// URL. {remedy}")
    return Path(text).expanduser()


def _from_profile(profile: Profile, target: str | None, root: Path) -> Location:
    name, output = profile.target(target)
    origin = f"The target {name} in {profile.file}"
    match profile.render(output.get("type")):
        case "duckdb":
            path, alias = _duckdb_database(profile, output, origin)
            return DuckDBLocation(root / _local_file(path, origin, "Use another target."), alias)
        case "postgres":
            given = {ours: value for key, ours in _LIBPQ_KEYS.items() if (value := profile.render(output.get(key)))}
            return PostgresLocation(settings=given, role=profile.render(output.get("role")) or None)
        case "trino":
            settings: dict[str, Any] = {
                key: {k: profile.render(v) for k, v in value.items()}
                if isinstance(value, dict)
                else profile.render(value)
                for key, value in output.items()
                if value is not None
            }
            catalog = settings.get("database") or settings.get("catalog")
            if not (catalog and settings.get("host") and str(settings.get("port")).isdecimal()):
                raise NoWarehouse(f"{origin} needs a host, a port and a database. Add them.")
            return TrinoLocation(catalog, settings)
        case other:
            raise NoWarehouse(f"{origin} has the type {other or 'missing'}, which only dbt can reach, and {NO_STORE}")


def _from_trino_url(url: str) -> TrinoLocation:
    found = re.fullmatch(
        r"trino://([^:@/?#]+)(?::([^@/?#]*))?@([\w.-]+|\[[0-9a-f:]+\]):([0-9]+)/([\w-]+)(?:\?http_scheme=(https?))?",
        url,
    )
    if not found:
        raise PreflightError(_BAD_TRINO_URL)
    user, password, host, port, catalog, scheme = found.groups()
    settings = {"user": unquote(user), "host": host, "port": int(port), "http_scheme": scheme}
    settings |= {"method": "ldap", "password": unquote(password)} if password else {}
    return TrinoLocation(catalog, settings, re.sub(":[^/@]*@", "@", url))


def _duckdb_database(profile: Profile, output: Mapping[str, Any], origin: str) -> tuple[str, str]:
    """The path and alias of the database that dbt-duckdb builds in: `path`, unless `database` names an attached one."""
    render = profile.render
    path, database = render(output.get("path")), render(output.get("database"))
    if output.get("remote"):
        raise PreflightError(f"{origin} has `remote`, and preflight opens only local DuckDB files. Use another target.")
    if database in ("", catalog_name(path or "memory")):
        return path, ""
    for attached in mappings(output.get("attach")):
        alias = render(attached.get("alias"))
        if database == (alias or catalog_name(render(attached.get("path")))):
            options = attached | (attached["options"] if isinstance(attached.get("options"), dict) else {})
            given = {key: render(value).lower() for key, value in options.items() if key != "options"}
            unknown = {key for key, value in given.items() if value not in ("", "false")} - {"path", "alias"}
            if unknown := unknown - ({"type"} if given.get("type") == "duckdb" else set()):
                raise PreflightError(
                    f"{origin} attaches its database with `{min(unknown)}`, and preflight writes only to a plain"
                    " DuckDB file. Use another target."
                )
            return render(attached.get("path")), alias
    raise PreflightError(f"{origin} has a `database` that is neither its `path` nor under `attach`. Fix it.")
