"""CSV and its kin. A regular file is read by DuckDB alone; any other is first rewritten as a regular one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TextIO

from preflight.sources.csv.layout import Layout, find_layout
from preflight.sources.csv.splitter import BLANKS, Splitter
from preflight.sources.csv.suspects import Suspects
from preflight.sources.encoding import fully_decoded, is_utf8, lines_in, open_text, with_bytes_shown
from preflight.sources.header import column_name
from preflight.sources.limits import check_names
from preflight.sources.scans import falling_back_to, has_only_short_lines, raw_table, text_scan
from preflight.sources.source import Source
from preflight.sources.table import Field, RawTable


def recognises(head: bytes) -> bool:
    """It has no signature: it is what text is read as when no other format recognises it."""
    return False


def read(source: Source) -> RawTable:
    layout, noted = find_layout(source)
    names = layout.header.cells[: layout.header.width]
    if not (_is_plain(noted, layout) and has_only_short_lines(noted)):
        return _read_irregular(source)
    columns = [f"raw{position}" for position in range(len(names))]
    scan = text_scan(noted, columns, layout.delimiter, layout.line_end or "\n", skip=layout.body_line - 1)
    is_row = (
        f"case when {Suspects(layout, noted).sql()} then error('a record needs a closer look')"
        # This test is cheap, and settles nearly every row.
        f" when raw0 >= '!' then true else trim(concat({', '.join(columns)}), '{BLANKS}') <> '' end"
    )
    if len(columns) == 1:
        is_row += " or raw0 = ''"
    return raw_table(
        noted,
        [Field(column_name(names, position)) for position in range(len(names))],
        f"select {_cells(layout, range(len(names)))} from {scan} where {is_row}",
        recover=falling_back_to(partial(_read_irregular, source)),
        lines_of=partial(Splitter(layout.delimiter).lines_of, noted.path, layout.body_line, len(names)),
    )


def _cells(layout: Layout, positions: Sequence[int]) -> str:
    unspaced = "case when starts_with({0}, ' ') then {0}[2:] else {0} end" if layout.is_spaced else "{0}"
    cells = (unspaced.format(f"raw{position}") if position else "raw0" for position in positions)
    return ", ".join(f"{cell} as c{number}" for number, cell in enumerate(cells))


def _is_plain(source: Source, layout: Layout) -> bool:
    """Whether DuckDB will skip just the lines above the body. Where it miscounts them, it loses rows in silence."""
    header = layout.header
    if layout.body_line != header.line + 1 or not layout.delimiter.isascii():
        return False
    with open_text(source.path) as file:
        above = list(islice(file, header.line))
        first_row = file.readline(2**16)
    if any('"' in line or line != line.rstrip("\r\n") + layout.line_end for line in above[:-1]):
        return False
    splitter = Splitter(layout.delimiter)
    if splitter.cells(above[-1].rstrip("\r\n")) is None:
        return False
    # A column with no name counts only if it has values, as the index that pandas writes does.
    values = splitter.cells(first_row.rstrip("\r\n")) or []
    return all(
        name.strip() or "".join(values[n : n + 1]).strip() for n, name in enumerate(header.cells[: header.width])
    )


def _read_irregular(source: Source) -> RawTable:
    layout, source = find_layout(fully_decoded(source))
    copy = source.scratch_file()
    with open_text(source.path) as file, copy.open("w", encoding="utf-8", newline="") as regular:
        rewriter = _Rewriter(layout, Suspects(layout, source), regular)
        rewriter.rewrite(file)
    source = rewriter.suspects.noted(rewriter.records)
    kept = [position for position in range(rewriter.width) if position not in rewriter.unused]
    names = [column_name(layout.header.cells, position) for position in kept]
    check_names(names)
    columns = ["_malformed", *(f"raw{position}" for position in range(rewriter.width))]
    scan = text_scan(
        replace(source, path=copy),
        columns,
        rewriter.delimiter,
        skip=1,
        longest=rewriter.longest,
        parallel=not rewriter.has_line_breaks,  # a thread that starts inside a quoted cell cannot find its row
    )
    return raw_table(
        source,
        [Field(name) for name in names],
        f"select {_cells(layout, kept)}{', _malformed' if rewriter.has_malformed else ''} from {scan}",
        has_malformed=rewriter.has_malformed,
        lines_of=partial(rewriter.splitter.lines_of, source.path, layout.body_line, layout.header.width),
    )


class _Rewriter:
    """Writes each row with one line end and the header's width, after a cell for the text of a malformed one."""

    def __init__(self, layout: Layout, suspects: Suspects, out: TextIO) -> None:
        self.layout, self.suspects, self.out = layout, suspects, out
        self.splitter = Splitter(layout.delimiter)
        self.delimiter = layout.delimiter if layout.delimiter.isascii() else ","
        self.width, self.named_width = len(layout.header.cells), layout.header.width
        self.unused = {position for position, name in enumerate(layout.header.cells) if not name.strip()}
        self.has_malformed = self.has_line_breaks = False
        self.longest = self.records = 0

    def rewrite(self, file: TextIO) -> None:
        layout, delimiter, write = self.layout, self.delimiter, self.out.write
        fits, marks = self.splitter.pattern_for(self.width).fullmatch, self.width - 1
        same_delimiter = delimiter == layout.delimiter
        write("header\n")
        lines = islice(lines_in(file), layout.body_line - 1, None)
        for line, record in self.splitter.records(lines, layout.body_line):
            if not self.splitter.is_row(record, self.named_width):
                continue
            self.records += 1
            if '"' in record:
                is_regular = fits(record) is not None
                if "\n" in record or "\r" in record:
                    self.has_line_breaks = True
                    self.suspects.see_line_breaks(line, record)
            else:
                is_regular = record.count(delimiter) == marks
            if self.suspects.is_header(line, record):
                record = self._held(record)
            elif not (is_regular and same_delimiter and is_utf8(record)) or self.unused:
                record = self._normalised(record)
            else:
                record = delimiter + record
            write(record + "\n")
            if len(record) > self.longest:
                self.longest = len(record)

    def _normalised(self, record: str) -> str:
        cells = self.splitter.cells(record) if is_utf8(record) else None
        if cells is None or len(cells) < self.named_width or "".join(cells[self.width :]).strip():
            return self._held(record)
        self.unused -= {position for position in self.unused if position < len(cells) and cells[position].strip()}
        return self._joined(["", *cells[: self.width]])

    def _held(self, record: str) -> str:
        self.has_malformed = True
        return self._joined([with_bytes_shown(record)])

    def _joined(self, cells: Sequence[str]) -> str:
        quoted = ['"' + cell.replace('"', '""') + '"' if cell else "" for cell in cells]
        return self.delimiter.join(quoted) + self.delimiter * (self.width + 1 - len(cells))
