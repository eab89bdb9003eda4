"""Runs the Airflow and Dagster examples of docs/scheduling.md with the real libraries: `make test-schedulers`.

It is no pytest file, since it needs an environment of its own.
"""

import os
import sys
import tempfile
import warnings
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from tests.support.docs import fences  # noqa: E402

CONTRACT = "{dataset: orders, version: 1.0.0, owner: a-team, files: in/*.csv, columns: [{name: id, type: integer}]}"
PROFILE = "shop: {target: prod, outputs: {prod: {type: duckdb, path: shop.duckdb}}}"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def example(library, shop, file):
    """Writes the example for this shop, and returns what it defines. A deprecation that it meets is an error."""
    (code,) = [f.body for f in fences((ROOT / "docs/scheduling.md").read_text()) if f"{library} import" in f.body]
    write(file, code.replace("/srv/shop", str(shop)))
    names = {"__name__": file.stem, "__file__": str(file)}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        exec(compile(file.read_text(), str(file), "exec"), names)
    assert not [str(warning.message) for warning in caught if warning.filename == str(file)]
    return names


def airflow(shop):
    home = shop / "airflow"
    os.environ |= {"AIRFLOW_HOME": str(home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    from airflow.utils.db import initdb

    initdb()
    dag = example("airflow.sdk", shop, home / "dags/orders.py")["orders"]()

    def run():
        done = dag.test()
        assert {task.try_number for task in done.get_task_instances()} == {1}
        return done.state == "success"

    return run


def dagster(shop):
    from dagster import materialize

    names = example("dagster", shop, shop / "orders.py")

    def run():
        done = materialize([names["raw_orders"], names["orders_are_all_right"]], raise_on_error=False)
        assert not [event for event in done.all_events if event.is_step_up_for_retry]
        assert len(done.get_asset_check_evaluations()) == 1
        return done.success

    return run


def stays_red_until_the_cause_is_gone(scheduler):
    with tempfile.TemporaryDirectory() as folder:
        shop = Path(folder)
        write(shop / "contracts/orders.yml", CONTRACT)
        write(shop / "dbt_project.yml", "{name: shop, profile: shop}")
        write(shop / "profiles.yml", PROFILE)
        run = scheduler(shop)
        write(shop / "in/1.csv", "id\n1\n")
        assert run(), "a good file failed"
        write(shop / "in/2.csv", "number\n2\n")
        assert not run(), "a blocked file passed"
        assert not run(), "a rerun passed while the file was still blocked"
        write(shop / "in/2.csv", "id\n2\n")
        assert run(), "the corrected file failed"
    print(f"The {scheduler.__name__} example passed.")


if __name__ == "__main__":
    os.environ["DO_NOT_TRACK"] = os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    stays_red_until_the_cause_is_gone(dagster)
    stays_red_until_the_cause_is_gone(airflow)
