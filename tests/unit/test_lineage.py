"""Which of a table's columns a statement reads."""

import pytest

from preflight.evolution.impact.lineage import trace
from preflight.evolution.impact.readers import relation_of
from preflight.evolution.impact.relation import Catalog
from tests.support.contracts import contract_of

CATALOG = Catalog()
CATALOG.add(None, "raw", "t", relation_of(contract_of(f"columns: {[{'name': n, 'type': 'int'} for n in 'abc']}")))


def letters(origins):
    return "".join(sorted(origins))


@pytest.mark.parametrize(
    ("sql", "named", "passed_on"),
    [
        ("select a from raw.t", "a", "a"),
        ('SELECT "A", X.B FROM "db"."RAW"."T" X', "ab", "ab"),
        ("select raw.t.a, b.field from raw.t", "ab", "ab"),
        ("select a from other.t", "", ""),
        ("select a, 'b' as c from u -- t", "", ""),
        ("select count(*) from t", "", ""),
        ("select * from t", "", "abc"),
        ("from t", "", "abc"),
        ("table raw.t", "", "abc"),
        ("select u.*, t.a from t, u", "a", "a"),
        ("select * exclude (a) replace (1 as b) from t", "ab", "c"),
        ("select * except (a) from `db.raw.t`", "a", "bc"),
        ("select columns('a|b') from t", "abc", "abc"),
        ("select max(columns(*)) from t", "abc", "abc"),
        ("select to_json(x) from t x", "abc", "abc"),
        ("select hash(x.*) from t x", "abc", "abc"),
        ("select a from t where b > $1", "ab", "a"),
        ("select extract($1 from a) from t where b > date $2 - interval $3 and c in ($4 /*, ... */)", "abc", "a"),
        ("select a from t where b = ? order by c", "abc", "a"),
        ("select u.b from t join u on t.a = u.c", "a", ""),
        ("select 1 from u join t using (b)", "b", ""),
        ("select 1 from (u join t on t.c = u.c)", "c", ""),
        ("select 1 from t natural join u", "abc", ""),
        ("select a as b from t order by b", "ab", "a"),
        ("select a + 1 as x, x * 2 as y from t", "a", "a"),
        ("select sum(a) over w from t window w as (partition by b) qualify c > 1", "abc", "a"),
        ("with x as (select * from t) select a from x", "a", "a"),
        ("with x as (select a, b from t) select a from x", "ab", "a"),
        ("with x as (select a as b from t) select b from x", "a", "a"),
        ("with x (p, q) as (select a, b from t) select q from x", "ab", "b"),
        ("with t as (select 1 as a) select a from t", "", ""),
        ("with t as (select * from t) select b from t", "b", "b"),
        ("with x as (select * from t join u using (a)) select b, z from x", "ab", "b"),
        ("with recursive r as (select a, 0 as n from t union all select 1, a from r) select n from r", "a", "a"),
        ("select b from (select * from (select * from t)) y", "b", "b"),
        ("select 1 from u where exists (select * from t where t.a = u.a)", "a", ""),
        ("select (select max(b) from t) from u where a in (select c from t)", "bc", "b"),
        ("select 1 from t where exists (select 1 from u where u.x = t.b)", "b", ""),
        ("select x from u union all select b from t order by 1", "b", "b"),
        ("select z from t, unnest(b) as y(z)", "b", "b"),
        ("select z from t, lateral (select t.c as z) y", "c", "c"),
        ("select * from t pivot (sum(a) for b in (1, 2))", "abc", "abc"),
        ("select * from query_table('raw.t')", "abc", "abc"),
        ("select top 5 [a] from [raw].[t]", "a", "a"),
        ("create table x as select a from t", "a", "a"),
        ("insert into x select b from t", "b", "b"),
        ("insert into t (a) values (1)", "", ""),
        ("update x set y = t.a from t where t.b = 1", "ab", "a"),
        ("delete from t where c < 1", "c", ""),
        ("delete from x using t where t.c = x.c", "c", ""),
        ("merge into x using t on x.a = t.a when matched then update set y = t.b", "ab", ""),
        ("copy t to 'f.csv'", "", "abc"),
        ("copy t (a) to stdout", "a", "a"),
        ("copy (select b from t) to stdout", "b", "b"),
        ("copy t from stdin", "", ""),
    ],
)
def test_columns_read(sql, named, passed_on):
    usage = trace(sql, CATALOG)
    assert (letters(usage.named), letters(usage.result.values)) == (named, passed_on)


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("select a from t", ""),
        ("select a from t order by b", ""),
        ("select a from t order by b limit 1", "b"),
        ("select a, count(b) from t group by 1", "a"),
        ("with x as (select distinct * from t) select a from x", "abc"),
        ("with x as (select * from t where b > 1) select a from x join u on x.c = u.c", "bc"),
    ],
)
def test_columns_that_decide_the_rows(sql, rows):
    assert letters(trace(sql, CATALOG).result.rows) == rows


@pytest.mark.parametrize("sql", ["select a from t where (", "call refresh('t')", "t", "(" * 3000, ""])
def test_what_cannot_be_followed_is_not_called_unaffected(sql):
    assert trace(sql, CATALOG) is None
