"""Records that are well formed and still probably not rows: a header that comes again, and rows inside quotes."""

import re
from functools import partial

from preflight.schema.columns import name_key
from preflight.sources.csv.layout import Layout
from preflight.sources.csv.splitter import Splitter
from preflight.sources.header import Row
from preflight.sources.source import Source
from preflight.sql.quoting import quote_text
from preflight.text import listed

_FEWEST_COLUMNS = 3  # with fewer, an address on two lines looks like two rows
_WORTH_SEARCHING = 2**30
_RARE = 10  # stray quotes are in at most one record of so many; more are a habit of the data


class Suspects:
    """Only text columns can hide either. In any other, the value is a bad one and its row is held."""

    def __init__(self, layout: Layout, source: Source) -> None:
        self._source, self._splitter = source, Splitter(layout.delimiter)
        self._names = layout.header.cells[: layout.header.width]
        families = [source.families.get(name_key(name), "text") for name in self._names]
        self._texts = [position for position, family in enumerate(families) if family == "text"]
        self._may_repeat = len(self._texts) == len(self._names) > 1
        self._headers: list[int] = []
        self._merged: list[int] = []

    def sql(self) -> str:
        """A cheap condition on `raw0, raw1, …` that holds for every suspect, and for few other rows."""
        width, mark = len(self._names), quote_text(self._splitter.delimiter)
        tests = []
        if self._may_repeat and "\0" not in self._names[-1]:
            tests.append(f"raw{width - 1} in ({quote_text(self._names[-1])}, {quote_text(' ' + self._names[-1])})")
        if self._texts and width >= _FEWEST_COLUMNS and _may_have_quotes(self._source):
            texts = [f"raw{position}" for position in self._texts]
            has_break = " or ".join(f"strlen({text}) >= {width} and contains({text}, chr(10))" for text in texts)
            tests.append(f"case when {has_break} then len(split(concat({', '.join(texts)}), {mark})) >= {width} end")
        return " or ".join(tests) or "false"

    def is_header(self, line: int, record: str) -> bool:
        if not (self._may_repeat and self._names[-1] in record):
            return False
        cells = self._splitter.cells(record.removeprefix("\ufeff")) or []
        found = [cell.strip() for cell in cells[: len(self._names)]] == [name.strip() for name in self._names]
        self._headers += [line] * found
        return found

    def see_line_breaks(self, line: int, record: str) -> None:
        """Two stray quotes make one value of the rows between them. Each line of it then splits like a row."""
        if len(self._names) < _FEWEST_COLUMNS:
            return
        first, *rest = (Row(0, text.split(self._splitter.delimiter)) for text in re.split(r"[\r\n]+", record))
        is_alike = all(len(row.cells) == len(first.cells) and row.numbers == first.numbers for row in rest)
        if is_alike and len(first.cells) >= len(self._names) and first.numbers:
            self._merged.append(line)

    def noted(self, records: int) -> Source:
        source = self._source
        if self._headers:
            source = source.with_notice(
                f"the header comes again on {_lines(self._headers)}, as if files had been joined, and is held",
                "Ask for one header, or check each file by itself.",
            )
        if 0 < len(self._merged) <= max(1, records / _RARE):
            source = source.with_notice(
                f"quotes that open on {_lines(self._merged)} make one value of several lines that look like rows",
                'If they are rows, ask for a corrected file: a quote that is data is written as "" inside quotes.',
            )
        return source


def _may_have_quotes(source: Source) -> bool:
    """The search costs a fifth of the SQL that it saves, unless the file is too large to stay in the disk cache."""
    if source.size > _WORTH_SEARCHING:
        return True
    with source.path.open("rb", buffering=0) as file:
        return any(b'"' in block for block in iter(partial(file.read, 2**16), b""))


def _lines(numbers: list[int]) -> str:
    return f"{'lines' if len(numbers) > 1 else 'line'} {listed(map(str, numbers), most=5)}"
