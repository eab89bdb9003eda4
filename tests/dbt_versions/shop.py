"""The shop and the other two gates, on the dbt that PREFLIGHT_TEST_DBT names. `make test-dbt-versions` runs this."""

import shutil

import pytest

from tests.support.dbt import ROOT, DbtProject

EVENTS = """table: raw.events
batch_by: day
primary_key: [id]
params: {since: timestamp}
rules: [{name: recent, expect: day >= $since}, {name: in_utc, expect: "seen::date = day"}]
metrics: [{name: hour_in_utc, value: "max(hour(seen))", max: 0}]
freshness: {column: day, max_age: 36h}
columns:
  - {name: id, type: integer}
  - {name: day, type: date}
  - {name: seen, type: timestamptz}
  - {name: amount, type: integer, max: 5000, max_shift: {value: 5x, action: warn}}
"""
BY_HAND = """sources:
  - name: by_hand
    schema: raw
    tables:
      - name: by_hand
        data_tests:
          - preflight.expect:
              name: few_large
              arguments: {condition: amount < 10 and seen::date = day, tolerance: 0.5%}
"""


def events(days, amount="5"):
    day = "date '2026-03-01' + i::int // 40 as day, timezone('UTC', day::timestamp) as seen"
    return f"select i as id, {day}, {amount} as amount from range({days * 40}) t(i)"


def build(project, day):
    """The clock is 36 hours after the start of the newest day, but only if its offset is taken off."""
    return project.dbt("build", "--vars", f"{{since: '2026-03-01T01:00+02:00', preflight_now: '{day}T14:00+02:00'}}")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = DbtProject(tmp_path_factory.mktemp("shop"))
    for folder in ("contracts", "seeds", "models"):
        shutil.copytree(ROOT / folder, project.folder / folder)
    shutil.copytree(ROOT / "tests/dbt", project.folder / "tests")
    project.contract("events", EVENTS + "dbt: {gate: incremental}")
    project.contract("tested", EVENTS.replace("raw.events", "raw.tested") + "dbt: {gate: tests}")
    project.write({"models/by_hand.yml": BY_HAND})
    for table in ("events", "tested", "by_hand"):
        project.warehouse.replace(table, events(3))
    project.compile()
    project.first = build(project, "2026-03-04")
    return project


def test_good_rows_are_published(shop):
    assert shop.first.code == 0 and not shop.first.having("warn", "skipped"), shop.first.log
    counts = [shop.warehouse.run(f"select count(*) from built.{t}") for t in ("customers", "orders", "events")]
    assert counts == [[(8,)], [(12,)], [(120,)]]
    assert shop.first.statuses["revenue_is_the_sum_of_paid_orders"] == "pass"


def test_bad_rows_are_held_and_bad_batches_blocked(shop):
    seeds, run = shop.folder / "seeds", shop.warehouse.run
    with (seeds / "raw_orders.csv").open("a") as file:
        file.writelines(f"{n},1,paid,{10 if n else 900},2026-01-14 10:00:00,\n" for n in range(1000))
    payments = seeds / "raw_payments.csv"
    payments.write_text(payments.read_text().replace("captured", "taken"))
    run("drop table built.raw_payments")
    for table in ("events", "tested", "by_hand"):
        shop.warehouse.replace(table, events(4, "case when i = 130 then 9000 when i >= 120 then 500 else 5 end"))
    run("insert into raw.events select 1000 + i, '2026-03-03', '2026-03-03 00:00:00+00', 9000 from range(3) t(i)")

    second = build(shop, "2026-03-05")
    for line in (
        "orders: breaks max:amount (at most 500 USD): 1 of 1,012 rows (0.1%). Ask checkout-team",
        "captured (numeric(10,2)) is missing.",
        "events, earlier batch 2026-03-03: block, 43 held",
        "the median is 500, and was 5.",
        "tested, batch 2026-03-04: breaks max:amount (at most 5000): 1 of 40 rows (2.5%)",
        "few_large: 40 of 160 rows (25%), past the tolerance of 0.5%",
    ):
        assert line in second.log, second.log
    assert second.having("error") == set(), second.errors
    assert second.having("fail") == {"payments__shape", "tested__rules", "few_large"}
    assert second.statuses["payments"] == "skipped"
    assert run("select count(*) from built.orders") == [(1011,)]
    assert run("select record->>'order_id', reasons from built.orders__held") == [("0", "max:amount")]
    assert run("select day(day), count(*) from built.events group by 1 order by 1") == [(1, 40), (2, 40), (4, 39)]
    assert run("select distinct day(day) from built.events__checked order by 1") == [(2,), (3,), (4,)]
