"""Finds the formats in which a column of dates or times is written. Day and month are never guessed."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from preflight.findings import Finding
from preflight.local.detection.numbers import Detected, is_lone, stacked
from preflight.local.projection import Projection
from preflight.schema.columns import Column
from preflight.schema.date_formats import regex_of
from preflight.schema.enforcement import Action
from preflight.schema.types import ColumnType
from preflight.sql.convert import ValueFormat, from_text
from preflight.sql.convert.temporal import TIME, TIMESTAMP_TEXT, truncated
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.session import Session
from preflight.text import listed

_PLAIN = f"(?i){TIMESTAMP_TEXT}|{TIME}"
_DAY_FIRST = [f"%d{mark}%m{mark}{year}" for mark in ("/", ".", "-", ". ") for year in ("%Y", "%y")]
_NAMED = ("%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%d. %b %Y", "%d %b, %Y", "%b %d, %Y", "%b %d %Y", "%b-%d-%Y", "%Y-%b-%d")
_ONE_READING = ["%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%Y%m%d", "%Y年%m月%d日", "%d-%b-%y", "%d %b %y", "%d%b%Y", *_NAMED]
_ONE_READING += ["%b. %d, %Y", "%d %b. %Y", "%b  %d %Y", *(pattern.replace("%b", "%B") for pattern in _NAMED)]
_WEEKDAYS = ("", "%a, ", "%A, ", "%a ", "%A ")
_GAPS = (" ", "T", ", ", "  ", ":", " at ")  # not "-", which starts the offset in 2026-01-22-05:00
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S,%f", "%H.%M.%S", "%H.%M.%S.%f"]
_CLOCKS += [
    f"%I{rest}{space}%p" for rest in ("", *(clock[2:] for clock in _CLOCKS)) for space in (" ", "", "\u202f", "\xa0")
]
_ZONES = ("", "%z", " %z", " UTC", " GMT")
_WHOLE = ["%Y%m%d%H%M%S", "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%S%z", "%Y%m%d %H%M%S", "%Y%m%d_%H%M%S", "%Y-%m-%d-%H.%M.%S.%f"]
_WHOLE += [f"%a %b{gap}%d %H:%M:%S{zone} %Y" for gap in (" ", "  ") for zone in ("", " %z", " UTC", " GMT")]
_MOST_MASKS, _MOST_FORMATS = 60, 6
_SLIP = 20  # values that fit only one order outweigh the other's, if there are this many for each of those


class _Tally(NamedTuple):
    """How many of a column's values there are of each kind."""

    plain: int
    padded_date: int  # plain, as 2026-01-05
    padded_hour: int  # plain, as 09:30
    late: int  # plain, and past the twelfth of the month
    swappable: int  # plain, and another date if day and month change places
    spelled: int
    only_day: int  # fits only with the day first
    only_month: int
    two_ways: int
    puzzle: str | None  # one of `two_ways`
    example: str | None  # one of `spelled`


_COUNTED = (
    "x is null", "padded_date", "padded_hour", "day = 'late'", "day = 'swappable'", "coalesce(a, b) is not null",
    "a is not null and b is null", "b is not null and a is null", "a <> b",
)  # fmt: skip


def date_formats(session: Session, projection: Projection, rows: str, columns: Sequence[Column]) -> Iterator[Detected]:
    """However many columns there are, the batch is read once, and those written alike are examined together."""
    texts = [truncated(DUCKDB, projection.shown(c.name)) if c.truncate else projection.shown(c.name) for c in columns]
    values = _distinct_values(session, stacked(projection, rows, texts))
    masks: dict[int, list[str]] = dict(
        session.rows(
            f"select n, min_by(mask, (-times, mask), {_MOST_MASKS}) from ("
            " select n, regexp_replace(lower(x), '[0-9]', '1', 'g') as mask, sum(times) as times"
            f" from {values} where length(x) < 64 group by all) group by n"
        )
    )
    alike: dict[tuple[ColumnType, tuple[str, ...]], list[int]] = defaultdict(list)
    for number, found in sorted(masks.items()):
        wanted = columns[number].type
        if formats := list(dict.fromkeys(filter(None, (_format_of(mask, wanted.family) for mask in found)))):
            alike[wanted, tuple(formats[:_MOST_FORMATS])].append(number)
    for (wanted, day_first), numbers in alike.items():
        for number, tally in _tallies(session, f"{values} where n in {numbers}", wanted, day_first):
            column = columns[number]
            fitting = [mask for mask in masks[number] if _format_of(mask, wanted.family)]
            if tally.spelled > _plain_against(tally, fitting):
                fields = (projection.layout.fields[match.field] for match in projection.layout.matches[column.name])
                yield _outcome(column, tally, day_first, has_typed_cells=any(f.kind == "json" for f in fields))


