"""Contracts on nested values, each with batches of values for its column `j`. `b` numbers the batch."""

from typing import NamedTuple

from tests.support.rows import rows_sql


class Case(NamedTuple):
    contract: str
    batches: list[list[str | None]]
    stored_as: str = "json"


def batches_of(case):
    for number, values in enumerate(case.batches):
        yield "".join(f'{{"b": {number}, "j": {value or "null"}}}\n' for value in values)


def table_of(case, dialect):
    rows = [[str(number), value] for number, values in enumerate(case.batches) for value in values]
    return rows_sql(dialect, {"b": "integer", "j": case.stored_as}, rows)


_PATHS = """
enforcement: {quarantine_limit: 100%, changed_types: warn}
read: {null_values: [NA]}
columns:
  - {name: b, type: integer}
  - {name: n, path: j.user.n, aliases: [j.user.old], type: integer, required: true, max: 9}
  - {name: amount, path: "j.l[1]", type: "numeric(20,2)"}
  - {name: sent, path: 'j."it''s.a/b"', type: timestamp, format: epoch_ms, may_be_absent: true}
  - {name: word, path: j.user.word, type: text, may_be_absent: true, pattern: "[a-z1.0]+"}
  - {name: whole, path: j.user.whole, type: struct, may_be_absent: true, fields: [{name: k, type: boolean}]}
"""
_PATH_BATCHES = [
    ['{"user": {"renamed": 1}, "l": []}', '{"user": null}'],
    ['{"user": {"old": 1}, "l": null}'],
    [
        '{"user": {"n": 1, "word": "a", "whole": {"k": true}}, "l": [0, 123456789012.25], "it\'s.a/b": 1517966773840}',
        '{"user": {"n": "2", "word": "NA", "whole": null}, "l": [0], "it\'s.a/b": "-1.001"}',
        '{"user": {"n": 3.0, "word": 1.1}, "l": [0, "1.50"], "it\'s.a/b": "2026-01-02"}',
        '{"user": {"n": 10, "word": "A", "whole": {"k": 2}}, "l": [0, 1.005], "it\'s.a/b": 999999999999999}',
        '{"user": {"n": 1, "old": 2, "word": {}, "whole": []}, "l": {"1": 1}}',
        '{"user": {"n": null}, "l": "x"}',
        '{"user": "x"}',
        '{"user": [{"n": 1}]}',
        "[1]",
        None,
    ],
]
_FIELDS = """
enforcement: {quarantine_limit: 100%, extra_columns: quarantine}
columns:
  - {name: b, type: integer}
  - name: j
    type: struct
    fields:
      - {name: day, type: date, format: "%d/%m/%Y", may_be_absent: true}
      - {name: any, type: json, may_be_absent: true}
      - name: lines
        type: array
        items:
          type: struct
          fields:
            - {name: sku, type: "varchar(3)"}
            - {name: price, type: numeric, may_be_absent: true, required: true, min: {value: 0, tolerance: 1}}
            - {name: tags, type: array, may_be_absent: true, items: {type: text, allowed: [a]}}
rules: [{name: recent, expect: "j.day > date '2026-01-31'"}]
"""
_LINE = '{"sku": "a", "price": 1.5}'
_FIELD_BATCHES = [
    ['{"lines": [{"price": 1}]}', '{"lines": []}'],
    ['{"lines": [], "new": null}'],
    [f'{{"lines": [{_LINE}], "day": "01/02/2026", "any": 5}}', None],
    [
        f'{{"lines": [{_LINE}, null, {{"price": -1, "tags": ["a", null]}}]}}',
        f'{{"lines": [{_LINE}, {{"sku": "abcd", "price": "x", "tags": ["b"]}}]}}',
        f'{{"lines": [{_LINE}, {{"sku": "a"}}, {{"price": " "}}]}}',
        '{"lines": [5, {"price": 1, "tags": "[]"}]}',
        '{"lines": [{"price": 1, "colour": 0}]}',
        '{"lines": {}, "day": "02/01/2026"}',
        '{"lines": "", "day": "2026-02-30"}',
    ],
]
_CONDITIONS = """
enforcement: {quarantine_limit: 100%}
columns: [{name: b, type: integer}, {name: j, type: struct}]
rules:
  - {name: positive, expect: j.issue.id > 0}
  - {name: named, expect: "j['kind'] <> 'x' or j.l[0] is not null"}
"""
_CONDITION_BATCHES = [
    ['{"issue": {"number": 1}, "kind": "x"}'],
    [
        '{"issue": {"id": 0.5}, "kind": "x", "l": [1]}',
        '{"issue": {"id": "-1"}, "kind": "x", "l": [null]}',
        '{"issue": {"id": "many"}}',
        '{"issue": 5}',
    ],
]
CASES = {
    "paths": Case(_PATHS, _PATH_BATCHES),
    "fields": Case(_FIELDS, _FIELD_BATCHES),
    "conditions": Case(_CONDITIONS, _CONDITION_BATCHES),
    "json_in_text": Case(
        "enforcement: {quarantine_limit: 100%}\n"
        'columns: [{name: b, type: integer}, {name: n, path: "j.a[0].n", type: "numeric(20,2)"}]',
        [['{"a": [{"n": 12345678901234567.89}]}', '{"a": [{"n": 1.0000000000000000001}]}', '"x"', None]],
        "text",
    ),
    "unix_time": Case(
        "enforcement: {quarantine_limit: 100%}\n"
        "columns: [{name: b, type: integer}, {name: j, type: timestamptz, format: epoch_us}]",
        [["1517966773840123", "-1", "253402300799999999", "253402300800000000", None]],
        "integer",
    ),
}
