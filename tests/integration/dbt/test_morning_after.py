"""`status`, `quarantine` and `report` on the rows that a real dbt build held."""

import json
import re

import pytest
import yaml

from tests.support.dbt import ENGINE, DbtProject

pytestmark = [
    pytest.mark.engine,
    pytest.mark.skipif(ENGINE not in ("duckdb", "postgres", "trino"), reason="preflight does not connect to it"),
]

COLUMNS = "columns: [{name: id, type: integer}, {name: day, type: integer}, {name: amount, type: integer, max: 500}]"
# Day 1 has one bad row, day 2 is so bad that it is blocked, and day 3 is good.
ROWS = [f"({n}, {1 + n // 100}, {1000 + n if n == 7 or 100 <= n < 150 else 5})" for n in range(300)]
PEOPLE = """enforcement: {quarantine_limit: 100%}
freshness: {column: seen, max_age: 1d, action: warn}
columns:
  - {name: email, type: text, pattern: '.*@.*', sensitive: true}
  - {name: age, type: integer, min: 0}
  - {name: seen, type: date}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shop = DbtProject(tmp_path_factory.mktemp("shop"))
    profile = {"dev": shop.warehouse.target, "prod": shop.warehouse.target | {"schema": "built_prod"}}
    profile["lake"] = {"type": "clickhouse"}
    shop.write({"profiles.yml": yaml.dump({"customer": {"target": "dev", "outputs": profile}})})
    shop.contract("t", f"batch_by: day\n{COLUMNS}")
    shop.contract("clean", "columns: [{name: id, type: integer}]")
    shop.warehouse.replace("t", f"select * from (values {', '.join(ROWS)}) as t (id, day, amount)")
    shop.contract("people", PEOPLE)
    people = "('ann.example', 1), ('bob@shop.example', -77), ('eve@shop.example', 3)"
    shop.warehouse.replace("people", f"select *, date '2026-01-05' as seen from (values {people}) as t (email, age)")
    shop.warehouse.replace("clean", "select 1 as id")
    shop.compile()
    outcome = shop.dbt("build")
    assert not outcome.having("error"), outcome.log
    return shop


@pytest.fixture
def shop(built, project, monkeypatch):
    monkeypatch.chdir(built.folder)
    return project


def test_list_and_show(shop):
    listing = shop.json("quarantine show t --limit 2")
    assert (listing["rows"], listing["notes"]) == (101, [])
    assert [(b["batch_id"], b["verdict"], b["rows"], b["held_by"]) for b in listing["batches"]] == [
        ("dbt:1", "quarantine", 1, "dbt"),
        ("dbt:2", "block", 100, "dbt"),
    ]
    one, two = listing["batches"]
    assert one["records"] == [
        {"row": 1, "status": "held", "reasons": ["max:amount"], "record": {"id": "7", "day": "1", "amount": "1007"}}
    ]
    assert two["reasons"] == {"batch:quarantine_limit": 100, "max:amount": 50}
    second = shop.json(two["commands"]["show"].removeprefix("preflight ") + " --row 2")
    assert (second["rows"], second["batches"][0]["records"]) == (1, two["records"][1:])
    assert "dbt build" in shop.run("quarantine list t").out
    assert shop.run("quarantine list clean").out == "Nothing is held.\n"
    assert shop.run("quarantine list t --batch dbt:9").code == 2


def test_sensitive_values_are_hidden_until_they_are_asked_for(shop):
    commands = ["quarantine list people", "quarantine show people", "status people"]
    texts = [shop.run(f"{command} --format {form}").out for command in commands for form in ("text", "json")]
    shop.run(f"report --show-values --output {shop.root}/site")
    for text in (*texts, (shop.root / "site/people-v1.html").read_text()):
        assert "pattern" in text and not re.search(r"ann\.example|bob@|-77\b", text)
    shown = shop.run("quarantine show people --show-values").out
    assert "ann.example" in shown and "bob@shop.example" in shown and "eve@" not in shown


def test_a_reason_picks_rows(shop):
    reasons = ("max:amount", "max", "batch:quarantine_limit", "min:age", "pattern --reason min", "type:id")
    assert [shop.json(f"quarantine list --reason {reason}")["rows"] for reason in reasons] == [51, 51, 100, 1, 2, 0]
    [batch] = shop.json("quarantine show people --reason min:age --show-values")["batches"]
    assert [row["record"]["age"] for row in batch["records"]] == ["-77"]
    rows = [json.loads(line) for line in shop.run("quarantine export t --reason max:amount").stdout.splitlines()]
    assert sorted(row["record"]["id"] for row in rows) == [7, *range(100, 150)]
    assert all("max:amount" in row["reasons"] for row in rows)
    assert "Did you mean max:amount?" in shop.run("quarantine list --reason max:amuont").out


@pytest.mark.skipif(ENGINE != "trino", reason="it needs Trino")
def test_a_trino_url_is_read_and_never_written(shop, built):
    url = "trino://test@{host}:{port}/{database}".format(**built.warehouse.target)
    assert shop.json(f"quarantine list people --database {url}")["rows"] == 2
    assert shop.json(f"check t --tables --database {url}")["verdict"] == "block"
    assert "cannot be reached" in shop.run(f"status --database {url}_gone").out


def test_export(shop):
    rows = [json.loads(line) for line in shop.run("quarantine export t").stdout.splitlines()]
    assert sorted(row["record"]["id"] for row in rows) == [7, *range(100, 200)]
    assert "Wrote 1 row" in shop.run(f"quarantine export t --batch dbt:1 --output {shop.root}/held.csv").out


@pytest.mark.parametrize("verb", ["replay", "discard"])
def test_replay_and_discard_say_what_to_do(shop, verb):
    result = shop.run(f"quarantine {verb} t")
    assert result.code == 0 and "dbt holds 101 rows of t" in result.out and "Nothing is held" not in result.out


def test_status(shop):
    clean, people, t = shop.json("status")["datasets"]
    assert [(f["check"], f["action"]) for f in people["findings"]] == [("held", "quarantine"), ("freshness", "warn")]
    assert (clean["verdict"], t["verdict"]) == ("pass", "block")
    found = [(f["check"], f["subject"], f["action"], f["rows"]) for f in t["findings"]]
    assert found == [("held", "dbt:1", "quarantine", 1), ("held", "dbt:2", "block", 100)]
    result = shop.run("status")
    assert result.code == 1 and "never loaded" not in result.out
    [unbuilt] = shop.json("status clean --target prod")["datasets"]
    assert unbuilt["verdict"] == "warn" and "is not known" in unbuilt["findings"][0]["message"]


def test_the_report(shop):
    shop.run(f"report --output {shop.root}/site")
    page = (shop.root / "site/t-v1.html").read_text()
    assert "100 held now" in page and "--batch dbt:2" in page and "replay" not in page and "1007" not in page


@pytest.mark.parametrize("command", ["list", "show", "export", "replay", "discard"])
def test_tables_that_cannot_be_found_or_reached(shop, built, command):
    for target, said in (("prod", f"{built.warehouse.schema}.t__audit"), ("lake", "t__held")):
        out = shop.run(f"quarantine {command} --target {target}").out
        assert said in out and "Nothing is held" not in out


def test_a_report_without_dbts_tables(shop):
    shop.run(f"report --target prod --output {shop.root}/site")
    assert "What dbt holds of t is not known" in (shop.root / "site/index.html").read_text()


def test_a_gate_whose_contract_has_an_error(shop, built):
    path = built.folder / "contracts/t_1.0.0.yml"
    text = path.read_text()
    path.write_text(text + "\nnonsense: 1")
    try:
        assert "t has no valid contract" in shop.run("quarantine list").out
    finally:
        path.write_text(text)
