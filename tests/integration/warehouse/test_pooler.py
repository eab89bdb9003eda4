"""Loads through a real PgBouncer in transaction mode."""

from contextlib import ExitStack

import psycopg
import pytest

from tests.support.postgres import pgbouncer

pytestmark = pytest.mark.postgres

POOL = 3
CONTRACT = """
    primary_key: [id]
    columns: [{name: id, type: integer}, {name: day, type: date, max: 2026-02-01}]
    enforcement: {quarantine_limit: 100%}
"""
STATE = """
    select pg_backend_pid(), current_user, current_setting('lock_timeout'), current_setting('extra_float_digits'),
        (select count(*) from pg_class where relpersistence = 't'),
        (select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid())
"""


def state_of_the_pool(pooled):
    """Open transactions pin every server connection."""
    with ExitStack() as stack:
        connections = [stack.enter_context(psycopg.connect(pooled.url)) for _ in range(POOL)]
        return sorted(connection.execute(STATE).fetchone() for connection in connections)


def test_every_command_works_under_its_role_and_leaves_the_pool_as_it_was(project, server):
    database = server.new_database()
    role = database.dbname
    with psycopg.connect(database.url, autocommit=True) as direct, pgbouncer(database, POOL) as pooled:
        direct.execute(f"create role {role}; alter database {role} owner to {role}")
        direct.execute(f"alter database {role} set datestyle = 'SQL, DMY'")
        settings = ", ".join(f"{key}: {value}" for key, value in vars(pooled).items())
        project.contract(CONTRACT)
        project.write(
            {
                "dbt_project.yml": "{name: shop, profile: shop}",
                "profiles.yml": f"shop: {{outputs: {{default: {{type: postgres, role: {role}, {settings}}}}}}}",
                "a.csv": "id,day\n1,2026-01-13\n2,2026-01-14\n3,2026-01-15\n4,2026-03-01\n",
                "b.csv": "id,day\n1,2026-01-16\n",
            }
        )
        before = state_of_the_pool(pooled)

        assert "3 accepted, 1 held" in project.run("load t a.csv").out
        # A batch smaller than the table sends its keys to a temporary table, here outside any load's transaction.
        assert "1 row, none accepted" in project.run("check t b.csv --target default").out
        assert "day=2026-03-01" in project.run("quarantine show").out
        assert "1 row was released" in project.run("quarantine replay --enforce broken_rules=warn").out

        assert state_of_the_pool(pooled) == before
        owners = direct.execute("select distinct tableowner from pg_tables where schemaname in ('raw', '_preflight')")
        assert owners.fetchall() == [(role,)]
