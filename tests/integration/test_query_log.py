"""`impact` with a contract's own consumers, and with logs of queries."""

import gzip
import time
from contextlib import suppress

import pytest

from tests.support.postgres import postgres_server


@pytest.fixture
def shop(project):
    project.contract(
        "columns: [{name: id, type: int}, {name: amount, type: int, aliases: [sum]}, {name: note, type: text}]\n"
        "consumers: [{name: board, type: dashboard, owner: finance, columns: [id]}]"
    )
    return project


def found(project, name, log, target="t.amount"):
    project.write({name: log})
    report = project.json(f"impact {target} --query-log {name}")
    return [[reader["name"] for reader in report[key]] for key in ("readers", "unknown")]


@pytest.mark.parametrize(
    ("log", "readers", "unknown"),
    [
        ("select id from raw.t;\n\n-- it's late; very\nselect amount\nfrom raw.t;", [4], []),
        ("select ';' from raw.t where note = 'amount';\nselect $$;$$, sum from raw.t", [2], []),
        ("select id from raw.t\nselect amount from raw.t\nselect note from raw.t\n", [2], []),
        ("select id from raw.t;\r\nselect amount from analytics.t;\r\n".encode("utf-16"), [2], []),
        ("vacuum raw.t;\ngrant select on raw.t to x;\nbegin;\nselect amount from u;", [], []),
        ("select id from raw.t;\nselect id from raw.t where (;\nselect amount, fr(;\nselect x(;", [], [2, 3]),
        ("select 'id from raw.t;\nselect amount from raw.t;", [2], [1]),
        ("explain (analyze, buffers) select id from raw.t;\nexplain analyze select amount from raw.t;", [2], []),
        ('declare "c1" no scroll cursor with hold for select id from t;\ndeclare c cursor for table t;', [2], []),
        ("prepare p (numeric(9,2)) as select id as x from t;\nprepare q as select amount from t;", [2], []),
        (
            "2026-01-05 10:00:01 UTC [42] LOG:  statement: select id from raw.t\n"
            "2026-01-05 10:00:02 UTC [42] LOG:  duration: 0.5 ms  execute <unnamed>: select id,\n\tamount from raw.t\n"
            "2026-01-05 10:00:03 UTC [43] LOG:  checkpoint starting: time\n",
            [2],
            [],
        ),
        ("10:00 [4] LOG:  Anweisung: select amount from raw.t\n10:00 [4] LOG:  Dauer: 1 ms\n", [1], []),
        ("db pg[4]: [5-1] LOG:  statement: select id,\ndb pg[4]: [5-2] #011amount from raw.t\n", [], [2]),
        ("-- LOG:  statement: select 1\nselect amount from raw.t", [2], []),
        ("update /* preflight */ raw.t set id = amount", [], []),
        ('create view "db"."main"."t__checked__dbt_tmp" as select amount from raw.t', [], []),
    ],
)
def test_sql_text(shop, log, readers, unknown):
    assert found(shop, "log.sql", log) == [[f"log.sql:{line}" for line in lines] for lines in (readers, unknown)]


LOGGING = """
logging_collector = on
log_destination = 'stderr,csvlog,jsonlog'
log_filename = 'server.log'
"""
# How the server is set to log, and a statement that reads a column of that name.
WAYS = {
    "plain": ("log_statement = 'all'", "select 'a;\"b\", c',\n\n  plain\nfrom raw.t"),
    "verbose_line": ("log_statement = 'all'; set log_error_verbosity = verbose", "select verbose_line from raw.t"),
    "bound": ("log_min_duration_statement = 0; set log_error_verbosity = verbose", "select bound from raw.t limit %s"),
    "failed": ("log_statement = 'none'", "select 1 / failed from raw.t"),
    "nested": (
        "auto_explain.log_min_duration = 0; set auto_explain.log_nested_statements = on; load 'auto_explain'",
        "select f()",
    ),
}


@pytest.fixture(scope="module")
def server_logs():
    """What one real server wrote in each of its formats."""
    psycopg = pytest.importorskip("psycopg")
    with postgres_server(LOGGING) as server, psycopg.connect(server.url, autocommit=True) as admin:
        columns = ", ".join(f"0 as {name}" for name in (*WAYS, "unread"))
        admin.execute(f"create schema raw; create table raw.t as select {columns}")
        admin.execute(
            "create function f() returns int language plpgsql as 'begin return (select nested from raw.t); end'"
        )
        for settings, sql in (*WAYS.values(), ("log_statement = 'all'", "select 'the end'")):
            with psycopg.connect(server.url, autocommit=True) as connection, suppress(psycopg.DataError):
                connection.execute(f"set {settings}")
                connection.execute(sql, [1] if "%s" in sql else None)
        for _ in range(600):  # another process writes the files
            read = "select pg_read_file('log/server.' || %s)"
            logs = {ending: admin.execute(read, [ending]).fetchone()[0] for ending in ("log", "csv", "json")}
            if all("the end" in log for log in logs.values()):
                break
            time.sleep(0.05)
        return logs


