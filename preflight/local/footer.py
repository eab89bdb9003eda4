"""Compares the totals and the row count that a file's footer states with the rows above it."""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Context, Decimal
from itertools import accumulate

from preflight.contract.model import Contract, Footer
from preflight.findings import Finding, Outcome
from preflight.local.scan import Scan
from preflight.schema.columns import Column
from preflight.schema.types import ColumnType
from preflight.schema.values import show_value
from preflight.sources.table import FooterRow
from preflight.sql.convert import PLAIN, ValueFormat, from_text
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_text
from preflight.sql.session import Session
from preflight.text import plural, shortened

CHECK = "footer"
_REMEDY = "Rows were lost or changed on the way, or the footer is wrong. Ask for the file to be sent again."


def footer_findings(session: Session, contract: Contract, scan: Scan) -> Iterator[Finding]:
    """Rows that are replayed from the quarantine have no footer: theirs was compared when the file was read."""
    declared, table = contract.read.footer, scan.table
    if not isinstance(declared, Footer) or table.rows is None:
        return

    def finding(subject: str | None, action: Outcome, message: str, remedy: str | None = None) -> Finding:
        return Finding(CHECK, subject, action, message, remedy=remedy, position=contract.position_of("read"))

    if len(table.footers) < max(1, len(table.parts)):
        yield finding(None, "skipped", "the footer was not checked: only text tables and Excel sheets have one")
    for footer, fields, (before, last) in _placed(scan) if declared.totals or declared.count else ():
        cells = dict(zip(fields, footer.cells, strict=False))
        where = f"the footer on line {footer.line:,}" + (f" of {footer.part}" if footer.part else "")
        for name in dict.fromkeys(filter(None, (*declared.totals, declared.count))):
            own = [match.field for match in scan.layout.matches.get(name, ()) if match.field in cells]
            if not own or name in scan.unusable:
                why = scan.unusable.get(name, "is missing")
                yield finding(name, "skipped", f"{where} was not checked: {name} {why}")
                continue
            field = next((field for field in own if cells[field].strip()), own[0])
            text = _text(cells[field], table.fields[field].kind).removeprefix(declared.starts_with).strip(" :")
            gives = f"{where} gives {shortened(text) or 'nothing'}"
            if name == declared.count and _count_in(text) != last - before:
                yield finding(name, "block", f"{gives} as the row count, but there are {last - before:,}", _REMEDY)
            elif name in declared.totals:
                rows = (
                    f"from ({table.numbered}) where _row > {before} and _row <= {last}" if table.parts else table.rows
                )
                is_bare = table.fields[field].kind == "json" and not cells[field].startswith('"')
                if wrong := _wrong_total(session, scan, contract.by_name[name], own, rows, text, is_bare=is_bare):
                    yield finding(name, "block", f"{gives} as the total of {name}, but {wrong}", _REMEDY)


def _placed(scan: Scan) -> Iterator[tuple[FooterRow, Sequence[int], tuple[int, int]]]:
    """Each footer, with the fields and the range of rows that it is for."""
    table = scan.table
    if not table.parts:
        yield from ((footer, range(len(table.fields)), (0, scan.bitmap.total)) for footer in table.footers)
        return
    ends = list(accumulate((part.count_rows() for part in table.parts), initial=0))
    footers = {footer.part: footer for footer in table.footers}
    for number, part in enumerate(table.parts):
        if part.label in footers:
            yield footers[part.label], part.fields, (ends[number], ends[number + 1])


def _text(cell: str, kind: str) -> str:
    return (str(json.loads(cell)) if kind == "json" and cell.startswith('"') else cell).strip()


def _count_in(text: str) -> int | None:
    found = re.fullmatch(r"\D*([0-9]{1,18}|[0-9]{1,3}(?:[,. '][0-9]{3}){1,5})(?:[.,]00?)?\D*", text)
    return int(re.sub(r"\D", "", found[1])) if found else None


def _wrong_total(
    session: Session, scan: Scan, column: Column, fields: Sequence[int], rows: str, stated: str, *, is_bare: bool
) -> str | None:
    """Values are read in a wider type than their column's: a total may not fit it, and neither may a held row."""
    projection, is_float = scan.projection, column.type.family == "float"
    scale = max(9, column.type.stored_digits[1]) if column.type.family == "numeric" else 9
    wide = ColumnType("float") if is_float else ColumnType("numeric", precision=38, scale=scale)
    own_format = projection.formats.get(column.name, PLAIN)
    value = f"coalesce({', '.join(projection.converted(field, wide, own_format) for field in fields)})"
    is_filled = " or ".join(f"not {projection.is_empty(field)}" for field in fields)
    is_unread = f"v is null and ({is_filled})" + " or _malformed is not null" * scan.table.has_malformed
    # A total is often the only number that is large enough to have its digits grouped.
    total_format = PLAIN if is_bare else ValueFormat(own_format.decimal or ".")
    total, found, size, unread = session.rows(
        f"select {from_text(DUCKDB, quote_text(stated.replace(chr(0), ' ')), wide, total_format)}, coalesce(sum(v), 0),"
        f" coalesce(sum(abs(v::double)), 0), count(*) filter ({is_unread})"
        f" from (select *, {value} as v from {projection.over(rows, with_cells=False)})"
    )[0]
    if total is not None and abs(total - found) <= (size * 1e-12 if is_float else 0):
        return None
    shown = show_value(Decimal(f"{found:.15g}") if is_float else found.normalize(Context(prec=38)))
    return f"the rows add up to {shown}" + (f", less {plural(unread, 'row')} that cannot be read" if unread else "")
