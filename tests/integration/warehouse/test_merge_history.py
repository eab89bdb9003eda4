"""What merge history keeps, and when it must not be used. test_feed_over_time.py tests the order of versions."""

from pathlib import Path

import duckdb
import pytest

from tests.support.released_store import restore_format_1

MERGED = "write: merge\nprimary_key: [id]\nenforcement: {quarantine_limit: 100%, missing_columns: warn}\n"
CHANGES = MERGED + "merge: {order_by: lsn, delete_when: op = 'd'}\n"
PLAIN = "columns: [{name: id, type: %s}, {name: n, type: %s}]"


def load_all(site, **files):
    site.write({f"{name}.csv": text for name, text in files.items()})
    site.run(f"load t {' '.join(f'{name}.csv' for name in files)}")


def correct(site, name, text):
    site.write({"fix.csv": text})
    return site.run(f"load t fix.csv --replaces {name}.csv")


def test_a_restored_row_has_every_digit_and_byte(site):
    cells = {
        "a": ("numeric(38,20)", "123456789012345678.12345678901234567891::decimal(38,20)"),
        "b": ("float", "0.1::double + 0.2::double"),
        "c": ("float32", "0.1::float"),
        "d": ("binary", r"'\x00\xFF\x5C'::blob"),
        "e": ("timestamptz", "'2026-01-01 00:00:00.000001+02'::timestamptz"),
        "f": ("json", """'{"k": [1, "null"]}'::json"""),
        'Odd "name".$': ("text", "'null \"x\" \\ é' || chr(10)"),
        "record": ("boolean", "true"),
        "key_hash": ("time", "'09:30:00.5'::time"),
    }
    columns = "".join(f"\n  - {{name: '{name}', type: '{kind}'}}" for name, (kind, _) in cells.items())
    site.contract(f"{MERGED}columns:\n  - {{name: id, type: 'numeric(6,2)'}}{columns}")
    for file, key, value in (("a", 1.5, "{}"), ("b", 1.5, "case when false then {} end"), ("c", 2.5, "{}")):
        named = (f'{value.format(sql)} as "{name.replace(chr(34), chr(34) * 2)}"' for name, (_, sql) in cells.items())
        duckdb.sql(f"select {key} as id, {', '.join(named)}").write_parquet(f"{file}.parquet")
    site.run("load t a.parquet")
    text = "select t::text from raw.t as t where id = 1.5"
    before = site.sql(text)
    site.run("load t b.parquet")
    assert site.sql(text) != before
    site.run("load t c.parquet --replaces b.parquet")
    assert site.sql(text) == before


def test_a_correction_keeps_no_value_of_its_batch_and_spares_the_users_columns(site):
    site.contract(MERGED + "columns: [{name: id, type: integer}, {name: n, type: integer}, {name: m, type: integer}]")
    load_all(site, a="id,n,m\n1,1,1\n", b="id,n,m\n1,2,2\n2,2,2\n")
    site.sql("alter table raw.t add column mine integer")
    site.sql("update raw.t set mine = 7")
    correct(site, "b", "id,n\n1,3\n2,3\n")
    assert site.sql("select id, n, m, mine from raw.t order by 1") == [(1, 3, 1, 7), (2, 3, None, 7)]


@pytest.mark.parametrize("wider", [("integer", "integer"), ("'numeric(20,2)'", "'numeric(20,2)'")])
def test_history_outlives_a_wider_type(site, wider):
    site.contract(MERGED + PLAIN % ("int32", "int32"))
    load_all(site, a="id,n\n10,1\n", b="id,n\n10,2\n")
    site.contract(MERGED + PLAIN % wider)
    assert "went back" in correct(site, "b", "id,n\n2,2\n")
    assert site.sql("select id, n from raw.t order by 1") == [(2, 2), (10, 1)]


def test_no_value_in_an_old_unit_comes_back(site):
    site.contract(MERGED + PLAIN % ("integer", "integer, unit: EUR"))
    load_all(site, a="id,n\n1,1\n", b="id,n\n1,2\n")
    site.contract(MERGED + PLAIN % ("integer", "integer, unit: cent"))
    site.sql("update raw.t set n = n * 100")
    site.sql("update _preflight.columns set unit = 'cent' where column_name = 'n'")
    assert "no merge history" in correct(site, "b", "id,n\n2,200\n")
    assert site.sql("select id, n from raw.t") == [(2, 200)]


