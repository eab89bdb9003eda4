"""Which of a table's first rows is its header, for text and for Excel."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from preflight.schema.columns import name_key
from preflight.sources.source import Source
from preflight.sources.table import Unreadable
from preflight.text import plural, shortened

_NUMBER_OR_DATE = re.compile(r"[-+(]?[0-9][0-9 .,:/TZ+%)-]*")
_PERIOD = re.compile(r"(19|20)[0-9]{2}($|[-/][0-9])|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}")
_NEVER_A_NAME = re.compile(r"(?i)[\w.+-]+@[\w-]+(\.[\w-]+)+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TOO_MANY_FOR_A_TITLE = 3


class Row(NamedTuple):
    """A row that is not blank. `line` is its first line, or its number in a sheet."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def width(self) -> int:
        """Cells up to the last that is filled."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)

    @property
    def numbers(self) -> list[int]:
        return [n for n, cell in enumerate(self.cells) if _NUMBER_OR_DATE.fullmatch(cell.strip())]

    @property
    def is_label(self) -> bool:
        """Like `Exported:,2026-01-22`, or a comment."""
        return self.cells[0].strip().endswith(":") or self.cells[0].startswith("# ")

    def matches(self, declared: Container[str]) -> int:
        return sum(key in declared for key in {name_key(cell) for cell in self.cells})


class NoHeader(Unreadable):
    """The first row holds values."""


class Choice(NamedTuple):
    position: int
    matches: int  # how many of its cells the contract declares


def choose_header(rows: Sequence[Row], source: Source) -> Choice:
    """The first row that has the contract's names; failing that, the first that is as wide as the table."""
    declared = source.families
    first = Choice(0, rows[0].matches(declared))
    if source.options.skip_rows is not None or (first.matches > 1 and first.matches * 2 > len(declared)):
        return first
    counts = [row.matches(declared) for row in rows] if declared else [0]
    most = max(counts)
    best = rows[counts.index(most)]
    # One match in a wide row may be a value that happens to be a column's name.
    if most > 1 or (most == 1 and (best is rows[0] or best.filled == 1)):
        for position, count in enumerate(counts):
            if count == most or (count and rows[position].filled >= best.filled):
                return Choice(position, count)
    position = _first_as_wide_as_the_table(rows)
    return Choice(position, rows[position].matches(declared))


def accept_header(rows: Sequence[Row], choice: Choice, source: Source, unit: str = "line") -> Source:
    """Refuse a choice that could lose rows, and note the titles that it leaves out."""
    header, below = rows[choice.position], rows[choice.position + 1 :]
    is_declared = source.options.header is True  # as where the names are years
    if not (choice.matches or is_declared) and _holds_values(header, below, has_contract=bool(source.columns)):
        raise NoHeader(
            f"the file has no header: {unit} {header.line} holds values ({_shown(header)}), not the columns' names",
            "If the columns come in the contract's order, set `read: {header: false}`. "
            "If the header is further down, set `read.skip_rows`.",
            unquoted=f"the file has no header: {unit} {header.line} holds values, not the columns' names",
        )
    if not choice.position:
        return source
    setting = f"`read: {{skip_rows: {header.line - 1}}}`"
    if _has_data_above(rows, choice.position):
        raise Unreadable(
            f"{unit} {header.line} looks like the header, but what stands above it looks like data",
            f"If nothing above it is data, set {setting}. If it is, ask for a file that starts with its header.",
            "ambiguous",
        )
    return source.with_notice(
        f"the header is on {unit} {header.line}; {plural(choice.position, unit)} above it "
        f"{'was' if choice.position == 1 else 'were'} left out as a title ({_shown(rows[0])})",
        f"To expect that, set {setting}.",
    )


def implied_header(rows: Sequence[Row], source: Source) -> Row:
    """For a table with no header: the contract's columns, or else as many as most rows have."""
    names = [column.name for column in source.columns]
    return Row(rows[0].line - 1, names or [f"column_{n + 1}" for n in range(usual_length(rows)[0])])


