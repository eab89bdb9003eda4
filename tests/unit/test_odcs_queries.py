from dataclasses import replace
from decimal import Decimal

import pytest

from preflight.contract.model import Contract
from preflight.rules.quality import Query
from preflight.schema.columns import Column, TableName
from preflight.schema.types import ColumnType
from preflight.schema.values import Version
from preflight.sql.session import Session
from tests.support.batch_rules import on_batch

CONTRACT = Contract(
    "orders", Version(1, 0, 0), "a", (Column("n", ColumnType("integer")),), TableName("raw", "orders_v1")
)
BATCH = "select * from (values (1), (2), (6)) t(n)"


@pytest.fixture(scope="module")
def run():
    def finding(sql, operator="mustBe", *operands, **options):
        rule = Query("q", (), sql, ((operator, tuple(map(Decimal, operands or [-1]))),))
        found, _ = on_batch(session, replace(CONTRACT, declared_rules=(replace(rule, **options),)), BATCH)
        return found[0] if found else None

    with Session() as session:
        session.execute("create temp table other as select 1 as n")
        yield finding


@pytest.mark.parametrize(
    ("sql", "number"),
    [
        ("select count(*) from Orders where n > 1;", "2"),
        ("select sum(raw.orders_v1.n) from raw.orders_v1 -- all", "9"),
        ("with a as (from orders), b as (from a) select median(n) from b", "2"),
        ("select count(*) from orders a join orders b on a.n < b.n", "3"),
        ("select max(r) from (select rank() over (order by n) as r from orders union select 0)", "3"),
        ("select avg(n) / 30 from orders", "0.1"),
        ("select bool_and(n > 0) from orders", "1"),
        ("select day(current_date) + day(now())", "10"),
    ],
)
def test_a_query_reads_the_batch(run, sql, number):
    assert run(sql, "mustBe", number) is None
    assert f"returns {number}, and must be -1" in run(sql).message


@pytest.mark.parametrize(
    ("operator", "passes", "fails"),
    [
        ("mustNotBe", [2], [3]),
        ("mustBeGreaterThan", [2], [3]),
        ("mustBeGreaterOrEqualTo", [3], [4]),
        ("mustBeLessThan", [4], [3]),
        ("mustBeLessOrEqualTo", [3], [2]),
        ("mustBeBetween", [3, 4], [4, 5]),
        ("mustNotBeBetween", [4, 5], [1, 3]),
    ],
)
def test_operators(run, operator, passes, fails):
    sql = "select count(*) from orders"
    assert run(sql, operator, *passes) is None
    assert (run(sql, operator, *fails).action, run(sql, operator, *fails, action="warn").action) == ("block", "warn")


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("select count(*) from other", "reads other"),
        ("select count(*) from orders where n in (select n from orders, other)", "reads other"),
        ("select count(*) from 'a.csv'", "reads a.csv"),
        ("select count(*) from read_csv('a.csv')", "table function"),
        ("with other as (from other) select count(*) from other", "reads other"),
        ("select (with other as (select 1) from other) + (select n from other)", "reads other"),
        ("with other as (select 1) select count(*) from temp.other", "reads other"),
        ("with recursive r as (select 1 union all from r) select count(*) from r", "not recursive"),
        ("with d as (delete from other returning n) select 1", "must be a SELECT"),
        ("select length(current_setting('threads'))", "calls current_setting"),
        ("select count(*) from (describe orders)", "can see only the batch"),
        ("select 1; select 2", "one SELECT"),
        ("drop table other", "only reads"),
        ("select count(* from orders", "not valid SQL"),
        ("select count(gone) from orders", "cannot run: gone is not a declared column of this batch."),
        ("select cast('x' || n as int) from orders", "cannot run"),
        ("select n from orders", "one number"),
        ("select max(n) from orders where false", "no value"),
    ],
)
def test_any_other_is_skipped_with_the_reason(run, sql, reason):
    finding = run(sql)
    assert finding.action == "skipped"
    assert reason in finding.message
