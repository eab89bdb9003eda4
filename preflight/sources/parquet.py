"""Parquet, one file at a time, under its own column names and with no value rounded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

import duckdb

from preflight.sources.limits import check_names
from preflight.sources.scans import NOT_THE_FILE, raw_table
from preflight.sources.source import Source
from preflight.sources.table import SEND_AGAIN, Field, RawTable, Unreadable
from preflight.sql.dialects.duckdb import contract_type
from preflight.sql.session import reason_of
from preflight.text import shortened

_MOST_DIGITS = 38  # DuckDB reads a wider decimal as a float
_SCRATCH_NAME = re.compile(r"preflight:[0-9]+:(typed|json):(.*)", re.DOTALL)


class _Element(NamedTuple):
    name: str
    physical_type: str | None
    children: int | None
    precision: int | None


def scratch_name(position: int, name: str, *, is_json: bool) -> str:
    """A column's name in a scratch copy. It keeps any name as it is, and says if the column holds JSON text."""
    return f"preflight:{position}:{'json' if is_json else 'typed'}:{name}"


def recognises(head: bytes) -> bool:
    return head.startswith(b"PAR1") and re.search(rb"[\x00\x15]", head[:64]) is not None


def read(source: Source) -> RawTable:
    with source.path.open("rb") as file:
        file.seek(max(0, source.size - 4))
        if source.size < 12 or file.read() != b"PAR1":
            raise Unreadable("the Parquet file is cut short: its footer is missing", SEND_AGAIN)
    with _reporting_damage(source):
        return _read(source)


def _read(source: Source) -> RawTable:
    session, path = source.session, source.path_sql()
    listing = f"select name, type, num_children, precision from parquet_schema({path})"
    columns = list(_top_level([_Element(*row) for row in session.rows(listing)]))
    if wide := [column for column in columns if (column.precision or 0) > _MOST_DIGITS]:
        return _read(_with_decimals_as_text(source, wide))
    aliases = ", ".join(f"c{position}" for position in range(len(columns)))

    def scan(int96: str) -> str:
        options = f"hive_partitioning = false, can_have_nan = true, int96_as = '{int96}'"
        return f"select * from read_parquet({path}, {options}) t({aliases})"

    # Spark's and Impala's timestamps reach from year 1 to 9999 and have nanoseconds; no type of DuckDB's does both.
    finer = [f"nanosecond(c{n}.time) % 1000 > 0" for n, c in enumerate(columns) if c.physical_type == "INT96"]
    has_nanoseconds = finer and session.rows(f"select 1 from ({scan('struct')}) where {' or '.join(finer)} limit 1")
    rows = scan("timestamp_ns" if has_nanoseconds else "timestamp")
    fields = []
    for position, (column, found) in enumerate(zip(columns, session.db.sql(rows).types, strict=True)):
        renamed = _SCRATCH_NAME.fullmatch(column.name)
        name = (renamed[2] if renamed else column.name) or f"column {position + 1}"
        is_json = renamed and renamed[1] == "json"
        fields.append(Field(name, "json") if is_json else Field(name, "typed", contract_type(found), str(found)))
    check_names([field.name for field in fields])
    # Unlike row_number(), this lets threads share the file. The aliases keep a column of that name out of its way.
    numbered = rows.replace("select *", "select *, file_row_number + 1 as _row", 1)
    return raw_table(source, fields, rows, numbered=numbered, recover=partial(_diagnose, source, rows))


def _top_level(elements: list[_Element]) -> Iterator[_Element]:
    """The schema is a tree, listed depth first, under one root."""
    nested = 0
    for element in elements[1:]:
        if nested:
            nested -= 1
        else:
            yield element
        nested += element.children or 0


def _diagnose(source: Source, rows: str, error: Exception) -> NoReturn:
    """There is no slower way to read Parquet. A bare read tells a corrupt file from another cause."""
    if not isinstance(error, NOT_THE_FILE):
        with _reporting_damage(source):
            source.session.rows(f"select max(hash(columns(*))) from ({rows})")
    raise error


@contextmanager
def _reporting_damage(source: Source, errors: Any = (duckdb.Error, UnicodeError)) -> Iterator[None]:
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.InterruptException):
        raise
    except errors as error:
        detail = shortened(reason_of(error).replace(str(source.path.absolute()), source.path.name), 160)
        raise Unreadable(f"the Parquet file is corrupt ({detail})", SEND_AGAIN) from error


def _with_decimals_as_text(source: Source, wide: list[_Element]) -> Source:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise Unreadable(
            f"{wide[0].name} is a decimal of {wide[0].precision} digits, and over {_MOST_DIGITS} need pyarrow",
            "Run `pip install pyarrow`, or ask for a narrower type.",
            subject=wide[0].name,
        ) from None
    names, copy = {column.name for column in wide}, source.scratch_file()
    with _reporting_damage(source, pyarrow.ArrowException), pyarrow.parquet.ParquetFile(source.path) as original:
        schema = pyarrow.schema(
            (scratch_name(n, field.name, is_json=True), pyarrow.string()) if field.name in names else field
            for n, field in enumerate(original.schema_arrow)
        )
        with pyarrow.parquet.ParquetWriter(copy, schema) as writer:
            for batch in original.iter_batches():
                writer.write_batch(batch.rename_columns(schema.names).cast(schema))
    return replace(source, path=copy)
