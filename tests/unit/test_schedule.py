from datetime import timedelta
from itertools import islice

import pytest

from preflight.evolution.diff.changes import changes_between
from preflight.schema.values import parse_timestamp
from tests.support.contracts import contract_of

BERLIN = "timezone: Europe/Berlin"


def scheduled(keys, form="%Y%m%d"):
    return contract_of(f"files: 'in/{{p:{form}}}.csv'\ndelivery: {{{keys}}}\ncolumns: [{{name: id, type: integer}}]")


def dues(keys, now, count, form="%Y%m%d"):
    contract = scheduled(keys, form)
    found = islice(contract.delivery.due_by(parse_timestamp(now), contract.period), count)
    return [f"{due.at:%m-%d %H:%M} {due.period}{' excepted' * due.is_excepted}" for due in found]


def test_a_delivery_is_due_from_its_very_second():
    assert dues("due: 0 6 * * *", "2026-01-09T06:00:00", 1) == ["01-09 06:00 2026-01-09"]
    assert dues("due: 0 6 * * *", "2026-01-09T05:59:59.9", 1) == ["01-08 06:00 2026-01-08"]


@pytest.mark.parametrize(
    ("cron", "now", "expected"),
    [
        ("0 0 * * *", "2026-03-30", ["03-29 22:00 2026-03-29", "03-28 23:00 2026-03-28"]),
        ("30 23 * * *", "2026-10-26", ["10-25 22:30 2026-10-24", "10-24 21:30 2026-10-23"]),
        # A time that the clocks skip is due when they land, and one that they repeat is due once.
        ("30 2 * * *", "2026-03-29T01:00", ["03-29 01:00 2026-03-28", "03-28 01:30 2026-03-27"]),
        ("30 2 * * *", "2026-10-25T01:10", ["10-25 00:30 2026-10-24", "10-24 00:30 2026-10-23"]),
    ],
)
def test_a_change_of_the_clocks_neither_skips_nor_repeats_a_day(cron, now, expected):
    assert dues(f"due: {cron}, lag: 1d, {BERLIN}", now, 2) == expected


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"])
@pytest.mark.parametrize("cron", ["0 0 * * *", "15 2 * * *", "59 23 * * *"])
def test_every_day_of_a_year_is_due_once(zone, cron):
    found = dues(f"due: {cron}, lag: 1d, timezone: {zone}", "2029-01-01", 366)
    days = [parse_timestamp(each.split()[-1]) for each in found]
    assert days == [days[0] - timedelta(days=back) for back in range(366)]


def test_an_hour_that_the_clocks_skipped_is_never_due():
    found = dues(f"due: 5 * * * *, lag: 1h, {BERLIN}", "2026-03-29T02:30", 3, "%Y%m%d%H")
    assert found == ["03-29 02:05 2026-03-29T03", "03-29 01:05 2026-03-29T01", "03-29 00:05 2026-03-29T00"]


def test_month_ends():
    assert dues("due: 0 18 L * *", "2028-03-30", 2, "%Y%m") == ["02-29 18:00 2028-02", "01-31 18:00 2028-01"]
    assert dues("due: 0 6 3 * *, lag: 5d", "2026-02-02", 1, "%Y%m") == ["01-03 06:00 2025-12"]
    assert dues("due: 0 6 31 * *", "2026-05-30", 2) == ["03-31 06:00 2026-03-31", "01-31 06:00 2026-01-31"]


def test_an_exception_covers_the_periods_within_it():
    found = dues("due: 0 6 * * *, except: [2026-02]", "2026-02-01T07:00", 2)
    assert found == ["02-01 06:00 2026-02-01 excepted", "01-31 06:00 2026-01-31"]


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("due: daily", "five fields"),
        ("due: 0 25 * * *", "bad hour"),
        ("due: 0 6 30 2 *", "bad day-of-month"),
        ("due: 0 6 * * *, timezone: Berlin", "IANA name"),
        ("due: 0 6 * * *, timezone: Europe", "IANA name"),
        ("due: 0 6 * * *, lag: soon", "not a span"),
        ("due: 0 6 * * *, lag: 999999w", "ten years"),
        ("due: 0 6 * * *, except: [2026-02-30]", "not a period"),
        ("due: 0 6 * * *, except: [2026-02-03T04]", "less than one day. Write 2026-02-03"),
        ("lag: 1d", "has no due"),
    ],
)
def test_a_schedule_that_cannot_work_is_an_error(keys, says):
    with pytest.raises(AssertionError, match=f"Problem.*{says}"):
        scheduled(keys)


def test_diff_names_each_key():
    new = scheduled(f"due: 0 7 * * *, {BERLIN}, lag: 36h, except: 2026-12-25")
    assert [change.message for change in changes_between(scheduled("due: 0 6 * * *"), new)] == [
        "delivery.due was 0 6 * * *, is 0 7 * * *",
        "delivery.timezone was UTC, is Europe/Berlin",
        "delivery.lag was 0s, is 1d 12h",
        "delivery.except was not set, is [2026-12-25]",
    ]
