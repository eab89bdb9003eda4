"""A text table's lines as records and cells, split as DuckDB splits them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import TextIO

from preflight.sources.encoding import open_text
from preflight.sources.limits import MAX_RECORD, record_too_long
from preflight.sources.table import Unreadable

BLANKS = " \t\x1a"  # the last is the end-of-file mark that some DOS tools still write
_INSIDE_QUOTES = r'[^"]*+(?:""[^"]*+)*+'
_STILL_QUOTED = re.compile(_INSIDE_QUOTES)
_NEITHER_QUOTE_NOR_LINE_END = bytes(set(range(256)) - set(b'"\r\n'))


def lines_taken_by(record: str) -> int:
    return 1 + record.count("\n") + record.count("\r") - record.count("\r\n")


class Splitter:
    """Without `quoting`, each line is a record."""

    def __init__(self, delimiter: str, *, quoting: bool = True) -> None:
        self.delimiter, self.quoting = delimiter, quoting
        mark, space = re.escape(delimiter), "" if delimiter == " " else " "
        before, after = (" ?", " *+") if space else ("", "")
        self._cell = cell = f'(?:{before}"{_INSIDE_QUOTES}"{after}|(?!{before}")[^{mark}]*+)'
        self._whole = re.compile(f"(?:{cell}{mark})*+{cell}")
        self._left_open = re.compile(f'(?:{cell}{mark})*+{before}"{_INSIDE_QUOTES}')
        self._cells = re.compile(f'(?:{before}"({_INSIDE_QUOTES})"{after}|([^{mark}]*+)){mark}')
        self._blank = BLANKS + delimiter
        self._blank_line = re.compile(f'\n[{re.escape(self._blank)}"]*+[\r\n]')

    def cells(self, record: str) -> list[str] | None:
        """None if text follows a closing quote."""
        if '"' not in record:
            return record.split(self.delimiter)
        if not self._whole.fullmatch(record):
            return None
        return [bare or quoted.replace('""', '"') for quoted, bare in self._cells.findall(record + self.delimiter)]

    def pattern_for(self, width: int) -> re.Pattern[str]:
        """Matches a record of exactly so many cells."""
        return re.compile(f"(?:{self._cell}{re.escape(self.delimiter)}){{{width - 1}}}+{self._cell}")

    def records(self, lines: Iterable[str], first_line: int = 1) -> Iterator[tuple[int, str]]:
        """Each record's first line and its text, blank ones too. A quote that leaves a record's end in doubt raises."""
        numbered = enumerate(lines, first_line)
        for number, line in numbered:
            if len(line) > MAX_RECORD:
                raise record_too_long(number)
            record = line.rstrip("\r\n")
            if self.quoting and '"' in record and not self._whole.fullmatch(record):
                if self._left_open.fullmatch(record):
                    record = self._completed(number, line, numbered)
                elif record.count('"') % 2:
                    raise _unclosed_quote(number, record)
            yield number, record

    def is_row(self, record: str, width: int) -> bool:
        """Whether a record is more than blanks. In a table of one column, `""` is how an empty value is written."""
        if record.strip(self._blank + '"'):
            return True
        if '"' not in record:
            return False
        cells = self.cells(record)
        return cells is None or bool("".join(cells).strip(BLANKS)) or (width == 1 and '""' in record[:3])

    def lines_of(self, path: Path, first_line: int, width: int, rows: Sequence[int]) -> Mapping[int, int]:
        """The line on which each of these rows starts."""
        wanted, found = sorted(set(rows), reverse=True), {}
        row, line = 1, first_line
        with open_text(path) as file:
            for _ in range(first_line - 1):
                file.readline()
            while wanted and (block := file.read(2**16) + file.readline()):
                starts, line = self._starts_in(block, file, line, width)
                while wanted and wanted[-1] < row + len(starts):
                    number = wanted.pop()
                    found[number] = starts[number - row]
                row += len(starts)
        return found

    def _starts_in(self, block: str, rest: TextIO, line: int, width: int) -> tuple[Sequence[int], int]:
        """The lines on which a block's rows start, and the line after its last. Most blocks need only be counted."""
        marks = block.encode(errors="surrogateescape").translate(None, _NEITHER_QUOTE_NOR_LINE_END)
        ends = marks.replace(b'""' if self.quoting else b'"', b"").replace(b"\r\n", b"\n")
        if block.endswith("\n") and not ends.strip(b"\n") and not self._blank_line.search("\n" + block):
            return range(line, line + len(ends)), line + len(ends)
        lines, starts = StringIO(block, newline=""), []
        for start, record in self.records(chain(lines, rest), line):
            if self.is_row(record, width):
                starts.append(start)
            if lines.tell() == len(block):
                break
        return starts, start + lines_taken_by(record)

    def _completed(self, start: int, first: str, rest: Iterator[tuple[int, str]]) -> str:
        parts, size = [first], len(first)
        for _, line in rest:
            parts.append(line)
            size += len(line)
            if size > MAX_RECORD:
                break
            if _STILL_QUOTED.fullmatch(line):
                continue
            reopened = '"' + line.rstrip("\r\n")
            if self._whole.fullmatch(reopened):
                return "".join(parts).rstrip("\r\n")
            if not self._left_open.fullmatch(reopened):
                break
        raise _unclosed_quote(start, first)


def _unclosed_quote(line: int, text: str) -> Unreadable:
    remedy = 'Ask for a corrected file: a quote inside a quoted value is written twice ("")'
    return Unreadable(
        f"a quote on line {line:,} is not closed, so the rows after it cannot be told apart",
        remedy + (", not after a backslash." if '\\"' in text else "."),
    )
