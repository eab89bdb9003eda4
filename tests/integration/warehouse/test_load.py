import json
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import pytest

import preflight

CAPPED = """
    system: shop-app
    files: in/*.csv
    columns: [{name: id, type: integer, unique: true}, {name: amount, type: integer, max: 500}]
    enforcement: {quarantine_limit: 100%}
"""
KEYED = """
    write: merge
    primary_key: [id]
    columns: [{name: id, type: integer}, {name: amount, type: integer}, {name: note, type: text, may_be_absent: true}]
    enforcement: {quarantine_limit: 100%, broken_rules: warn, bad_values: evolve}
"""
ROWS = "select id, amount from raw.t order by 1"


def test_held_rows_keep_their_evidence_and_a_known_batch_adds_nothing(site):
    site.contract(CAPPED)
    site.write({"in/a.csv": "id,amount,extra\n1,5,x\n2,900,y\n3,NA,z\n4,1,2,3,4\n"})
    first = site.batch("load")
    site.write({"in/copy.csv": (site.root / "in/a.csv").read_bytes()})
    again = site.json("load")["batches"]

    assert [(b["batch_id"], b["already_loaded"], b["verdict"]) for b in again] == [
        (first["batch_id"], True, "quarantine")
    ] * 2
    assert site.sql("select id, amount, _batch_id from raw.t") == [(1, 5, first["batch_id"])]
    held = site.sql(
        "select row_number, reasons::text, record::text, owner, system from _preflight.quarantine order by 1"
    )
    assert held[:2] == [
        (2, '["max:amount"]', '{"id":"2","amount":"900","extra":"y"}', "a-team", "shop-app"),
        (3, '["type:amount"]', '{"id":"3","amount":"NA","extra":"z"}', "a-team", "shop-app"),
    ]
    assert "4,1,2,3,4" in held[2][2]
    assert site.sql("select rows_total, rows_accepted, rows_held from _preflight.batches") == [(4, 1, 3)]


def test_an_old_blocked_file_fails_only_when_it_is_named(site):
    site.contract(CAPPED)
    site.write({"in/a.csv": "id,total\n1,5\n", "in/b.csv": "id,amount\n2,7\n"})
    site.run("load", code=1)
    site.run("load")
    assert "quarantine replay t --batch 000001-" in site.run("load t in/a.csv", code=1)
    assert site.sql(ROWS) == [(2, 7)]
    assert site.statuses() == {"held": 1}


def test_keys_and_references_are_looked_up_in_the_tables(site):
    site.contract("columns: [{name: id, type: int32}]", dataset="customers")
    site.contract("""
        columns: [{name: id, type: text, unique: true}, {name: customer, type: integer, references: customers.id}]
        enforcement: {quarantine_limit: 100%}
    """)
    site.write({"c.csv": "id\n" + "".join(f"{n}\n" for n in range(9))})
    site.write(
        {"a.csv": "id,customer\n\\.,1\nb,2\nc,3\nd,4\ne,5\n", "b.csv": "id,customer\n\\.,1\nf,9999999999\ng,8\n"}
    )
    site.run("load customers c.csv")
    site.run("load t a.csv")
    for command in ("check", "load"):
        findings = site.batch(f"{command} t b.csv")["findings"]
        assert {(f["check"], f["examples"][0]["row"], f["rows"]) for f in findings} == {
            ("unique", 1, 1),
            ("references", 2, 1),
        }
    assert site.batch("check t a.csv")["verdict"] == "pass"


def test_merge_holds_bad_keys_and_leaves_what_the_batch_lacks(site):
    site.contract(KEYED)
    site.write({"a.csv": "id,amount,note\n1,oops,first\n2,6,second\n", "b.csv": "id,amount\n1,7\n3,8\n4,1\n4,2\n,9\n"})
    site.run("load t a.csv b.csv")
    assert site.sql("select id, amount, note, amount__v_text from raw.t order by 1") == [
        (1, 7, "first", None),
        (2, 6, "second", None),
        (3, 8, None, None),
    ]
    assert site.statuses() == {"emptied": 1, "held": 3}


