"""Settles a file's decimal mark, and which of its columns group their digits."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from preflight.findings import Finding
from preflight.local.projection import Projection
from preflight.schema.columns import Column
from preflight.schema.types import ColumnType
from preflight.sql.convert import ValueFormat
from preflight.sql.convert.numbers import NUMBER, spelled_number
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.session import Session

Detected = tuple[str, ValueFormat | None, Finding | None]

_PLAIN_ENOUGH = 10  # beside this many plain values, one odd value is a slip and not a format
_CLEAR_MAJORITY = 3
_ANY_SCALE = 400


class _Tally(NamedTuple):
    """How many of a column's values there are of each kind."""

    plain: int
    long: int  # 1234, ungrouped
    point: int  # only a decimal point fits: 2.25 and 1,234.50
    comma: int  # only a decimal comma fits: 2,25 and 1.234,50
    either_point: int  # 1.234
    either_comma: int  # 1,234
    round_comma: int  # 1,000
    round_point: int  # 1.000
    grouped: int  # not plain, but fits a decimal point
    witnesses: int  # those of `comma` that the column's type would take
    example: str | None  # not plain, but fits either mark
    point_example: str | None  # one of `either_point`


def number_formats(
    session: Session, projection: Projection, rows: str, columns: Sequence[Column], bad: Collection[str]
) -> list[Detected]:
    if not _has_spelled_number(session, projection, rows, [column for column in columns if column.name in bad]):
        return []
    tallies = _tallies(session, projection, rows, columns)
    match _decimal_comma(list(tallies.values())):
        case "clear":
            return [(c.name, ValueFormat(","), _comma_warning(c, tally)) for c, tally in tallies.items()]
        case "open":
            return [_ambiguous(c, tally.point_example, "point") for c, tally in tallies.items() if tally.either_point]
    return [*_grouped_columns(tallies), *_doubtful_integers(tallies)]


def stacked(projection: Projection, rows: str, texts: Sequence[str]) -> str:
    """A SELECT of each filled cell, trimmed, as `x`. `n` is the place of its column among `texts`."""
    cells = f"unnest(range({len(texts)})) as n, unnest([{', '.join(texts)}]) as raw"
    source = projection.over(rows, with_cells=False)
    return f"select n, {DUCKDB.trimmed('raw')} as x from (select {cells} from {source}) where raw is not null"


def is_lone(odd: int, plain: int) -> bool:
    return odd == 1 and plain >= _PLAIN_ENOUGH


def _has_spelled_number(session: Session, projection: Projection, rows: str, columns: Sequence[Column]) -> bool:
    """Most bad values are no number in any format. Then the other columns need not be looked at."""
    cells = stacked(projection, rows, [projection.written(column.name) for column in columns])
    integers = [number for number, column in enumerate(columns) if column.type.family == "integer"]
    is_spelled = DUCKDB.matches("x", f"{spelled_number('.')}|{spelled_number(',')}")
    may_be_grouped = f"x[-4] = '.' and n in {integers}" if integers else "false"
    is_odd = f"case when {DUCKDB.matches('x', NUMBER)} then {may_be_grouped} else {is_spelled} end"
    return bool(session.rows(f"select 1 from ({cells}) where {is_odd} limit 1"))


def _tallies(session: Session, projection: Projection, rows: str, columns: Sequence[Column]) -> dict[Column, _Tally]:
    cells = stacked(projection, rows, [projection.written(column.name) for column in columns])
    regexes = {"plain": NUMBER, "point": spelled_number("."), "comma": spelled_number(",")}
    regexes["long"] = r"[+-]?[1-9][0-9]{3,}(?:\.[0-9]*)?"
    fits = ", ".join(f"{DUCKDB.matches('x', regex)} as {name}" for name, regex in regexes.items())
    kinds = ["plain", "long", "point and not comma", "comma and not point", "point and comma and contains(x, '.')"]
    kinds += ["point and comma and contains(x, ',')", "point and comma and ends_with(x, ',000')"]
    kinds += ["point and comma and ends_with(x, '.000')", "point and not plain"]
    scales = [_scale_of(column.type) for column in columns]
    kinds += [f"comma and not point and length(regexp_extract(x, ',([0-9]*[1-9])', 1)) <= {scales}[n + 1]"]
    counts = ", ".join(f"count(case when {kind} then 1 end)" for kind in kinds)
    found = session.rows(
        f"select n, {counts}, first(x order by length(x) desc, x) filter (not plain and (point or comma)),"
        f" max(x) filter ({kinds[4]}) from (select n, x, {fits} from ({cells})) group by n order by n"
    )
    return {columns[number]: _Tally(*tally) for number, *tally in found}


