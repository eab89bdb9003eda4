"""A store of format 1, as the release wrote it, opens whole on both warehouses."""

import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

import preflight
from tests.support.released_store import LOADED_AT, USER_TABLES, connect, restore_format_1

# The columns that docs/tables.md lets users query.
BATCHES = """batch_id, sequence, dataset, version, source, verdict, rows_total, rows_accepted, rows_held,
    rows_discarded, cast(loaded_at as text), findings, superseded_by"""
QUARANTINE = """batch_id, dataset, version, source, owner, system, row_number, reasons, cast(record as text), status,
    cast(held_at as text), cast(settled_at as text)"""
LEAST = {"least": 1}


class Store:
    def __init__(self, database):
        self.database = database

    def sql(self, query):
        with connect(self.database, ".") as connection:
            return connection.execute(query).fetchall()

    def contents(self):
        queries = [f"select * from {table}" for table in USER_TABLES]
        queries += [f"select {BATCHES} from _preflight.batches", f"select {QUARANTINE} from _preflight.quarantine"]
        with connect(self.database, ".") as connection:
            return [sorted(connection.execute(query).fetchall(), key=repr) for query in queries]

    def load(self, *arguments, **options):
        return preflight.load(*arguments, database=self.database, now=LOADED_AT, **options)

    def replay(self, *arguments, **options):
        return preflight.quarantine.replay(*arguments, database=self.database, **options)

    def statuses(self, dataset):
        where = f"dataset = '{dataset}' order by batch_id, row_number"
        return [status for (status,) in self.sql(f"select status from _preflight.quarantine where {where}")]


@pytest.fixture
def store(project, database):
    restore_format_1(database, project.root)
    return Store(database)


def test_status_reads_it_as_it_is_and_says_the_same_after_the_upgrade(store):
    def status():
        return preflight.status("orders", database=store.database, now=LOADED_AT).to_dict()

    before = status()
    assert store.sql("select format_version from _preflight.store") == [(1,)]
    (orders,) = before["datasets"]
    assert [finding["action"] for finding in orders["findings"]] == ["quarantine", "block", "block"]
    store.load("stock", "in/stock_2.csv")
    assert status() == before
    events = dict(store.sql("select event, count(*) from _preflight.events where dataset = 'orders' group by 1"))
    assert (events["load"], events.keys()) == (orders["batches"], {"load", "replay", "discard", "supersession"})


def records_in(name):
    return [json.loads(line, parse_float=Decimal) for line in Path(name).read_text("utf-8").splitlines()]


def edit(dataset, old, new):
    path = Path(f"contracts/{dataset}.yml")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_it_is_read_with_no_load_first_and_stays_as_it_is(store):
    before, database = store.contents(), store.database
    listed = preflight.quarantine.list(database=database).to_dict()
    assert {batch["source"]: (batch["rows"], batch["reasons"]) for batch in listed["batches"]} == {
        "in/orders_2_quarantined.csv": (4, {"max:amount": 1, "type:amount": 1, "malformed": 1, "expect:enough": 1}),
        "in/orders_3_blocked.csv": (2, {"missing:amount": 2}),
        "in/orders_4_unreadable.csv": (0, {"unreadable": 0}),
        "in/customers_1.jsonl": (2, {"min_length:name": 2}),
        "in/stock_2.csv": (1, {"min:units": 1}),
        "in/typed.parquet": (1, {"max:id": 1}),
    }
    for status, count in {"held": 10, "released": 1, "emptied": 1, "discarded": 1, "superseded": 2, "all": 15}.items():
        assert preflight.quarantine.list(status=status, database=database).to_dict()["rows"] == count

    (shown,) = preflight.quarantine.show("stock", database=database).to_dict()["batches"]
    assert (shown["batch_id"], shown["held_at"]) == ("000002-88e5e7fe", "2026-01-22T03:00:00+00:00")
    assert [(row["row"], row["record"]) for row in shown["records"]] == [(2, {"item": "bolt", "units": "-2"})]
    assert [(found["check"], found["examples"][0]["value"]) for found in shown["findings"]] == [("min", "-2")]

    assert preflight.quarantine.export("customers", output="held.jsonl", database=database) == 2
    exported, sent = records_in("held.jsonl"), records_in("in/customers_1.jsonl")
    assert [(row["row_number"], row["reasons"], row["record"]) for row in exported] == [
        (number, ["min_length:name"], sent[number - 1]) for number in (2, 3)
    ]
    unreadable = "in/orders_4_unreadable.csv"
    preflight.quarantine.export("orders", batch=unreadable, output="kept.csv", database=database)
    assert Path("kept.csv").read_bytes() == Path(unreadable).read_bytes()

    site = preflight.report("site", database=database, now=LOADED_AT).parent
    pages = "".join(page.read_text("utf-8") for page in site.rglob("*.html"))
    assert [path.name for path in Path("in").iterdir() if path.name not in pages] == []

    # The stored profiles, from the batch that started a new baseline.
    verdicts = [preflight.check("meters", [{"reading": n}] * 30, database=database).verdict for n in (11, 1001)]
    assert verdicts == ["pass", "block"]
    assert store.contents() == before


