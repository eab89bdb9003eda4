"""Parquet, and data in memory."""

import io
import os
import subprocess
import sys
import threading
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from preflight.errors import PreflightError
from preflight.sources import as_batch, is_data_file

NANOSECONDS = 1577836800123456789
WIDE = "1" * 45 + ".25"


def parquet(table, **options):
    pq.write_table(pa.table(table), content := io.BytesIO(), **options)
    return content.getvalue()


@pytest.mark.parametrize(
    ("values", "kind", "record"),
    [
        (pa.array([2**64 - 1], pa.uint64()), "int128", "18446744073709551615"),
        (pa.array([0.1], pa.float32()), "float32", "0.1"),
        (pa.array([float("inf")]), "float64", '"inf"'),
        (pa.array([Decimal("12345678901234567.89")]), "numeric(19,2)", "12345678901234567.89"),
        (pa.array([NANOSECONDS], pa.timestamp("ns")), "timestamp", '"2020-01-01 00:00:00.123456789"'),
        (pa.array([NANOSECONDS], pa.timestamp("ns", "UTC")), "timestamptz", '"2020-01-01 00:00:00.123456789+00"'),
        (pa.array([None]), "null", "null"),
        (pa.array([[float("nan"), 1.5]]), "array", '["NaN",1.5]'),
        (pa.array([{"a": ",NaN", "b": 1.5}]), "struct", '{"a":",NaN","b":1.5}'),
        (pa.array([Decimal(WIDE)]), "None", WIDE),
        (pa.array([[Decimal(WIDE), None]]), "None", f"[{WIDE},null]"),
        (pa.array([{"a": [Decimal(WIDE)], "b": 1}]), "None", f'{{"a":[{WIDE}],"b":1}}'),
        (pa.array([[("k", Decimal(WIDE))]], pa.map_(pa.string(), pa.decimal256(50, 2))), "None", f'{{"k":{WIDE}}}'),
    ],
)
def test_types_and_records_lose_nothing(reader, values, kind, record):
    read = reader.file(parquet({"x": values}), name="a.parquet")
    assert (str(read.table.fields[0].type), read.records) == (kind, [f'{{"x":{record}}}'])


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (pa.array([NANOSECONDS], pa.timestamp("ns")), "2020-01-01 00:00:00.123456789"),
        (pa.array([datetime(9999, 12, 31)]), "9999-12-31 00:00:00"),
    ],
)
def test_int96_timestamps(reader, values, text):
    content = parquet({"x": values}, use_deprecated_int96_timestamps=True)
    assert reader.file(content, name="a.parquet").rows == [(text,)]


def test_a_time_that_is_marked_as_utc(reader):
    reader.session.execute(f"copy (select timetz '14:30:00+00' as x) to '{reader.folder}/utc.parquet'")
    read = reader.data(reader.folder / "utc.parquet")
    assert (read.table.fields[0].sql_type, read.rows) == ("TIME", [("14:30:00",)])


@pytest.mark.parametrize("year", [2026, 9999])
def test_an_encoding_that_only_pyarrow_reads(reader, monkeypatch, year):
    table = {"x": pa.array([Decimal("1.25")], pa.decimal128(9, 2)), "at": [datetime(year, 1, 2)]}
    content = parquet(table, use_dictionary=False, use_byte_stream_split=["x"], use_deprecated_int96_timestamps=True)
    assert reader.file(content, name="a.parquet").rows == [("1.25", f"{year}-01-02 00:00:00")]
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in reader.refusal(content, name="a.parquet")


def test_names_are_the_files_own(reader):
    table = {"id": [1], "nested": [{"a": [1], "b": 2}], "ID": [2], "file_row_number": [3]}
    read = reader.file(parquet(table), name="id=9/a[1].parquet")
    assert (read.names, read.rows[0][0], read.rows[0][2]) == (list(table), "1", "2")


def test_statistics_do_not_hide_nan(reader):
    table = reader.file(parquet({"x": [1.0, float("nan"), 2.0]}), name="a.parquet").table
    assert reader.session.value(f"select count(*) from ({table.rows}) where isnan(c0)") == 1


