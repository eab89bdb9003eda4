"""The shop on another engine, and what must be true of it there."""

import shutil
from decimal import Decimal

from tests.support.dbt import ROOT, DbtProject


def shop_on(engine, folder):
    project = DbtProject(folder, engine)
    for part in ("contracts", "seeds", "models"):
        shutil.copytree(ROOT / part, folder / part, dirs_exist_ok=True)
    defaults = folder / "contracts/_defaults.yml"
    defaults.write_text(defaults.read_text().replace("[duckdb]", f"[{project.warehouse.engine}]"))
    with (folder / "seeds/raw_orders.csv").open("a") as file:
        file.writelines(f"{n},1,paid,{10 if n else 900},2026-01-14 10:00:00,\n" for n in range(20))
    project.compile()
    return project


def assert_one_order_is_held(project, built):
    assert (built.code, built.having("warn")) == (0, {"orders__max_amount"}), built.errors or built.log
    assert "orders: breaks max:amount (at most 500 USD): 1 of 32 rows (3.12%)" in built.log
    assert project.warehouse.run("select count(*), max(amount) < 500 from built.orders") == [(31, True)]
    ((record, reasons),) = project.warehouse.run("select record, reasons from built.orders__held")
    assert (Decimal(record.split('"amount":')[1].split(",")[0]), reasons) == (900, "max:amount")
