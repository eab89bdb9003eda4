"""An exported model refuses exactly the rows that `check` holds."""

import itertools
import json
import runpy
from datetime import date, datetime
from decimal import Decimal

import pytest
from pydantic import ValidationError

import preflight
from tests.support.every_key import EVERY_KEY

NUMBERS = [
    "7", " 007 ", "7.0", "7.5", "-0", "+3", "1e3", "1E-2", "0x1F", "1_000", "NaN", "inf", "true", "1.239", "1.230",
    ".5", "5.", "32768", "9223372036854775807", "9223372036854775808", "16777217", "9007199254740993",
    "1e39", "1e400", "1e-400", "9999999.99", "10000000", "0.1", "١", 7, 7.0, 2.25, True, Decimal("1.10"), [1],
]  # fmt: skip
TEMPORAL = [
    "2026-01-02", "2026-02-30", "2026-01-02 00:00:00", "2026-01-02T10:00", "2026-01-02t10:00:00z",
    "2026-01-02 01:00:00+01:00", "2026-01-02 10:00:00 -0530", "2026-01-02 10:00:00.1234567", "2026-01-02 24:00:00",
    "2026-01-01 23:59:59.999999", "22/01/2026", "31/02/2026", "22 Jan 26 1:05 PM", "0000-01-01", "09:30", "25:00",
    "2026-01-02 10:00 UTC", "09:30:00.5", "9:30 pm", 1767312000, date(2026, 1, 2), datetime(2026, 1, 2, 3),
]  # fmt: skip
TEXTS = [
    "AB12",
    "ab12",
    "AB12\n",
    " AB12",
    "AB١٢",
    "é",
    "😀😀",
    "NO",
    "NA",
    "it's",
    12,
    True,
    {"a": 1},
    [],
    "[1]",
    "{",
    '"x"',
]
WORDS = [
    "true",
    "Y",
    " off ",
    "2",
    "maybe",
    1,
    False,
    "123E4567-e89b-12d3-a456-426614174000",
    "123e4567e89b12d3a456426614174000",
]
EMPTIES = [None, "", " \u00a0"]
COLUMNS = {
    "type: integer": NUMBERS,
    "type: int16, min: 0.5, max: {value: 7, exclusive: true}": NUMBERS,
    "type: integer, allowed: [7, 3], required: true": NUMBERS,
    "type: 'numeric(9,2)', min: {value: 0, exclusive: true}": NUMBERS,
    "type: float": NUMBERS,
    "type: float32, max: 0.1": NUMBERS,
    "type: date, format: '%d/%m/%Y'": TEMPORAL,
    "type: timestamp, format: '%d %b %y %I:%M %p', min: 2026-01-02": TEMPORAL,
    "type: timestamptz, format: '%d/%m/%Y', max: '2026-01-02T10:00:00Z'": TEMPORAL,
    "type: time, format: '%I:%M %p', max: '21:00'": TEMPORAL,
    r"type: text, pattern: '[A-Z]+\d\d'": TEXTS,
    "type: text, pattern: '(?i)ab.*|no'": TEXTS,
    "type: varchar(2), min_length: 2": TEXTS,
    "type: text, allowed: [NO, \"it's\", '12'], required: true": TEXTS,
    "type: array": TEXTS,
    "type: struct": TEXTS,
    "type: json, required: true": TEXTS,
    "type: binary": TEXTS,
    "type: boolean": WORDS,
    "type: uuid": WORDS,
}


def model_of(project, dataset="t"):
    project.write({"row_model.py": preflight.export(dataset, to="pydantic").text})
    return runpy.run_path("row_model.py")[dataset.title()]


def refuses(model, row):
    try:
        model.model_validate(row)
    except ValidationError:
        return True
    return False


def assert_same_rows(project, body, rows):
    project.contract(body)
    rows = [{"n": number} | row for number, row in enumerate(rows)]
    report = preflight.check("t", rows, accepted="accepted.jsonl", enforce="quarantine_limit=100%")
    assert report.verdict == "quarantine", report.to_dict()
    accepted = {json.loads(line)["n"] for line in (project.root / "accepted.jsonl").read_text().splitlines()}
    model = model_of(project)
    assert accepted
    assert [row for row in rows if refuses(model, row) == (row["n"] in accepted)] == []


