"""Fetches the first few offending values of each test. The batch is read again only as far as the last of them."""

import re
from collections.abc import Hashable

import duckdb

from preflight.findings import Example
from preflight.local.scan import Filled, Scan
from preflight.local.task import Task
from preflight.rules.base import Context, RowRule, Rule
from preflight.rules.implied import AliasConflict
from preflight.rules.nested import Inside
from preflight.sources.parts import parts_of
from preflight.sql.dialects.base import SPACES
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.session import Session, reason_of
from preflight.text import shortened

_LONGEST = 200
_MAY_RAISE = re.compile(r"[-+*/%']|\w\(")  # anything but comparisons


def examples_of(session: Session, scan: Scan, tests: list[Hashable]) -> dict[Hashable, tuple[Example, ...]]:
    if not tests:
        return {}
    firsts = {test: scan.bitmap.first_rows[test] for test in tests}
    wanted = sorted({row for rows in firsts.values() for row in rows})
    parts = {test: _parts(scan, test) for test in tests}
    places = {sql: place for place, sql in enumerate({sql for named in parts.values() for sql in named.values()}, 1)}
    rows = scan.projection.over(_only(scan, wanted), with_cells=False)
    outputs = ", ".join(["_row", *(f"left({sql}, {_LONGEST + 1})" for sql in places)])
    found = {row[0]: row for row in session.rows(f"select {outputs} from {rows}")}
    lines, parts_at = scan.table.lines_of(wanted), parts_of(scan.table.parts, wanted)

    def example(test: Hashable, row: int) -> Example:
        values = {name: found[row][places[sql]] if row in found else None for name, sql in parts[test].items()}
        named = ", ".join(f"{name}={value or ''}" for name, value in values.items())
        value = named if len(values) > 1 else next(iter(values.values()), None)
        shown = shortened(value, _LONGEST) if value and value.strip(SPACES) else None
        return Example(row, shown, lines.get(row), parts_at.get(row))

    return {test: tuple(example(test, row) for row in firsts[test]) for test in tests}


def error_raised(task: Task, scan: Scan, rule: RowRule) -> str | None:
    """What the condition raised on the first rows that break it, if it did."""
    contract = task.contract
    expression = expression_of(rule.own_sql, contract)
    reads_text = any(contract.by_name[name].type.family == "text" for name in expression.names("column"))
    if not (reads_text or _MAY_RAISE.search(expression.template)):
        return None
    condition = task.context(scan.projection.cells).expression(rule.own_sql)
    rows = scan.projection.over(_only(scan, scan.bitmap.first_rows[rule]))
    try:
        task.session.rows(f"select case when {condition} then 1 end from {rows}")
    except (duckdb.DataError, duckdb.InvalidInputException) as error:
        return shortened(reason_of(error), _LONGEST)
    return None


def _only(scan: Scan, rows: list[int]) -> str:
    head = f"from ({scan.table.numbered}) limit {rows[-1]}" if scan.table.rows else scan.table.numbered
    return f"from ({head}) where _row in (select unnest({rows}))"


def _shown(scan: Scan, column: str) -> str:
    matches = scan.layout.matches.get(column, ())
    return scan.projection.as_text(matches[0].field) if len(matches) == 1 else scan.projection.shown(column)


def _parts(scan: Scan, test: Hashable) -> dict[str, str]:
    """The SQL of each value that an example shows, by name."""
    projection = scan.projection
    if isinstance(test, AliasConflict):
        return {match.name: projection.as_text(match.field) for match in scan.layout.matches[test.columns[0]]}
    if isinstance(test, Inside):
        return {"": test.example(Context(DUCKDB, projection.contract, {}, str, "null", None, projection.inner))}
    if isinstance(test, Rule):
        return {name: _shown(scan, name) for name in test.reads(projection.contract)}
    return {"": projection.as_text(test.field) if isinstance(test, Filled) else "_malformed"}