def test_damaged_parquet(reader):
    content = parquet({"n": list(range(5000))})
    for damaged, says in [
        (content[:-100], "cut short"),
        (content[:-40] + b"\xff" * 32 + content[-8:], "corrupt"),
        (content[:4] + b"\x15" + b"\xff" * 200 + content[205:], "corrupt"),
        (parquet(pa.table([[1], [2]], names=["n", "n"])), "more than one column is named n"),
        (b"n\n1\n", "does not start as Parquet does"),
    ]:
        assert says in reader.refusal(damaged, "n", name="a.parquet")
    assert "holds Parquet, not CSV" in reader.refusal(content, "n", format="csv")


def test_an_error_that_is_not_the_files_is_not_blamed_on_it(reader):
    table = reader.file(parquet({"n": [1]}), name="a.parquet").table
    with pytest.raises(ZeroDivisionError):
        table.recover(ZeroDivisionError())


@pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch, lambda d: pa.table(d).to_reader()]
)
def test_tables_in_memory(reader, make):
    columns = {"id": [1, 2], "ID": ["x", None], "at": [datetime(2026, 1, 22), None]}
    read = reader.data(make(columns), "id", format="csv")
    assert (read.names, read.rows) == (list(columns), [("1", "x", "2026-01-22 00:00:00"), ("2", None, None)])
    assert [field.type.family for field in read.table.fields] == ["integer", "text", "timestamp"]
    assert len({as_batch(make(columns), reader.session).digest for _ in range(2)}) == 1


def test_pandas_objects_are_checked_one_by_one(reader):
    values = [*[1] * 3000, 2.5, "x", Decimal(WIDE), None, np.nan, date(2026, 1, 22)]
    read = reader.data(pd.DataFrame({"x": values}))
    assert [cell for (cell,) in read.rows[-7:]] == ["1", "2.5", '"x"', WIDE, None, None, '"2026-01-22"']


def test_pandas_index_categories_and_nanoseconds(reader):
    columns = {"kind": pd.Categorical(["a"]), 7: pd.to_datetime([NANOSECONDS], utc=True), "none": [None]}
    read = reader.data(pd.DataFrame(columns, index=pd.Index([5], name="id")))
    assert read.names == ["id", "kind", "7", "none"]
    assert read.rows == [("5", "a", '"2020-01-01T00:00:00.123456789+00:00"', None)]


def test_dicts(reader):
    first = {"n": Decimal("1.10"), "at": datetime(2026, 1, 22, 9), "tags": ["a"]}
    read = reader.data(iter([first, {"n": np.int64(2), "at": pd.NaT, "x": np.float32(0.1)}, 5]))
    assert read.names == ["n", "at", "tags", "x"]
    assert read.rows == [("1.10", '"2026-01-22T09:00:00"', '["a"]', None), ("2", None, None, "0.1"), "5"]
    assert reader.data([], "id note").names == ["id", "note"]


@pytest.mark.parametrize("data", [5, None, {"id": [1]}, b"id\n1", [(1, 2)], pd.DataFrame(), pl.DataFrame()], ids=type)
def test_what_is_not_data_is_a_usage_error(reader, data):
    with pytest.raises(PreflightError, match="Give"):
        reader.data(data)


def test_frames_are_read_without_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import pandas, polars
from preflight.sources import as_batch, read
from preflight.sql.session import Session
with Session() as session:
    for make in polars.DataFrame, pandas.DataFrame:
        print(session.rows(read(as_batch(make({"a": [1], "b": ["x"]}), session), None, session).rows))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[(1, 'x')]\n" * 2


def test_a_pipe(reader):
    os.mkfifo(pipe := reader.folder / "pipe")
    threading.Thread(target=pipe.write_text, args=["a,b\n1,2\n"], daemon=True).start()
    assert reader.data(pipe).rows == [("1", "2")]


def test_a_file_that_is_not_there_is_a_usage_error(reader):
    with pytest.raises(PreflightError, match="gone.csv cannot be opened"):
        reader.data(reader.folder / "gone.csv")


def test_data_files_are_known_by_name(tmp_path):
    names = ["a.CSV", "a.jsonl.gz", "a.parquet", "a.xlsx", "~$a.xlsx", ".a.csv", "README.txt", "a.md", "a.gz"]
    assert [name for name in names if is_data_file(tmp_path / name)] == names[:4]
