"""An Excel workbook: which sheet, where its header is, and its rows."""

import json
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from preflight.errors import PreflightError
from preflight.schema.columns import name_key
from preflight.sources.excel.cells import cell_json, cell_text
from preflight.sources.header import Choice, Row, accept_header, choose_header, column_name, joining_mark
from preflight.sources.limits import MAX_TITLE_ROWS, check_names, check_unpacked_size
from preflight.sources.scans import Cells
from preflight.sources.source import Source
from preflight.sources.table import SEND_AGAIN, RawTable, Unreadable
from preflight.text import listed, shortened, suggest

# What openpyxl lets through from a workbook with a part that is missing or broken. XML errors are SyntaxErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, SyntaxError, RuntimeError)
_UNSAVED_FORMULA = re.compile(rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^<>]*/>)\s*(?!<(?:\w+:)?v>[^<]|\s)")


class _Sheet(NamedTuple):
    name: str
    rows: list[Row]
    choice: Choice


def recognises(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04")


def read(source: Source) -> RawTable:
    try:
        with warnings.catch_warnings(), ExitStack() as stack:
            warnings.simplefilter("ignore")  # on styles and extensions, which do not bear on values
            has_unsaved_formulas = _inspect(source)
            book = _open(source, stack, values=True)
            formulas = _open(source, stack, values=False) if has_unsaved_formulas else None
            sheet, source = _choose_sheet(book, source)
            _refuse_unsplit_text(sheet, source)
            source = accept_header(sheet.rows, sheet.choice, source, "row")
            return _read_sheet(source, sheet, book, formulas)
    except _DAMAGE as error:
        cause = "cut short" if "not a zip" in str(error) else f"corrupt ({shortened(str(error), 100)})"
        raise Unreadable(f"the Excel file is {cause}", SEND_AGAIN) from error


def _inspect(source: Source) -> bool:
    """Refuse what is not a sound workbook, and say whether a formula may have been saved without its result."""
    with zipfile.ZipFile(source.path) as archive:
        parts = archive.infolist()
        if any(part.header_offset < 0 for part in parts):
            raise zipfile.BadZipFile("some of its bytes are missing")
        if not any(part.filename == "[Content_Types].xml" for part in parts) or not any(
            re.search(r"workbook\w*\.xml$", part.filename) for part in parts
        ):
            raise Unreadable(
                "the file is a zip archive, but not an .xlsx workbook",
                "Unpack it and check the files inside, or save it as .xlsx or CSV.",
            )
        check_unpacked_size(sum(part.file_size for part in parts), source.size)
        found = False
        for part in parts:
            with archive.open(part) as file:  # reading to the end checks the part's checksum
                tail = b""
                while block := file.read(2**20):
                    found = found or _UNSAVED_FORMULA.search(tail + block) is not None
                    tail = block[-200:]
    return found


def _open(source: Source, stack: ExitStack, *, values: bool) -> Any:
    try:
        import openpyxl
    except ImportError:
        raise PreflightError("Reading Excel needs openpyxl. Run `pip install 'preflight-contracts[excel]'`.") from None
    file = stack.enter_context(source.path.open("rb"))  # given a path, openpyxl would insist on its suffix
    try:
        book = openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)
    except OSError as error:
        raise ValueError(error) from error
    return stack.enter_context(closing(book))


def _rows(book: Any, name: str) -> Iterator[Any]:
    book[name].reset_dimensions()  # some writers state too small a range, and rows outside it would be lost
    return iter(book[name].iter_rows())


def _choose_sheet(book: Any, source: Source) -> tuple[_Sheet, Source]:
    names = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if (declared := source.options.sheet) is not None:
        titles = [sheet.title for sheet in book.worksheets]
        names = [title for title in titles if title.strip().casefold() == declared.strip().casefold()][:1]
        if not names:
            raise Unreadable(
                f"the workbook has no sheet {declared}", f"Check `read.sheet`. {suggest(declared, titles)}"
            )
    sheets = [sheet for name in names if (sheet := _first_rows(book, name, source))]
    if not sheets:
        raise Unreadable(f"the {'sheet' if declared else 'workbook'} is empty: it has not even a header", SEND_AGAIN)
    best, *others = sorted(sheets, key=lambda sheet: sheet.choice.matches, reverse=True)
    if not others:
        return best, source
    # A sheet with most of the same columns may hold more of the rows.
    if rivals := [sheet.name for sheet in others if sheet.choice.matches >= best.choice.matches * 2 / 3]:
        raise Unreadable(
            f"the data could be on the sheet {listed([best.name, *rivals], 'or', most=8)}",
            "Set `read.sheet` to the one that is meant.",
            "ambiguous",
        )
    return best, source.with_notice(
        f"the sheet {best.name} was read, and not {listed([sheet.name for sheet in others], 'or', most=8)}",
        f"To expect that, set `read: {{sheet: {json.dumps(best.name, ensure_ascii=False)}}}`.",
    )


def _first_rows(book: Any, name: str, source: Source) -> _Sheet | None:
    numbered = islice(enumerate(_rows(book, name), 1), source.options.skip_rows or 0, None)
    every = (Row(number, [cell_text(cell) for cell in cells]) for number, cells in numbered)
    rows = list(islice((row for row in every if row.filled), MAX_TITLE_ROWS + 20))
    return _Sheet(name, rows, choose_header(rows, source)) if rows else None


def _refuse_unsplit_text(sheet: _Sheet, source: Source) -> None:
    """Excel opens a CSV file whose delimiter it does not expect as one column."""
    first = sheet.rows[0].cells[0]
    if not sheet.choice.matches and joining_mark(first, source):
        raise Unreadable(
            f"the sheet has whole lines of text in its first column, such as {shortened(first)}",
            "Ask for the text file itself, or split the column with Excel's Text to Columns.",
        )


def _read_sheet(source: Source, sheet: _Sheet, book: Any, formulas: Any) -> RawTable:
    header = sheet.rows[sheet.choice.position]
    families = [source.families.get(name_key(name)) for name in header.cells]
    used = {position for position, name in enumerate(header.cells) if name.strip()}
    check_names([header.cells[position] for position in used])
    null_values = source.options.null_values

    def rows() -> Iterator[tuple[int, list[str]]]:
        written = _rows(formulas, sheet.name) if formulas else repeat(())
        pairs = enumerate(zip(_rows(book, sheet.name), written, strict=False), 1)
        for number, (saved, typed) in islice(pairs, header.line, None):
            aligned = zip(saved, chain(typed, repeat(None)), chain(families, repeat(None)), strict=False)
            values = [cell_json(cell, formula, family, null_values) for cell, formula, family in aligned]
            if filled := [position for position, value in enumerate(values) if value]:
                used.update(filled)
                yield number, values[: filled[-1] + 1]

    cells = Cells(source)
    cells.write(rows())
    padded = header.cells + [""] * (max(used) + 1)
    names = {position: column_name(padded, position) for position in sorted(used)}
    check_names(list(names.values()))
    return cells.table(names)