def test_every_batch_is_known_and_a_write_keeps_all_that_was_stored(store):
    before = store.contents()
    stored = store.sql("select batch_id, source, verdict from _preflight.batches")
    Path("in/stock_1.csv").unlink()  # only the latest snapshot is known
    batches = [*store.load(params=LEAST).batches]
    for reading in (1000, 10):
        batches += store.load("meters", [{"reading": reading}] * 30).batches
    assert all(batch.already_loaded for batch in batches)
    assert {(b.batch_id, b.source, b.verdict) for b in batches} == {row for row in stored if "stock_1" not in row[1]}
    assert store.contents() == before


def test_new_batches_follow_the_stored_ones(project, store):
    project.write({"new.csv": "id,amount,day\n1,5.00,2026-01-21\n16,5.00,2026-01-21\n"})
    (batch,) = store.load("orders", "new.csv", params=LEAST).batches
    assert (batch.batch_id[:6], batch.rows.accepted, [f.check for f in batch.findings]) == (
        "000009",
        1,
        ["primary_key"],
    )

    project.write({"in/orders_1_passed.csv": "id,amount,day\n17,5.00,2026-01-21\n"})
    assert store.load("orders", "in/orders_1_passed.csv", params=LEAST).verdict == "block"
    assert store.load("orders", "in/orders_1_passed.csv", params=LEAST, replaces="000001-5c651edb").verdict == "pass"
    assert store.sql("select id from raw.orders order by 1") == [(n,) for n in (3, 11, 12, 13, 15, 16, 17)]

    project.write({"new.jsonl": '{"id": 2, "name": "Bo", "age": 42, "phone": "1", "address": null, "tier": "tin"}'})
    store.load("customers", "new.jsonl")
    people = store.sql("select id, name, mobile, tier, age__v_text from crm.people order by 1")
    assert people == [(1, "Anna", "007", "gold", "old"), (2, "Bo", "1", "tin", None)]

    store.load("stock", [{"item": "nut", "units": 3}])
    assert (store.sql("select item from raw.stock"), store.statuses("stock")) == ([("nut",)], ["superseded"] * 2)

    edit("meters", "unit: Wh", "unit: kWh")
    with pytest.raises(preflight.PreflightError):
        store.load("meters", [{"reading": 9}])


def test_held_rows_replay_without_their_files(store):
    for path in Path("in").iterdir():
        path.unlink()

    # With the parameter, the clock, and the number and date formats of the load.
    edit("orders", "max: 5000", "max: 10000, aliases: [total]")
    store.replay("orders")
    edit("orders", "primary_key", "read: {format: jsonl}\nprimary_key")
    store.replay("orders", batch="in/orders_4_unreadable.csv")
    day = date(2026, 1, 21)
    assert store.sql("select id, amount, day, _batch_id from raw.orders where id between 4 and 10 order by 1") == [
        (4, Decimal("9000.25"), date(2026, 1, 2), "000002-f7dfe259"),
        (8, 30, day, "000003-efe27f50"),
        (9, 40, day, "000003-efe27f50"),
        (10, 50, day, "000004-e22913cd"),
    ]
    assert store.sql("select id, amount from raw.orders where id in (12, 14)") == [(12, 70)]
    assert preflight.quarantine.discard("orders", database=store.database).to_dict()["rows"] == 3

    edit("customers", ", min_length: 2", "")
    edit("stock", ", min: 0", "")
    edit("typed", ", max: 1", "")
    for dataset in ("customers", "stock", "typed"):
        assert store.replay(dataset).ok
    assert store.sql("select id, name, address->>'city' from crm.people order by 1") == [
        (1, "Anna", "Bergen"),
        (2, "Bob", None),
        (9007199254740993, "Ç", "Köln"),
    ]
    assert store.statuses("customers") == ["superseded", "released", "emptied"]
    assert store.sql("select item, units from raw.stock order by 1") == [("bolt", -2), ("nail", 4)]
    loaded, replayed = store.sql("select * from raw.typed order by id")
    assert replayed[1:] == loaded[1:]