def test_a_dropped_table_takes_its_history_along(duck):
    duck.contract(MERGED + PLAIN % ("integer", "integer"))
    load_all(duck, a="id,n\n1,1\n", b="id,n\n1,2\n")
    duck.sql("drop table raw.t")
    load_all(duck, c="id,n\n1,3\n")
    correct(duck, "c", "id,n\n2,3\n")
    assert duck.sql("select id, n from raw.t") == [(2, 3)]


def test_correcting_a_batch_of_the_release_warns_that_nothing_could_be_restored(site):
    restore_format_1(site.database, site.root)
    site.sql(Path(__file__).with_name("released_feeds.sql").read_text())
    columns = "[{name: id, type: integer}, {name: lsn, type: integer}, {name: op, type: text}, {name: n, type: integer}"
    contract = (
        f"dataset: merge_feed\nversion: 1.0.0\nowner: me\n{MERGED}columns: {columns}, {{name: note, type: text}}]"
    )
    site.write({"contracts/feed.yml": contract, "fix.csv": "id,lsn,op,n,note\n9,2,u,2,c\n"})
    assert "no merge history" in site.run("load merge_feed fix.csv --replaces in/merge_feed_20260112.csv")
    assert site.sql("select id from raw.merge_feed order by 1") == [(1,), (2,), (5,), (9,)]


def test_a_delete_needs_only_its_key_and_version_and_keeps_neither_key_nor_values(site):
    site.contract(f"""{CHANGES}columns:
      - {{name: id, type: text}}
      - {{name: lsn, type: integer}}
      - {{name: op, type: text}}
      - {{name: n, type: integer, required: true}}""")
    load_all(site, a="id,lsn,op,n\nann,2,d,oops\nbob,,d,\ncy,1,u,1\ncy,1,u,2\ndi,1,u,1\ndi,1,u,1\n")
    assert site.sql("select row_number from _preflight.quarantine order by 1") == [(2,), (3,), (4,)]
    assert site.sql("select record::text from _preflight.deletes") == [('{"lsn":"2"}',)]
    load_all(site, b="id,lsn,op,n\nann,1,u,5\n")
    assert site.sql("select id from raw.t") == [("di",)]
    correct(site, "a", "id,lsn,op,n\ned,1,u,1\n")
    assert site.sql("select id, n from raw.t order by 1") == [("ann", 5), ("ed", 1)]


def test_deletes_work_with_no_version(duck):
    columns = "columns: [{name: id, type: integer}, {name: n, type: integer}, {name: d, type: date}]"
    duck.contract(MERGED + "merge: {delete_when: n < 0}\n" + columns)
    load_all(duck, a="id,n,d\n1,1,\n2,1,\n", b="id,n,d\n1,-1,never\n3,1,\n", c="id,n,d\n2,-1,\n", d="id,n,d\n2,4,\n")
    assert duck.sql("select id, n from raw.t order by 1") == [(2, 4), (3, 1)]


def test_datasets_that_share_a_table_share_its_order(site):
    shared = "version: 1.0.0\nowner: me\ntable: raw.t\n" + MERGED + PLAIN % ("integer", "integer")
    site.write({f"contracts/{name}.yml": f"dataset: {name}\n{shared}" for name in "tu"})
    site.write({"u.csv": "id,n\n1,2\n"})
    load_all(site, a="id,n\n1,1\n2,1\n")
    site.run("load u u.csv")
    correct(site, "a", "id,n\n1,3\n2,3\n")
    assert site.sql("select id, n from raw.t order by 1") == [(1, 2), (2, 3)]


def test_a_batch_that_lacks_the_key_changes_nothing(duck):
    duck.contract(MERGED + PLAIN % ("integer", "integer"))
    load_all(duck, a="id,n\n1,1\n", b="n\n2\n")
    assert (duck.sql("select id, n from raw.t"), duck.statuses()) == ([(1, 1)], {"held": 1})
