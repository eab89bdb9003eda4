"""What exists both in Python and as a macro gives the same answer to one table of cases, in one run of dbt."""

import itertools
import json
import re
from datetime import date

import duckdb
import pytest
import yaml

import preflight
from preflight.local.matching import match_columns
from preflight.plan.verdict import is_past
from preflight.schema.types import NAMED_TYPES, ColumnType, parse_type
from preflight.schema.values import parse_tolerance
from preflight.sources.table import Field, Unreadable
from preflight.sql.quoting import quote_name
from tests.support.dbt import ENGINE, DbtProject
from tests.support.rows import dialect_of

pytestmark = pytest.mark.engine

TODAY = date(2026, 3, 10)
AMOUNT = {"name": "amount", "aliases": ["total", {"name": "gross", "until": "2026-03-10"}]}
# The declared columns, and the table's.
NAMES = {
    "the same": (["a", "b"], ["b", "a"]),
    "missing and extra": (["a", "b"], ["a", "c"]),
    "case wins over separators": (["order_id", "orderid"], ["ORDERID"]),
    "two declared for one found": (["order_id", "orderid"], ["Order Id"]),
    "the closer of two found": (["order_id"], ["ORDER_ID", "order-id"]),
    "two found for one declared": (["order_id"], ["order id", "order-id"]),
    "a no-break space": (["order_id"], ["order\u00a0id"]),
    "padding": (["order_id"], [" order_id\u00a0", "order.id"]),
    "exact beside respelled": (["order_id"], ["order/id", "order_id"]),
    "case folding": (["straße"], ["STRASSE"]),
    "only separators": (["-", "_"], ["_", "."]),
    "upper case declared": (["OrderId"], ["order_id"]),
    "an alias": ([AMOUNT], ["total"]),
    "a name and its aliases": ([AMOUNT], ["gross", "TOTAL", "amount"]),
    "an alias that ended": ([AMOUNT | {"aliases": [{"name": "gross", "until": "2026-03-09"}]}], ["gross"]),
    "an alias like another column": ([AMOUNT, "to_tal"], ["to-tal"]),
}
SIZES = ["numeric(4,0)", "numeric(5,0)", "numeric(10,2)", "numeric(10,3)", "numeric(18,0)", "numeric(19,0)"]
SIZES += ["numeric(38,9)", "numeric(38,0)", "numeric(38,20)", "varchar(3)", "varchar(40)"]
DECLARED = [*dict.fromkeys(map(str, NAMED_TYPES.values())), *SIZES]
ENGINE_TYPES = {
    "duckdb": ["DECIMAL(10,2)", "INTEGER[]", "INTEGER[3]", "STRUCT(a DECIMAL(4,1))", "ENUM('a', '(1)')", "INTERVAL"],
    "postgres": ["numeric(10,2)", "character varying(3)", "character(40)", "integer[]", "timestamp(3) with time zone"],
    "trino": ["decimal(10,2)", "varchar(3)", "char(40)", "array(decimal(4,1))", "timestamp(3) with time zone"],
}[ENGINE] + [f"{'numeric' if ENGINE == 'postgres' else 'decimal'}({p},{s})" for p, s in ((4, 0), (19, 0), (38, 9))]
ROWS = 400
TOLERANCES = ["0", "1", "<1", "<2", "0%", "<0%", "<0", "0.25%", ".25%", "<0.25%", "0.2499%", "0.5 %", "2.0", "100%"]
TOLERANCES += ["<100%", "1.%"]
BROKEN = [0, 1, 2, ROWS]
PROBE = """
{% set hundreds = source('raw', 'hundreds') %}
{% if execute %}
  {% set cases, found = fromjson(var('cases')), {'names': {}, 'types': {}, 'fits': [], 'failures': []} %}
  {% for name, (table, columns) in cases.names.items() %}
    {% do found.names.update({name: preflight._match_columns(hundreds.replace_path(identifier=table), columns)}) %}
  {% endfor %}
  {% for name in cases.found %}{% do found.types.update({name: preflight._type(name, found=true)}) %}{% endfor %}
  {% for name in cases.declared %}
    {% set declared = preflight._type(name) %}
    {% do found.types.update({'declared ' ~ name: declared}) %}
    {% for other in cases.found %}
      {% set pair = (declared, found.types[other]) %}
      {% do found.fits.append([preflight._is_met_by(*pair), preflight._holds_all_of(*pair)]) %}
    {% endfor %}
  {% endfor %}
  {% for tolerance, broken in cases.tolerances %}
    {% do found.failures.append(preflight._tolerate(hundreds, 'n < ' ~ broken, tolerance, none).split()[-3] | int) %}
  {% endfor %}
  {% do print('FOUND ' ~ tojson(found)) %}
{% endif %}
select 1 as one from {{ hundreds }} where 1 = 0
"""