def test_replace_knows_only_the_latest_snapshot_and_refuses_an_empty_one(site):
    site.contract(CAPPED + "    write: replace")
    site.write({"in/a.csv": "id,amount\n1,5\n2,900\n", "in/b.csv": "id,amount\n1,6\n", "none.csv": "id,amount\n"})
    site.run("load")
    assert [batch["already_loaded"] for batch in site.json("load")["batches"]] == [True, True]
    site.run("load t none.csv", code=1)
    assert (site.sql(ROWS), site.statuses()) == ([(1, 6)], {"superseded": 1})
    assert not site.batch("load t in/a.csv")["already_loaded"]
    assert (site.sql(ROWS), site.statuses()) == ([(1, 5)], {"superseded": 1, "held": 1})


def test_a_resent_file_blocks_until_it_is_said_to_replace(site):
    site.contract(CAPPED)
    original = "id,amount\n1,5\n2,900\n"
    site.write({"in/a.csv": original})
    old = site.batch("load")["batch_id"]
    site.write({"in/a.csv": "id,amount\n1,6\n2,7\n"})
    assert f"--replaces {old}" in site.run("load t ./in/a.csv", code=1)
    site.run("quarantine replay t", code=1)
    assert site.sql(ROWS) == [(1, 5)]

    for _ in range(2):
        site.run(f"load t in/a.csv --replaces {old}")
    site.write({"old.csv": original})
    assert "superseded it" in site.run("load t old.csv")
    assert (site.sql(ROWS), site.statuses()) == ([(1, 6), (2, 7)], {"superseded": 3})


def test_a_correction_that_blocks_leaves_the_old_rows_until_it_is_replayed(site):
    site.contract(CAPPED)
    site.write({"in/a.csv": "id,amount\n1,5\n2,900\n", "fix.csv": "id,total\n1,6\n2,7\n"})
    site.run("load")
    for _ in range(2):
        site.run("load t fix.csv --replaces in/a.csv", code=1)
    assert (site.sql(ROWS), site.statuses()) == ([(1, 5)], {"held": 3})
    site.contract(CAPPED.replace("max: 500", "max: 500, aliases: [total]"))
    site.run("quarantine replay t --batch fix.csv")
    assert (site.sql(ROWS), site.statuses()) == ([(1, 6), (2, 7)], {"superseded": 1, "released": 2})


@pytest.mark.parametrize(("on_resend", "rows"), [("append", [(1, 5), (2, 6)]), ("replace", [(2, 6)])])
def test_on_resend_answers_a_file_that_was_blocked_as_resent(duck, on_resend, rows):
    duck.contract(CAPPED)
    for content, code in (("id,total\n0,0\n", 1), ("id,amount\n1,5\n", 0), ("id,amount\n2,6\n", 1)):
        duck.write({"in/a.csv": content})
        duck.run("load", code=code)
    duck.contract(CAPPED + f"    on_resend: {on_resend}")
    duck.run("load")
    assert (duck.sql(ROWS), duck.statuses()) == (rows, {"superseded": 2})


def test_every_type_arrives_exactly(site):
    text = " 'a' \"b\" \\ %s $1 {x}\r\n\\.\n, é😀"
    given = {
        "text": (text, text),
        "int16": (-32768, -32768),
        "integer": (2**63 - 1, 2**63 - 1),
        "numeric(38,2)": ("1" * 36 + ".10", Decimal("1" * 36 + ".10")),
        "float": (0.1 + 0.2, 0.1 + 0.2),
        "float32": (0.5, 0.5),
        "boolean": ("no", False),
        "date": ("0001-01-02", date(1, 1, 2)),
        "time": ("23:59:59.999999", time(23, 59, 59, 999999)),
        "timestamp": ("2026-01-22T10:00:00.000001+01:00", datetime(2026, 1, 22, 9, 0, 0, 1)),
        "timestamptz": ("2026-01-22T10:00:00+01:00", datetime(2026, 1, 22, 9, tzinfo=UTC)),
        "uuid": (str(UUID(int=7)), UUID(int=7)),
        "binary": ("\\x", b"\\x"),
    }
    names = {kind: f'Col "{number}" %s' for number, kind in enumerate([*given, "array"])}
    site.contract(f"columns: {json.dumps([{'name': name, 'type': kind} for kind, name in names.items()])}")
    record = {names[kind]: raw for kind, (raw, _) in given.items()} | {names["array"]: [1, "a"]}
    site.write({"a.jsonl": json.dumps(record)})
    site.run("load t a.jsonl --fail-on warn")
    ((*values, array, _),) = site.sql("select * from raw.t")
    assert values == [stored for _, stored in given.values()]
    assert (array if site.is_postgres else json.loads(array)) == [1, "a"]
    assert site.columns() == [*names.values(), "_batch_id"]


