"""A test that takes `site` runs on both warehouses."""

import os
import subprocess
import sys

import duckdb
import pytest

from tests.support.postgres import postgres_server


class Site:
    """A project and its warehouse."""

    def __init__(self, project, database):
        self.project, self.database = project, database
        self.write, self.contract, self.root = project.write, project.contract, project.root
        self.started = []

    @property
    def is_postgres(self):
        return self.database.startswith("postgresql:")

    def run(self, command, code=0):
        result = self.project.run(f"{command} --database {self.database}")
        assert result.code == code, result.out
        return result.out

    def json(self, command):
        return self.project.json(f"{command} --database {self.database}")

    def batch(self, command):
        (batch,) = self.json(command)["batches"]
        return batch

    def start(self, command, program=("-m", "preflight")):
        arguments = [sys.executable, *program, *command.split(), "--database", self.database]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        (self.root / "tmp").mkdir(exist_ok=True)  # A run that is killed leaves its scratch folder.
        env = os.environ | {"TMPDIR": str(self.root / "tmp")}
        self.started.append(subprocess.Popen(arguments, cwd=self.root, env=env, text=True, **pipes))
        return self.started[-1]

    def stop_all(self):
        for process in self.started:
            with process:
                process.kill()

    def connect(self):
        if self.is_postgres:
            import psycopg

            return psycopg.connect(self.database, autocommit=True)
        return duckdb.connect(self.root / self.database)

    def sql(self, statement):
        with self.connect() as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def contents(self, *selects):
        """The rows of each SELECT, sorted; none for a table that is not there."""
        with self.connect() as connection:
            found = connection.execute("select table_schema || '.' || table_name from information_schema.tables")
            tables = {name for (name,) in found.fetchall()}
            return [
                sorted(connection.execute(select).fetchall(), key=repr) if select.split()[-1] in tables else []
                for select in selects
            ]

    def statuses(self):
        return dict(self.sql("select status, count(*) from _preflight.quarantine group by 1"))

    def columns(self, table="t"):
        where = f"table_schema = 'raw' and table_name = '{table}'"
        found = self.sql(f"select column_name from information_schema.columns where {where} order by ordinal_position")
        return [name for (name,) in found]


@pytest.fixture(scope="session")
def server():
    with postgres_server() as running:
        yield running


@pytest.fixture(params=["duckdb", pytest.param("postgres", marks=pytest.mark.postgres)])
def site(request, project):
    is_file = request.param == "duckdb"
    site = Site(project, "w.duckdb" if is_file else request.getfixturevalue("server").new_database().url)
    yield site
    site.stop_all()


@pytest.fixture
def duck(project):
    """For what no warehouse has a part in."""
    return Site(project, "w.duckdb")


@pytest.fixture
def postgres(project, server):
    return Site(project, server.new_database().url)
