from decimal import Decimal

import duckdb

from preflight.sources import as_batch, read
from preflight.sql.session import Session
from preflight.warehouse.store.records import rebuild

LENIENT = "\nenforcement: {quarantine_limit: 100%}"


def column(site, name="n"):
    return [value for (value,) in site.sql(f"select {name} from raw.t order by 1")]


def test_a_record_is_read_again_exactly_as_it_first_was(project):
    project.write(
        {"a.jsonl": r'{"a": 1.10, "b\"1": "x \"5\" \\", "c": [1e400, {"2": -0.0}, "3"], "d": null, "e": "null"}'}
    )
    project.write({"a.csv": 'a,A ,"q""",e\n1.10,null,"x\n7\\",\n'})
    duckdb.sql("""
        select 12345678901234567.89::decimal(38,2) a, 'nan'::double b, 0.1::float c, '\\x00\\xFF"1'::blob d,
            '2026-01-01 00:00:00.123456789'::timestamp_ns e, [1.10::decimal(30,20), null] f, {'x': ['inf'::double]} g,
            map {1: 'a2'} h, '{"n":1.10}'::json i, 18446744073709551615::ubigint j, uuid() k, interval 3 day l,
            '2026-01-01 00:00:00+02'::timestamptz m, 'null' n, null::int o, true p, 1e-320::double q
    """).write_parquet("a.parquet")
    for name in ("a.jsonl", "a.csv", "a.parquet"):
        with Session() as session:
            first = read(as_batch(name, session), None, session)
            held = f"select _row, {first.record} as record, ['any'] as reasons from ({first.numbered})"
            again = rebuild(session, first.fields, held)
            cells = ", ".join(f"c{at}::varchar, typeof(c{at})" for at in range(len(first.fields)))
            assert session.rows(f"select {cells} from ({again.numbered})") == session.rows(
                f"select {cells} from ({first.numbered})"
            )


def test_a_changed_type_stays_blocked_until_the_contract_allows_it(site):
    duckdb.sql("select '12345678901234567.89' as n").write_parquet("a.parquet")
    body = "columns: [{name: n, type: 'numeric(22,2)'}]"
    site.contract(body)
    site.run("load t a.parquet", code=1)
    site.run("quarantine replay", code=1)
    site.contract(body + "\nenforcement: {changed_types: warn}")
    site.run("quarantine replay")
    assert column(site) == [Decimal("12345678901234567.89")]
    assert site.batch("load t a.parquet")["rows"] == {"total": 1, "accepted": 1, "held": 0, "good_held": 0}


def test_held_rows_keep_the_spelling_of_their_file_and_malformed_ones_stay(site):
    site.write({"a.csv": "n;m\n2,5;a\n1,234;bb\n1;2;3;4\n"})
    site.contract("columns: [{name: n, type: numeric}, {name: m, type: text, max_length: 1}]" + LENIENT)
    site.run("load t a.csv")
    site.contract("columns: [{name: n, type: numeric}, {name: m, type: text}]" + LENIENT)
    assert site.batch("quarantine replay")["rows"]["held"] == 1
    assert (column(site), site.statuses()) == ([Decimal("1.234"), Decimal("2.5")], {"released": 1, "held": 1})


def test_a_replay_has_the_parameters_and_the_clock_of_the_load(site):
    body = """
        params: {least: integer}
        columns: [{name: n, type: integer}, {name: day, type: date}]
        rules: [{name: enough, expect: n >= $least}]
        freshness: {column: day, max_age: 2d}
        enforcement: {quarantine_limit: 100%}
    """
    site.contract(body)
    site.write({"a.csv": "m,day\n1,2020-01-01\n5,2020-01-01\n"})
    site.run("load t a.csv --param least=3 --now 2020-01-02", code=1)
    site.contract(body.replace("name: n,", "name: n, aliases: [m],"))
    site.run("quarantine replay t")
    assert column(site) == [5]
    site.run("quarantine replay t --param least=0")
    assert column(site) == [1, 5]


