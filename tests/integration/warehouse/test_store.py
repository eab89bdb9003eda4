from decimal import Decimal
from pathlib import Path

import pytest

from preflight.errors import PreflightError
from preflight.warehouse.store import tables as store

CONTRACT = """
    params: {least: integer}
    columns: [{name: n, type: "numeric(9,3)", unit: kg, aliases: [m]}]
    rules: [{name: enough, expect: n >= $least}]
"""
VERSION = "select format_version from _preflight.store"


@pytest.fixture
def old(site):
    site.sql(Path(__file__).with_name("format_1.sql").read_text())
    site.contract(CONTRACT)
    site.write({"a.csv": "n;note\n2,5;x\n9,125;y\n"})
    return site


def test_a_store_of_the_first_format_is_known_and_replays(old):
    assert old.batch("load t a.csv --param least=1")["already_loaded"]
    assert "2 rows and 1 unreadable file held" in old.run("quarantine list")
    old.run("quarantine replay", code=1)
    old.contract(CONTRACT + "    read: {format: json}")
    old.run("quarantine replay")
    assert old.sql("select n from raw.t order by 1") == [(Decimal(n),) for n in ("2.5", "3", "4.5", "9.125")]
    old.contract(CONTRACT.replace("kg", "g"))
    assert "stored in kg" in old.run("load t a.csv --param least=1", code=2)


def test_an_upgrade_is_whole_or_not_at_all_and_an_earlier_release_then_keeps_out(old, monkeypatch):
    def add(db):
        db.execute(f"alter table {db.name(store.BATCHES)} add column later text")

    def fail(db):
        raise PreflightError("The disk is full.")

    today, load = store.MIGRATIONS, "load t a.csv --param least=1"
    monkeypatch.setattr(store, "MIGRATIONS", [*today, add, fail])
    old.run(load, code=2)
    assert old.sql(VERSION) == [(1,)]
    monkeypatch.setattr(store, "MIGRATIONS", [*today, add])
    assert "held" in old.run("quarantine list")
    old.run(load)
    assert old.sql(VERSION) == [(len(today) + 1,)]
    monkeypatch.setattr(store, "MIGRATIONS", today)
    assert "--upgrade" in old.run(load, code=2)
