"""Where the warehouse is: `--database`, or the target of the project's dbt profile."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from preflight.errors import PreflightError
from preflight.text import suggest

_GIVE_DATABASE = "Give --database with a DuckDB file or a PostgreSQL URL."
_SAME_IN_LIBPQ = ("host", "port", "user", "password", "dbname", "sslmode", "sslcert", "sslkey", "sslrootcert")
_LIBPQ_KEYS = {key: key for key in (*_SAME_IN_LIBPQ, "connect_timeout")} | {"pass": "password", "database": "dbname"}


class NoWarehouse(PreflightError):
    """Nothing names a warehouse, or its file has yet to be made."""


@dataclass(frozen=True)
class PostgresLocation:
    """A URL, or libpq's settings. Either may hold a password, so neither is ever shown."""

    url: str = field(default="", repr=False)
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)
    role: str | None = None


def locate(
    root: Path, database: str | PathLike[str] | None, target: str | None, profiles_dir: str | PathLike[str] | None
) -> Path | PostgresLocation:
    if database is None:
        return _from_profile(root, target, profiles_dir)
    if target is not None:
        raise PreflightError("--database and --target both name a warehouse. Give one of them.")
    text = os.fspath(database)
    if re.search(r"^postgres(ql)?://|(^|\s)(host|hostaddr|port|dbname|user|password|service)\s*=", text):
        return PostgresLocation(url=text)
    return _duckdb_file(text, Path(), "--database")


def _duckdb_file(text: str, folder: Path, origin: str) -> Path:
    if not text or text.startswith(":memory:"):
        raise PreflightError(f"{origin} names no file, so nothing would be kept. {_GIVE_DATABASE}")
    if "://" in text or re.match(r"(md|motherduck|ducklake|sqlite|mysql|postgres(ql)?):|[\w.-]{2,}:.*@", text):
        raise PreflightError(f"{origin} is neither a local DuckDB file nor a postgresql:// URL. {_GIVE_DATABASE}")
    return folder / Path(text).expanduser()


def _from_profile(root: Path, target: str | None, profiles_dir: str | PathLike[str] | None) -> Path | PostgresLocation:
    project_file = root / "dbt_project.yml"
    name = os.environ.get("DBT_PROFILE")
    if not name and project_file.is_file():
        name = _render(_read(project_file).get("profile"), project_file)
    if not name:
        raise NoWarehouse(f"There is no warehouse: no dbt_project.yml in {root} names a profile. {_GIVE_DATABASE}")
    file = _profiles_file(root, profiles_dir)
    profile = _entry(_read(file), name, f"{file} has no profile")
    target = target or os.environ.get("DBT_TARGET") or _render(profile.get("target"), file) or "default"
    output = _entry(profile.get("outputs"), target, f"The profile {name} in {file} has no target")
    origin = f"The target {target} in {file}"
    match _render(output.get("type"), file):
        case "duckdb":
            return _duckdb_file(_render(output.get("path"), file), root, origin)
        case "postgres":
            settings = {ours: _render(output.get(key), file) for key, ours in _LIBPQ_KEYS.items() if key in output}
            given = {key: value for key, value in settings.items() if value}
            return PostgresLocation(settings=given, role=_render(output.get("role"), file) or None)
        case other:
            raise NoWarehouse(
                f"{origin} has the type {other or 'missing'}, and preflight stores only in DuckDB and PostgreSQL."
                f" {_GIVE_DATABASE} For another loader, `preflight check --accepted` writes the good rows to a file."
            )


def _profiles_file(root: Path, profiles_dir: str | PathLike[str] | None) -> Path:
    named = profiles_dir or os.environ.get("DBT_PROFILES_DIR")
    folders = [Path(named).expanduser()] if named else [root, Path.home() / ".dbt"]
    for folder in folders:
        if (folder / "profiles.yml").is_file():
            return folder / "profiles.yml"
    places = " or ".join(map(str, folders))
    raise NoWarehouse(f"There is no warehouse: no profiles.yml is in {places}. Give --profiles-dir, or --database.")


def _read(file: Path) -> Mapping[str, Any]:
    try:
        content = yaml.safe_load(file.read_bytes())
    except OSError as error:
        raise PreflightError(f"{file} cannot be read: {error.strerror}. {_GIVE_DATABASE}") from None
    except (yaml.YAMLError, ValueError) as error:  # Its message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        line = f":{mark.line + 1}" if mark else ""
        raise PreflightError(f"{file}{line} is not valid YAML. Fix it, or give --database.") from None
    return content if isinstance(content, dict) else {}


def _entry(entries: object, name: str, lacking: str) -> Mapping[str, Any]:
    known = {str(key): value for key, value in entries.items()} if isinstance(entries, dict) else {}
    entry = known.get(name)
    if not isinstance(entry, dict):
        others = [key for key, value in known.items() if isinstance(value, dict)]
        raise PreflightError(f"{lacking} {name}. {suggest(name, others) or _GIVE_DATABASE}")
    return entry


def _render(value: object, file: Path) -> str:
    """A setting as dbt reads it, with `env_var` filled in."""
    text = "" if value is None else str(value)
    if "{{" not in text and "{%" not in text:
        return text
    from jinja2 import StrictUndefined, TemplateError
    from jinja2.sandbox import SandboxedEnvironment

    def env_var(var: str, default: object = None) -> object:
        if var not in os.environ and default is None:
            raise PreflightError(f"{file} needs the environment variable {var}. Set it, or give --database.")
        return os.environ.get(var, default)

    def var(name: str, default: object = None) -> object:
        return StrictUndefined(name=name) if default is None else default

    jinja = SandboxedEnvironment(undefined=StrictUndefined)
    jinja.filters.update(dict.fromkeys(("as_text", "as_number", "as_bool", "as_native"), str))
    try:
        return jinja.from_string(text).render(env_var=env_var, var=var)
    except (TemplateError, TypeError, ValueError):
        raise PreflightError(
            f"{file} has a setting whose Jinja preflight cannot fill in: it knows env_var. {_GIVE_DATABASE}"
        ) from None