def test_shares_are_of_the_whole_batch_less_what_was_discarded(site):
    site.write({"a.csv": "n\n" + "1\n" * 7 + "9\n" * 3})
    site.contract("columns: [{name: n, type: integer, max: 5}]" + LENIENT)
    site.run("load t a.csv")
    site.contract("columns: [{name: n, type: integer, max: {value: 5, tolerance: 20%}}]" + LENIENT)
    site.run("quarantine discard t --row 8")
    assert site.batch("quarantine replay")["rows"]["accepted"] == 0  # 2 of 9, not of 10
    site.run("quarantine discard t --row 9 --purge")
    assert site.batch("quarantine replay")["rows"]["accepted"] == 1  # 1 of 8, not of 1
    assert site.sql("select rows_total, rows_accepted, rows_held, rows_discarded from _preflight.batches") == [
        (10, 8, 2, 2)
    ]


def test_naming_one_of_two_rows_with_a_key_does_not_let_it_in(site):
    site.write({"a.csv": "n\n1\n1\n2\n"})
    site.contract("columns: [{name: n, type: integer, unique: true}]" + LENIENT)
    site.run("load t a.csv")
    site.run("quarantine replay t --row 1")
    assert column(site) == [2]
    site.run("quarantine discard t --row 2")
    site.run("quarantine replay t --row 1")
    assert column(site) == [1, 2]


def test_a_skipped_rule_releases_nothing_that_it_had_held(site):
    site.contract("columns: [{name: id, type: integer}]", dataset="others")
    site.contract("columns: [{name: n, type: integer, references: others.id, max: 5}]" + LENIENT)
    site.write({"o.csv": "id\n1\n9\n", "p.csv": "id\n2\n", "a.csv": "n\n1\n2\n9\n"})
    site.run("load others o.csv")
    site.run("load t a.csv")
    site.contract("columns: [{name: n, type: integer, references: others.id}]" + LENIENT)
    site.sql("drop table raw.others")
    for _ in range(2):
        assert "could not run" in site.run("quarantine replay t")
        assert column(site) == [1, 9]
    site.run("load others p.csv")
    site.run("quarantine replay t")
    assert column(site) == [1, 2, 9]


def test_a_skipped_rule_that_had_blocked_still_blocks(duck):
    duck.contract("files: o.csv\ncolumns: [{name: n, type: integer}]", dataset="others")
    duck.contract("""
        files: a.csv
        columns: [{name: n, type: integer}]
        reconcile: [{name: same, value: sum(n), with: others, other: sum(n)}]
    """)
    duck.write({"o.csv": "n\n1\n", "a.csv": "n\n2\n"})
    duck.run("load", code=1)
    assert "--enforce broken_rules=warn" in duck.run("quarantine replay t", code=1)
    duck.run("quarantine replay t --enforce broken_rules=warn")
    assert column(duck) == [2]


def test_overtaken_rows_are_superseded_even_if_they_are_still_bad(site):
    body = "write: merge\nprimary_key: [id]\ncolumns: [{name: id, type: integer}, {name: n, type: integer, max: 500}]"
    site.contract(body + LENIENT)
    site.write({"sun.csv": "id,n\n2,1\n", "mon.csv": "id,n\n1,900\n2,800\n3,9999\n", "tue.csv": "id,n\n1,10\n3,6\n"})
    site.run("load t sun.csv mon.csv tue.csv")
    site.contract(body.replace("500", "1000") + LENIENT)
    site.run("quarantine replay t")
    assert site.sql("select id, n from raw.t order by 1") == [(1, 10), (2, 800), (3, 6)]
    assert site.statuses() == {"superseded": 2, "released": 1}


