"""`status`, `quarantine` and `report` on the rows that a real dbt build held."""

import json

import pytest
import yaml

from tests.support.dbt import ENGINE, DbtProject

pytestmark = pytest.mark.skipif(ENGINE == "trino", reason="preflight connects to DuckDB and PostgreSQL")

COLUMNS = "columns: [{name: id, type: integer}, {name: day, type: integer}, {name: amount, type: integer, max: 500}]"
# Day 1 has one bad row, day 2 is so bad that it is blocked, and day 3 is good.
ROWS = """select n as id, 1 + (n - n % 100) / 100 as day,
    case when n = 7 or n between 100 and 149 then 1000 + n else 5 end as amount from generate_series(0, 299) as t(n)"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shop = DbtProject(tmp_path_factory.mktemp("shop"))
    profile = {"dev": shop.warehouse.target, "prod": shop.warehouse.target | {"schema": "built_prod"}}
    profile["lake"] = {"type": "trino"}
    shop.write({"profiles.yml": yaml.dump({"customer": {"target": "dev", "outputs": profile}})})
    shop.contract("t", f"batch_by: day\n{COLUMNS}")
    shop.contract("clean", "columns: [{name: id, type: integer}]")
    shop.warehouse.replace("t", f"select id, cast(day as integer) as day, amount from ({ROWS}) as t")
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
    listing = shop.json("quarantine show --limit 2")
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


def test_export(shop):
    rows = [json.loads(line) for line in shop.run("quarantine export").stdout.splitlines()]
    assert sorted(row["record"]["id"] for row in rows) == [7, *range(100, 200)]
    assert "Wrote 1 row" in shop.run(f"quarantine export t --batch dbt:1 --output {shop.root}/held.csv").out


@pytest.mark.parametrize("verb", ["replay", "discard"])
def test_replay_and_discard_say_what_to_do(shop, verb):
    result = shop.run(f"quarantine {verb} t")
    assert result.code == 0 and "dbt holds 101 rows of t" in result.out and "Nothing is held" not in result.out


def test_status(shop):
    clean, t = shop.json("status")["datasets"]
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
def test_tables_that_cannot_be_found_or_reached(shop, command):
    for target, said in (("prod", "Other targets have built.t__audit"), ("lake", "t__held")):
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