def usual_length(rows: Sequence[Row]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it."""
    length, count = Counter(len(row.cells) for row in rows).most_common(1)[0]
    return length, count / len(rows)


def column_name(cells: Sequence[str], position: int) -> str:
    """A column that has values and no name is called by its place."""
    return cells[position] if cells[position].strip() else f"column {position + 1}"


def _holds_values(first: Row, below: Sequence[Row], *, has_contract: bool) -> bool:
    """Whether a row has numbers just where the rows below it do. With no contract, `country,2024,2025` is a header."""
    numbers = first.numbers
    if has_contract and (not below or numbers == below[0].numbers):
        return bool(numbers)
    if not has_contract and any(_NEVER_A_NAME.fullmatch(cell.strip()) for cell in first.cells):
        return True
    pairs = [(cell.strip(), n) for row in below[:20] for n, cell in enumerate(row.cells) if cell.strip()]
    worded = {n for cell, n in pairs if not _NUMBER_OR_DATE.fullmatch(cell)}
    numeric = {n for _, n in pairs} - worded
    names_a_number = any(cell.strip() for n, cell in enumerate(first.cells) if n in numeric and n not in numbers)
    if has_contract or names_a_number or not numeric.intersection(numbers):
        return False
    return not _is_series([first.cells[n].strip() for n in numbers], [cell for cell, n in pairs if n in numbers])


def _is_series(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Years, dates or 0, 1, 2 across the top of a table whose values are something else."""
    if len(cells) > 1 and cells == [str(n) for n in range(len(cells))]:
        return below[: len(cells)] != cells
    return all(map(_PERIOD.match, cells)) and sum(1 for cell in below if _PERIOD.match(cell)) * 2 < len(below)


def _first_as_wide_as_the_table(rows: Sequence[Row]) -> int:
    usual = sorted(row.filled for row in rows)[len(rows) * 3 // 4]
    for position, row in enumerate(rows):
        if _is_wide_title(rows, position):
            continue
        if row.filled > usual / 2 and (
            (row.filled >= usual and not row.is_label) or not _is_followed_by_names(rows, position)
        ):
            return 0 if row.numbers and len(row.numbers) == row.filled else position
    return 0


def _is_wide_title(rows: Sequence[Row], position: int) -> bool:
    """A title with delimiters in it: no row below is as wide, and the next is words above numbers."""
    below = rows[position + 1 :]
    if len(below) < 2 or rows[position].width <= max(row.width for row in below):
        return False
    is_padded = any(len(row.cells) == len(rows[position].cells) for row in below)
    names = below[0]
    return (
        not is_padded
        and not names.numbers
        and names.filled == names.width == below[1].width
        and all(row.numbers for row in below[1:4])
    )


def _is_followed_by_names(rows: Sequence[Row], position: int) -> bool:
    """Whether the next row is a likelier header: all words, above rows that are not."""
    following = rows[position + 1 : position + 3]
    if len(following) < 2:
        return False
    is_lesser = following[0].width > rows[position].width or rows[position].is_label
    return is_lesser and not following[0].numbers and bool(following[1].numbers)


def _has_data_above(rows: Sequence[Row], position: int) -> bool:
    header = rows[position]
    alike = [row for row in rows[:position] if row.width == header.width and row.filled * 2 > header.filled]
    if not alike or alike[-1].line != header.line - 1 or alike[-1].is_label:
        return False
    numbers = [row.numbers for row in rows[position + 1 : position + 4]]
    if alike[-1].numbers and (alike[-1].numbers in numbers or not numbers):
        return True
    return len(alike) >= _TOO_MANY_FOR_A_TITLE and not any(numbers)


def _shown(row: Row) -> str:
    return shortened(", ".join(cell.strip() for cell in row.cells[:30] if cell.strip()), 50)


def joining_mark(text: str, source: Source) -> str | None:
    """The character that stands between declared names in one cell."""
    text = text[: 2**16].replace('"', "")
    marks = list(dict.fromkeys(re.findall(r"[^\w\r\n]", text)))[:50]
    return next((mark for mark in marks if Row(0, text.split(mark)).matches(source.families) > 1), None)
