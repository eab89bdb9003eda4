"""The shop on a standalone Spark master with a separate worker, and its limits. `make test-spark` runs this."""

from tests.engines.shop import assert_one_order_is_held, shop_on
from tests.support.dbt import DbtProject


def test_the_shop_builds_on_a_master_and_a_worker(tmp_path):
    project = shop_on("spark cluster", tmp_path)
    assert_one_order_is_held(project, project.dbt("build"))


def test_a_wide_table_with_a_reference_is_planned_and_an_incremental_gate_is_refused(tmp_path):
    project, names = DbtProject(tmp_path, "spark"), [f"c{number}" for number in range(60)]
    project.warehouse.replace("wide", "select " + ", ".join(f"'1' as {name}" for name in names))
    others = "".join(f", {{name: {name}, type: integer}}" for name in names[1:])
    columns = (
        f"enforcement: {{changed_types: warn}}\ncolumns: [{{name: c0, type: integer, references: wide.c1}}{others}]"
    )
    project.contract("wide", columns)
    project.contract("growing", f"table: raw.wide\nbatch_by: c1\ndbt: {{gate: incremental}}\n{columns}")
    project.compile()
    built = project.dbt("run")
    assert (built.statuses["wide"], built.having("error")) == ("success", {"growing__checked"}), built.errors
    assert "gate: incremental needs tables that can delete" in built.errors
