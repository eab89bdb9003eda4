"""Every planted value has the mark, so one search finds any that gets out."""

import pytest

MARK = "zq"
CONTRACT = """
files: in/*
enforcement: {quarantine_limit: 100%, extra_columns: quarantine}
columns:
  - {name: id, type: integer, max: 5, unique: true}
  - {name: email, type: text, SENSITIVE pattern: "[a-z]+@shop[.]example"}
  - {name: note, type: text}
  - {name: born, type: date, may_be_absent: true}
rules: [{name: numbered, expect: note is null or cast(note as integer) > 0}]
metrics: [{name: highest, value: max(cast(note as integer)), max: 5, action: warn}]
"""
FILES = {
    "in/bad.csv": "id,email,note\n1,zq1@x.example,1\n2,ok@shop.example,zq2\n3,zq3@x.example,1,1\n",
    "in/shifted.csv": "id,email,note\nzq4@x.example,4,\n",
    "in/headless.csv": "zq5,zq5@x.example,zq5 note\nzq6,zq6@x.example,zq6 note\n",
    "in/numbers.csv": "7,zq7@x.example,1\n8,zq8@x.example,1\n",
    "in/titled.csv": "Export for zq9\nid,email,note\n4,ok@shop.example,1\n",
    "in/keyed.jsonl": '{"zq10@x.example": {"id": 1}}\n',
    "in/page.csv": "<!doctype html><html><title>zq11</title></html>\n",
    "in/broken.json": '[{"id": 1, "email": zq12}]',
    "in/dates.csv": "id,email,note,born\n5,ok@shop.example,1,31/07/1961\n",
}


def declare(site, *, sensitive=True):
    site.contract(CONTRACT.replace("SENSITIVE", "sensitive: true," if sensitive else ""))


def leaks(text):
    return [line for line in text.splitlines() if MARK in line or "1961" in line.replace("-1961", "")]


def of_the_store(site):
    """All that the commands say of what is stored."""
    listings = [f"quarantine {verb} --format {form}" for verb in ("list", "show") for form in ("text", "json")]
    commands = [*listings, "load", "load --format json", "load t in/headless.csv", "report --show-values"]
    commands += [f"status --format {form}" for form in ("text", "json", "markdown", "junit", "github")]
    said = [site.project.run(f"{command} --database {site.database}").out for command in commands]
    return "\n".join([*said, *(page.read_text() for page in site.root.glob("preflight-report/*.html"))])


@pytest.mark.parametrize("form", ["text", "json", "markdown", "junit", "github"])
def test_no_format_of_a_check_has_a_value(duck, form):
    duck.write(FILES)
    declare(duck, sensitive=False)
    assert leaks(duck.project.run(f"check --format {form}").out)
    declare(duck)
    result = duck.project.run(f"check --format {form}")
    assert result.code == 1 and not leaks(result.out)


def test_a_finding_still_says_what_and_where(duck):
    duck.write(FILES | {"in/new.csv": "id,email,note,coupon\n1,ok@shop.example,1,x\n"})
    declare(duck)
    said = duck.project.run("check").out
    assert "does not match [a-z]+@shop[.]example; see line 2" in said
    assert "the file has no header" in said and "coupon is not in the contract" in said


def test_a_backtest_has_no_value(duck):
    duck.write(FILES)
    declare(duck)
    for form in ("text", "json"):
        result = duck.project.run(f"backtest t --format {form}")
        assert result.code == 0 and not leaks(result.out)


@pytest.mark.parametrize("marked_later", [False, True])
def test_nothing_stored_is_shown(site, marked_later):
    site.write(FILES)
    declare(site, sensitive=not marked_later)
    assert bool(leaks(site.run("load", 1))) == marked_later
    declare(site)
    assert not leaks(of_the_store(site))
    assert not leaks(site.run("quarantine replay", 1))
    assert "zq1@x.example" in site.run("quarantine show --show-values")
    assert "zq1@x.example" in site.run("quarantine export")
    assert not leaks(site.run("quarantine discard --format json"))


def test_values_stay_hidden_while_the_contract_has_an_error(duck):
    duck.write(FILES)
    declare(duck)
    duck.run("load", 1)
    duck.contract("columns: oops")
    said = duck.run("quarantine show")
    assert "--show-values" in said and not leaks(said)


def test_the_words_of_a_warehouse_that_refuses_a_row_are_left_out(site):
    site.contract("files: in/*\ncolumns: [{name: email, type: text, sensitive: true}]")
    site.sql("create schema raw")
    site.sql("create table raw.t (email text unique)")
    site.write({"in/a.csv": "email\nzq1\nzq1\n"})
    said = site.run("load", 2)
    assert "constraint" in said and not leaks(said)


def test_no_profile_is_kept(duck):
    duck.contract("files: in/*\ncolumns: [{name: pay, type: integer, unit: EUR, sensitive: true}]")
    duck.write({"in/a.csv": "pay\n" + "4711\n" * 40})
    duck.run("load")
    assert "4711" not in str(duck.sql("select profile from _preflight.batches"))


@pytest.mark.parametrize(
    "use",
    [
        "batch_by: born",
        "freshness: {column: born, max_age: 1d}",
        "metrics: [{name: m, value: count(distinct born), min: 1}]",
        "reconcile: [{name: r, value: count(*), with: t, by: [born]}]",
        "files: 'in/{born:%Y%m%d}.csv'",
    ],
)
def test_a_use_that_would_show_the_values_is_an_error(project, use):
    project.contract(f"{use}\ncolumns: [{{name: born, type: date, sensitive: true}}]")
    result = project.run("lint")
    assert result.code and "names born, which is sensitive" in result.out
