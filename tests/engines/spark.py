"""The shop on a standalone Spark master with a separate worker. `make test-spark` runs this."""

from tests.engines.shop import assert_one_order_is_held, shop_on


def test_the_shop_builds_on_a_master_and_a_worker(tmp_path):
    project = shop_on("spark cluster", tmp_path)
    assert_one_order_is_held(project, project.dbt("build"))
