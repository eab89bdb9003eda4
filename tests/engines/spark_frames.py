"""`preflight.check` of a PySpark DataFrame finds what it does in a file of the same rows."""

import duckdb
import pytest
import yaml
from pyspark.sql import SparkSession

import preflight
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.dialects.spark import SPARK
from tests.parity import histories
from tests.parity.generated import NOW, SINCE, generate
from tests.support.dbt import ZONE
from tests.support.rows import rows_sql, summary
from tests.support.spark import HOST, JVM_OPTIONS, SETTINGS

CHOSEN = ("lookup", "case_0", "case_2", "case_5", "no_rows", "renamed", "past_its_share", "history_shifts")
CASES = {case.name: case for case in (*generate(1), *histories.generate(1)) if case.name in CHOSEN}
COLUMNS = "columns: [{name: id, type: integer}, {name: amount, type: integer, max: 500}]"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    own = {"spark.sql.warehouse.dir": tmp_path_factory.mktemp("tables"), "spark.sql.session.timeZone": ZONE}
    own |= {"spark.driver.extraJavaOptions": JVM_OPTIONS, "spark.driver.bindAddress": HOST, "spark.driver.memory": "3g"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", HOST)
        with SparkSession.builder.master("local[2]").config(map=SETTINGS | own).getOrCreate() as session:
            session.sql("create schema raw")
            session.sql(f"create view raw.lookup as {query(SPARK, CASES['lookup'], CASES['lookup'].rows)}")
            yield session


def query(dialect, case, rows):
    return rows_sql(dialect, case.raw, [[row[name] for name in case.raw] for row in rows])


@pytest.mark.parametrize("name", CHOSEN[1:])
def test_a_frame_has_the_findings_of_its_rows_in_files(spark, project, name):
    for case in (CASES["lookup"], CASES[name]):
        project.contract(yaml.safe_dump(case.contract | {"files": f"{case.name}_*.parquet"}), case.name)
        for number, rows in enumerate(case.batches):
            duckdb.sql(f"copy ({query(DUCKDB, case, rows)}) to '{case.name}_{number}.parquet'")
    options = {"now": NOW, "params": {"since": SINCE}}
    in_files = preflight.load(database="w.duckdb", **options) if len(case.batches) > 1 else preflight.check(**options)
    in_place = preflight.check(name, spark.sql(query(SPARK, case, case.rows)), **options)
    # Text is the nearest that Spark has to some types, so there it is no change.
    spared = {f"type_changed:{c['name']}" for c in case.contract["columns"] if c["type"] in SPARK.stand_ins}
    expected = [summary(batch, spared) for batch in in_files.batches if batch.contract.dataset == name]
    assert list(map(summary, in_place.batches)) == expected


def test_examples_are_shown_and_the_session_is_left_as_it_was(spark, project):
    project.contract(f"primary_key: [id]\n{COLUMNS}")
    frame = spark.range(100).selectExpr("id", "if(id = 7, 900, 5) as amount").cache()
    [batch] = preflight.check("t", frame).batches
    assert (batch.source, batch.rows.held) == ("<pyspark>", 1)
    assert [(example.key, example.value) for example in batch.findings[0].examples] == [("id=7", "900")]
    assert frame.storageLevel.useMemory and not spark.catalog.listTables()
    assert spark.conf.get("spark.sql.constraintPropagation.enabled") == "true"


def test_an_error_on_the_cluster_is_explained(spark, project):
    frame = spark.range(1).selectExpr("id", "cast(raise_error('of ann@shop.example') as int) + id as amount")
    project.contract(COLUMNS)
    with pytest.raises(preflight.PreflightError, match="could not be checked.*of ann@"):
        preflight.check("t", frame)
    project.contract(COLUMNS.replace("max: 500", "max: 500, sensitive: true"))
    with pytest.raises(preflight.PreflightError, match="could not be checked") as raised:
        preflight.check("t", frame)
    assert "ann@" not in str(raised.value)
