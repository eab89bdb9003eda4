"""`impact` and `diff --manifest` on the manifest of a real dbt project."""

import json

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
