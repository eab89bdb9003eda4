"""dbt-snowflake on fakesnow: the plumbing, and not the meaning of the SQL. `make test-snowflake` runs this."""

import json

from preflight.dbt import self_test
from tests.engines.shop import assert_one_order_is_held, shop_on
from tests.support.dbt import DbtProject

# The self-test's cases that fakesnow cannot run: it lacks functions, and its try_cast fails on the 30th of February.
_TYPES = "binary", "date", "time", "timestamp", "timestamptz"
IMITATED_BADLY = [f"text to {name}{how}" for name in _TYPES for how in ("", " in a format")]
VARS = "--vars", json.dumps({"preflight_known_differences": IMITATED_BADLY})
# fakesnow has no temporary views in a schema, which dbt-snowflake makes for an incremental model.
PLAIN_VIEW = """
{% macro snowflake__create_view_as_with_temp_flag(relation, sql, is_temporary=false) %}
  create or replace view {{ relation }} as ({{ sql }})
{% endmacro %}
"""
BY_HAND = """
sources:
  - name: mine
    schema: RAW
    tables:
      - name: typed
        data_tests:
          - preflight.has_columns:
              name: same
              arguments:
                columns:
                  - {name: id, type: integer}
                  - {name: amount, type: "numeric(10,2)"}
                  - {name: ratio, type: double}
                  - {name: seen, type: timestamptz}
                  - {name: payload, type: json}
          - preflight.has_columns: {name: resized, arguments: {columns: [{name: amount, type: "numeric(10,3)"}]}}
          - preflight.has_columns: {name: retyped, arguments: {columns: [{name: amount, type: integer}]}}
          - preflight.expect: {name: small, arguments: {condition: amount < 1, batch_by: id}}
"""


def test_the_shop_builds_with_names_that_need_no_quotes(tmp_path):
    shop = shop_on("snowflake", tmp_path)
    assert_one_order_is_held(shop, shop.dbt("build", *VARS))
    shop.warehouse.run("select * from built.customers")
    assert all(name.isupper() for name in shop.warehouse.names)


def test_stage_zero_knows_its_types_and_each_gate_builds_again(tmp_path):
    project = DbtProject(tmp_path, "snowflake")
    run, columns = project.warehouse.run, "columns: [{name: id, type: int32}, {name: day, type: date}]\nbatch_by: day\n"
    run(
        "create table raw.typed (id int, amount number(10,2), ratio float, seen timestamp_tz, payload variant)",
        "insert into raw.typed (id, amount) values (1, 2.5)",
        "create table raw.days (id int, day date)",
    )
    project.write({"models/mine.yml": BY_HAND.replace("RAW", project.warehouse.raw), "macros/view.sql": PLAIN_VIEW})
    for gate in ("incremental", "tests"):
        project.contract(gate, f"table: raw.days\n{columns}primary_key: [id]\ndbt: {{gate: {gate}}}\n")
    project.compile()
    every_group = [name for name, _ in self_test.groups()]  # the shop has run them
    for day in (1, 2):
        run(f"insert into raw.days values ({day}, '2026-03-0{day}')")
        built = project.dbt("build", "--vars", json.dumps({"preflight_known_differences": every_group}))
        assert built.having("fail", "error", "skipped") == {"resized", "retyped", "small"}, built.errors
    assert run("select id from built.incremental order by id") == [(1,), (2,)]