def test_one_datasets_trouble_stops_no_other(site):
    site.contract(CAPPED.replace("in/", "a/") + "    params: {day: date}", dataset="a")
    site.contract(CAPPED)
    site.write({"a/1.csv": "id,amount\n1,1\n", "in/1.csv": "id,amount\n2,2\n"})
    assert "--param day" in site.run("load", code=2)
    assert site.sql(ROWS) == [(2, 2)]


def test_an_unknown_file_gets_a_draft_that_nothing_enforces(duck):
    duck.contract(CAPPED.replace("*.csv", "t_*.csv"))
    duck.write({"in/t_1.csv": "id,amount\n1,1\n", "in/refunds.csv": "refund_id\n1\n"})
    assert "drafts/in_refunds.csv.yml" in duck.run("load --enforce unknown_files=evolve")
    assert list(preflight.read_contract("drafts/in_refunds.csv.yml").by_name) == ["refund_id"]
    assert duck.sql("select distinct dataset from _preflight.batches") == [("t",)]


def test_a_flagged_level_is_no_baseline_until_it_is_accepted(site):
    def batch(name, factor):
        site.write({name: "amount\n" + "".join(f"{n * factor}\n" for n in range(100, 200))})
        return name

    def checks(command):
        return [finding["check"] for finding in site.batch(command)["findings"]]

    site.contract("columns: [{name: amount, type: integer, unit: paise}]")
    site.run(f"load t {batch('usual.csv', 100)} {batch('b.csv', 1)}")
    assert checks(f"load t {batch('c.csv', 2)}") == ["shift"]
    site.run("load t c.csv --accept-shift")
    assert checks(f"load t {batch('d.csv', 3)}") == []

    site.contract("columns: [{name: amount, type: integer, unit: paise, max_shift: 5x}]")
    site.run(f"load t {batch('e.csv', 1000)}", code=1)
    site.run("quarantine replay t", code=1)
    site.run("quarantine replay t --batch e.csv --accept-shift")
    assert checks(f"load t {batch('f.csv', 1001)}") == []
    assert site.sql("select count(*) from raw.t") == [(600,)]


def test_a_correction_is_not_compared_with_the_level_that_it_corrects(duck):
    duck.contract("columns: [{name: v, type: integer, unit: USD, max_shift: 5x}]")
    duck.write({name: "v\n" + f"{level}\n" * 100 for name, level in (("a.csv", 5000), ("b.csv", 50))})
    duck.run("load t a.csv")
    duck.run("load t b.csv --replaces a.csv")
    assert duck.sql("select distinct v from raw.t") == [(50,)]


def test_a_snapshot_never_empties_what_is_not_its_own(duck):
    snapshots = "write: replace\ncolumns: [{name: v, type: integer}]"
    duck.contract(snapshots)
    duck.write({f"{number}.csv": f"v\n{number}\n" for number in range(3)})
    duck.run("load t 0.csv 1.csv")
    assert "the later snapshot" in duck.run("load t 2.csv --replaces 0.csv", code=2)
    duck.contract(f"table: raw.t\n{snapshots}", dataset="u")
    assert "which t also uses" in duck.run("load u 2.csv", code=2)
    assert duck.sql("select v from raw.t") == [(1,)]
