"""`impact` with a contract's own consumers, and with logs of queries."""

import gzip

import pytest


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
        ("-- LOG:  statement: select 1\nselect amount from raw.t", [2], []),
        ("update /* preflight */ raw.t set id = amount", [], []),
        ('create view "db"."main"."t__checked__dbt_tmp" as select amount from raw.t', [], []),
    ],
)
def test_sql_text(shop, log, readers, unknown):
    assert found(shop, "log.sql", log) == [[f"log.sql:{line}" for line in lines] for lines in (readers, unknown)]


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
