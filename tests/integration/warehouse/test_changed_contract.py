from decimal import Decimal

import pytest

FIRST = "columns: [{name: id, type: int32}, {name: amount, type: float32, unit: USD}]"


def load_first(site):
    site.contract(FIRST)
    site.write({"a.csv": "id,amount\n1,0.1\n"})
    site.run("load t a.csv")


def test_columns_are_added_and_types_widened(site):
    load_first(site)
    site.contract("columns: [{name: ID, type: numeric}, {name: amount, type: double}, {name: note, type: text}]")
    site.write({"b.csv": "ID,amount,note\n2.5,0.123456789012,x\n"})
    site.run("load t b.csv")
    assert site.sql("select id, amount, note from raw.t order by 1") == [
        (1, 0.1, None),
        (Decimal("2.5"), 0.123456789012, "x"),
    ]


def test_any_other_difference_changes_nothing_and_gives_the_remedy(site):
    load_first(site)
    site.write({"b.csv": "id,amount,total,note\n2,3,4,x\n"})
    for changed, remedy in (
        (FIRST.replace("int32", "int16"), 'alter column "id" type smallint'),
        (FIRST.replace("amount", "total"), 'drop column "amount"'),
        (FIRST.replace("amount", "total, aliases: [amount]"), 'rename column "amount" to "total"'),
        (FIRST.replace("USD", "cents"), "update _preflight.columns set unit = 'cents'"),
    ):
        site.contract(changed.replace("}]", "}, {name: note, type: text}]"))
        said = site.run("load t b.csv", code=2)
        assert remedy in said
    assert site.columns() == ["id", "amount", "_batch_id"]
    assert site.sql("select count(*) from _preflight.batches") == [(1,)]

    site.sql(said[said.index("update _preflight") :].partition("\n")[0])
    site.run("load t b.csv")


def test_a_replacement_is_filled_from_the_old_column_which_may_then_go(site):
    load_first(site)
    new = "{name: total, type: double, may_be_absent: true}"
    site.contract(FIRST.replace("USD}", f"USD, deprecated: {{replaced_by: total}}}}, {new}"))
    site.run("load t a.csv")
    assert site.sql("select total from raw.t") == [(0.1,)]
    site.write({"b.csv": "id,amount\n2,0.2\n", "c.csv": "id,total\n3,0.3\n"})
    site.run("load t b.csv")
    site.contract(f"columns: [{{name: id, type: int32}}, {new}]")
    site.run("load t c.csv")
    assert site.sql("select total from raw.t order by id") == [(0.1,), (0.2,), (0.3,)]


def test_a_backfill_that_would_round_is_refused(site):
    load_first(site)
    site.contract(FIRST.replace("USD}", "USD, deprecated: {replaced_by: total}}, {name: total, type: integer}"))
    assert "cannot be filled" in site.run("load t a.csv", code=2)
    assert "total" not in site.columns()
    site.contract(FIRST.replace("USD}", "USD, deprecated: {replaced_by: total}}, {name: total, type: numeric}"))
    site.run("load t a.csv")
    assert site.sql("select total from raw.t") == [(Decimal("0.1"),)]


def test_an_evolved_column_takes_a_type_that_holds_all_that_came(site):
    import pyarrow

    import preflight

    site.contract("columns: [{name: id, type: integer}]\nenforcement: {extra_columns: evolve}")
    for number, value in enumerate((7, "seven", 7.5)):
        preflight.load("t", pyarrow.table({"id": [number], "new": [value]}), database=site.database).raise_for_verdict()
    assert site.sql('select "new" from raw.t order by id') == [("7",), ("seven",), ("7.5",)]


def test_evolve_changes_the_type_of_no_column_but_its_own(duck):
    duck.sql("create schema raw; create table raw.t (id bigint, own integer)")
    duck.contract("columns: [{name: id, type: integer}]\nenforcement: {extra_columns: evolve}")
    duck.write({"a.csv": "id,own\n1,x\n"})
    assert "its type stays" in duck.run("load t a.csv", code=1)
    assert duck.sql("select count(*) from raw.t") == [(0,)]


def test_a_table_that_was_there_before_keeps_its_own_rows_and_columns(site):
    site.sql("create schema raw")
    site.sql("create table raw.t (id bigint primary key, note varchar(20), own text default 'mine')")
    site.sql("insert into raw.t (id) values (1)")
    site.contract("columns: [{name: id, type: integer, unique: true}, {name: note, type: varchar(20)}]")
    site.write({"a.csv": "id,note\n1,a\n2,b\n"})
    site.run("load t a.csv --enforce quarantine_limit=50%")
    assert site.sql("select id, note, own from raw.t order by 1") == [(1, None, "mine"), (2, "b", "mine")]


def test_a_new_major_in_the_same_table_doubles_nothing_and_replays_only_when_told(duck):
    capped = "files: a.csv\ncolumns: [{name: n, type: integer, max: 5}]\nenforcement: {quarantine_limit: 50%}"
    duck.contract(capped)
    duck.write({"a.csv": "n\n1\n9\n"})
    batch = duck.batch("load")["batch_id"]
    duck.contract(capped.replace("max: 5", "max: 10"), version="2.0.0")
    assert duck.batch("load")["already_loaded"]
    command = f"quarantine replay t@2 --batch {batch}"
    assert command in duck.run("quarantine replay t", code=2)
    duck.run(command)
    assert duck.sql("select n from raw.t order by 1") == [(1,), (9,)]


def test_two_majors_side_by_side_each_load_and_replay_their_own(duck):
    duck.write({"a.csv": "n\n9\n"})
    for major, most in ((1, 5), (2, 6), (1, 10)):
        heading = f"dataset: t\nversion: {major}.0.0\nowner: a-team\ntable: raw.t{major}\n"
        duck.write({f"contracts/t{major}.yml": f"{heading}columns: [{{name: n, type: integer, max: {most}}}]"})
        duck.run(f"load t@{major} a.csv", code=1)
    assert [batch["verdict"] for batch in duck.json("quarantine replay t")["batches"]] == ["pass", "block"]
    assert (duck.sql("select n from raw.t1"), duck.columns("t2")) == ([(9,)], [])


@pytest.mark.parametrize("body", ["table: _preflight.batches\n" + FIRST, FIRST.replace("id", "_batch_id")])
def test_preflights_own_names_are_refused(duck, body):
    duck.contract(body)
    duck.write({"a.csv": "id,_batch_id,amount\n1,1,1\n"})
    duck.run("load t a.csv", code=2)
    assert duck.columns() == []


def test_an_evolved_column_takes_its_declared_type_only_if_no_value_changes(site):
    site.contract("columns: [{name: id, type: integer}]\nenforcement: {extra_columns: evolve}")
    site.write({"a.csv": "id,n\n1,5\n2,2.5\n3,\n", "b.csv": "id,n\n4,1\n"})
    site.run("load t a.csv")
    site.contract("columns: [{name: id, type: integer}, {name: n, type: integer}]")
    assert "n is stored as text" in site.run("load t b.csv", code=2)
    site.contract("columns: [{name: id, type: integer}, {name: n, type: numeric}]")
    site.run("load t b.csv")
    assert site.sql("select n from raw.t order by id") == [(5,), (Decimal("2.5"),), (None,), (1,)]
