"""A dbt project that has installed the package, on the engine that PREFLIGHT_TEST_ENGINE names."""

import atexit
import functools
import json
import os
import re
import struct
import uuid
from contextlib import ExitStack, closing
from datetime import UTC, time
from pathlib import Path
from typing import NamedTuple

import duckdb
import yaml

import preflight
from tests.support import dbt_process, fakesnow, spark, trino, zetasql
from tests.support.postgres import postgres_server

ENGINE = os.environ.get("PREFLIGHT_TEST_ENGINE", "duckdb")
ROOT = Path(__file__).parents[2]
# No verdict may depend on the zone of the machine or of the session.
ZONE = "America/Los_Angeles"


SERVERS = {"postgres": postgres_server, "trino": trino.trino_cluster, "spark": spark.spark_server}
SERVERS |= {"spark cluster": functools.partial(spark.spark_server, has_worker=True)}
SERVERS |= {"bigquery": zetasql.zetasql_server, "snowflake": fakesnow.fakesnow_server}


@functools.cache
def server(engine):
    """An engine's server, started once for all test modules and stopped when pytest ends."""
    stack = ExitStack()
    running = stack.enter_context(SERVERS[engine]())
    atexit.register(stack.close)  # last, so that it runs before Python removes the server's temporary folder
    return running


class Warehouse:
    """An empty schema for raw tables, and another that dbt builds in. Only Trino has a choice of `catalog`."""

    def __init__(self, folder: Path, engine=ENGINE, catalog="memory"):
        self.engine, self.catalog, self.server = engine.split()[0], catalog, engine != "duckdb" and server(engine)
        self.raw, self.schema = "raw", "built"
        self.database = self.server.new_database() if self.engine == "postgres" else folder / "w.duckdb"
        if self.engine not in ("duckdb", "postgres"):  # there is one catalog for all tests
            self.raw, self.schema = (f"{name}_{uuid.uuid4().hex[:8]}" for name in (self.raw, self.schema))
        self.run(f"create schema {self.raw}")
        if self.engine == "postgres":
            self.run(f"alter database {self.database.dbname} set timezone = '{ZONE}'")

    @property
    def target(self):
        shared = {"type": self.engine, "schema": self.schema, "threads": 2}
        address = {"host": "127.0.0.1", "port": self.server, "user": "test"}
        match self.engine:
            case "postgres":
                return shared | vars(self.database)
            case "trino":
                return shared | address | {"method": "none", "database": self.catalog, "threads": 4, "timezone": ZONE}
            case "spark":
                zone = {"server_side_parameters": {"spark.sql.session.timeZone": ZONE}}
                return shared | address | zone | {"method": "thrift", "auth": "NOSASL", "poll_interval": 0}
            case "bigquery":
                return shared | {"database": zetasql.PROJECT, "address": self.server}
            case "snowflake":
                return shared | fakesnow.settings(self.server)
        return shared | {"path": str(self.database)}

    def run(self, *statements):
        """Run each statement, and give the last one's rows. `raw.` and `built.` name the two schemas."""
        with closing(self._connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement.replace(" raw.", f" {self.raw}.").replace(" built.", f" {self.schema}."))
                rows = cursor.fetchall() if self.engine == "trino" or cursor.description else []
            self.names = [column[0] for column in cursor.description or ()]
            return [tuple(row) for row in rows]

    def records(self, query):
        return [dict(zip(self.names, row, strict=True)) for row in self.run(query)]

    def replace(self, table, query):
        self.run(f"drop table if exists raw.{table}", f"create table raw.{table} as {query}")

    def _connect(self):
        match self.engine:
            case "postgres":
                import psycopg

                connection = psycopg.connect(self.database.url, autocommit=True)
                psycopg.types.json.set_json_loads(bytes, connection)  # as text, like the other clients
                return connection
            case "trino":
                return trino.connect(self.server, self.catalog)
            case "spark":
                return spark.connect(self.server, **{"spark.sql.session.timeZone": "UTC"})
            case "bigquery":
                return zetasql.Connection(self.server)
            case "snowflake":
                return fakesnow.connect(self.server)
        return duckdb.connect(self.database)


def comparable(value, type_name):
    """A fetched value in a form that is the same from every engine's client."""
    if value is None:
        return None
    match type_name:
        case "float32":
            return struct.pack("f", value)
        case "json" | "array" | "struct":
            return json.dumps(json.loads(value), sort_keys=True)
        case "timestamptz":
            return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
        case "time":
            return time.fromisoformat(str(value))
        case "binary":
            return bytes(value)
    return str(value) if type_name in ("uuid", "date") else value


class Outcome(NamedTuple):
    code: int
    log: str
    statuses: dict[str, str]  # by node name: success, pass, warn, fail, error or skipped
    errors: str  # the messages of the nodes that could not run

    def having(self, *statuses):
        return {name for name, status in self.statuses.items() if status in statuses}


class DbtProject:
    def __init__(self, folder: Path, engine=ENGINE, catalog="memory"):
        self.folder, self.warehouse = folder, Warehouse(folder, engine, catalog)
        self.write(
            {
                "dbt_project.yml": "name: customer\nversion: 1.0.0\nprofile: customer\n",
                "profiles.yml": yaml.dump({"customer": {"target": "dev", "outputs": {"dev": self.warehouse.target}}}),
                "packages.yml": yaml.dump({"packages": [{"local": str(ROOT)}]}),
            }
        )
        if self.warehouse.engine not in ("duckdb", "postgres", "trino"):
            self.write({"contracts/_defaults.yml": f"dbt: {{adapters: [{self.warehouse.engine}]}}\n"})
        (folder / "dbt_packages").mkdir()
        (folder / "dbt_packages" / "preflight").symlink_to(ROOT)  # what `dbt deps` would do, without its start-up

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")

    def contract(self, dataset, body, version="1.0.0"):
        home = "" if re.search(r"(?m)^(table|seed|model|source|from_model):", body) else f"table: raw.{dataset}\n"
        text = f"dataset: {dataset}\nversion: {version}\nowner: a-team\n{home}{body}"
        self.write({f"contracts/{dataset}_{version}.yml": text.replace(" raw.", f" {self.warehouse.raw}.")})

    def compile(self):
        return preflight.compile(project_dir=self.folder)

    def dbt(self, *arguments):
        results = self.folder / "target" / "run_results.json"
        if arguments != ("retry",):
            results.unlink(missing_ok=True)
        environment = {"DBT_USE_COLORS": "false", "TZ": ZONE, "DBT_PROFILES_DIR": str(self.folder)}
        code, log = dbt_process.run([*arguments, "--log-level-file", "error"], self.folder, environment)
        nodes = json.loads(results.read_text())["results"] if results.exists() else []
        statuses = {_name(node["unique_id"]): node["status"] for node in nodes}
        errors = "\n".join(str(node["message"]) for node in nodes if node["status"] == "error")
        return Outcome(code, log, statuses, errors)

    def manifest(self):
        return json.loads((self.folder / "target" / "manifest.json").read_text())


def _name(unique_id):
    kind, _, *parts = unique_id.split(".")
    return parts[0] if kind == "test" else "_".join(parts)
