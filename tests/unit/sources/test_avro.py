import io
import json
import sys
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import fastavro
import pytest


def avro(types, rows, **options):
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    file = io.BytesIO()
    schema = {"type": "record", "name": "row", "namespace": "shop", "fields": fields}
    fastavro.writer(file, schema, [dict(zip(types, row, strict=True)) for row in rows], **options)
    return file.getvalue()


def logical(base, name, **more):
    return {"type": base, "logicalType": name, **more}


MONEY = logical("bytes", "decimal", precision=4, scale=2)
ID = "fe7bc30b-4ce8-4c5e-b67c-2234a2d38e66"


@pytest.mark.parametrize(
    ("kind", "value", "found", "text"),
    [
        ("long", -(2**63), "int64", "-9223372036854775808"),
        ("float", 0.1, "float32", "0.1"),
        ("double", 5e-324, "float64", "5e-324"),
        ("double", float("-inf"), "float64", "-inf"),
        ("string", 'é\0"\\😀', "text", 'é\0"\\😀'),
        ("bytes", b"\\x41\xff", "binary", r"\x5Cx41\xFF"),
        ({"type": "enum", "name": "e", "symbols": ["a"]}, "a", "text", "a"),
        (MONEY, Decimal("-0.05"), "numeric(4,2)", "-0.05"),
        (MONEY | {"precision": 38}, (10**38 - 1).to_bytes(16), "numeric(38,2)", "9" * 36 + ".99"),
        (logical("int", "date"), date(1, 1, 1), "date", "0001-01-01"),
        (logical("int", "time-millis"), time(23, 59, 59, 1000), "time", "23:59:59.001"),
        (logical("long", "timestamp-micros"), -1, "timestamptz", "1969-12-31 23:59:59.999999+00"),
        (logical("long", "local-timestamp-nanos"), 1, "timestamp", "1970-01-01 00:00:00.000000001"),
        (logical("string", "uuid"), UUID(ID), "uuid", ID),
        (logical("long", "unheard-of"), 7, "int64", "7"),
        (["null", {"type": "map", "values": MONEY}], {"a": Decimal("1.10")}, "struct", "{a=1.10}"),
    ],
)
def test_a_value_is_read_exactly(reader, kind, value, found, text):
    read = reader.file(avro({"x": kind}, [[value]]), name="a.avro")
    assert (str(read.table.fields[0].type), read.rows) == (found, [(text,)])


@pytest.mark.parametrize(
    ("kind", "declared", "good", "bad", "shown"),
    [
        (MONEY, '"numeric(4,2)"', Decimal("1.50"), (1234567).to_bytes(3), "12345.67"),
        (logical("int", "date"), "date", date(2026, 1, 5), 2**31 - 1, "day 2147483647"),
        (logical("long", "time-micros"), "time", time(9), 86_400_000_000, "86400000000 micros"),
        (logical("long", "timestamp-millis"), "timestamptz", datetime(2026, 1, 5, tzinfo=UTC), 2**62, "millis"),
        (logical("string", "uuid"), "uuid", ID, "n/a", "n/a"),
        (["null", "long", "string"], "integer", 1, "one", "one"),
    ],
)
def test_a_value_that_does_not_fit_holds_only_its_row(project, kind, declared, good, bad, shown):
    project.contract(f"enforcement: {{quarantine_limit: 100%}}\ncolumns: [{{name: x, type: {declared}}}]")
    project.write({"a.avro": avro({"x": kind}, [[good], [bad]])})
    (batch,) = project.json("check t a.avro")["batches"]
    assert (batch["rows"]["accepted"], [f["check"] for f in batch["findings"]]) == (1, ["type"])
    assert shown in json.dumps(batch["findings"])


def test_a_recursive_record_is_json(reader):
    rows = [[1, {"n": 2, "next": None}]]
    assert reader.file(avro({"n": "int", "next": ["null", "shop.row"]}, rows)).records == [
        '{"n":1,"next":{"n":2,"next":null}}'
    ]


def test_text_that_is_not_utf8_is_malformed(reader):
    content = avro({"x": "string"}, [["good"], ["b?d"]]).replace(b"b?d", b"b\xffd")
    assert reader.file(content, name="a.avro").rows == [("good",), r'{"x": "b\\xffd"}']


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"])
def test_a_file_cut_anywhere_but_between_blocks_is_unreadable(reader, codec):
    marker = b"0123456789abcdef"
    content = avro({"n": "long"}, [[n] for n in range(9)], codec=codec, sync_interval=4, sync_marker=marker)
    assert len(reader.file(content, name="a.avro").rows) == 9
    for size in range(1, len(content), 3):
        if not content[:size].endswith(marker):
            assert reader.refusal(content[:size], name="a.avro").startswith("unreadable")
    assert "cut short" in reader.refusal(content[:-20], name="a.avro")


def test_a_block_that_counts_too_few_records_is_unreadable(reader):
    marker = b"0123456789abcdef"
    content = avro({"n": "long"}, [[1], [2]], sync_marker=marker).replace(marker + b"\x04", marker + b"\x02")
    assert "corrupt" in reader.refusal(content, name="a.avro")


def test_a_file_with_no_rows_has_its_columns(reader):
    read = reader.file(avro({"n": "long", "N": "null"}, []), name="a.avro")
    assert (read.names, read.rows) == (["n", "N"], [])


def test_a_missing_extra_is_named(project, monkeypatch):
    project.contract("columns: [{name: n, type: integer}]")
    project.write({"a.avro": avro({"n": "long"}, [[1]])})
    monkeypatch.setitem(sys.modules, "fastavro", None)
    assert project.run("check t a.avro")[:2] == (
        2,
        "Reading Avro needs fastavro. Run `pip install 'preflight-contracts[avro]'`.\n",
    )
