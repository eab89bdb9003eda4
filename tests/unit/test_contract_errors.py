import pytest

import preflight

COLUMNS = "columns: [{name: n, type: integer}, {name: s, type: text}]\n"


def errors(project, body):
    project.contract(body)
    with pytest.raises(preflight.PreflightError) as caught:
        preflight.read_contract("t")
    return str(caught.value)


def test_all_errors_come_at_once_with_their_lines(project):
    body = """\
        columns:
          - {name: a, type: intger}
          - {name: b, type: text, requird: true, min: 1, pattern: "(?=x)"}
          - {name: c, type: integer, min: 9, max: 1}
          - {name: d, type: numeric(10,2)}
        rules:
          - {name: r, expect: cc > 0}
        owner: again
    """
    lines = errors(project, body).splitlines()
    expected = [
        (5, "Did you mean integer?"),
        (6, "min cannot apply"),
        (6, "no lookahead"),
        (6, "Did you mean required?"),
        (7, "min 9 is above max 1"),
        (8, 'type: "numeric(10,2)"'),
        (10, "cc, which is not a column"),
        (11, "also given at line 3"),
    ]
    assert len(lines) == len(expected), lines
    for line, (number, words) in zip(lines, expected, strict=True):
        assert line.startswith(f"contracts/t.yml:{number}: ") and words in line


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("n < (select count(*) from 'other.csv')", "subquery"),
        ("exists (from read_text('other.csv'))", "subquery"),
        ("true; create table x (n int)", "one expression"),
        ("true from range(9)", "one expression"),
        ("true union select false", "one expression"),
        ("true) or (false", "not valid SQL"),
        ("sum(n) > 0", "aggregate"),
        ("row_number() over () > 0", "window"),
        ("columns(*) is null", "COLUMNS"),
        ("#1 > 0", "positional"),
        ("random() < 1", "random"),
        ("current_setting('temp_directory') = s", "current_setting"),
        ("getvariable('x') is null", "getvariable"),
        ("s.repeat(999999999) = s", "repeat"),
        ("lpad(s, n, 'x') = s", "fixed width"),
        ("unnest([true])", "unnest"),
        ("n > $limit", "params"),
        ("n = m", "not a column"),
        ("n + 1", "not true or false"),
        ("n + s > 1", "cannot run"),
        ("(" * 3000 + "true" + ")" * 3000 + " and " + "not " * 3000 + "true", "rule r"),
    ],
    ids=lambda value: value[:30],
)
def test_a_rule_is_one_condition_on_one_row(project, sql, words):
    assert words in errors(project, f"{COLUMNS}rules:\n  - name: r\n    expect: |\n      {sql}\n")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (COLUMNS + "primary_key: [m]", "primary_key names m"),
        (COLUMNS + "write: merge", "needs a key"),
        ("columns: [{name: n, type: text, path: 'a[].b'}]", "names many values"),
        ("columns: [{name: n, type: text, path: a..b}]", "is not a path"),
        ("columns: [{name: n, type: text, path: a.b, aliases: ['a[x]']}]", "is not a path"),
        ("columns: [{name: n, type: binary, path: a.b}]", "has no bytes"),
        ("columns: [{name: n, type: time, format: epoch_s}]", "not a format of a time"),
        ("columns: [{name: n, type: array, fields: [{name: a, type: text}]}]", "of type struct"),
        ("columns: [{name: n, type: struct, fields: []}]", "would check nothing"),
        ("columns: [{name: n, type: struct, fields: [{name: a, type: text, unique: true}]}]", "with `path`"),
        ("columns: [{name: n, type: struct, fields: [{name: a, type: text}, {name: a, type: int}]}]", "also declared"),
        ("columns: [{name: n, type: struct, fields: [{name: a, type: text}]}]\nprimary_key: [n.a]", "with `path`"),
        ("columns: [{name: n, type: array, items: {type: int, min: 2, max: 1}}]", "no n[] can pass"),
        (COLUMNS + "enforcement: {missing_columns: quarantine}", "Use warn or block"),
        (COLUMNS + "freshness: {column: n, max_age: 1d}", "needs a date"),
        (COLUMNS + "reconcile: [{name: r, value: n, with: u}]", "not a total"),
        (COLUMNS + "reconcile: [{name: r, value: max(s), with: u}]", "Give a number"),
        ("columns: [{name: n, type: integer, min: {value: 0, tolerance: 0.05}}]", "write 5%"),
        ("columns: [{name: n, type: integer}, {name: N, type: text}]", "also declared"),
        ("columns: [{name: n, type: date, format: '%Y-%M-%d'}]", "a year and a month"),
        ("columns:\n\t- {name: n, type: integer}", "not tabs"),
    ],
)
def test_an_error_names_its_fix(project, body, words):
    assert words in errors(project, body)


def test_defaults_merge_key_by_key_from_outer_to_inner(project):
    project.write(
        {
            "contracts/_defaults.yml": "owner: outer\nenforcement: {extra_columns: freeze, bad_values: warn}\n",
            "contracts/in/_defaults.yml": "enforcement: {extra_columns: ignore}\nread: {decimal: ','}\n",
            "contracts/in/t.yml": f"dataset: t\nversion: 1.0.0\n{COLUMNS}read: {{delimiter: ;}}\n",
        }
    )
    contract = preflight.read_contract("contracts/in/t.yml")
    assert (contract.owner, contract.read.decimal, contract.read.delimiter) == ("outer", ",", ";")
    assert (contract.enforcement.extra_columns, contract.enforcement.bad_values) == ("ignore", "warn")


def test_a_name_means_the_highest_major(project):
    for major in (1, 2):
        project.write({f"contracts/t{major}.yml": f"dataset: t\nversion: {major}.0.0\nowner: x\n{COLUMNS}"})
    assert [preflight.read_contract(name).version.major for name in ("t", "t@1")] == [2, 1]
