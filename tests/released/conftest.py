"""What release 0.1.0 promised, tested from outside: no test here imports an internal module.

A later release may add to all of it and may reword any message. If one of these tests fails, fix the product: the
fixtures stand for what users have, and are never regenerated.
"""

import pytest

from tests.support.dbt import server

ORDERS = """
    files: in/*.csv
    columns:
      - {name: id, type: integer}
      - {name: amount, type: integer, max: 500}
    consumers: [{name: board, type: dashboard, owner: finance, columns: [amount]}]
    enforcement: {quarantine_limit: 50%}
"""


@pytest.fixture
def shop(project):
    """The dataset t, with a file for each verdict."""
    project.contract(ORDERS)
    project.write(
        {
            "in/pass.csv": "id,amount\n1,10\n",
            "warn.csv": "id,amount,note\n2,20,x\n",
            "quarantine.csv": "id,amount\n3,30\n4,900\n",
            "block.csv": "id,total\n5,50\n",
            "dbt_project.yml": "{name: shop, profile: shop}",
            "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: w.duckdb}}}",
        }
    )
    return project


@pytest.fixture(params=["duckdb", pytest.param("postgres", marks=pytest.mark.postgres)])
def database(request):
    return "w.duckdb" if request.param == "duckdb" else server("postgres").new_database().url