def test_types_and_the_rules_on_one_value(project):
    """One row for each value; every other column of it holds one that passes."""
    names = {f"c{number}": column for number, column in enumerate(COLUMNS)}
    passing = {"c2": 7, "c13": "NO", "c16": [1]}
    columns = "".join(f"  - {{name: {name}, {column}}}\n" for name, column in names.items())
    rows = [passing | {name: value} for name, column in names.items() for value in COLUMNS[column] + EMPTIES]
    assert_same_rows(project, "read: {null_values: [NA]}\ncolumns:\n  - {name: n, type: integer}\n" + columns, rows)


@pytest.mark.parametrize("enforcement", ["{extra_columns: quarantine}", "{bad_values: warn}"])
def test_rules_across_a_row(project, enforcement):
    body = f"""
        enforcement: {enforcement}
        read: {{decimal: ","}}
        primary_key: [n]
        columns:
          - {{name: n, type: integer}}
          - {{name: class, type: text, required: {{action: warn}}}}
          - {{name: Net Amount, type: numeric, empty_only_when: class = open, aliases: [total],
              min: {{value: 9, tolerance: 100%}}}}
          - {{name: date, type: date}}
        rules:
          - {{name: new_and_small, expect: "year(date) > 2020 or \\"Net Amount\\" < 2"}}
    """
    values = {
        "class": ["open", "paid", None],
        "net_amount": ["1,5", "1.000,5", "x", None],
        "total": ["1,50", None],
        "date": ["2019-01-01", "2026-01-01", "soon"],
        "other": ["x", None],
    }
    assert_same_rows(
        project, body, [dict(zip(values, row, strict=True)) for row in itertools.product(*values.values())]
    )


@pytest.mark.parametrize("enforcement", ["{extra_columns: quarantine}", "{bad_values: warn}"])
def test_nested_values(project, enforcement):
    body = f"""
        enforcement: {enforcement}
        columns:
          - {{name: n, type: integer}}
          - {{name: sent, path: "head.times[0]", aliases: [sent], type: timestamp, format: epoch_ms, min: 2001-01-01}}
          - name: lines
            type: array
            items:
              type: struct
              fields:
                - {{name: class, type: text, required: true, pattern: "[a-z]+"}}
                - {{name: sizes, type: array, items: {{type: integer, required: true, allowed: [1, 2]}}}}
          - {{name: s, type: struct, fields: [{{name: a, type: numeric, max: 9}}]}}
        rules: [{{name: positive, expect: s.a > 0}}]
    """
    lines = [{"class": "a"}, {}, {"class": "A"}, {"class": " "}, {"class": []}, 5, None, "", '{"class": "a"}']
    lines += [{"class": "a", "sizes": sizes} for sizes in ([1, "2"], [3], [None], [1.5], "[1]", {}, "")]
    lines += [{"class": "a", "more": more} for more in (None, 0)]
    heads = [{"times": [time]} for time in (10**12, "1000000000000.5", 5, 10**15, 1e12 + 2**-12, "x", "2026-01-02")]
    rows = [{"lines": [{"class": "a"}, line]} for line in lines]
    rows += [{"head": head} for head in (*heads, {"times": []}, {"times": 1}, "x", None)]
    rows += [{"sent": 5}, *({"s": {"a": a}} for a in (1, 0, 10, "x"))]
    assert_same_rows(project, body, rows)


def test_what_one_row_cannot_tell_is_named(project):
    project.write({"contracts/orders.yml": EVERY_KEY})
    notes = " ".join(preflight.export("orders", to="pydantic").notes)
    for label in ("unique:shop", "references:shop", "row_count", "min:amount", "expect:placed_in_month", "duckdb"):
        assert label in notes
    row = model_of(project, "orders")(order_id="1", line=2, total="1,50", placed_at="22/01/2026T10:00")
    assert (row.amount, row.placed_at) == (Decimal("1.50"), datetime(2026, 1, 22, 10))


def test_any_name_and_description_stays_text(project):
    names = ["json", "model_config", "_x", "1st", "a b", "a-b", '"""\\', "é", "Field", "copy", "{{ x }}", "def"]
    columns = [{"name": name, "type": "integer", "description": name, "required": True} for name in names]
    project.contract(f'description: \'""" + 1 \\\'\ncolumns: {json.dumps(columns)}')
    row = dict(zip(names, range(len(names)), strict=True))
    assert model_of(project).model_validate(row).model_dump(by_alias=True) == row