@pytest.mark.parametrize("ending", ["log", "csv", "json"])
def test_the_logs_of_a_real_server(project, server_logs, ending):
    project.contract(f"columns: {[{'name': name, 'type': 'int'} for name in (*WAYS, 'unread')]}")
    log = server_logs[ending]
    project.write({f"server.{ending}": log})
    report = project.json(f"impact t --query-log server.{ending}")
    assert (report["unread"], report["unknown"]) == (["unread"], [])
    assert [list(reader["columns"]) for reader in report["readers"]] == [[name] for name in WAYS]
    for reader in report["readers"]:
        assert reader["calls"] <= 1 and reader["owner"] == (None if ending == "log" else "preflight")
        assert reader["sql"][:9] in log.split("\n")[reader["position"]["line"] - 1] or "nested" in reader["sql"]
    project.write({f"server.{ending}": log[log.index("verbose_line") - 3 :]})  # cut inside an entry, as by `tail -c`
    report = project.json(f"impact t.verbose_line --query-log server.{ending}")
    assert len(report["unknown"]) == 1


def test_an_export_of_pg_stat_statements(shop):
    log = (
        'rolname,calls,query\nbi,7,"SELECT id\nFROM raw.t"\nbi,40,"SELECT id, ""amount"" FROM raw.t WHERE id = $1"\n'
        "etl,2,<insufficient privilege>\n"
    )
    assert found(shop, "log.csv", log) == [["log.csv:4"], ["log.csv:5"]]
    text = shop.run("impact t.amount --query-log log.csv").out
    assert "40 calls, ask bi" in text and "pg_read_all_stats" in text


@pytest.mark.parametrize("log", ["QUERY_TEXT\tUSER_NAME\nselect amount from t\tx\n", "query\nselect id, amount from t"])
def test_other_exports(shop, log):
    assert found(shop, "log.txt", log) == [["log.txt:2"], []]


@pytest.mark.parametrize(
    ("name", "log", "said"),
    [
        ("log.sql", "", "holds no query"),
        ("pg.log", "10:00 [4] ERROR:  no\n10:00 [4] STATEMENT:  select id from raw.t\n", "log_statement"),
        ("log.csv", "query,calls\n", "holds no query"),
        ("log.csv", "a,b\nselect 1,2\n", "no column of queries"),
        ("log.gz", gzip.compress(b"select amount from raw.t", mtime=0), "unpack it"),
    ],
)
def test_a_log_that_proves_nothing_is_refused(shop, name, log, said):
    shop.write({name: log})
    result = shop.run(f"impact t.amount --query-log {name}")
    assert result.code == 2 and said in result.out


def test_columns_that_nothing_reads(shop):
    assert shop.json("impact t")["unread"] == ["amount", "note"]
    shop.contract("columns: [{name: k, type: int, references: t.amount}]", "u")
    assert "Nothing reads note." in shop.run("impact t").out
    shop.write({"log.sql": "select * from raw.t"})
    report = shop.json("impact t --query-log log.sql")
    assert (report["unread"], report["unnamed"]) == ([], ["note"])


@pytest.mark.parametrize(
    "body",
    [
        "from_model: t\ncolumns: [{name: note, type: text}]",
        "columns: [{name: k, type: text, references: 'model:t.note'}]",
    ],
)
def test_a_contract_that_reads_the_datasets_model(shop, body):
    shop.contract(body, "u")
    assert shop.json("impact t")["unread"] == ["amount"]


@pytest.mark.parametrize("target", ["t.amount", "t@1.AMOUNT", "t.sum", "contracts/t.yml.amount"])
def test_ways_to_name_a_column(shop, target):
    assert shop.json(f"impact {target}")["column"] == "amount"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("t.amuont", "Did you mean amount?"),
        ("u.amount", "is named u"),
        ("t --manifest target/manifest.json", "dbt compile"),
        ("t --manifest contracts/t.yml", "not a dbt manifest"),
        ("t --query-log gone.sql", "cannot be read"),
    ],
)
def test_misuse_exits_2_with_the_remedy(shop, arguments, said):
    result = shop.run(f"impact {arguments}")
    assert result.code == 2 and said in result.out
