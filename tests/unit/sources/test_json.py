import json

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.sql.dialects.duckdb_json import is_plain

RECORDS = [{"id": 1, "note": "é"}, {"id": 2, "note": None}]
ROWS = [("1", '"é"'), ("2", None)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def uniform(separators=(",", ":")):
    """Enough lines of one layout that DuckDB reads them."""
    lines = (json.dumps({"id": n, "note": "x" * 80}, separators=separators) for n in range(3000))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        "\n" + LINES.replace("\n", "\r\n \r\n"),
        LINES.replace("\n", ""),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]\n",
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        '{"id": 1, "note": "é"}\n{"id": 2}\n',
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "export"])
def test_every_arrangement_gives_the_same_rows(reader, content, name):
    read = reader.file(content, "id note", name=name)
    assert (read.names, read.rows, read.notices) == (["id", "note"], ROWS, "")


@pytest.mark.parametrize("before", ["", uniform(), '{"note":[]}\n' + uniform()], ids=["small", "uniform", "varied"])
@pytest.mark.parametrize("number", ["12345678901234567.89", "1.10", "1e3", "1e-400", "-0", "9" * 5000], ids=len)
def test_numbers_stay_as_written(reader, before, number):
    read = reader.file(f'{before}{{"id":{number},"note":"x"}}\n', name="a.jsonl")
    assert f'"id":{number}' in read.records[-1]
    assert not read.recovered


def test_nested_values_keep_their_digits(reader):
    read = reader.file('{"a": {"b": [1.10, true, null, "\\n"]}}', name="a.jsonl")
    assert read.rows == [('{"b":[1.10,true,null,"\\n"]}',)]


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
def test_lines_of_one_layout_are_read_by_duckdb(reader, separators):
    read = reader.file(uniform(separators) + "\n" + uniform(separators), name="a.jsonl")
    assert read.table.recover and not read.recovered
    assert (read.rows[-1], read.lines[-1]) == (("2999", '"' + "x" * 80 + '"'), 6001)


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ('{"note":"x","id":1}', ("1", '"x"')),
        ('{"id":"a,","note":"x"}', ('"a,"', '"x"')),
        ('{"id":{"a":1,"note":2}}', ('{"a":1,"note":2}', None)),
        ('{"id":1,"note":"x","late":true}', ("1", '"x"', "true")),
        ('{"id":NaN,"note":"x"}', ('"NaN"', '"x"')),
    ],
)
def test_a_late_line_of_another_layout_is_read_rightly(reader, line, row):
    read = reader.file(uniform() + line, name="a.jsonl")
    assert (len(read.rows), read.rows[-1]) == (3001, row)


@pytest.mark.parametrize("rest", [LINES, uniform()], ids=["small", "uniform"])
@pytest.mark.parametrize(
    "line",
    [
        '{"id": ',
        "[1, 2]",
        "null",
        "oops",
        '{"id":1,"id":2}',
        '{"id":1,}',
        '{"id":01,"note":"x"}',
        '{"id":1,"note":"\\ud800"}',
        '{"id":' + "[" * 5000 + "]" * 5000 + "}",
    ],
    ids=lambda line: line[:20],
)
def test_a_broken_line_costs_no_other(reader, line, rest):
    count = rest.count("\n")
    read = reader.file(f"{line}\n{rest}\n{line}\n", name="a.jsonl")
    assert [(n, row) for n, row in zip(read.lines, read.rows, strict=True) if isinstance(row, str)] == [
        (1, line),
        (count + 3, line),
    ]
    assert len(read.rows) == count + 2


def test_any_key_is_a_name(reader):
    names = ["id", "ID", "", "a.b", "a/b", "it's", '"', "\x00", "é"]
    read = reader.file(json.dumps({name: n for n, name in enumerate(names)}), name="a.jsonl")
    assert (read.names, read.rows) == (names, [tuple(map(str, range(len(names))))])


def test_an_array_longer_than_a_block(reader):
    read = reader.file(json.dumps([*({"id": n, "x": "y" * 500} for n in range(5000)), 7], indent=1), name="a.json")
    assert [row[0] for row in read.rows[:-1]] == list(map(str, range(5000)))
    assert (read.rows[-1], read.lines[-2]) == ("7", 2 + 4 * 4999)


def test_an_empty_array_lacks_no_column(reader):
    read = reader.file("[]", "id note", name="a.json")
    assert (read.names, read.rows) == (["id", "note"], [])


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (json.dumps(RECORDS)[:-1], "cut short"),
        (json.dumps(RECORDS, indent=1)[:-20], "cut short"),
        ('[{"id": 1},\n{"id": oops},\n{"id": 3}, {"id": 4}]', "broken on line 2"),
        ('[{"id": 1}] and so on', "more follows"),
        ("[" * 100_000, "nests too deeply"),
        (json.dumps({"data": RECORDS}), 'under "data"'),
        (json.dumps({"id": 7, "data": RECORDS}), 'under "data"'),
        ('{"error": "expired token"}', "expired token"),
        ("id,note\n1,x\n", "no whole JSON object"),
        ("<html><body>Sorry</body></html>", "HTML"),
        ("\n\n", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_damaged_json_is_refused_with_its_cause(reader, content, says):
    assert says in reader.refusal(content, "id note", name="a.json")


NUMBERS = "1.10 -0 0.0 1e3 1E-7 0.0000001 12345678901234567.89 0.30000000000000004 123456789012345678901234567890 2.5"
NESTED = [
    *(f'{{"a": {n}, "b": {{"c": [{n},{n}, {{"d" :{n}}}]}}}}' for n in NUMBERS.split()),
    r'{"b": ["a, 1.10]", "\":1.0e1", 1.10], "a": "NaN"}',
    r'{"*": {"\u00e9\n": [[], {}]}, "a\\\"": null, "": true}',
    "{}",
]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_duckdb_reads_nested_lines_as_python_does(reader, end):
    usual = '{"b": {"text": "' + "x" * 100 + '"}}' + end
    small, large = (reader.file(usual * count + end + end.join(NESTED), name="a.jsonl") for count in (1, 2500))
    assert large.table.recover and not small.table.recover
    assert large.table.fields == small.table.fields
    assert large.rows[-len(NESTED) :] == small.rows[1:]
    assert large.lines[-1] == 2501 + len(NESTED)


@given(
    st.lists(st.from_regex(r"-?(0|[1-9][0-9]{0,17})(\.0{0,8}[0-9]{1,17})?", fullmatch=True), min_size=20, max_size=20)
)
@settings(max_examples=25)
def test_a_number_that_is_taken_as_plain_is_unchanged_by_duckdb(numbers):
    changed = f"select list(x) from unnest({numbers}) t(x) where {is_plain('x')} and json(x)::varchar <> x"
    assert duckdb.sql(changed).fetchall() == [(None,)]
