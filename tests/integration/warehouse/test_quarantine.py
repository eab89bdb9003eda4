import csv
import json
import re

import duckdb

import preflight

CONTRACT = """
    contact: team@shop.example
    system: shop-app
    columns: [{name: id, type: integer}, {name: amount, type: numeric, max: 500}]
    enforcement: {quarantine_limit: 100%}
"""
HOSTILE = "\x1b[2J=cmd()\nrelease  rm -rf"


def fill(site):
    site.contract(CONTRACT)
    records = '{"id": 1, "amount": 12345678901234567.10}\n' + json.dumps({"id": 2, "amount": HOSTILE})
    site.write({"a.jsonl": records, "=b.csv": "id,total\n3,4\n", "cut.parquet": b"PAR1\x00\xff"})
    site.run("load t a.jsonl =b.csv cut.parquet --now 2026-01-22T03:00", code=1)


def test_list_says_what_since_when_why_whose_and_how_to_release(site):
    fill(site)
    said = site.run("quarantine list --now 2026-01-23T05:00")
    for part in ("3 rows and 1 unreadable file held", "a.jsonl  2 of 2 rows", "2026-01-22 03:00 UTC, 1d 2h ago"):
        assert part in said
    for part in ("max:amount", "missing:amount", "a-team <team@shop.example>, from shop-app"):
        assert part in said
    assert "s3cret" not in said

    site.contract(CONTRACT.replace("max: 500", "aliases: [total]"))
    release = re.findall(r"release  preflight (.*) --database", said)[1]
    site.run(release)
    assert site.sql("select id from raw.t") == [(3,)]
    assert [batch["source"] for batch in site.json("quarantine list t")["batches"]] == ["a.jsonl", "cut.parquet"]


def test_show_gives_the_rows_as_text_with_every_digit(site):
    fill(site)
    said = site.run("quarantine show t --batch a.jsonl")
    assert "amount=12345678901234567.10" in said
    assert "\x1b" not in said and "\nrelease  rm" not in said
    (shown,) = site.batch("quarantine show t --row 2")["records"]
    assert shown == {"row": 2, "status": "held", "reasons": ["type:amount"], "record": {"id": "2", "amount": HOSTILE}}


def test_export_writes_each_format_and_keeps_digits_and_formulas_harmless(site):
    fill(site)
    assert '"amount":12345678901234567.10' in site.run("quarantine export t")
    site.run("quarantine export -o held.parquet")
    assert duckdb.sql("select count(*) from 'held.parquet'").fetchall() == [(4,)]
    site.run("quarantine export t --batch =b.csv -o held.csv")
    with open("held.csv", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["source"], json.loads(row["record"])) == ("'=b.csv", {"id": "3", "total": "4"})


def test_only_purge_deletes_evidence(site):
    fill(site)
    assert "--batch" in site.run("quarantine discard t --row 1", code=2)
    site.run("quarantine discard t")
    assert site.statuses() == {"discarded": 4}
    assert "nothing to replay" in site.run("quarantine replay t")
    assert site.json("quarantine list --status discarded")["rows"] == 3
    site.run("quarantine discard t --purge")
    assert site.sql("select (select count(*) from _preflight.quarantine), count(*) from _preflight.files") == [(0, 0)]
    assert site.sql("select count(*) from _preflight.batches where findings::text like '%cmd()%'") == [(0,)]
    assert site.batch("load t a.jsonl")["already_loaded"]


def test_a_mistyped_name_is_not_an_empty_quarantine(duck):
    duck.contract(CONTRACT)
    assert "is not there" in duck.run("quarantine list", code=2)
    assert not (duck.root / "w.duckdb").exists()
    fill(duck)
    assert "No contract" in duck.run("quarantine list orders", code=2)
    assert "There is no batch" in duck.run("quarantine show t --batch 17", code=2)


def test_held_rows_can_be_seen_and_given_up_when_their_contract_is_broken(duck):
    fill(duck)
    duck.contract("columns: [")
    assert "contracts/t.yml" in duck.run("quarantine replay t", code=2)
    assert preflight.quarantine.list("t", database="w.duckdb").rows == 3
    assert preflight.quarantine.discard("t", batch="a.jsonl", database="w.duckdb").rows == 2


def test_a_warehouse_with_no_store_has_nothing_held_and_gains_no_tables(site):
    site.contract(CONTRACT)
    site.sql("create schema other")
    for verb in ("list", "show", "replay", "discard"):
        assert "Nothing is held" in site.run(f"quarantine {verb}")
    assert site.run("quarantine export") == ""
    assert site.sql("select count(*) from information_schema.tables where table_schema = '_preflight'") == [(0,)]
