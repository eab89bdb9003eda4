"""A text table's lines as records and cells, split as DuckDB splits them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import TextIO

from preflight.readers.encoding import open_text
from preflight.readers.limits import MAX_RECORD, record_too_long
from preflight.readers.table import Unreadable

BLANKS = " \t\x1a"  # the last is the end-of-file mark that some DOS tools still write
_INSIDE_QUOTES = r'[^"]*+(?:""[^"]*+)*+'
_STILL_QUOTED = re.compile(_INSIDE_QUOTES)


def lines_in(file: TextIO) -> Iterator[str]:
    """Lines with their ends. One that is too long comes cut, just past the limit."""
    return iter(partial(file.readline, MAX_RECORD + 1), "")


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

    def rows(self, lines: Iterable[str], first_line: int, width: int) -> Iterator[tuple[int, str]]:
        """The records that are not blank. In a table of one column, `""` is how an empty value is written."""
        for number, record in self.records(lines, first_line):
            if record.strip(self._blank + '"'):
                yield number, record
            elif '"' in record:
                cells = self.cells(record)
                if cells is None or width == 1 or "".join(cells).strip(self._blank):
                    yield number, record

    def lines_of(self, path: Path, first_line: int, width: int, rows: Sequence[int]) -> Mapping[int, int]:
        """The line on which each of these rows starts. Blocks with one row on each line are only counted."""
        wanted, found = set(rows), dict[int, int]()
        irregular = re.compile(f"\n[{re.escape(self._blank)}]*+[\r\n]")
        row, line, last = 0, first_line, max(rows, default=0)
        with open_text(path) as file:
            for _ in range(first_line - 1):
                file.readline()
            while row < last and (block := file.read(2**16) + file.readline()):
                lone_returns = "\r" in block and block.count("\r") != block.count("\r\n")
                if (self.quoting and '"' in block) or lone_returns or irregular.search("\n" + block):
                    rest = chain(StringIO(block, newline=""), file)
                    for number, (start, _) in enumerate(self.rows(rest, line, width), row + 1):
                        if number in wanted:
                            found[number] = start
                        if number >= last:
                            break
                    break
                count = block.count("\n") + (not block.endswith("\n"))
                found |= {n: line + n - row - 1 for n in wanted.intersection(range(row + 1, row + count + 1))}
                row, line = row + count, line + count
        return found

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
