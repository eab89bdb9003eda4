"""A test that takes `site` runs on both warehouses."""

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
        return subprocess.Popen(arguments, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def sql(self, statement):
        if self.is_postgres:
            import psycopg

            with psycopg.connect(self.database, autocommit=True) as connection:
                cursor = connection.execute(statement)
                return cursor.fetchall() if cursor.description else []
        with duckdb.connect(self.root / self.database) as connection:
            return connection.execute(statement).fetchall()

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
    return Site(project, "w.duckdb" if is_file else request.getfixturevalue("server").new_database().url)


@pytest.fixture
def duck(project):
    """For what no warehouse has a part in."""
    return Site(project, "w.duckdb")
