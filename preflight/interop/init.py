"""Makes a folder a project that preflight and dbt can both run. No file that is there loses anything."""

import os
import shutil
from pathlib import Path
from typing import Any

import yaml

from preflight.dbt.package import package_files
from preflight.errors import PreflightError
from preflight.files import write_text
from preflight.interop.infer.draft import dataset_name
from preflight.interop.infer.editing import CannotEdit, Editor
from preflight.interop.text import inline
from preflight.project.dbt_project import DbtProject
from preflight.sql.dialects import all_dialects

PACKAGE = "packages/preflight"

_PROJECT = """\
name: {name}
version: "1.0.0"
profile: {name}
model-paths: [models]
"""
_PROFILES = """\
{name}:
  target: dev
  outputs:
    dev: {{type: duckdb, path: warehouse.duckdb}}
"""
_IGNORED = "target/\nlogs/\ndbt_packages/\npreflight-report/\n.user.yml\n*.duckdb\n*.duckdb.wal\n"
_DEFAULTS = """\
# What stands here applies to every contract in and below this folder, unless the contract says otherwise.
# It takes owner, contact, system, read, enforcement, change_policy and dbt.
"""


class Scaffold:
    """`done` says what was written, and `by_hand` what the user must do in its place."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.done: list[str] = []
        self.by_hand: list[str] = []
        self.needs_deps = False

    def set_up(self, owner: str | None) -> None:
        if not (self.root / "dbt_project.yml").exists():
            name = dataset_name(self.root.name)
            name = (
                name
                if name[:1].isalpha() and not name.startswith(("preflight", "dbt"))
                else f"project_{name}".strip("_")
            )
            self.create("dbt_project.yml", _PROJECT.format(name=name))
            if not self.create("profiles.yml", _PROFILES.format(name=name)):
                self.by_hand.append(
                    f"Set `profile` in dbt_project.yml to the one in profiles.yml, if that is not {name}."
                )
            self.create(".gitignore", _IGNORED)
        project = DbtProject(self.root)
        settings = project.settings
        if not (self.root / "contracts/_defaults.yaml").exists():
            defaults = _DEFAULTS + (f"owner: {inline(owner)}\n" if owner else "")
            # An adapter with no dialect of its own may be one that dbt dispatches to any of them.
            if project.adapters and project.adapters <= {dialect.name for dialect in all_dialects()}:
                defaults += f"dbt: {inline({'adapters': sorted(project.adapters)})}\n"
            self.create("contracts/_defaults.yml", defaults)
        if settings.get("name") != "preflight":
            self._add_package(str(settings.get("packages-install-path", "dbt_packages")))

    def create(self, name: str, text: str) -> bool:
        if os.path.lexists(self.root / name):
            return False
        write_text(self.root / name, text)
        self.done.append(f"Wrote {name}")
        return True

    def _add_package(self, install_path: str) -> None:
        listings = {name: self._packages(name) for name in ("dependencies.yml", "packages.yml")}
        listing = "dependencies.yml" if listings["dependencies.yml"] is not None else "packages.yml"
        packages = listings[listing] or []
        is_listed = any("preflight" in str(package).lower() for package in packages)
        if is_listed and {"local": PACKAGE} not in packages:
            return
        if not os.path.lexists(self.root / PACKAGE):
            for name, text in package_files().items():
                write_text(self.root / PACKAGE / name, text)
            self.done.append(f"Wrote {PACKAGE}/, the dbt package")
        if not is_listed and not self.create(listing, f"packages:\n  - local: {PACKAGE}\n"):
            self._append(listing, packages)
        installed = self.root / install_path / "preflight"
        if "{" not in install_path and not os.path.lexists(installed):
            self._install(installed)
        self.needs_deps = "{" in install_path or len(list(installed.parent.iterdir())) < len(packages) + (not is_listed)

    def _packages(self, name: str) -> list[Any] | None:
        try:
            content = yaml.safe_load((self.root / name).read_bytes()) if (self.root / name).is_file() else None
        except yaml.YAMLError as error:
            raise PreflightError(f"{name} cannot be read: {' '.join(str(error).split())}. Fix it first.") from None
        return list(content["packages"] or ()) if isinstance(content, dict) and "packages" in content else None

    def _append(self, listing: str, packages: list[Any]) -> None:
        try:
            editor = Editor((self.root / listing).read_bytes().decode())
            if editor.find(()) is None:
                editor.text += f"packages:\n  - local: {PACKAGE}\n"
            else:
                editor.append(("packages",), {"local": PACKAGE})
            if yaml.safe_load(editor.result)["packages"] != [*packages, {"local": PACKAGE}]:
                raise CannotEdit
        except (CannotEdit, UnicodeDecodeError, yaml.YAMLError):
            self.by_hand.append(f"Add `- local: {PACKAGE}` to the packages in {listing}.")
        else:
            write_text(self.root / listing, editor.result)
            self.done.append(f"Added the package to {listing}")

    def _install(self, installed: Path) -> None:
        """What `dbt deps` does with a local package, so that the first build needs no such step."""
        installed.parent.mkdir(parents=True, exist_ok=True)
        try:
            installed.symlink_to(
                os.path.relpath((self.root / PACKAGE).resolve(), installed.parent.resolve()), target_is_directory=True
            )
        except OSError:
            shutil.copytree(self.root / PACKAGE, installed)
