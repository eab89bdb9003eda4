"""Iceberg tables, through pyiceberg."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from preflight.errors import import_extra
from preflight.sql.session import Session

# pyiceberg's names for what the other clients take from the environment.
_FROM_ENVIRONMENT = {"s3.endpoint": "AWS_ENDPOINT_URL", "s3.region": "AWS_REGION"}


class Table:
    def __init__(self, location: str) -> None:
        self._arrow = import_extra("pyiceberg.io.pyarrow", "iceberg", "Reading an Iceberg table")
        self._table = table = _in_catalog(location) if location.startswith("iceberg:") else _of_metadata(location)
        metadata = table.metadata
        self.identity = f"{metadata.current_snapshot_id} {metadata.schema().model_dump_json()}"

    def write(self, path: Path, session: Session) -> None:
        """One data file at a time: the library's own stream reads every file ahead."""
        import pyarrow.parquet

        scan = self._table.scan()
        schema = self._arrow.schema_to_pyarrow(scan.projection(), include_field_ids=False)
        reader = self._arrow.ArrowScan(self._table.metadata, self._table.io, scan.projection(), scan.row_filter)
        with pyarrow.parquet.ParquetWriter(path, schema) as writer:
            for task in scan.plan_files():
                for batch in reader.to_record_batches([task]):
                    writer.write_batch(batch.cast(schema))

    def former_names(self) -> Mapping[str, tuple[str, ...]]:
        past = [field for schema in self._table.metadata.schemas for field in schema.fields]
        return {
            field.name: tuple(old.name for old in past if old.field_id == field.field_id)
            for field in self._table.schema().fields
        }


def _in_catalog(name: str) -> Any:
    from pyiceberg.catalog import load_catalog

    catalog, _, table = name.removeprefix("iceberg:").partition(".")
    return load_catalog(catalog).load_table(table)


def _of_metadata(location: str) -> Any:
    """Unlike `StaticTable.from_metadata`, it lets no property in the file choose an endpoint or a Python class."""
    from pyiceberg.catalog.noop import NoopCatalog
    from pyiceberg.io.pyarrow import PyArrowFileIO
    from pyiceberg.serializers import FromInputFile
    from pyiceberg.table import StaticTable

    io = PyArrowFileIO({key: os.environ[name] for key, name in _FROM_ENVIRONMENT.items() if name in os.environ})
    return StaticTable(("table",), FromInputFile.table_metadata(io.new_input(location)), location, io, NoopCatalog(""))
