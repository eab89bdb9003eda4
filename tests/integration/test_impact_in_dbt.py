"""`impact` and `diff --manifest` on the manifest of a real dbt project."""

import json
import re

import pytest

import preflight
from tests.support.dbt import DbtProject

COLUMNS = """columns:
  - {name: id, type: integer, required: true}
  - {name: amount, type: integer, min: 0}
  - {name: status, type: text}
  - {name: never_read, type: text, allowed: [x]}
"""
MODELS = {
    "passes_on": "select id, amount as value from {{ ref('t') }}",
    "revenue": "select sum(value) as total from {{ ref('passes_on') }}",
    "counts_ids": "with rows_in as (select * from {{ ref('t') }}) select count(id) as n from rows_in",
    "counts_again": "select count(*) as n from {{ ref('passes_on') }}",
    "paid": "{{ config(materialized='ephemeral') }} select id from {{ ref('t') }} where status = 'paid'",
    "paid_count": "select count(*) as n from {{ ref('paid') }}",
    "from_raw": "select u.id from {{ ref('u') }} as u join {{ source('raw', 't') }} as t on t.amount = u.id",
    "all_of_u": "select * from {{ ref('u', v=1) }}",
}
PROPERTIES = """
exposures:
  - {name: finance_board, type: dashboard, owner: {name: finance}, depends_on: ["ref('revenue')"]}
"""
# Each column of `w` is read by one kind of code that is not in a model's compiled SQL. The last is read by none.
SIDES = {
    "in_function": {"biggest": "named", "calls_function": "named"},
    "in_hook": {"hooked (post-hook)": "named"},
    "in_hook_macro": {"hooked (pre-hook)": "unknown"},
    "in_run_hook": {"customer-on-run-end-0": "named"},
    "in_branch": {"grows": "unknown"},
    "in_branch_macro": {"grows": "unknown"},
    "in_prod": {"by_target": "unknown"},
    "in_query": {"asks_first": "unknown"},
    "in_operation": {"purge": "unknown"},
    "in_disabled": {"off_here": "unknown"},
    "in_freshness": {"w (freshness)": "named"},
    "in_fixture": {"hooked_works": "named"},
    "in_plain_test": {"by_table_name": "named"},
    "name": {},
}
SIDE_FILES = {
    "dbt_project.yml": """
name: customer
profile: customer
on-run-end: ["create table if not exists seen as select max(in_run_hook) as n from {{ source('own', 'w') }}"]
""",
    "functions/biggest.sql": "(select max(in_function) from {{ ref('w') }}) + a",
    "functions/biggest.yml": """
functions: [{name: biggest, arguments: [{name: a, data_type: int}], returns: {data_type: int}}]""",
    "models/calls_function.sql": "select {{ function('biggest') }}(1) as n",
    "models/hooked.sql": """
{{ config(pre_hook="{{ tidy(ref('w')) }}", post_hook=[
  "update {{ this }} set id = (select max(in_hook) from {{ ref('w') }})", "grant select on {{ ref('w') }} to bi"]) }}
select id from {{ ref('w') }}""",
    "models/grows.sql": """{{ config(materialized='incremental') }}
with every as (select * from {{ ref('w') }}) select id from every
{% if is_incremental() %} where in_branch > {{ var('days', 3) }} and {{ is_recent() }} {% endif %}""",
    "models/by_target.sql": "select {{ 'in_prod' if target.name == 'prod' else 'id' }} as id from {{ ref('w') }}",
    "models/asks_first.sql": """{% set sql %} select max(in_query) from {{ ref('w') }} {% endset %}
{% if flags.WHICH == 'run' %}{% do run_query(sql) %}{% endif %} select id from {{ ref('w') }}""",
    "models/off_here.sql": "{{ config(enabled=target.name == 'prod') }} select in_disabled from {{ ref('w') }}",
    "models/x_by_variable.sql": """select id from {{ ref('x') }} {% set cursor = var('cursor', 'id') %}
{% if is_incremental() %} where {{ cursor }} > 0 {% endif %}""",
    "models/x_by_star.sql": "select {% if target.name == 'prod' %} * {% else %} id {% endif %} from {{ ref('x') }}",
    "tests/by_table_name.sql": "select 1 from raw.w where in_plain_test < 0",
    "macros/own.sql": """
{% macro tidy(table) %} delete from {{ table }} where in_hook_macro < 0 {% endmacro %}
{% macro is_recent() %}{{ return(adapter.dispatch('is_recent')()) }}{% endmacro %}
{% macro default__is_recent() %}{% set name = 1 %} in_branch_macro > {{ name }} {% endmacro %}
{% macro purge() %}{% do run_query("delete from " ~ ref('w') ~ " where in_operation < 0") %}{% endmacro %}
{% macro elsewhere() %} select * from other where name = 'w' {% endmacro %}""",
    "models/own.yml": """
sources: [{name: own, schema: raw, tables: [{name: w, config: {loaded_at_field: in_freshness}}]}]
unit_tests:
  - {name: hooked_works, model: hooked, given: [{input: ref('w'), rows: [{in_fixture: 1}]}], expect: {rows: []}}
""",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = DbtProject(tmp_path_factory.mktemp("shop"))
    shop.contract("t", COLUMNS + "consumers: [{name: listed, type: dashboard, owner: ops, columns: [id]}]")
    shop.contract("u", "table: raw.u1\ncolumns: [{name: id, type: integer}, {name: amount, type: integer}]")
    shop.contract("u", "table: raw.u2\ncolumns: [{name: id, type: integer}]", "2.0.0")
    shop.write({f"models/{name}.sql": sql for name, sql in MODELS.items()} | {"models/uses.yml": PROPERTIES})
    shop.write({"tests/no_void.sql": "select * from {{ ref('t') }} where status = 'void'"})
    shop.warehouse.replace("t", "select 1 as id, 2 as amount, 'paid' as status, 'x' as never_read")
    shop.warehouse.replace("u1", "select 1 as id, 2 as amount")
    shop.warehouse.replace("u2", "select 1 as id")
    for dataset, names in {"w": ["id", *SIDES], "x": ["id", "other"]}.items():
        shop.contract(dataset, f"columns: {[{'name': name, 'type': 'integer'} for name in names]}")
        shop.warehouse.replace(dataset, "select " + ", ".join(f"1 as {name}" for name in names))
    raw = shop.warehouse.raw
    shop.write({name: re.sub(r" raw\b", f" {raw}", text) for name, text in SIDE_FILES.items()})
    shop.compile()
    outcome = shop.dbt("compile")
    assert outcome.code == 0, outcome.log
    return shop


def impact(shop, target, manifest="target/manifest.json", **options):
    return preflight.impact(target, manifest=shop.folder / manifest, project_dir=shop.folder, **options)


def uses(report):
    return {reader.name: reader.uses[report.column] for reader in (*report.readers, *report.unknown)}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("t.amount", {"passes_on": "named", "revenue": "named", "from_raw": "named", "finance_board": "any"}),
        ("t.status", {"paid": "named", "paid_count": "named", "no_void": "named"}),
        ("t.never_read", {}),
        ("u@1.amount", {"all_of_u": "star"}),
        ("u.id", {"from_raw": "named"}),
    ],
)
def test_only_real_readers_count_and_generated_nodes_do_not(shop, target, expected):
    assert uses(impact(shop, target)) == expected


