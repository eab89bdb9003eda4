"""A PySpark DataFrame, as a table of its own session. Other datasets are that session's tables."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from preflight.schema.columns import TableName
from preflight.sql.dialects.base import Dialect
from preflight.sql.dialects.spark import SPARK
from preflight.warehouse.targets.base import FIX_AND_RETRY, Refused

FRAME = TableName("", "<pyspark>")
_PROPAGATION = "spark.sql.constraintPropagation.enabled"  # With it, planning takes time exponential in the rules.


class SparkFrame:
    label, keeps_case = "Spark", True
    dialect: Dialect = SPARK

    def __init__(self, frame: Any) -> None:
        self._spark, self._view = frame.sparkSession, f"preflight_{uuid.uuid4().hex}"
        frame.where("true").createTempView(self._view)  # To drop a view of the frame itself would uncache it.
        self._propagation = self._spark.conf.get(_PROPAGATION)
        self._spark.conf.set(_PROPAGATION, "false")

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self._explained():
            return list(map(tuple, self._spark.sql(sql).collect()))

    def name(self, table: TableName) -> str:
        parts = [self._view] if table == FRAME else filter(None, (table.database, table.schema, table.name))
        return ".".join(map(SPARK.quote, parts))

    def describe(self, table: TableName) -> dict[str, str]:
        with self._explained():
            name = self.name(table)
            return dict(self._spark.table(name).dtypes) if self._spark.catalog.tableExists(name) else {}

    def close(self) -> None:
        self._spark.conf.set(_PROPAGATION, self._propagation)
        self._spark.catalog.dropTempView(self._view)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # its own, Py4J's or gRPC's
            reason = " ".join(str(error).strip().splitlines()[:2])[:300].rstrip(".")
            raise Refused(self.label, reason, FIX_AND_RETRY, type(error).__name__) from None
