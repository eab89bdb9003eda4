"""Files that the release compiled build with today's macros, and recompiling them holds no row twice.

`compiled/models/preflight/` is the output of release 0.1.0's `preflight compile` on `compiled/contracts/`. It calls
every private macro that that compiler could emit. `compiled/held.json` is `held()` after the release built it, on each
engine.
"""

import json
import shutil
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.dbt import ENGINE, DbtProject

pytestmark = pytest.mark.engine

FIXTURE = Path(__file__).with_name("compiled")
VARS = {"most": 500, "preflight_now": "2026-01-04T00:00:00Z"}
ORDERS = [
    ("id", "day", "shop", "amount", "total", "gross", "note"),
    (1, "01.01.2026", 1, "oops", None, None, 'a "quote", \\ and é'),
    *((n, "02.01.2026", 1, "10", None, None, None) for n in range(100, 130)),
    *((n, "03.01.2026", 1, "400", None, None, None) for n in range(200, 230)),
    (2, "03.01.2026", 1, None, "1.50", None, "by alias"),
    (3, "03.01.2026", 1, "NA", None, "7", "by an expired alias"),
    (4, "03.01.2026", 1, "900", None, None, "tolerated"),
    (5, "03.01.2026", 2, "1.5", None, None, "its shop is held"),
    (6, "03.01.2026", 1, "1", "2", None, None),
    *[(7, "03.01.2026", 1, "1", None, None, None)] * 2,
    (501, "03.01.2026", 1, "1", None, None, None),
]
SHOP = (
    "0.1", "yes", "09:30:00.5", "2026-01-21 09:30:00.123456", "2026-01-21T09:30:00+05:30",
    "123e4567-e89b-12d3-a456-426614174000", "logo", '{"city": "Köln"}', "[1, null]",
)  # fmt: skip
SHOPS = [
    ("id", "rating", "is_open", "opens", "opened_at", "paid_at", "token", "logo", "address", "tags"),
    (1, *SHOP),
    (2, *SHOP),  # its record is written from the converted values
    (3, "bad", *SHOP[1:]),  # and this one's from the raw ones
]
NUMBERS = [("n", "part", "sparse"), (1, 1, 7), (2, 2, None), (3, 2, 7)]
# Undeclared columns reach a record in the engine's own types.
TYPED_COLUMNS = """, cast(1.50 as decimal(5,2)) as fee, true as is_new, date '2026-01-21' as since,
    cast('2026-01-21 09:30:00+05:30' as timestamp with time zone) as seen_at"""


class Build(NamedTuple):
    statuses: dict
    verdicts: list
    accepted: list
    held: list


def select(table, more=""):
    def literal(value):
        return f"cast('{value}' as varchar)" if isinstance(value, str) else "null" if value is None else str(value)

    names, *rows = table
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    return f"select *{more} from (values {values}) as v ({', '.join(names)})"


def held(warehouse):
    """`_hash` is what a later build looks for, and covers each byte of the record even where jsonb reformats it."""
    columns = "dataset, version, owner, system, batch, reasons, cast(record as varchar), _hash, _copy"
    rows = f"select {columns} from built.NAME__quarantine where held_at is not null"
    tables = [rows.replace("NAME", name) for name in ("orders", "shops")]
    return sorted(map(list, warehouse.run(" union all ".join(tables))), key=str)


def build(project):
    outcome = project.dbt("build", "--vars", json.dumps(VARS))
    assert outcome.statuses and not outcome.having("error", "skipped"), outcome.log
    run = project.warehouse.run
    audit = "cast(batch as varchar), is_newest, verdict, rows_total, rows_accepted, rows_held"
    verdicts = run(f"select {audit}, max_amount, max_shift_amount, broken_rules from built.orders__audit order by 1")
    accepted = [
        run("select id, amount, remark from built.orders where id < 100 order by 1"),
        run("select id, rating, is_open from built.shops"),
        run("select shop, amount from built.totals"),
    ]
    return Build(outcome.statuses, verdicts, accepted, held(project.warehouse))


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    project = DbtProject(tmp_path_factory.mktemp("released"))
    warehouse = project.warehouse
    shutil.copytree(FIXTURE, project.folder, dirs_exist_ok=True)
    for path in [*project.folder.glob("contracts/*"), *project.folder.glob("models/**/*.yml")]:
        text = path.read_text(encoding="utf-8")  # On Trino, each test has a schema of its own.
        text = text.replace("schema: raw\n", f"schema: {warehouse.raw}\n").replace(": raw.", f": {warehouse.raw}.")
        path.write_text(text, encoding="utf-8")
    warehouse.replace("orders", select(ORDERS))
    warehouse.replace("shops", select(SHOPS, TYPED_COLUMNS))
    warehouse.replace("numbers", select(NUMBERS))

    as_released = build(project)
    project.compile()
    return {"as released": as_released, "recompiled": build(project)}


@pytest.fixture(params=["as released", "recompiled"])
def built(request, builds):
    return builds[request.param]


def test_the_quarantine_has_each_record_once_and_byte_for_byte(built):
    assert built.held == json.loads((FIXTURE / "held.json").read_text(encoding="utf-8"))[ENGINE]


def test_verdicts(built):
    broken = {"alias_conflict_amount", "references_shop", "max_shift_amount", "primary_key", "expect_small"}
    assert [(*row[:-1], set((row[-1] or "").split())) for row in built.verdicts] == [
        ("2026-01-01", False, "block", 1, 0, 1, 0, None, {"type_amount", "quarantine_limit"}),
        ("2026-01-02", False, "warn", 30, 30, 0, 0, None, set()),
        ("2026-01-03", True, "quarantine", 38, 33, 5, 1, 1, broken),
    ]


def test_accepted_rows(built):
    assert built.accepted == [
        [(2, Decimal("1.5"), "by alias"), (3, None, "by an expired alias"), (4, 900, "tolerated")],
        [(1, 0.1, True)],
        [(1, Decimal("13201.5"))],
    ]


def test_the_same_tests_warn_and_fail(builds):
    statuses = builds["as released"].statuses
    assert {name for name, status in statuses.items() if status == "fail"} == {
        "has_columns_fails", "expect_fails", "required_fails", "no_repeats_fails",
    }  # fmt: skip
    assert {name for name, status in statuses.items() if status == "warn"} == {
        "has_columns_warns", "orders__alias_conflict_amount", "orders__earlier_batches", "orders__expect_small",
        "orders__max_shift_amount", "orders__primary_key", "orders__references_shop", "orders__shape_warnings",
        "shops__max_id", "shops__shape_warnings", "shops__type_rating", "totals__max_amount", "totals__row_count",
    }  # fmt: skip
    assert builds["recompiled"].statuses.items() >= statuses.items()
