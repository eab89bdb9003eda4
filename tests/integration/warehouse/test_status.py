from xml.etree import ElementTree

import pytest

import preflight

ID = "columns: [{name: id, type: integer, max: 100}]\nenforcement: {quarantine_limit: 50%}"
DUE = "delivery: {due: 0 6 * * *, lag: 1d}"
DAILY = f"files: 'in/{{day:%Y-%m-%d}}.csv'\n{DUE}\n{ID}"
EVENTS = "select event, left(batch_id, 6), owner, verdict, checks::text from _preflight.events order by 2, happened_at"


def status(site, now="2026-01-09T07:00", more=""):
    (dataset,) = site.json(f"status --now {now} {more}")["datasets"]
    return dataset


def found(site, *arguments):
    return [(f["check"], f["subject"], f["action"]) for f in status(site, *arguments)["findings"]]


def late(site, *arguments):
    return [subject for check, subject, _ in found(site, *arguments) if check == "late"]


def days(*numbers, folder="in"):
    return {f"{folder}/2026-01-{day:02}.csv": f"id\n{day + 10 * len(folder)}\n" for day in numbers}


def test_a_missing_day_fails_until_it_comes_and_then_counts_as_an_incident(site):
    site.contract(DAILY)
    site.write(days(6, 8))
    site.run("load --now 2026-01-07T05:00")
    out = site.run("status --now 2026-01-09T07:00", code=1)
    assert "2026-01-07 has not arrived. It was due 2026-01-08 06:00 UTC, 1d 1h ago." in out
    assert "preflight load t@1 --database" in out and "Ask " in out
    assert late(site, "2026-01-09T07:00", "--since 1h") == []
    site.write(days(7))
    site.run("load --now 2026-01-09T06:30")
    assert (
        site.run("status --now 2026-01-09T07:00")
        == "OK  t 1.0.0  last batch 30m ago; 3 batches and 1 incident in 30d\n"
    )
    assert late(site, "2026-06-01T07:00", "--since 1m") == ["2026-05-31"]
    assert len(site.run("status --now 2026-06-01", code=1).splitlines()) < 12


def test_a_load_by_pattern_reports_only_the_latest_delivery(duck):
    duck.contract(DAILY)
    duck.write(days(5))
    report = duck.json("load --now 2026-01-09T07:00")
    assert (report["verdict"], [f["subject"] for f in report["findings"]]) == ("block", ["2026-01-08"])
    duck.run("load t in/2026-01-05.csv --now 2026-01-09T07:00")


def test_each_sender_is_expected_from_its_first_period_until_it_has_long_been_silent(duck):
    duck.contract(DAILY.replace("in/", "in/{region}/"))
    duck.write(days(5, 6, 7, 8, folder="in/eu") | days(6, folder="in/usa"))
    duck.run("load --now 2026-01-07")
    messages = [finding["message"].split(".")[0] for finding in status(duck)["findings"]]
    assert messages == [f"2026-01-0{day} has not arrived for region=usa" for day in (7, 8)]
    assert late(duck, "2026-01-09T07:00", "--since 12h") == []


def test_a_batch_that_is_discarded_whole_has_not_arrived(site):
    site.contract(DAILY)
    site.write(days(6) | {"in/2026-01-07.csv": "other\n1\n", "in/2026-01-08.csv": b"\x00\x01\x02"})
    site.run("load --now 2026-01-07", code=1)
    assert [(check, action) for check, _, action in found(site)] == [("held", "block")] * 2
    site.run("quarantine discard --purge")
    assert found(site) == [("late", "2026-01-07", "block"), ("late", "2026-01-08", "block")]
    site.contract(DAILY.replace("lag: 1d", "lag: 1d, except: [2026-01-07, 2026-01-08]"))
    assert found(site) == []


def test_a_rollback_is_no_delivery_of_the_period_that_it_sorts_with(duck):
    duck.contract(f"{DAILY}\nwrite: replace")
    duck.write(days(7) | {"in/2026-01-08.csv": "id\n1\n"})
    duck.run("load --now 2026-01-08")
    duck.run("load t in/2026-01-07.csv --again --now 2026-01-08T01:00")
    assert late(duck, "2026-01-10T07:00") == ["2026-01-09"]


def test_with_no_period_only_the_latest_due_time_counts(duck):
    duck.contract(f"files: in/*.csv\n{DUE}\n{ID}")
    duck.write(days(1))
    duck.run("load --now 2026-01-05T05:00")
    assert late(duck, "2026-01-06T05:59") == []
    assert late(duck) == [None]
    duck.run("load --now 2026-01-09T07:00", code=1)
    duck.write(days(2))
    duck.run("load --now 2026-01-09T07:00")
    assert (late(duck), status(duck)["incidents"]) == ([], 1)


