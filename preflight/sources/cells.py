"""Rows of JSON values in a scratch file, for the formats that Python has to take apart."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace

from preflight.sources.reading import Reading
from preflight.sources.scans import raw_table, text_scan
from preflight.sources.table import Field, RawTable

# JSON text never holds a control character, so no cell needs quoting.
_MARK = "\x1f"


class Cells:
    """A row may be shorter than later ones, since a key can first appear on any line."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.path = reading.scratch_file()
        self.lines = array("Q")
        self.malformed = 0
        self._longest = 0

    def write(self, rows: Iterable[tuple[int, Sequence[str] | str]]) -> None:
        """Each row is its line, and its cells as JSON text or, if it is malformed, its own text as a JSON string."""
        with self.path.open("w", encoding="utf-8", newline="") as file:
            for line, cells in rows:
                if isinstance(cells, str):
                    self.malformed += 1
                    text = cells
                else:
                    text = _MARK + _MARK.join(cells)
                self.lines.append(line)
                if len(text) > self._longest:
                    self._longest = len(text)
                file.write(text + "\n")

    def table(self, names: dict[int, str]) -> RawTable:
        """`names` has the name for each position that is to be a column, and none that has values is left out."""
        copy = replace(self.reading, path=self.path)
        raw = ["raw", *(f"raw{position}" for position in range(max(names, default=0) + 1))]
        scan = text_scan(copy, raw, _MARK, quote="", longest=self._longest, of_json=True)
        columns = [f"raw{position} as c{number}" for number, position in enumerate(names)]
        has_malformed = bool(self.malformed or not names)
        if has_malformed:
            columns.append("raw ->> '$' as _malformed")
        return raw_table(
            self.reading,
            [Field(name, "json") for name in names.values()],
            f"select {', '.join(columns)} from {scan}",
            has_malformed=has_malformed,
            size=copy.size,
            lines_of=lambda rows: {row: self.lines[row - 1] for row in rows},
        )
