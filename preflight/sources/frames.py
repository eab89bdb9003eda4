"""Data in memory, copied to a scratch file: dicts as JSON Lines, and tables as Parquet."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from json.encoder import encode_basestring
from pathlib import Path
from typing import Any

from preflight.errors import PreflightError
from preflight.sources.batch import Batch
from preflight.sources.parquet import scratch_name
from preflight.sql.quoting import quote_name, quote_text
from preflight.sql.session import Session

_MISSING = ("NAType", "NaTType")  # pandas' own nulls
_TAKES = "Give a path, a list of dicts, or a pandas, Polars or Arrow table."


def spilled(data: Any, session: Session) -> Batch:
    path = session.scratch / f"{session.new_name('data')}.parquet"
    write: Callable[[Any, Path, Session], None]
    if is_instance(data, "pandas", "DataFrame"):
        label, write = "<pandas>", _write_pandas
    elif is_instance(data, "polars", "DataFrame", "LazyFrame"):
        label, write = "<polars>", _write_polars
    elif is_instance(data, "pyarrow", "Table", "RecordBatch", "RecordBatchReader"):
        label, write = "<arrow>", _write_arrow
    elif isinstance(data, Iterable) and not isinstance(data, Mapping | bytes | bytearray) and not hasattr(data, "read"):
        return _spilled_dicts(data, path.with_suffix(".jsonl"))
    elif hasattr(data, "__arrow_c_stream__"):
        label, write = "<arrow>", write_scanned
    else:
        raise PreflightError(f"A {type(data).__name__} is not data that can be checked. {_TAKES}")
    try:
        write(data, path, session)
    except Exception as error:  # each library has errors of its own, and none may be imported to name them
        raise PreflightError(
            f"The {label.strip('<>')} table cannot be read: {str(error).partition(chr(10))[0]}. "
            "Give it at least one column, and cast any of an unusual type to text."
        ) from error
    return Batch(label, path, in_memory=True)


def is_instance(data: Any, library: str, *classes: str) -> bool:
    """A library that was never imported cannot have made the data."""
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, name) for name in classes))


def _spilled_dicts(records: Iterable[Any], path: Path) -> Batch:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for number, record in enumerate(records, 1):
            if number == 1 and not isinstance(record, Mapping):
                raise PreflightError(f"The first row is a {type(record).__name__}, not a dict. {_TAKES}")
            try:
                file.write(as_json(record) + "\n")
            except RecursionError:
                raise PreflightError(f"Row {number:,} contains itself, or nests too deeply. Flatten it.") from None
        if not file.tell():
            file.write("[]")
    return Batch("<dicts>", path, in_memory=True)


def _write_polars(frame: Any, path: Path, session: Session) -> None:
    frame = frame.lazy().collect()
    if not frame.width:
        raise ValueError("it has no columns")
    frame.rechunk().write_parquet(path, compression="snappy")


def _write_arrow(table: Any, path: Path, session: Session) -> None:
    import pyarrow.parquet

    if not table.schema.names:
        raise ValueError("it has no columns")
    pyarrow.parquet.write_table(pyarrow.table(table).combine_chunks().replace_schema_metadata(), path)


def _write_pandas(frame: Any, path: Path, session: Session) -> None:
    """A named index is a column. NaN is empty, as it is to pandas."""
    pandas = sys.modules["pandas"]
    levels = [
        (name, pandas.Series(frame.index.get_level_values(level)))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    columns, selected = {}, []
    for position, (name, column) in enumerate([*levels, *frame.items()]):
        column = column.reset_index(drop=True)
        if is_json := not _is_scanned_exactly(column, pandas):
            pairs = zip(column.astype(object), column.isna(), strict=True)
            column = pandas.Series([None if is_null else as_json(value) for value, is_null in pairs], dtype=object)
        columns[f"c{position}"] = column
        is_json = is_json or (column.dtype == object and column.isna().all())
        cast = "::varchar" if is_json else ""
        selected.append(f"c{position}{cast} as {quote_name(scratch_name(position, str(name), is_json=is_json))}")
    if not columns:
        raise ValueError("it has no columns")
    write_scanned(pandas.DataFrame(columns, copy=False), path, session, ", ".join(selected))


def _is_scanned_exactly(column: Any, pandas: Any) -> bool:
    """DuckDB types a column of objects from a sample and forces the rest to fit, and it drops a zoned nanosecond."""
    if isinstance(column.dtype, pandas.CategoricalDtype):
        return bool(column.cat.categories.inferred_type in ("string", "integer"))
    if column.dtype == object:
        return bool(pandas.api.types.infer_dtype(column, skipna=True) in ("string", "bytes"))
    if column.dtype.kind == "M":
        return not (getattr(column.dtype, "tz", None) and column.dt.nanosecond.any())
    return column.dtype.kind in "biufU" or isinstance(column.dtype, pandas.StringDtype | pandas.ArrowDtype)


def write_scanned(table: Any, path: Path, session: Session, columns: str = "*") -> None:
    name = session.new_name("frame")
    session.db.register(name, table)
    try:
        session.rows(f"copy (select {columns} from {name}) to {quote_text(str(path))} (format parquet)")
    finally:
        session.db.unregister(name)


def as_json(value: Any) -> str:
    """A Python value as JSON text, with every digit."""
    if value is None or type(value).__name__ in _MISSING:
        return "null"
    if isinstance(value, Enum):
        return as_json(value.value)
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(Decimal(value))  # unlike str(value), it has no limit on digits
    if isinstance(value, float):
        return float.__repr__(value) if math.isfinite(value) else f'"{value}"'
    if isinstance(value, Decimal):
        is_short = value.is_finite() and abs(value.adjusted()) < 400
        return format(value, "f") if is_short else f'"{value}"'
    if isinstance(value, date | time):
        return f'"{value.isoformat()}"'
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{encode_basestring(str(key))}:{as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(as_json, value)) + "]"
    if isinstance(value, set | frozenset):
        return "[" + ",".join(sorted(map(as_json, value))) + "]"
    if isinstance(value, bytes | bytearray | memoryview):
        return encode_basestring(bytes(value).decode(errors="surrogateescape"))
    if type(value).__module__ == "numpy":
        return _numpy_json(value)
    return encode_basestring(str(value))


def _numpy_json(value: Any) -> str:
    if value.ndim:
        return as_json(list(value))
    if value.dtype.kind in "Mm":
        return "null" if str(value) == "NaT" else f'"{value}"'
    return as_json(float(str(value)) if value.dtype.kind == "f" else value.item())
