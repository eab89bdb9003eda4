"""Records that are well formed and still probably not rows: a header that comes again, and rows inside quotes."""

import re
from collections import Counter
from collections.abc import Collection
from functools import partial

from preflight.schema.columns import name_key
from preflight.sources.csv.layout import Layout
from preflight.sources.header import Row
from preflight.sources.source import Source
from preflight.sources.table import Unreadable
from preflight.sql.quoting import quote_text
from preflight.text import listed

_BEYOND_DOUBT = 10  # lines in one value that each look like a row
_WORTH_SEARCHING = 2**30
_RARE = 10  # stray quotes are in at most one record of so many; more are a habit of the data


class Suspects:
    """Only text columns can hide either. In any other, the value is a bad one and its row is held."""

    def __init__(self, layout: Layout, source: Source) -> None:
        self._source, self._splitter = source, layout.splitter
        self._names = layout.header.cells[: layout.header.width]
        families = [source.families.get(name_key(name), "text") for name in self._names]
        self._texts = [position for position, family in enumerate(families) if family == "text"]
        self._may_repeat = len(self._texts) == len(self._names) > 1
        self._layout = layout
        self._headers: list[int] = []
        self._merged: dict[int, int] = {}  # from the first line of each, to its number of lines

    def sql(self) -> str:
        """A cheap condition on `raw0, raw1, …` that holds for every suspect, and for few other rows."""
        width, mark = len(self._names), quote_text(self._splitter.delimiter)
        tests = []
        if self._may_repeat and "\0" not in self._names[-1]:
            tests.append(f"raw{width - 1} in ({quote_text(self._names[-1])}, {quote_text(' ' + self._names[-1])})")
        if self._texts and _may_have_quotes(self._source, self._splitter.quote):
            texts, end = (
                [f"raw{position}" for position in self._texts],
                f"chr({ord((self._layout.line_end or chr(10))[-1])})",
            )
            has_break = " or ".join(f"strlen({text}) >= {width} and contains({text}, {end})" for text in texts)
            joined = f"concat({', '.join(texts)})"
            # With two columns, prose would often pass that test. It has a space after its commas.
            joined = f"replace({joined}, ', ', '')" if width == 2 and not self._layout.is_spaced else joined
            tests.append(f"case when {has_break} then len(split({joined}, {mark})) >= {width} end")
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
        width, mark = len(self._names), self._splitter.delimiter
        rows = [Row(0, text.split(mark)) for text in re.split(r"[\r\n]+", record)]
        alike = [row for row in rows if self._layout.fits(row.cells)]
        if len(alike) < max(2 if width > 1 else 3, len(rows) * 0.8):
            return
        numbers = Counter(position for row in alike for position in row.numbers)
        has_numbers = any(count * 2 > len(alike) for count in numbers.values())
        is_prose = not self._layout.is_spaced and sum(f"{mark} " in mark.join(row.cells) for row in alike) * 2 >= len(
            alike
        )
        # An address on two lines looks like two rows of a narrow table.
        if has_numbers or (not is_prose and (width == 1 or width + len(alike) > 4)):
            self._merged[line] = len(rows)

    def noted(self, records: int) -> Source:
        source = self._source
        if self._headers:
            source = source.with_notice(
                f"the header comes again on {_lines(self._headers)}, as if files had been joined, and is held",
                "Ask for one header, or check each file by itself.",
            )
        if not self._merged:
            return source
        # With one column any line looks like a row, so only their rarity tells, and never beyond doubt.
        longest = max(self._merged.values()) if len(self._names) > 1 else 0
        if longest > 2 or len(self._merged) <= max(1, records / _RARE):
            message = (
                f"quotes that open on {_lines(self._merged)} make one value of several lines that look like rows "
                f"({sum(self._merged.values()):,} lines)"
            )
            remedy = "If they are rows, set `read: {quote: none}`, or ask for a corrected file."
            if longest >= _BEYOND_DOUBT and source.options.quote is None:
                raise Unreadable(
                    message, f"""{remedy} If they are one value, set `read: {{quote: '"'}}`.""", "ambiguous"
                )
            source = source.with_notice(message, remedy)
        return source


def _may_have_quotes(source: Source, quote: str) -> bool:
    """The search costs a fifth of the SQL that it saves, unless the file is too large to stay in the disk cache."""
    if not quote or source.size > _WORTH_SEARCHING:
        return bool(quote)
    mark = quote.encode()
    with source.path.open("rb", buffering=0) as file:
        return any(mark in block for block in iter(partial(file.read, 2**16), b""))


def _lines(numbers: Collection[int]) -> str:
    return f"{'lines' if len(numbers) > 1 else 'line'} {listed(map(str, numbers), most=5)}"
