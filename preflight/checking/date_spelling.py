"""Finds the formats in which a column of dates or times is written. Day and month are never guessed."""

import json
import re
from collections.abc import Iterator, Sequence

from preflight.checking.number_spelling import Outcome
from preflight.checking.projection import Projection
from preflight.checking.report import Finding
from preflight.contract.enforcement import Action
from preflight.contract.formats import regex_of
from preflight.contract.model import Column
from preflight.sql.convert import Spelling, from_text
from preflight.sql.duckdb import DUCKDB
from preflight.sql.session import Session
from preflight.wording import listed

_DAY_FIRST = [f"%d{mark}%m{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")]
_NAMED = ("%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%d. %b %Y", "%d %b, %Y", "%b %d, %Y", "%b %d %Y", "%b-%d-%Y", "%Y-%b-%d")
_ONE_READING = ["%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%Y%m%d", "%d-%b-%y", "%d %b %y", "%d%b%Y", *_NAMED]
_ONE_READING += [pattern.replace("%b", "%B") for pattern in _NAMED]
_WEEKDAYS = ("", "%a, ", "%A, ", "%a ", "%A ")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S,%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%I:%M:%S%p")
_ZONES = ("", "%z", " %z", " UTC", " GMT")
_MOST_SHAPES, _MOST_FORMATS = 60, 6
_SLIP = 20  # values that fit only one order outweigh the other's, if there are this many for each of those


def date_spellings(session: Session, projection: Projection, rows: str, columns: Sequence[Column]) -> Iterator[Outcome]:
    for column in columns:
        cell, text = projection.cells[column.name], DUCKDB.trimmed(projection.shown(column.name))
        values = session.keep(
            "dates",
            f"select {text} as x, {cell.bad} as bad, count(*) as n from {projection.over(rows)}"
            " where x is not null group by all",
        )
        shapes = session.rows(
            f"select regexp_replace(lower(x), '[0-9]', '1', 'g') as shape from {values} where bad and length(x) < 64"
            f" group by shape order by sum(n) desc, shape limit {_MOST_SHAPES}"
        )
        formats = list(dict.fromkeys(filter(None, (_format_of(shape, column) for (shape,) in shapes))))
        if formats and (outcome := _choose(session, values, column, tuple(formats[:_MOST_FORMATS]))):
            yield outcome


def _format_of(shape: str, column: Column) -> str | None:
    """A format that fits text whose digits are all 1; day first, where the order is open."""
    if column.type.family == "time":
        return next((clock for clock in _CLOCKS if re.fullmatch(regex_of(clock), shape)), None)
    weekdays = [weekday for weekday in _WEEKDAYS if re.match(regex_of(weekday), shape)]
    for day in (weekday + day for weekday in weekdays for day in (*_DAY_FIRST, *_ONE_READING)):
        if not (found := re.match(f"{regex_of(day)}(?![0-9])", shape)):
            continue
        rest = shape[found.end() :]
        times = (
            gap + c + z for gap in (" ", "T", ", ") if rest.startswith(gap.lower()) for c in _CLOCKS for z in _ZONES
        )
        for time in ("", "T%H%M%S", "T%H%M%S%z", *times):
            if re.fullmatch(regex_of(time), rest):
                return day + time
    return None


def _month_first(pattern: str) -> str:
    return re.sub(r"%d(.)%m", r"%m\1%d", pattern)


def _choose(session: Session, values: str, column: Column, day_first: tuple[str, ...]) -> Outcome | None:
    month_first = tuple(map(_month_first, day_first))
    one, other = (from_text(DUCKDB, "x", column.type, Spelling(formats=f)) for f in (day_first, month_first))
    kinds = (
        "not bad",
        "bad and coalesce(a, b) is not null",
        "a is not null and b is null",
        "b is not null and a is null",
    )
    counts = ", ".join(f"coalesce(sum(n) filter ({kind}), 0)" for kind in (*kinds, "a <> b"))
    plain, spelled, only_day, only_month, two_ways, puzzle, example = session.rows(
        f"select {counts}, min(x) filter (a <> b), min(x) filter ({kinds[1]})"
        f" from (select *, {one} as a, {other if other != one else 'a'} as b from {values})"
    )[0]
    if spelled <= plain:
        return None
    fewer, more = sorted((only_day, only_month))
    if (fewer and more < _SLIP * fewer) or (two_ways and not more):
        why = f"has values like {puzzle}, which may be" if puzzle else "is written both"
        message = f"{column.name} {why} day first {'or' if puzzle else 'and'} month first"
        remedy = f"Say which at {column.position}: {_as_key(day_first)} or {_as_key(month_first)}."
        return column.name, None, _finding("ambiguous", column, message, remedy)
    formats = month_first if only_month > only_day else day_first
    message = f"{column.name} was read as {listed(formats, 'or')}, as in {example}"
    remedy = f"To make that certain, add {_as_key(formats)} at {column.position}."
    return column.name, Spelling(formats=formats), _finding("spelling", column, message, remedy)


def _as_key(formats: Sequence[str]) -> str:
    return f"`format: {json.dumps(formats[0] if len(formats) == 1 else formats)}`"


def _finding(check: str, column: Column, message: str, remedy: str) -> Finding:
    action: Action = "block" if check == "ambiguous" else "warn"
    return Finding(check, column.name, action, message, remedy=remedy, position=column.position)
