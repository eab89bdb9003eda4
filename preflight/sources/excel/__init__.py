"""An Excel workbook: which sheet, where its header is, and its rows."""

import json
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice, takewhile
from typing import TYPE_CHECKING, NamedTuple

from preflight.schema.columns import name_key
from preflight.sources.excel.cells import Cell, cell_json, cell_text, error_json
from preflight.sources.footer import footer_start
from preflight.sources.header import (
    Choice,
    Row,
    accept_header,
    choose_header,
    column_name,
    implied_header,
    joining_mark,
)
from preflight.sources.limits import MAX_TITLE_ROWS
from preflight.sources.parts import read_parts
from preflight.sources.scans import Cells
from preflight.sources.source import Source
from preflight.sources.table import SEND_AGAIN, FooterRow, RawTable, Unreadable
from preflight.text import listed, shortened, suggest

if TYPE_CHECKING:
    from preflight.sources.excel.workbook import Workbook

# What openpyxl lets through from a workbook with a part that is missing or broken. XML errors are SyntaxErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, SyntaxError, RuntimeError)


class _Sheet(NamedTuple):
    name: str
    rows: list[Row]
    choice: Choice

    def fit(self, source: Source) -> int:
        """How many declared names it has. With no contract, only a table can be told from a column of notes."""
        return self.choice.matches if source.columns else int(max(row.filled for row in self.rows) > 1)


def recognises(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04")


def read(source: Source) -> RawTable:
    from preflight.sources.excel.workbook import opened

    try:
        # Its warnings are on styles and extensions, which do not bear on values.
        with warnings.catch_warnings(action="ignore"), opened(source) as book:
            declared = source.options.sheet
            if not isinstance(declared, tuple):
                return _read_sheet(book, declared, source)
            labelled = ((name, source) for name in declared)
            return read_parts(labelled, partial(_read_sheet, book), source.session)
    except _DAMAGE as error:
        cause = "cut short" if "not a zip" in str(error) else f"corrupt ({shortened(str(error), 100)})"
        raise Unreadable(f"the Excel file is {cause}", SEND_AGAIN) from error


def _choose_sheet(book: "Workbook", declared: str | None, source: Source) -> tuple[_Sheet, Source]:
    names = book.visible
    if declared is not None:
        names = [title for title in book.titles if title.strip().casefold() == declared.strip().casefold()][:1]
        if not names:
            remedy = f"Check `read.sheet`. {suggest(declared, book.titles)}"
            raise Unreadable(f"the workbook has no sheet {declared}", remedy)
    sheets = [sheet for name in names if (sheet := _first_rows(book, name, source))]
    if not sheets:
        raise Unreadable(f"the {'sheet' if declared else 'workbook'} is empty: it has not even a header", SEND_AGAIN)
    best, *others = sorted(sheets, key=lambda sheet: sheet.fit(source), reverse=True)
    if not others:
        return best, source
    # A sheet with most of the same columns may hold more of the rows.
    if rivals := [sheet.name for sheet in others if sheet.fit(source) >= best.fit(source) * 2 / 3]:
        raise Unreadable(
            f"the data could be on the sheet {listed([best.name, *rivals], 'or', most=8)}",
            "Set `read.sheet` to the one that is meant, or to a list of those that are.",
            "ambiguous",
        )
    return best, source.with_notice(
        f"the sheet {best.name} was read, and not {listed([sheet.name for sheet in others], 'or', most=8)}",
        f"To expect that, set `read: {{sheet: {json.dumps(best.name, ensure_ascii=False)}}}`.",
    )


def _first_rows(book: "Workbook", name: str, source: Source) -> _Sheet | None:
    every = (_as_text(number, cells) for number, cells in book.rows(name) if number > (source.options.skip_rows or 0))
    rows = list(islice((row for row in every if row.cells), MAX_TITLE_ROWS + 20))
    if not rows:
        return None
    width = max(len(row.cells) for row in rows)
    rows = [Row(row.line, row.cells + [""] * (width - len(row.cells))) for row in rows]
    return _Sheet(name, rows, choose_header(rows, source) if source.options.has_header else Choice(0, 0))


def _as_text(number: int, cells: dict[int, Cell]) -> Row:
    texts = {position: text for position, cell in cells.items() if (text := cell_text(cell))}
    return Row(number, [texts.get(position, "") for position in range(max(texts, default=-1) + 1)])


def _refuse_unsplit_text(sheet: _Sheet, source: Source) -> None:
    """Excel opens a CSV file whose delimiter it does not expect as one column."""
    first = sheet.rows[0].cells[0]
    if not sheet.choice.matches and joining_mark(first, source):
        raise Unreadable(
            f"the sheet has whole lines of text in its first column, such as {shortened(first)}",
            "Ask for the text file itself, or split the column with Excel's Text to Columns.",
        )


def _read_sheet(book: "Workbook", declared: str | None, source: Source) -> RawTable:
    sheet, source = _choose_sheet(book, declared, source)
    if source.options.has_header:
        _refuse_unsplit_text(sheet, source)
        header, source = sheet.rows[sheet.choice.position], accept_header(sheet.rows, sheet.choice, source, "row")
    else:
        header = implied_header(sheet.rows, source)
    used = {position for position, name in enumerate(header.cells) if name.strip()}
    types = dict(enumerate(source.types.get(name_key(name)) for name in header.cells))
    calculated = _calculated_columns(book, sheet.name, header.line) if book.awaits_calculation else None

    def values_of(cells: dict[int, Cell]) -> list[str]:
        values = [""] * (max(cells, default=-1) + 1)
        for position, cell in cells.items():
            if cell.is_formula and cell.value == 0 and calculated is not None and position not in calculated():
                values[position] = error_json("a formula that was never calculated")
            else:
                values[position] = cell_json(cell, types.get(position), source.options.null_values)
        while values and not values[-1]:
            values.pop()
        return values

    def body() -> Iterator[tuple[int, list[str]]]:
        below = ((number, values_of(cells)) for number, cells in book.rows(sheet.name) if number > header.line)
        return (row for row in below if row[1])

    footer = source.options.footer
    end = FooterRow(*footer_start(body(), footer, _first_cell)) if footer else None

    def rows() -> Iterator[tuple[int, list[str] | str]]:
        for number, values in takewhile(lambda row: not end or row[0] < end.line, body()):
            if len(values) > len(header.cells) and not source.options.has_header:
                yield number, json.dumps(",".join(values))
            else:
                used.update(position for position, value in enumerate(values) if value)
                yield number, values

    cells = Cells(source)
    cells.write(rows())
    padded, positions = header.cells + [""] * (max(used) + 1), sorted(used)
    names = source.distinct_names([column_name(padded, position) for position in positions])
    table = cells.table(dict(zip(positions, names, strict=True)))
    return replace(table, footers=(end.under(positions),)) if end and not isinstance(footer, int) else table


def _first_cell(row: tuple[int, list[str]]) -> str:
    value = next(filter(None, row[1]))
    return str(json.loads(value)) if value.startswith('"') else value


def _calculated_columns(book: "Workbook", name: str, header: int) -> Callable[[], set[int]]:
    """A library that cannot calculate saves 0 as each result, and asks Excel to calculate when the file opens.

    Where a column has other results too, its writer supplied them. That takes a pass, so it is found only on demand.
    """
    rows = (cells for number, cells in book.rows(name) if number > header)
    return cache(lambda: {n for cells in rows for n, cell in cells.items() if cell.is_formula and cell.value})