def _distinct_values(session: Session, cells: str) -> str:
    """A table of each odd value and its count. The plain ones, with a null `x`, are counted by kind."""
    day = "case when plain[9:10] > '12' then 'late' when plain[9:10] <> plain[6:7] then 'swappable' end"
    return session.keep(
        "dates",
        f"select n, case when plain is null then x end as x, plain[6] = '0' or plain[9] = '0' as padded_date,"
        f" plain[if(plain[3] = ':', 1, 12)] = '0' as padded_hour, {day} as day, count(*) as times"
        f" from (select n, x, case when {DUCKDB.matches('x', _PLAIN)} then x end as plain from ({cells})) group by all",
    )


@lru_cache(maxsize=1024)
def _format_of(mask: str, family: str) -> str | None:
    """A format that fits text whose digits are all 1; day first, where the order is open."""
    candidates = _CLOCKS if family == "time" else (*_WHOLE, *_starting_like(mask))
    return next((pattern for pattern in candidates if re.fullmatch(regex_of(pattern), mask)), None)


def _starting_like(mask: str) -> Iterator[str]:
    weekdays = [weekday for weekday in _WEEKDAYS if re.match(regex_of(weekday), mask)]
    for day in (weekday + day for weekday in weekdays for day in (*_DAY_FIRST, *_ONE_READING)):
        if found := re.match(f"{regex_of(day)}(?![0-9])", mask):
            yield day
            for gap in _GAPS:
                if (rest := mask[found.end() :]).startswith(gap.lower()):
                    clocks = (clock for clock in _CLOCKS if re.match(regex_of(clock), rest[len(gap) :]))
                    yield from (day + gap + clock + zone for clock in clocks for zone in _ZONES)


def _month_first(day_first: Sequence[str]) -> tuple[str, ...]:
    return tuple(re.sub(r"%d([^%]+)%m", r"%m\1%d", pattern) for pattern in day_first)


def _tallies(session: Session, values: str, wanted: ColumnType, day_first: tuple[str, ...]) -> list[tuple[int, _Tally]]:
    one, other = (from_text(DUCKDB, "x", wanted, ValueFormat(formats=f)) for f in (day_first, _month_first(day_first)))
    counts = ", ".join(f"coalesce(sum(times) filter ({kind}), 0)" for kind in _COUNTED)
    found = session.rows(
        f"select n, {counts}, min(x) filter (a <> b), min(x) filter (coalesce(a, b) is not null)"
        f" from (select *, {one} as a, {other if other != one else 'a'} as b from {values}) group by n order by n"
    )
    return [(number, _Tally(*tally)) for number, *tally in found]


def _plain_against(tally: _Tally, masks: Sequence[str]) -> int:
    """The plain values that speak against the other format. Beside 9:30, 09:30 does, and 10:30 does not."""
    is_unpadded = all(re.fullmatch(_PLAIN, re.sub(r"(?<![1.])1(?!1)", "11", mask)) for mask in masks)
    if not is_unpadded or is_lone(tally.spelled, tally.plain):
        return tally.plain
    in_date = any(re.match(r"1111-(?:1-|11-1(?!1))", mask) for mask in masks)
    return tally.padded_date if in_date else tally.padded_hour


def _outcome(column: Column, tally: _Tally, day_first: tuple[str, ...], *, has_typed_cells: bool) -> Detected:
    month_first = _month_first(day_first)
    fewer, more = sorted((tally.only_day, tally.only_month))
    if (fewer and more < _SLIP * fewer) or (tally.two_ways and not more):
        why = f"has values like {tally.puzzle}, which may be" if tally.puzzle else "is written both"
        message = f"{column.name} {why} day first {'or' if tally.puzzle else 'and'} month first"
        remedy = f"Say which at {column.position}: {_as_key(day_first)} or {_as_key(month_first)}."
        return column.name, None, _finding("ambiguous", column, message, remedy)
    formats = month_first if tally.only_month > tally.only_day else day_first
    # A spreadsheet that expects the other order turns what fits it into dates, and leaves the rest as text.
    if has_typed_cells and more and tally.swappable and not (tally.late or tally.two_ways):
        message = (
            f"{column.name} has text like {tally.example} after the twelfth of a month and real dates up to it,"
            " so a spreadsheet has probably swapped their day and month"
        )
        remedy = f"Ask for the original file. If the dates are right, add {_as_key(formats)} at {column.position}."
        return column.name, None, _finding("ambiguous", column, message, remedy)
    message = f"{column.name} was read as {listed(formats, 'or')}, as in {tally.example}"
    remedy = f"To make that certain, add {_as_key(formats)} at {column.position}."
    return column.name, ValueFormat(formats=formats), _finding("spelling", column, message, remedy)


def _as_key(formats: Sequence[str]) -> str:
    return f"`format: {json.dumps(formats[0] if len(formats) == 1 else formats)}`"


def _finding(check: str, column: Column, message: str, remedy: str) -> Finding:
    action: Action = "block" if check == "ambiguous" else "warn"
    return Finding(check, column.name, action, message, remedy=remedy, position=column.position)