def test_a_blocked_snapshot_replaces_the_table_and_its_held_rows_then_join_it(site):
    body = "write: replace\ncolumns: [{name: n, type: integer, max: 5}]" + LENIENT
    site.contract(body)
    site.write({"a.csv": "n\n1\n", "b.csv": "m\n2\n9\n"})
    site.run("load t a.csv b.csv", code=1)
    site.contract(body.replace("max: 5", "max: 5, aliases: [m]"))
    site.run("quarantine replay t --row 1", code=2)
    site.run("quarantine replay t")
    assert column(site) == [2]
    site.contract(body.replace("max: 5", "aliases: [m]"))
    site.run("quarantine replay t")
    assert column(site) == [2, 9]


def test_a_row_that_loads_without_its_bad_value_stays_as_evidence(site):
    site.contract("columns: [{name: id, type: integer}, {name: n, type: integer}]" + LENIENT)
    site.write({"a.csv": "id,n\n1,oops\n"})
    site.run("load t a.csv")
    site.run("quarantine replay t --enforce bad_values=evolve")
    assert (site.sql("select id, n, n__v_text from raw.t"), site.statuses()) == ([(1, None, "oops")], {"emptied": 1})


def test_an_unreadable_file_is_kept_and_replayed_once_read_settles_it(site):
    content = b'{"n": 1}\n{"n": 9}\n'
    body = "columns: [{name: n, type: integer, max: 5}]" + LENIENT
    site.contract(body)
    site.write({"a.csv": content})
    site.run("load t a.csv", code=1)
    (site.root / "a.csv").unlink()
    assert "a copy of the file" in site.run("quarantine list")
    site.run("quarantine export t --batch a.csv --output back.csv")
    assert (site.root / "back.csv").read_bytes() == content
    site.run("quarantine replay t", code=1)
    site.contract(body + "\nread: {format: json}")
    assert site.batch("quarantine replay t")["rows"] == {"total": 2, "accepted": 1, "held": 1, "good_held": 0}
    site.contract(body.replace("max: 5", "max: 9"))
    site.run("quarantine replay t")
    assert column(site) == [1, 9]
    assert site.sql("select verdict, rows_total, rows_accepted from _preflight.batches") == [("pass", 2, 2)]


def test_an_ambiguous_batch_is_released_by_a_format(duck):
    duck.contract("columns: [{name: n, type: date}]")
    duck.write({"a.csv": "n\n01/02/2026\n"})
    duck.run("load t a.csv", code=1)
    duck.run("quarantine replay t", code=1)
    duck.contract("columns: [{name: n, type: date, format: '%d/%m/%Y'}]")
    duck.run("quarantine replay t")
    assert column(duck, "n::text") == ["2026-02-01"]


def test_rows_that_a_later_batch_put_right_do_not_keep_the_others_out(site):
    site.contract(
        "write: merge\nprimary_key: [id]\ncolumns: [{name: id, type: integer}, {name: v, type: integer, max: 9}]"
    )
    site.write({"a.csv": "id,v\n1,90\n2,2\n3,3\n", "b.csv": "id,v\n1,1\n"})
    site.run("load t a.csv", code=1)
    site.run("quarantine replay t", code=1)
    site.run("load t b.csv")
    site.run("quarantine replay t")
    assert site.sql("select id, v from raw.t order by 1") == [(1, 1), (2, 2), (3, 3)]
    assert site.statuses() == {"released": 2, "superseded": 1}


def test_a_wrong_footer_stays_blocked_until_the_contract_drops_its_total(site):
    site.write({"a.csv": "name,n\na,1\nb,2\nTOTAL,9\n"})
    body = "columns: [{name: name, type: text}, {name: n, type: integer}]\nread: {footer: {starts_with: TOTAL%s}}"
    site.contract(body % ", totals: [n]")
    site.run("load t a.csv", code=1)
    site.run("quarantine replay", code=1)
    site.run("quarantine replay t --batch a.csv --row 1", code=1)
    site.contract(body % "")
    site.run("quarantine replay")
    assert column(site) == [1, 2]