def test_an_empty_resend_fails_until_it_is_discarded(site):
    site.contract(f"{DAILY}\non_resend: replace")
    site.write(days(8))
    site.run("load --now 2026-01-09")
    site.write({"in/2026-01-08.csv": "id\n"})
    site.run("load --now 2026-01-09", code=1)
    (finding,) = status(site)["findings"]
    assert "quarantine discard t --batch" in finding["remedy"]
    assert "No rows discarded" in site.run(f"quarantine discard t --batch {finding['subject']}")
    assert found(site) == []


def test_an_empty_snapshot_is_cleared_by_the_next(duck):
    duck.contract(f"files: in/*.csv\nwrite: replace\n{ID}")
    duck.write({"in/1.csv": "id\n"})
    duck.run("load", code=1)
    duck.run("status", code=1)
    duck.write({"in/2.csv": "id\n1\n"})
    duck.run("load")
    duck.run("status")


def test_events_keep_what_a_replay_a_discard_and_a_correction_overwrite(site):
    site.contract(f"files: in/*.csv\n{ID}")
    site.write({"in/1.csv": "id\n101\n", "in/2.csv": "id\n1\n999\n", "fix.csv": "id\n2\n"})
    site.run("load", code=1)
    site.contract(f"files: in/*.csv\n{ID.replace('100', '200')}")
    site.run("quarantine replay --batch in/1.csv")
    assert site.json("status")["verdict"] == "quarantine"
    site.run("status")
    site.run("status --fail-on quarantine", code=1)
    site.run("quarantine discard")
    site.run("load t fix.csv --replaces in/2.csv")
    events = site.sql(EVENTS)
    assert [(event, int(number), verdict) for event, number, _, verdict, _ in events] == [
        ("load", 1, "block"), ("replay", 1, "pass"), ("load", 2, "quarantine"), ("discard", 2, None),
        ("supersession", 2, None), ("load", 3, "pass"),
    ]  # fmt: skip
    dataset = status(site)
    assert {event[2] for event in events} == {dataset["owner"]} and events[2][4] == '["max"]'
    assert (dataset["verdict"], dataset["incidents"]) == ("pass", 2)


def test_one_mistyped_year_does_not_hide_a_stale_table(site):
    site.contract("files: in/*.csv\nfreshness: {column: at, max_age: 36h}\ncolumns: [{name: at, type: timestamptz}]")
    site.write({"in/a.csv": "at\n2026-01-05T12:00:00+02:00\n2062-01-05T00:00:00Z\n"})
    site.run("load --now 2026-01-06")
    assert found(site, "2026-01-06T22:00") == []
    assert found(site, "2026-01-06T22:01") == [("freshness", "at", "block")]
    assert [(f["check"], f["action"]) for f in site.json("load --now 2026-01-09")["findings"]] == [
        ("freshness", "warn")
    ]


def test_every_format_says_it_and_none_quotes_a_lost_header(duck):
    duck.contract(f"files: in/*.csv\n{ID.replace('quarantine_limit: 50%', 'extra_columns: block')}")
    duck.write({"in/a.csv": "id,zq@else.example\n1,2\n"})
    duck.run("load", code=1)
    outs = {
        name: duck.run(f"status --format {name}", code=1) for name in ("text", "json", "github", "markdown", "junit")
    }
    assert all("has been blocked" in out and "zq@" not in out for out in outs.values())
    assert ElementTree.fromstring(outs["junit"]).get("failures") == "1"
    assert "zq@" not in str(duck.sql(EVENTS))
    with pytest.raises(preflight.ContractBroken, match="in/a.csv"):
        preflight.status(database=duck.database).raise_for_verdict()


def test_what_cannot_be_looked_at_is_never_green(duck):
    duck.contract(DAILY)
    duck.run("status", code=2)
    assert not (duck.root / duck.database).exists()
    duck.sql("select 1")
    assert late(duck) == ["2026-01-08"]
    assert "--since" in duck.run("status --since lately", code=2)
    duck.write({"contracts/other.yml": "dataset: other"})
    assert "other.yml" in duck.run("status", code=2)


def test_no_value_of_a_sensitive_contract_is_shown(duck):
    columns = "[{name: day, type: date}, {name: email, type: text, sensitive: true, pattern: a+}]"
    duck.contract(f"files: in/*.csv\nfreshness: {{column: day, max_age: 2d}}\ncolumns: {columns}")
    duck.write({"in/1.csv": "day,email\n2025-03-04,a\n", "in/2.csv": "2025-03-04,zq1\n2025-03-04,zq2\n"})
    duck.run("load --now 2025-03-05", code=1)
    for name in ("text", "json", "github", "markdown", "junit"):
        out = duck.run(f"status --format {name}", code=1)
        assert "is stale" in out and "been blocked" in out and "zq" not in out and "2025-03-04" not in out
