"""What the user's dbt project already has. It is read as files, so that `compile` needs no dbt."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from preflight.errors import PreflightError
from preflight.project.profile import Profile
from preflight.schema.columns import Source, TableName
from preflight.sql.dialects import dialect_of

SIGNATURE = "Written by `preflight compile`"


class DbtProject:
    def __init__(self, root: Path) -> None:
        self.root = root
        if not (root / "dbt_project.yml").is_file():
            raise PreflightError(f"{root} has no dbt_project.yml. Run `preflight init`, or give --project-dir.")
        self.settings = self._read(root / "dbt_project.yml")
        self._model_folders = self._folders("model-paths", "models")
        self.output, self.test_output = self._output("model-paths", "models"), self._output("test-paths", "tests")

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def generated_files(self) -> list[Path]:
        paths = {path for folder in (self.output, self.test_output) for path in folder.rglob("*")}
        return [path for path in sorted(paths) if path.suffix in (".sql", ".yml") and _is_signed(path)]

    @cached_property
    def nodes(self) -> dict[str, Path]:
        """The user's models and seeds, by name."""
        seeds = self._files(self._folders("seed-paths", "seeds"), ".csv")
        return {path.stem: path for path in (*seeds, *self._files(self._model_folders, ".sql", ".py"))}

    @cached_property
    def snapshots(self) -> set[str]:
        """The names of the user's snapshots."""
        folders = self._folders("snapshot-paths", "snapshots")
        code = " ".join(path.read_text("utf-8", "replace") for path in self._files(folders, ".sql"))
        listed = [*map(self._read, self._files(folders, ".yml", ".yaml")), *self._properties.values()]
        named = {str(entry.get("name")) for content in listed for entry in mappings(content.get("snapshots"))}
        return named | set(re.findall(r"\{%-?\s*snapshot\s+(\w+)", code))

    def described_in(self, kind: str, name: str) -> str | None:
        """The file in which the user describes one of the `models`, `seeds` or `exposures`."""
        return next((self.relative(path) for path, entry in self.entries(kind) if entry.get("name") == name), None)

    def source_of(self, table: TableName) -> Source | None:
        """The user's own declaration of a table. A source matches by its schema, or else by its name."""
        for key in ("schema", "name"):
            for _, source in self.entries("sources"):
                database = str(source.get("database") or "")
                is_elsewhere = table.database and database and "{" not in database and database != table.database
                if is_elsewhere or str(source.get(key, "")).lower() != table.schema.lower():
                    continue
                for entry in mappings(source.get("tables")):
                    if table.name.lower() in (str(entry.get("identifier")).lower(), str(entry.get("name")).lower()):
                        return Source(str(source.get("name")), str(entry.get("name")))
        return None

    @cached_property
    def declared_sources(self) -> dict[Source, dict[Any, Any]]:
        """Every source table of the project and of its installed packages, each with its source's entry."""
        sources = [source for _, source in self.entries("sources")]
        for package in sorted(self.root.glob(f"{self._packages_folder}/*/dbt_project.yml")):
            with suppress(PreflightError):  # dbt reports a package that it cannot read
                sources += [source for _, source in DbtProject(package.parent).entries("sources")]
        return {
            Source(str(source.get("name")), str(table.get("name"))): source | {"identifier": table.get("identifier")}
            for source in reversed(sources)
            for table in mappings(source.get("tables"))
        }

    @property
    def _packages_folder(self) -> str:
        return os.path.relpath(self.root / str(self.settings.get("packages-install-path", "dbt_packages")), self.root)

    def config_of(self, model: str, key: str, in_properties: Mapping[str, Any]) -> str | None:
        """A model's setting, where its own file, its properties or dbt_project.yml give it plainly."""
        path = self.nodes.get(model)
        if path is None:
            return None
        if found := re.search(rf"""\b{key}["']?\s*[=:]\s*(?:["'](\w+)["'])?""", path.read_text("utf-8", "replace")):
            return found[1]
        if key in in_properties:
            return str(in_properties[key])
        folder = next((folder for folder in self._model_folders if path.is_relative_to(folder)), path.parent)
        level: Any = self.settings.get("models")
        value: str | None = None
        for part in (self.settings.get("name"), *path.relative_to(folder).with_suffix("").parts, None):
            if isinstance(level, dict):
                level, value = level.get(part), level.get(f"+{key}", level.get(key, value))
        return value

    @cached_property
    def adapters(self) -> set[str]:
        """The engines of the targets in the project's profile, if it can be found."""
        try:
            return {own.name if (own := dialect_of(name)) else name for name in Profile(self.root).adapters()}
        except PreflightError:  # `compile` needs no profile, and dbt itself reports a broken one.
            return set()

    @cached_property
    def _properties(self) -> dict[Path, dict[Any, Any]]:
        folders = [*self._model_folders, *self._folders("seed-paths", "seeds")]
        return {path: self._read(path) for path in self._files(folders, ".yml", ".yaml")}

    def entries(self, kind: str) -> Iterator[tuple[Path, dict[Any, Any]]]:
        """What the user lists under `models`, `sources` or the like, each with its file."""
        return ((path, entry) for path, content in self._properties.items() for entry in mappings(content.get(kind)))

    def _output(self, key: str, usual: str) -> Path:
        folders = self._folders(key, usual)
        return (self.root / usual if self.root / usual in folders else folders[0]) / "preflight"

    def _folders(self, key: str, default: str) -> list[Path]:
        listed = self.settings.get(key)
        plain = [name for name in map(str, listed) if "{" not in name] if isinstance(listed, list) else []
        return [self.root / name for name in plain or [default]]

    def _files(self, folders: list[Path], *suffixes: str) -> list[Path]:
        paths = (path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in suffixes)
        return [p for p in paths if p.is_file() and not (p.is_relative_to(self.output) and _is_signed(p))]

    def _read(self, path: Path) -> dict[Any, Any]:
        try:
            content = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        except (OSError, ValueError, yaml.YAMLError) as error:
            reason = " ".join(str(error).split())
            raise PreflightError(f"{self.relative(path)} cannot be read: {reason}. Fix it first.") from None
        return content if isinstance(content, dict) else {}


def mappings(items: Any) -> list[dict[Any, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _is_signed(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.readline(200)
