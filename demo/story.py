"""A week in the shop: its feeds break in four ways, one day is late, one is corrected, and its revenue stays right.

Every command is real, and runs in a copy of the shop under target/demo. The script exits 0 only if each step happened.
"""

from stage import REPORT, Stage, chapter, expect, say


def clean_days(shop):
    chapter("1. Clean days build")
    say("Customers, orders and payments arrive as files. Each is checked against its contract as it loads.")
    shop.run("preflight load")
    shop.run("preflight compile", show=None)
    shop.build()
    revenue = shop.show_revenue()
    expect(revenue == shop.revenue_in("demo/incoming/orders_*.csv"), "revenue is that of the incoming files")
    return revenue


def rename_in_the_warehouse(shop, revenue):
    chapter("2. A rename is stopped at stage 0")
    say("The checkout team renames a column, and a replication tool mirrors that straight into the warehouse.")
    shop.alter("alter table raw.orders rename amount to total_amount")
    log = shop.build(code=1)
    expect("total_amount" in log, "dbt failed and named the new column")
    expect(shop.results()["model.preflight.orders__checked"] == "skipped", "nothing was built on the renamed table")
    expect(shop.revenue() == revenue, "yesterday's revenue is still there")
    say("The rename is rolled back.")
    shop.alter("alter table raw.orders rename total_amount to amount")


def cents_as_dollars(shop):
    chapter("3. Cents sent as dollars are caught by a rule")
    say("A new till sends two orders in cents. Names and types are right, but the contract says `max: 500`.")
    shop.run(f"preflight load orders {shop.deliver('orders_2026-01-19.csv')}")
    expect(shop.held("orders") == 2, "the two rows are in quarantine")
    stored = shop.query("select count(*), max(amount) <= 500 from raw.orders where placed_at::date = '2026-01-19'")
    expect(stored == [(48, True)], "the other 48 are loaded")


def new_unit(shop):
    chapter("4. A new unit is caught with no range rule")
    say("The payment provider switches every amount to cents. `captured` has no bounds, only `unit: USD`.")
    batch = f"payments {shop.deliver('payments_2026-01-19.jsonl')}"
    said = shop.run(f"preflight check {batch} --database warehouse.duckdb")
    expect("100 times larger" in said, "the shift is named")
    say("One more line turns that warning into a rule.")
    shop.add_line("contracts/payments.yml", "max_shift: 5x", after="unit: USD")
    shop.run(f"preflight load {batch}", code=1)
    expect(shop.query("select max(captured) <= 500 from raw.payments") == [(True,)], "no payment in cents is loaded")


def blocked_then_replayed(shop):
    chapter("5. A blocked batch, an alias and a replay")
    say("The rename comes back, in the daily file this time.")
    shop.run(f"preflight load orders {shop.deliver('orders_2026-01-20.csv')}", code=1)
    expect(shop.held("orders") == 2 + 44, "all 44 rows are kept in quarantine")
    shop.run("preflight quarantine list orders")
    say("The checkout team confirms that only the name changed. Nobody has to send the file again.")
    shop.add_line("contracts/orders.yml", "aliases: [total_amount]", after="unit: USD")
    shop.run("preflight quarantine replay orders --batch demo/incoming/orders_2026-01-20.csv")
    expect(shop.held("orders") == 2, "the batch is released, and the two rows in cents are still held")
    shop.run("preflight compile", show=None)
    shop.build()
    expect(shop.show_revenue() == shop.revenue_in("demo/incoming/orders_*.csv"), "revenue is whole again")


def late_day(shop):
    chapter("6. A late day takes its place")
    say("The orders of 13 January never came. They turn up a week late, and the usual command finds them.")
    shop.deliver("orders_2026-01-13.csv")
    shop.run("preflight load orders")
    periods = shop.query(
        "select min(period), arg_max(period, sequence) from _preflight.batches where dataset = 'orders'"
    )
    expect(periods == [("2026-01-13", "2026-01-13")], "it arrived last, and sorts first")


def correction(shop):
    chapter("7. A correction replaces its day")
    say("The day with the orders in cents is sent again, under another name. Its date says that it is a resend.")
    fixed = shop.deliver("orders_2026-01-19_v2.csv")
    said = shop.run("preflight load orders", code=1)
    expect("has come again" in said, "it is blocked, and the day is not doubled")
    shop.run(f"preflight load orders {fixed} --replaces demo/incoming/orders_2026-01-19.csv")
    expect(shop.held("orders") == 0, "the two rows in cents have given way to the correction")
    (shop.folder / "demo/incoming/orders_2026-01-19.csv").unlink()
    shop.build()
    expect(shop.show_revenue() == shop.revenue_in("demo/incoming/orders_*.csv"), "revenue is that of the right files")


def report(shop):
    chapter("8. The report")
    shop.run(f"preflight report --output ../../{REPORT.name}")
    page = (REPORT / "payments-v1.html").read_text(encoding="utf-8")
    expect("100 times larger" in page, "the report is written, and shows the new unit")
    say(f"Open {(REPORT / 'index.html').as_uri()}\nThe shop is left in target/demo, for you to try commands in.")


if __name__ == "__main__":
    stage = Stage()
    rename_in_the_warehouse(stage, clean_days(stage))
    cents_as_dollars(stage)
    new_unit(stage)
    blocked_then_replayed(stage)
    late_day(stage)
    correction(stage)
    report(stage)