@pytest.mark.parametrize("column", SIDES)
def test_code_beside_the_compiled_sql_is_read_or_unknown(shop, column):
    assert uses(impact(shop, f"w.{column}")) == SIDES[column]


def test_a_branch_that_does_not_name_its_columns_may_read_any(shop):
    assert uses(impact(shop, "x.other")) == {"x_by_variable": "unknown", "x_by_star": "unknown"}


def test_a_logged_call_of_a_function_reads_what_the_function_does(shop):
    shop.write({"calls.sql": "select built.biggest(2)"})
    report = impact(shop, "w.in_function", query_log=shop.folder / "calls.sql")
    assert [reader.sql for reader in report.readers if reader.type == "query"] == ["select built.biggest(2)"]


def test_columns_that_nothing_reads(shop):
    assert impact(shop, "t").unread == ("never_read",)


@pytest.mark.parametrize(
    "damage",
    [{"language": "python"}, *({"compiled_code": sql} for sql in (None, "select (", "select id from deferred.t"))],
)
def test_a_model_that_cannot_be_followed_is_unknown_and_so_is_all_after_it(shop, damage):
    manifest = shop.manifest()
    manifest["nodes"]["model.customer.passes_on"] |= damage
    shop.write({"damaged.json": json.dumps(manifest)})
    report = impact(shop, "t.never_read", "damaged.json")
    assert uses(report) == dict.fromkeys(["passes_on", "revenue", "counts_again", "finance_board"], "unknown")
    assert report.unread == ()


def test_a_manifest_without_the_dataset_proves_nothing(shop):
    shop.write({"other.json": json.dumps({"metadata": {}, "nodes": {}})})
    assert uses(impact(shop, "t.never_read", "other.json")) == {"the manifest": "unknown"}


def test_a_logged_query_is_followed_through_the_models(shop):
    checked = shop.manifest()["nodes"]["model.customer.t__checked"]["compiled_code"]
    own = f'/* {{"app": "dbt", "node_id": "model.customer.t__checked"}} */ {checked}'
    queries = ["select max(value) from built.passes_on", "select id from built.passes_on", "select amount from old.t"]
    shop.write({"log.sql": ";\n".join([*queries, own])})
    report = impact(shop, "t.amount", query_log=shop.folder / "log.sql")
    assert [reader.sql for reader in (*report.readers, *report.unknown) if reader.type == "query"] == queries[:1]


def test_diff_names_the_models_that_a_change_breaks(shop):
    old = shop.folder / "contracts/t_1.0.0.yml"
    shop.write({"new.yml": old.read_text().replace("min: 0", "min: -1")})
    [found] = preflight.diff(old, shop.folder / "new.yml", manifest=shop.folder / "target").contracts
    assert {reader.name for reader in found.readers} == {"passes_on", "revenue", "from_raw", "finance_board"}
    assert found.consumers == ()
