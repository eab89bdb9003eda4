"""One table, written in many ways, reads back the same."""

import csv
import gzip
import io
import json
from contextlib import suppress

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from preflight.sources.table import Unreadable

NAMES = ["id", "note", "place"]
COLUMNS = "id:integer note place"
cells = st.text(alphabet="ax1 ,;|\t\"'\n\r\\#€é", max_size=6)
tables = st.lists(st.tuples(st.integers(0, 99).map(str), cells, cells), max_size=6)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])


@settings(max_examples=150)
@given(
    rows=tables,
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_ends=st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=1, max_size=2),
    titles=st.lists(st.sampled_from([[], ["Sales, January"], ["Exported:", "2026-01-22"], ["", ""]]), max_size=3),
    padding=st.sampled_from([[], ["", ""]]),
    blank=st.sampled_from([[], [[]], [["", "", ""]]]),
    encoding=encodings,
    flags=st.sets(st.sampled_from(["gzip", "sep", "recased", "no final newline"])),
)
def test_text_tables(reader, rows, delimiter, quoting, line_ends, titles, padding, blank, encoding, flags):
    header = [f" {name.upper()} " for name in NAMES] if "recased" in flags else NAMES
    lines = [f"sep={delimiter}"] if "sep" in flags else []
    for written in [*titles, header + padding, *(line for row in rows for line in [[*row, *padding], *blank])]:
        csv.writer(line := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(written)
        lines.append(line.getvalue().removesuffix("\r\n"))
    ends = [line_ends[n % len(line_ends)] for n in range(len(lines))]
    if "no final newline" in flags:
        ends[-1] = ""
    content = "".join(line + end for line, end in zip(lines, ends, strict=True)).encode(encoding)
    # Bytes that are also UTF-8, or words of nothing but accents, are rightly not taken for Windows-1252.
    assume(encoding != "cp1252" or not any(pair in "".join(lines) for pair in ("é€", "€é", "éé", "€€")))
    assume("recased" not in flags or not any(cell.startswith(" ") for row in rows for cell in row))  # like `a, b`

    read = reader.file(gzip.compress(content) if "gzip" in flags else content, COLUMNS)

    assert read.names == header
    assert [tuple(cell or "" for cell in row) for row in read.rows] == rows


@settings(max_examples=100)
@given(
    rows=tables.filter(bool),
    quote=st.sampled_from("\"'"),
    escape=st.sampled_from([None, "\\"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    header=st.booleans(),
    footer=st.sampled_from([None, 1]),
)
def test_declared_dialects(reader, rows, quote, escape, quoting, header, footer):
    dialect = {"quotechar": quote, "escapechar": escape, "doublequote": not escape, "quoting": quoting}
    csv.writer(text := io.StringIO(), **dialect).writerows([NAMES] * header + rows + [["End"]] * bool(footer))
    read = reader.file(
        text.getvalue(), COLUMNS, delimiter=",", quote=quote, escape=escape, header=header, footer=footer
    )
    assert [tuple(cell or "" for cell in row) for row in read.rows] == rows


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(cells, inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=60)
@given(
    records=st.lists(st.dictionaries(st.sampled_from(NAMES), values, min_size=1), min_size=1, max_size=4),
    as_array=st.booleans(),
    indent=st.sampled_from([None, 2]),
    ensure_ascii=st.booleans(),
)
def test_json(reader, records, as_array, indent, ensure_ascii):
    documents = [records] if as_array else records
    content = "\n".join(json.dumps(document, indent=indent, ensure_ascii=ensure_ascii) for document in documents)
    read = reader.file(content, COLUMNS, name="a.json")
    assert list(map(json.loads, read.records)) == [dict.fromkeys(read.names) | record for record in records]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(["id", "note", "1", ",", ";", "\t", '"', "\n", "\r", " ", "sep=", "\0", "é", "\f"])))
def test_any_text_is_read_or_refused_and_every_row_has_a_line(reader, parts):
    with suppress(Unreadable):
        lines = reader.file("".join(parts), COLUMNS, name="export").lines
        assert lines == sorted(set(lines))
