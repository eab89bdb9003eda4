"""`where` and `keep_blanks` against what a warehouse already has."""

import pytest

COLUMNS = "columns: [{name: id, type: integer}, {name: code, type: text, unique: true}, {name: live, type: boolean}]\n"
LENIENT = "where: live\nenforcement: {quarantine_limit: 100%}\n"


@pytest.mark.parametrize("write", ["append", "merge"])
def test_a_stored_row_outside_where_has_no_claim_on_its_value(site, write):
    site.project.contract(f"{COLUMNS}{LENIENT}primary_key: [id]\nwrite: {write}\n")
    header = "id,code,live\n"
    site.project.write({"a.csv": header + "1,a,false\n2,b,true\n", "b.csv": header + "3,a,true\n4,b,false\n5,b,true\n"})
    site.run("load t a.csv b.csv")
    assert site.sql("select id from raw.t order by 1") == [(1,), (2,), (3,), (4,)]


def test_a_replay_takes_a_tolerance_as_a_share_of_the_same_rows(duck):
    columns = "columns: [{name: n, type: integer, max: {value: 5, tolerance: 10%}}, {name: live, type: boolean}]\n"
    duck.project.contract(columns + LENIENT)
    duck.project.write({"a.csv": "n,live\n" + "9,false\n" * 95 + "1,true\n" * 4 + "9,true\n"})
    duck.run("load t a.csv")
    assert duck.batch("quarantine replay t")["rows"]["held"] == 1


def test_blank_text_is_stored_as_it_came(site):
    site.project.contract("read: {keep_blanks: true}\ncolumns: [{name: n, type: integer}, {name: s, type: text}]\n")
    site.project.write({"a.jsonl": '{"n": 1, "s": ""}\n{"n": 2, "s": "  "}\n{"n": 3}\n'})
    site.run("load t a.jsonl")
    assert site.sql("select s from raw.t order by n") == [("",), ("  ",), (None,)]