def declared_columns(case):
    return [
        ({"name": column} if isinstance(column, str) else column) | {"type": "integer"} for column in NAMES[case][0]
    ]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = DbtProject(tmp_path_factory.mktemp("macros"))
    warehouse, project.stored_names = project.warehouse, {}
    for number, (case, (_, names)) in enumerate(NAMES.items()):
        warehouse.replace(f"t{number}", f"select {', '.join(f'1 as {quote_name(name)}' for name in names)}")
        warehouse.run(f"select * from raw.t{number}")
        project.stored_names[case] = warehouse.names  # Trino keeps no letter case
    warehouse.replace("hundreds", f"select * from (values {', '.join(f'({n})' for n in range(ROWS))}) as v (n)")
    project.found_types = [name for name in dialect_of(warehouse).found_types if name != '"null"'] + ENGINE_TYPES
    cases = {
        "names": {case: [f"t{number}", declared_columns(case)] for number, case in enumerate(NAMES)},
        "found": project.found_types,
        "declared": DECLARED,
        "tolerances": list(itertools.product(TOLERANCES, BROKEN)),
    }
    source = {"sources": [{"name": "raw", "schema": warehouse.raw, "tables": [{"name": "hundreds"}]}]}
    project.write({"tests/probe.sql": PROBE, "models/raw.yml": yaml.dump(source)})
    done = project.dbt("test", "--vars", json.dumps({"cases": json.dumps(cases), "preflight_now": str(TODAY)}))
    assert done.code == 0, done.log
    project.found = json.loads(re.search("FOUND (.*)", done.log)[1])
    return project


@pytest.mark.parametrize("case", NAMES)
def test_columns_are_matched_alike(project, case, tmp_path):
    heading = {"dataset": "t", "version": "1.0.0", "owner": "a-team"}
    (tmp_path / "t.yml").write_text(yaml.dump(heading | {"columns": declared_columns(case)}))
    contract, names, in_dbt = preflight.read_contract(tmp_path / "t.yml"), project.stored_names[case], project.found
    sources, extra = in_dbt["names"][case]["sources"], in_dbt["names"][case]["extra"]
    is_ambiguous = any("ambiguity" in source for own in sources for source in own)
    try:
        layout = match_columns(contract, [Field(name) for name in names], TODAY)
    except Unreadable:
        assert is_ambiguous
        return
    assert not is_ambiguous
    assert [[(source["name"], source["found"]) for source in own] for own in sources] == [
        [(match.name, names[match.field]) for match in layout.matches.get(name, ())] for name in contract.by_name
    ]
    assert [other["found"] for other in extra] == [names[index] for index in layout.extra]


def test_types_are_read_alike(project):
    column_type = dialect_of(project.warehouse).column_type
    expected = {name: column_type(name) for name in project.found_types}
    expected |= {f"declared {name}": parse_type(name) for name in DECLARED}
    assert {name: ColumnType(**found) for name, found in project.found["types"].items()} == expected


def test_types_fit_alike(project):
    column_type, differences = dialect_of(project.warehouse).column_type, {}
    pairs = itertools.product(DECLARED, project.found_types)
    for (name, other), in_dbt in zip(pairs, project.found["fits"], strict=True):
        declared, found = parse_type(name), column_type(other)
        if in_dbt != [declared.is_met_by(found), declared.holds_all_of(found)]:
            differences[name, str(found)] = in_dbt
    expected = {("array", "json"): [True, False], ("struct", "json"): [True, False]}  # as `load` stores them
    # In PostgreSQL a numeric with no sizes holds any number. No file has such a column.
    expected |= {(name, "numeric"): [name == "numeric", False] for name in ("numeric", "numeric(38,9)")}
    assert differences == expected


def test_a_tolerance_is_passed_alike(project):
    cases = list(itertools.product(TOLERANCES, BROKEN))
    conditions = [is_past(str(broken), str(ROWS), parse_tolerance(tolerance)) for tolerance, broken in cases]
    (are_past,) = duckdb.sql(f"select {', '.join(conditions)}").fetchall()
    expected = {case: case[1] if past else 0 for case, past in zip(cases, are_past, strict=True)}
    assert dict(zip(cases, project.found["failures"], strict=True)) == expected
