"""The shop and the self-test, with BigQuery's SQL on ZetaSQL. `make test-bigquery` runs this."""

import json

import pytest

from tests.engines.shop import assert_one_order_is_held, shop_on

# A plain cast, which reads 0x1F; and names in double quotes, which are strings there, so that `required` cannot fail.
FAULTS = """
{% macro bigquery___conversions() %}
  {% set templates = preflight.bigquery___conversions() %}
  {% do templates.update({'integer64': {'type': 'int64', 'text|plain': 'safe_cast(«raw» as int64)'}}) %}
  {{ return(templates) }}
{% endmacro %}

{% macro bigquery___known_queries() %}
  {% set queries = preflight.bigquery___known_queries() %}
  {{ return(queries.replace('`order` is null', '\\\\"order\\\\" is null').replace('[^a].*', '.*')) }}
{% endmacro %}
"""
FOUND = ["text to integer", "rule required:order", "rule pattern:note"]


@pytest.fixture
def shop(tmp_path):
    return shop_on("bigquery", tmp_path)


def test_the_shop_builds_and_a_rerun_holds_nothing_twice(shop):
    for _ in range(2):
        assert_one_order_is_held(shop, shop.dbt("build"))
    assert shop.warehouse.run("select count(*) from built.orders__quarantine") == [(1,)]


def test_planted_faults_stop_every_gate_by_name_until_they_are_accepted(shop):
    shop.write({"macros/faults.sql": FAULTS})
    shop.dbt("seed")
    stopped = shop.dbt("run", "--select", "+customers")
    assert (stopped.statuses["customers__checked"], stopped.statuses["customers"]) == ("error", "skipped")
    named = [line.strip().split(": [")[0] for line in stopped.errors.splitlines() if " returned " in line]
    assert set(FOUND) <= set(named), stopped.errors
    accepted = shop.dbt("run", "--select", "+customers", "--vars", json.dumps({"preflight_known_differences": named}))
    assert accepted.code == 0, accepted.log
