import json

import duckdb
import pytest

CONTRACT = """
files: in/*
columns: [{name: id, type: integer, min: 1}, {name: amount, type: integer, max: 500}, {name: note, type: text}]
"""
LENIENT = CONTRACT + "enforcement: {quarantine_limit: 100%}"
ROWS = "select id, amount, note from raw.t order by 1"


def edit(site, name, *pairs):
    text = (site.root / name).read_text()
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    site.write({name: text})


@pytest.mark.parametrize("name", ["held.csv", "held.jsonl"])
def test_edited_rows_are_released_and_both_versions_stay(site, name):
    site.contract(LENIENT)
    site.write({"in/a.csv": "id,amount,note\n1,5,ok\n2,7777,=1+1\n3,8888,'x\n"})
    site.run("load")
    site.run(f"quarantine export t --editable --output {name}")
    edit(site, name, ("7777", "77"), ("8888", "999"))
    site.run(f"quarantine replay --from {name}")
    assert site.sql(ROWS) == [(1, 5, "ok"), (2, 77, "=1+1")]
    rows = [json.loads(line) for line in site.run("quarantine export --status all").splitlines()]
    versions = [(row["status"], row["record"]["amount"], (row["edited_record"] or {}).get("amount")) for row in rows]
    assert versions == [("released", "7777", "77"), ("held", "8888", None)]
    edit(site, name, ("77", "78"), ("999", "9"))
    site.run(f"quarantine replay --from {name}")
    assert site.sql(ROWS) == [(1, 5, "ok"), (2, 77, "=1+1"), (3, 9, "'x")]


def test_a_blocked_batch_is_released_whole_by_an_edit_of_its_bad_rows(duck):
    duck.contract(CONTRACT)
    duck.write({"in/a.csv": "id,amount,note\n1,5,ok\n2,7777,ok\n3,4,a,b\n"})
    duck.run("load", 1)
    duck.run("quarantine export --editable --reason max --reason malformed --output held.csv")
    edit(duck, "held.csv", ("7777", "7"), (",,,,", ',3,4,"a,b",'))
    duck.run("quarantine replay --from held.csv")
    assert duck.sql(ROWS) == [(1, 5, "ok"), (2, 7, "ok"), (3, 4, "a,b")]


def test_a_typed_field_takes_no_edit_that_it_would_round(duck):
    duck.contract(LENIENT)
    (duck.root / "in").mkdir()
    duckdb.connect().execute("copy (select 1 as id, 7777 as amount, 'ok' as note) to 'in/a.parquet'")
    duck.run("load")
    duck.run("quarantine export --editable --output held.csv")
    edit(duck, "held.csv", ("7777", "77.5"))
    assert "does not fit its field" in duck.run("quarantine replay --from held.csv", 2)
    edit(duck, "held.csv", ("77.5", "77"), (",", ";"))
    duck.run("quarantine replay --from held.csv")
    assert duck.sql(ROWS) == [(1, 77, "ok")]


def test_a_file_that_is_no_export_is_refused(duck):
    duck.contract(LENIENT)
    duck.write({"in/a.jsonl": '{"id": 1, "amount": 7777, "note": ""}\n', "other.csv": "_batch_id,_row\nnope,1\n"})
    duck.write({"plain.csv": "id\n1\n"})
    duck.run("load")
    duck.run("quarantine export --editable --output held.parquet")
    duck.run("quarantine replay --from held.parquet")
    for name, says in {"plain.csv": "lacks the column", "other.csv": "nope", "gone.csv": "cannot be read"}.items():
        assert says in duck.run(f"quarantine replay --from {name}", 2)
    assert duck.statuses() == {"held": 1}


def test_a_reason_narrows_each_command(site):
    site.contract(LENIENT)
    site.write({"in/a.csv": "id,amount,note\n0,5,a\n2,7777,b\n3,x,c\n"})
    site.run("load")
    assert [row["row"] for row in site.batch("quarantine show --reason max:amount")["records"]] == [2]
    assert len(site.run("quarantine export --reason min").splitlines()) == 1
    assert "Did you mean max:amount?" in site.run("quarantine discard --reason max:amont", 2)
    site.run("quarantine discard --reason type:amount")
    site.run("quarantine replay --reason min:id --enforce broken_rules=warn")
    found = site.sql("select status from _preflight.quarantine order by row_number")
    assert found == [("released",), ("held",), ("discarded",)]
