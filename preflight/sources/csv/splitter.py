"""A text table's lines as records and cells, split as DuckDB splits them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import TextIO

from preflight.contract.model import ReadOptions
from preflight.sources.encoding import open_text
from preflight.sources.limits import MAX_RECORD, record_too_long
from preflight.sources.table import Unreadable

BLANKS = " \t\x1a"  # the last is the end-of-file mark that some DOS tools still write
_NEITHER_QUOTE_NOR_LINE_END = bytes(set(range(256)) - set(b'"\r\n'))


def lines_taken_by(record: str) -> int:
    return 1 + record.count("\n") + record.count("\r") - record.count("\r\n")


class Splitter:
    """With no `quote`, each line is a record. `escape` makes data of a quote, a delimiter or itself."""

    def __init__(self, delimiter: str, quote: str = '"', escape: str = "") -> None:
        self.delimiter, self.quote, self.escape = delimiter, quote, "" if escape == quote else escape
        mark, q, e = re.escape(delimiter), re.escape(quote), re.escape(self.escape)
        before, after = ("", "") if delimiter == " " else (" ?", " *+")
        opening, closing = before + (q or "(?!)"), q + after
        pairs = "|".join(filter(None, (q * 2, e and f"{e}(?s:.)")))
        inside = f"[^{q}{e}]*+(?:(?:{pairs})[^{q}{e}]*+)*+" if q else ""
        bare = f"(?:[^{mark}{e}]++|{e}.?)*+" if e else f"[^{mark}]*+"
        self._cell = cell = f"(?:{opening}{inside}{closing}|(?!{opening}){bare})"
        self._whole = re.compile(f"(?:{cell}{mark})*+{cell}")
        self._left_open = re.compile(f"(?:{cell}{mark})*+{opening}{inside}{e and e + '?'}")
        self._still_quoted = re.compile(inside)
        self._cells = re.compile(f"{mark}(?:{opening}({inside}){closing}|({bare}))")
        self._escaped = re.compile(f"{e}([{q}{e}{mark}])")
        self._escaped_in_quotes = re.compile(f"{e}([{q}{e}{mark}])|{q}({q})")
        self._blank = BLANKS + delimiter
        self._blank_line = re.compile(f"\n[{re.escape(self._blank)}{q}]*+[\r\n]")

    @classmethod
    def of(cls, options: ReadOptions, delimiter: str) -> "Splitter":
        return cls(delimiter, "" if options.quote == "none" else options.quote or '"', options.escape or "")

    def has_quoting(self, record: str) -> bool:
        return bool((self.quote and self.quote in record) or (self.escape and self.escape in record))

    def cells(self, record: str) -> list[str] | None:
        """None if text follows a closing quote."""
        if not self.has_quoting(record):
            return record.split(self.delimiter)
        if not self._whole.fullmatch(record):
            return None
        found = self._cells.findall(self.delimiter + record)
        if not self.escape:
            return [bare or quoted.replace(self.quote * 2, self.quote) for quoted, bare in found]
        return [
            self._escaped.sub(r"\1", bare) or self._escaped_in_quotes.sub(r"\1\2", quoted) for quoted, bare in found
        ]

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
            if self.quote and self.quote in record and not self._whole.fullmatch(record):
                if self._left_open.fullmatch(record):
                    record = self._completed(number, line, numbered)
                elif (self._escaped.sub("", record) if self.escape else record).count(self.quote) % 2:
                    raise _unclosed_quote(number, record)
            yield number, record

    def is_row(self, record: str, width: int) -> bool:
        """Whether a record is more than blanks. In a table of one column, `""` is how an empty value is written."""
        if record.strip(self._blank + self.quote):
            return True
        if not self.has_quoting(record):
            return False
        cells = self.cells(record)
        return cells is None or bool("".join(cells).strip(BLANKS)) or (width == 1 and self.quote * 2 in record[:3])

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
        ends = marks.replace(b'""' if self.quote else b'"', b"").replace(b"\r\n", b"\n")
        is_simple = self.quote in '"' and not self.escape and block.endswith("\n") and not ends.strip(b"\n")
        if is_simple and not self._blank_line.search("\n" + block):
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
            if self._still_quoted.fullmatch(line):
                continue
            reopened = self.quote + line.rstrip("\r\n")
            if self._whole.fullmatch(reopened):
                return "".join(parts).rstrip("\r\n")
            if not self._left_open.fullmatch(reopened):
                break
        raise _unclosed_quote(start, first)


def _unclosed_quote(line: int, text: str) -> Unreadable:
    if '\\"' in text:
        setting = "If a backslash escapes its quotes, set `read: {escape: \\}`"
    else:
        setting = "If its quotes are only data, set `read: {quote: none}`"
    return Unreadable(
        f"a quote on line {line:,} is not closed, so the rows after it cannot be told apart",
        f'{setting}. If not, ask for a corrected file: a quote inside a quoted value is written twice ("").',
    )