def _scale_of(wanted: ColumnType) -> int:
    return wanted.stored_digits[1] if wanted.family == "numeric" else 0 if wanted.family == "integer" else _ANY_SCALE


def _decimal_comma(tallies: Sequence[_Tally]) -> Literal["clear", "open", "no"]:
    """It would make each 1.234 a thousand times as much, so a few odd values must never decide for it."""
    commas = sum(t.witnesses for t in tallies if not is_lone(t.witnesses, t.plain) or t.either_comma)
    leans_to_point = any(t.point > t.comma and (t.point > 1 or t.either_point) for t in tallies)
    if not commas or commas < _CLEAR_MAJORITY * sum(t.point for t in tallies) or leans_to_point:
        return "no"
    changed = max(tally.either_point for tally in tallies)
    has_column_of_them = any(t.witnesses >= t.plain and t.witnesses > t.either_point for t in tallies)
    if commas >= _CLEAR_MAJORITY * changed or (has_column_of_them and commas * 2 >= changed):
        return "clear"
    return "open" if has_column_of_them or commas * _PLAIN_ENOUGH > changed else "no"


def _grouped_columns(tallies: dict[Column, _Tally]) -> Iterator[Detected]:
    points, commas = (sum(getattr(tally, kind) for tally in tallies.values()) for kind in ("point", "comma"))
    has_point = points > 0 and points >= _CLEAR_MAJORITY * commas
    is_usual = any(t.grouped > t.long and not is_lone(t.grouped, t.plain) for t in tallies.values())
    for column, tally in tallies.items():
        if not is_usual or tally.grouped <= tally.long or tally.comma > tally.grouped:
            continue
        is_whole = column.type.family == "integer" and tally.round_comma < tally.either_comma
        if tally.either_comma and not has_point and not is_whole:
            yield _ambiguous(column, tally.example, "comma")
        else:
            yield column.name, ValueFormat("."), _warning(column, f"groups its digits, as in {tally.example}", ".")


def _doubtful_integers(tallies: dict[Column, _Tally]) -> Iterator[Detected]:
    """Beside 2.500, 1.000 may be a thousand and not 1. Or the column has turned to fractions, so neither is assumed."""
    if any(tally.point or tally.grouped for tally in tallies.values()):
        return
    for column, tally in tallies.items():
        fractions = tally.either_point - tally.round_point
        is_usual = tally.round_point or (fractions > 1 and fractions * 2 > tally.plain)
        if (
            column.type.family == "integer"
            and fractions
            and is_usual
            and not (tally.long or is_lone(fractions, tally.plain))
        ):
            yield _ambiguous(column, tally.point_example, "point")


def _ambiguous(column: Column, example: str | None, mark: str) -> Detected:
    message = f"{column.name} has values like {example}, where the {mark} may group digits or mark decimals"
    remedy = f"""Say which at {column.position.file}: `read: {{decimal: "."}}` or `read: {{decimal: ","}}`."""
    finding = Finding("ambiguous", column.name, "block", message, None, remedy, position=column.position)
    return column.name, None, finding


def _comma_warning(column: Column, tally: _Tally) -> Finding | None:
    if tally.example:
        return _warning(column, f"was read with a decimal comma, as in {tally.example}", ",")
    if tally.either_point:
        return _warning(column, "was read with points between thousands, since the file has decimal commas", ",")
    return None


def _warning(column: Column, what: str, mark: str) -> Finding:
    remedy = f'To make that certain, add `read: {{decimal: "{mark}"}}` to {column.position.file}.'
    return Finding("spelling", column.name, "warn", f"{column.name} {what}", None, remedy, position=column.position)
