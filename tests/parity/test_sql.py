"""Conversions, patterns, conditions and rules return on each engine what they return on DuckDB."""

import pytest

from preflight.dbt import self_test
from tests.support.dbt import ENGINE, Warehouse
from tests.support.rows import dialect_of, rows_sql

pytestmark = [pytest.mark.engine, *[pytest.mark.postgres] * (ENGINE in ("duckdb", "postgres"))]

GROUPS = dict(self_test.groups())
# Those that `compile` refuses, for the lack of a 32-bit float or of ESCAPE.
REFUSED = {"bigquery": ("float32", "expect r ", " escape "), "snowflake": ("float32", "expect r ")}.get(ENGINE, ())
# Spark's answers must depend neither on its zone nor on ANSI mode, which dbt-spark turns off.
SPARK_SESSIONS = [["set time zone 'America/Los_Angeles'", f"set spark.sql.ansi.enabled = {on}"] for on in (True, False)]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return Warehouse(tmp_path_factory.mktemp("sql"), "postgres" if ENGINE == "duckdb" else ENGINE)


def plain(text, kind):
    if text is None or kind not in ("float", "numeric"):
        return text
    return float(text) if kind == "float" else text.rstrip("0").rstrip(".") if "." in text else text


@pytest.mark.parametrize("name", GROUPS)
def test_the_answers_are_duckdbs(warehouse, name):
    group, dialect = GROUPS[name], dialect_of(warehouse)
    written, expected, differences = self_test.written_for(group, dialect), group.answers(), []
    assert set(written) == {case for case in group.cases if not any(part in case for part in REFUSED)}
    columns = {"nth": "integer"} | {f"text_{n}": "text" for n in range(len(group.columns))}
    texts = rows_sql(dialect, columns, [[str(n), *row] for n, row in enumerate(group.rows)])
    warehouse.replace("given", f"select nth, {group.inputs(dialect)} from ({texts}) as texts")
    names = list(written)
    for some in (names[start : start + 12] for start in range(0, len(names), 12)):
        query = f"select {', '.join(f'{written[c]} as c{n}' for n, c in enumerate(some))} from raw.given order by nth"
        for settings in SPARK_SESSIONS if ENGINE == "spark" else [[]]:
            for case, found in zip(some, zip(*warehouse.run(*settings, query), strict=True), strict=True):
                kind, answers = group.cases[case].kind, zip(group.rows, expected[case], found, strict=True)
                differences += [(case, *a) for a in answers if plain(a[1], kind) != plain(a[2], kind)][:3]
    assert differences == [], "\n".join(map(str, differences))
