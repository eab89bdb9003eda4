"""A text table's delimiter and header, from its first lines."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from preflight.contract.model import MAX_COLUMNS, name_key
from preflight.sources.encoding import HEAD, is_sound, open_text, with_bytes_shown
from preflight.sources.header import Choice, Row, accept_header, choose_header
from preflight.sources.limits import MAX_RECORD, MAX_TITLE_ROWS, check_names, check_width, record_too_long
from preflight.sources.no_table import delimiter_named, refuse_without_names
from preflight.sources.reading import Reading
from preflight.sources.splitting import BLANKS, Splitter, lines_in, lines_taken_by
from preflight.sources.table import SEND_AGAIN, Unreadable
from preflight.text import shortened

_USUAL_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_SAMPLE = MAX_TITLE_ROWS + 20


class Layout(NamedTuple):
    delimiter: str
    header: Row
    body_line: int
    line_end: str  # the header's own
    is_spaced: bool  # a space follows every delimiter


class _Candidate(NamedTuple):
    delimiter: str
    rows: list[Row]
    choice: Choice

    @property
    def header(self) -> Row:
        return self.rows[self.choice.position]

    @property
    def rank(self) -> tuple[int, float, int, int]:
        """Declared names count most; then how many rows split as the header does."""
        width, below = self.header.width, self.rows[self.choice.position + 1 :]
        alike = sum(row.width <= width <= len(row.cells) for row in below) / len(below) if below else 1
        is_table = width > 1 and (alike > 0.8 or not self.choice.position)
        return self.choice.matches, 1 + round(alike, 1) if is_table else 0, width, -self.choice.position


def find_layout(reading: Reading) -> tuple[Layout, Reading]:
    first_line, lines, announced = _first_lines(reading)
    delimiter = reading.options.delimiter or announced
    chosen = _best_candidate(reading, lines, first_line, delimiter or _USUAL_DELIMITERS)
    header = chosen.header
    check_width(header.width)
    record = next(Splitter(chosen.delimiter).records(lines[header.line - first_line :], header.line))[1]
    if reading.families and not chosen.choice.matches:
        next(Splitter(chosen.delimiter).records(lines, first_line))  # raises if an unclosed quote hid the header
        refuse_without_names(reading, chosen.rows, chosen.choice.position, record, chosen.delimiter)
    reading = accept_header(chosen.rows, chosen.choice, reading)
    if not is_sound(record):
        raise Unreadable(
            f"the header is not valid UTF-8: {shortened(with_bytes_shown(record))}",
            "Set `read.encoding` to the encoding in which the file was saved.",
        )
    check_names([cell for cell in header.cells if cell.strip()])
    if not delimiter and len(header.cells) == 1:
        # Nothing says what parts the cells. In a lone column of numbers or dates, a comma is part of the value.
        delimiter = "," if reading.families.get(name_key(header.cells[0])) == "text" else _NO_DELIMITER
    last_line = header.line + lines_taken_by(record) - 1
    ending = lines[last_line - first_line]
    line_end = ending[len(ending.rstrip("\r\n")) :]
    if is_spaced := not delimiter and _is_spaced(chosen):
        header = Row(header.line, [header.cells[0], *(cell.removeprefix(" ") for cell in header.cells[1:])])
        reading = reading.noting(
            f"a space follows every {delimiter_named(chosen.delimiter)}, and was read as part of the delimiter",
            f"If the spaces belong to the values, set `read: {{delimiter: {delimiter_named(chosen.delimiter)}}}`.",
        )
    return Layout(delimiter or chosen.delimiter, header, last_line + 1, line_end, is_spaced), reading


def _is_spaced(chosen: _Candidate) -> bool:
    """Like `a, b`, in the header and below it. The space before a quoted cell has gone already."""
    cells = [cell for row in chosen.rows[chosen.choice.position + 1 :] for cell in row.cells[1:] if cell]
    spaced = sum(cell.startswith(" ") for cell in cells)
    is_quoted = sum(not cell.startswith(" ") and (chosen.delimiter in cell or '"' in cell) for cell in cells)
    names = chosen.header.cells[1 : chosen.header.width]
    return spaced > 0 and spaced + is_quoted == len(cells) and all(name.startswith(" ") for name in names)


def _first_lines(reading: Reading) -> tuple[int, list[str], str | None]:
    """The number of the first line that may be the header, the lines from there, and what a `sep=` line announces."""
    skipped, lines, size, announced = reading.options.skip_rows or 0, list[str](), 0, None
    with open_text(reading.path) as file:
        for number, line in enumerate(lines_in(file), 1):
            if len(line) > MAX_RECORD:
                raise record_too_long(number)
            if number == 1 and (found := re.fullmatch(r'(?i)("?)sep=([^"\r\n])\1[,;\s]*', line[:HEAD])):
                announced, skipped = found[2], max(skipped, 1)
            if number > skipped and not lines and not line.strip():
                skipped = number
            if number > skipped:
                lines.append(line)
                size += len(line)
            if len(lines) >= 10 * _SAMPLE or size > MAX_RECORD or (size > 4 * HEAD and len(lines) > _SAMPLE):
                break
    return skipped + 1, lines, announced


def _best_candidate(reading: Reading, lines: list[str], first_line: int, delimiters: str) -> _Candidate:
    candidates = []
    text = "".join(lines[:_SAMPLE])
    for delimiter in [mark for mark in delimiters if mark in text] or delimiters[0]:
        found = _rows(Splitter(delimiter), lines, first_line)
        if not (rows := list(islice(found, 1))):
            continue
        matches = rows[0].matches(reading.families)
        is_all_declared = matches == len(rows[0].cells) > 1 and matches * 2 > len(reading.families)
        if is_all_declared and rows[0].line == first_line and not rows[0].cells[1].startswith(" "):
            return _Candidate(delimiter, rows, Choice(0, matches))
        rows += islice(found, _SAMPLE)
        candidates.append(_Candidate(delimiter, rows, choose_header(rows, reading)))
    if not candidates or not text.strip(BLANKS + delimiters + "\r\n"):
        if reading.options.skip_rows:
            raise Unreadable("the file has no header below the lines that are skipped", "Check `read.skip_rows`.")
        raise Unreadable("the file is empty: it has not even a header", SEND_AGAIN)
    best, *others = sorted(candidates, key=lambda candidate: candidate.rank, reverse=True)
    if others and others[0].rank == best.rank and best.header.width > 1:
        one, other = map(delimiter_named, (best.delimiter, others[0].delimiter))
        raise Unreadable(
            f"the columns may be separated by {one} or by {other}",
            "Set `read.delimiter` to the one that is meant.",
            "ambiguous",
        )
    if best.choice.position and not best.choice.matches and not best.rank[1]:
        return _Candidate(best.delimiter, best.rows, Choice(0, 0))  # one column, in which some values have the mark
    return best


def _rows(splitter: Splitter, lines: list[str], first_line: int) -> Iterator[Row]:
    """A line whose quotes do not add up is taken as one cell: it may be a title, or split by another delimiter."""
    position = 0
    for _ in range(_SAMPLE):
        try:
            for line, record in splitter.records(islice(lines, position, None), first_line + position):
                position = line - first_line + lines_taken_by(record)
                cells = splitter.cells(record) or [record]
                if "".join(cells).strip().strip(BLANKS):
                    # Too wide is refused later, if it is the header. Until then it must not cost much.
                    yield Row(line, cells if len(cells) <= MAX_COLUMNS else _clipped(cells))
            return
        except Unreadable:
            yield Row(first_line + position, [lines[position].rstrip("\r\n")])
            position += 1


def _clipped(cells: list[str]) -> list[str]:
    beyond = next(filter(str.strip, islice(cells, MAX_COLUMNS, None)), "")
    return [*cells[:MAX_COLUMNS], beyond]
