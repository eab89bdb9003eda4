"""Fetches the first few offending values of each test. The batch is read again only as far as the last of them."""

from collections.abc import Hashable

from preflight.checking.report import Example
from preflight.checking.scan import Filled, Scan
from preflight.contract.rules import AliasConflict, Rule
from preflight.sql.conditions import columns_read
from preflight.sql.dialect import SPACES
from preflight.sql.session import Session
from preflight.wording import shortened

_LONGEST = 200


def examples_of(session: Session, scan: Scan, tests: list[Hashable]) -> dict[Hashable, tuple[Example, ...]]:
    if not tests:
        return {}
    firsts = {test: scan.marks.first_rows[test] for test in tests}
    wanted = sorted({row for rows in firsts.values() for row in rows})
    parts = {test: _parts(scan, test) for test in tests}
    places = {sql: place for place, sql in enumerate({sql for named in parts.values() for sql in named.values()}, 1)}
    head = f"from ({scan.table.numbered}) limit {wanted[-1]}" if scan.table.rows else scan.table.numbered
    rows = scan.projection.over(f"from ({head}) where _row in (select unnest({wanted}))", with_cells=False)
    outputs = ", ".join(["_row", *(f"left({sql}, {_LONGEST + 1})" for sql in places)])
    found = {row[0]: row for row in session.rows(f"select {outputs} from {rows}")}
    lines = scan.table.lines_of(wanted)

    def example(test: Hashable, row: int) -> Example:
        values = {name: found[row][places[sql]] if row in found else None for name, sql in parts[test].items()}
        named = ", ".join(f"{name}={value or ''}" for name, value in values.items())
        value = named if len(values) > 1 else next(iter(values.values()), None)
        return Example(row, shortened(value, _LONGEST) if value and value.strip(SPACES) else None, lines.get(row))

    return {test: tuple(example(test, row) for row in firsts[test]) for test in tests}


def _shown(scan: Scan, column: str) -> str:
    matches = scan.layout.matches.get(column, ())
    return scan.projection.as_text(matches[0].field) if len(matches) == 1 else scan.projection.shown(column)


def _parts(scan: Scan, test: Hashable) -> dict[str, str]:
    """The SQL of each value that an example shows, by name."""
    projection = scan.projection
    if isinstance(test, AliasConflict):
        return {match.name: projection.as_text(match.field) for match in scan.layout.matches[test.columns[0]]}
    if isinstance(test, Rule):
        return {name: _shown(scan, name) for name in columns_read(test, projection.contract)}
    return {"": projection.as_text(test.field) if isinstance(test, Filled) else "_malformed"}
