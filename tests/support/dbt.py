"""A dbt project that has installed the package, on the engine that PREFLIGHT_TEST_ENGINE names."""

import atexit
import functools
import json
import os
import subprocess
import sys
import uuid
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import duckdb
import yaml

import preflight
from tests.support import trino
from tests.support.postgres import postgres_server

ENGINE = os.environ.get("PREFLIGHT_TEST_ENGINE", "duckdb")
ROOT = Path(__file__).parents[2]
# No verdict may depend on the zone of the machine or of the session.
ZONE = "America/Los_Angeles"


@functools.cache
def server():
    """The engine's server, started once for all test modules and stopped when pytest ends."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context({"postgres": postgres_server, "trino": trino.trino_cluster}[ENGINE]())


class Warehouse:
    """An empty schema for raw tables, and another that dbt builds in."""

    def __init__(self, folder: Path):
        self.raw, self.schema = "raw", "built"
        self.database = server().new_database() if ENGINE == "postgres" else folder / "w.duckdb"
        if ENGINE == "trino":  # it has one catalog for all tests
            self.raw, self.schema = (f"{name}_{uuid.uuid4().hex[:8]}" for name in (self.raw, self.schema))
        self.run(f"create schema {self.raw}")
        if ENGINE == "postgres":
            self.run(f"alter database {self.database.dbname} set timezone = '{ZONE}'")

    @property
    def target(self):
        shared = {"type": ENGINE, "schema": self.schema, "threads": 2}
        if ENGINE == "postgres":
            return shared | vars(self.database)
        if ENGINE == "trino":
            address = {"host": trino.HOST, "port": server(), "timezone": ZONE}
            return shared | address | {"method": "none", "user": "test", "database": "memory", "threads": 4}
        return shared | {"path": str(self.database)}

    def run(self, *statements):
        """Run each statement, and give the last one's rows. `raw.` and `built.` name the two schemas."""
        with closing(self._connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement.replace(" raw.", f" {self.raw}.").replace(" built.", f" {self.schema}."))
                rows = cursor.fetchall() if ENGINE == "trino" or cursor.description else []
            self.names = [column[0] for column in cursor.description or ()]
            return [tuple(row) for row in rows]

    def records(self, query):
        return [dict(zip(self.names, row, strict=True)) for row in self.run(query)]

    def replace(self, table, query):
        self.run(f"drop table if exists raw.{table}", f"create table raw.{table} as {query}")

    def _connect(self):
        if ENGINE == "postgres":
            import psycopg

            return psycopg.connect(self.database.url, autocommit=True)
        return trino.connect(server()) if ENGINE == "trino" else duckdb.connect(self.database)


class Outcome(NamedTuple):
    code: int
    log: str
    statuses: dict[str, str]  # by node name: success, pass, warn, fail, error or skipped

    def having(self, *statuses):
        return {name for name, status in self.statuses.items() if status in statuses}


class DbtProject:
    def __init__(self, folder: Path):
        self.folder, self.warehouse = folder, Warehouse(folder)
        self.write(
            {
                "dbt_project.yml": "name: customer\nversion: 1.0.0\nprofile: customer\n",
                "profiles.yml": yaml.dump({"customer": {"target": "dev", "outputs": {"dev": self.warehouse.target}}}),
                "packages.yml": yaml.dump({"packages": [{"local": str(ROOT)}]}),
            }
        )
        (folder / "dbt_packages").mkdir()
        (folder / "dbt_packages" / "preflight").symlink_to(ROOT)  # what `dbt deps` would do, without its start-up

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")

    def contract(self, dataset, body, version="1.0.0"):
        home = "" if any(f"{key}:" in body for key in ("table", "seed", "model")) else f"table: raw.{dataset}\n"
        text = f"dataset: {dataset}\nversion: {version}\nowner: a-team\n{home}{body}"
        self.write({f"contracts/{dataset}_{version}.yml": text.replace(" raw.", f" {self.warehouse.raw}.")})

    def compile(self):
        return preflight.compile(project_dir=self.folder)

    def dbt(self, *arguments):
        results = self.folder / "target" / "run_results.json"
        results.unlink(missing_ok=True)
        done = subprocess.run(
            [Path(sys.executable).with_name("dbt"), *arguments, "--no-use-colors", "--log-level-file", "none"],
            cwd=self.folder,
            env=os.environ | {"DO_NOT_TRACK": "1", "TZ": ZONE, "DBT_PROFILES_DIR": str(self.folder)},
            capture_output=True,
            text=True,
            check=False,
        )
        nodes = json.loads(results.read_text())["results"] if results.exists() else []
        statuses = {_name(node["unique_id"]): node["status"] for node in nodes}
        return Outcome(done.returncode, done.stdout + done.stderr, statuses)

    def manifest(self):
        return json.loads((self.folder / "target" / "manifest.json").read_text())


def _name(unique_id):
    kind, _, *parts = unique_id.split(".")
    return parts[0] if kind == "test" else "_".join(parts)
