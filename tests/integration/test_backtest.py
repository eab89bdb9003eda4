import os

import pytest

import preflight
from preflight.local import backtest as backtesting

CONTRACT = """
    columns:
      - {name: id, type: integer, unique: true}
      - {name: amount, type: integer, required: true, max: 500}
"""


def batch(*odd_rows, header="id,amount", rows=100, amount="10"):
    return "\n".join([header, *odd_rows, *(f"{n},{amount}" for n in range(len(odd_rows), rows))]) + "\n"


BATCHES = {
    "clean.csv": batch(),
    "two_high.csv": batch("0,900", "1,900"),
    "many_high.csv": batch(*(f"{n},900" for n in range(10)), rows=30),
    "bad_value.csv": batch("0,abc", "1,"),
    "repeated.csv": batch("5,10"),
    "ragged.csv": batch("0,10,10,10"),
    "new_column.csv": batch("0,10,a", "1,900,b", header="id,amount,note", amount="10,"),
    "respelled.csv": batch(header="ID,amount"),
    "renamed.csv": batch(header="id,total"),
    "header_only.csv": "id,amount\n",
    "nothing.csv": "",
    "cut.csv": batch('0,"10'),
    "lines.jsonl": '{"id": 1, "amount": 7, "tip": 1}\n{"id": 2}\nnot json\n' + '{"amount": 7}\n' * 60,
}


def costs(report):
    return {p["policy"]: (p["batches_blocked"], p["rows_held"], p["good_rows_held"]) for p in report["policies"]}


def rule(report, check):
    return next(record for record in report["rules"] if record["check"] == check)


@pytest.fixture
def feed(project):
    project.contract(CONTRACT)
    project.write(BATCHES)
    return project


def test_each_policy_has_its_price(feed):
    assert costs(feed.json("backtest t clean.csv two_high.csv many_high.csv new_column.csv")) == {
        "as written": (1, 33, 20),
        "permissive": (0, 0, 0),
        "row-level": (0, 13, 0),
        "batch-level": (3, 230, 217),
        "strict, row-level": (0, 14, 1),
        "strict, batch-level": (3, 230, 217),
    }


@pytest.mark.parametrize("name", BATCHES)
def test_each_policy_does_what_check_does_with_its_options(feed, name):
    report = preflight.backtest("t", name).to_dict()
    for policy in report["policies"]:
        (checked,) = preflight.check("t", name, enforce=policy["enforce"]).to_dict()["batches"]
        expected = {"verdict": checked["verdict"], "rows": checked["rows"]}
        assert report["batches"][0]["policies"][policy["policy"]] == expected, policy


def test_the_tolerance_that_it_names_does_pass(feed):
    worst = rule(feed.json("backtest t two_high.csv many_high.csv"), "max")
    assert (worst["worst_source"], worst["worst_rows"], worst["passing_tolerance"]) == ("many_high.csv", 10, "34%")
    feed.contract(CONTRACT.replace("max: 500", "max: {value: 500, tolerance: 34%}"))
    assert feed.json("check t two_high.csv many_high.csv")["verdict"] == "pass"


def test_a_file_is_not_needed_once_it_has_been_read(feed, monkeypatch):
    read_once = backtesting._read_once

    def read_and_remove(run, source, *rest):
        table = read_once(run, source, *rest)
        source.path.unlink()
        return table

    monkeypatch.setattr(backtesting, "_read_once", read_and_remove)
    assert costs(feed.json("backtest t new_column.csv ragged.csv"))["strict, row-level"] == (0, 3, 1)


def test_it_stores_nothing_and_exits_0(feed):
    before = sorted(os.listdir())
    result = feed.run("backtest t many_high.csv renamed.csv")
    assert result.code == 0
    assert "33.33%" in result.out
    assert "missing: amount in 1 batch." in result.out
    assert "required:amount did not run in 1 of 2: amount is missing." in result.out
    assert sorted(os.listdir()) == before


def test_earlier_good_batches_are_the_history_of_later_ones(project):
    project.contract(
        "files: in/*.csv\ncolumns: [{name: id, type: integer}, {name: amount, type: float, max_shift: 5x}]"
    )
    project.write({f"in/{day}.csv": batch(amount=amount) for day, amount in enumerate([10, 1000, 1000, 1000, 12])})
    report = project.json("backtest t")
    verdicts = [past["policies"]["as written"]["verdict"] for past in report["batches"]]
    assert verdicts == ["warn", "block", "block", "block", "pass"]


def test_past_batches_are_not_stale_unless_a_time_is_given(project):
    project.contract("columns: [{name: day, type: date}]\nfreshness: {column: day, max_age: 1d}")
    project.write({"a.csv": "day\n2020-01-01\n"})
    report = project.json("backtest t a.csv")
    assert (costs(report)["as written"], rule(report, "freshness")["batches_skipped"]) == ((0, 0, 0), 1)
    assert costs(project.json("backtest t a.csv --now 2020-02-01"))["as written"] == (1, 1, 1)


def test_a_reference_to_the_dataset_itself_runs(project):
    project.contract("columns: [{name: id, type: integer}, {name: parent, type: integer, references: t.id}]")
    project.write({"a.csv": "id,parent\n1,\n2,1\n3,9\n"})
    assert costs(project.json("backtest t a.csv"))["row-level"] == (0, 1, 0)


@pytest.mark.parametrize(("files", "says"), [("gone.csv", "gone.csv is not there"), ("", "No file matches in/*.csv")])
def test_no_batch_to_test_is_an_error(project, files, says):
    project.contract("files: in/*.csv\ncolumns: [{name: id, type: integer}]")
    result = project.run(f"backtest t {files}")
    assert result.code == 2
    assert says in result.out


def test_a_rule_on_the_whole_batch_says_by_how_much_it_was_missed(feed):
    feed.contract(CONTRACT + "    row_count: {min: 50}")
    said = feed.run("backtest t clean.csv many_high.csv").out
    assert "row_count in 1 batch. many_high.csv: The batch has 30 rows" in said
