"""Says what a file is when it is not the table that it should be, so that no report claims every column is missing."""

import re
from collections.abc import Sequence

from preflight.sources.encoding import HEAD, with_bytes_shown
from preflight.sources.header import Row
from preflight.sources.reading import Reading
from preflight.sources.table import SEND_AGAIN, Unreadable
from preflight.text import shortened

_OPENS_AS_MARKUP = (
    r"(?i)<(!doctype\s|!--|\?xml\s|(html|head|body|title|h1|div|meta|script|table|error)(\s[^<>]*)?>\s*[^,;|\s])"
)
_HAS_MARKUP = r"(?im)^[ \t]*<(!doctype html|(html|head|body|h1|pre|br|p|b|center)[ />])"


def refuse_markup(start: str) -> None:
    if start.startswith("<") and re.match(_OPENS_AS_MARKUP, start):
        raise _markup(start)


def refuse_without_names(reading: Reading, rows: Sequence[Row], position: int, record: str, delimiter: str) -> None:
    """The likeliest header, whose text is `record`, has no declared name. A table of other columns passes."""
    header, below = rows[position], rows[position + 1 :]
    lines = [delimiter.join(row.cells)[:1000] for row in rows]
    is_table = header.width > 1 and 2 * sum(row.width <= header.width <= len(row.cells) for row in below) > len(below)
    if not is_table and re.search(_HAS_MARKUP, text := "\n".join(lines)):
        raise _markup(text)
    if Row(0, [cell.strip().strip("'") for cell in header.cells]).matches(reading.families):
        raise Unreadable("the names are in single quotes", 'Ask for a file whose quotes are double ("), or has none.')
    if mark := joining_mark(record, reading):
        raise _unsplit(record, mark, delimiter)
    is_prose = not below and any(len(cell.split()) > 2 for cell in header.cells)
    if (header.width == 1 or (not is_table and (below or is_prose))) and _wants_several_columns(reading):
        raise Unreadable(
            f"the file is not a table with a header: it starts with {shortened(with_bytes_shown(lines[0]))}",
            f"{SEND_AGAIN} If its header is further down, set `read.skip_rows`.",
        )


def joining_mark(text: str, reading: Reading) -> str | None:
    """The character that stands between declared names in one cell."""
    text = text[:HEAD].replace('"', "")
    marks = list(dict.fromkeys(re.findall(r"[^\w\r\n]", text)))[:50]
    return next((mark for mark in marks if Row(0, text.split(mark)).matches(reading.families) > 1), None)


def delimiter_named(delimiter: str) -> str:
    """As a contract would give it."""
    return "tab" if delimiter == "\t" else f'"{repr(delimiter)[1:-1]}"'


def _wants_several_columns(reading: Reading) -> bool:
    return reading.contract is not None and len(reading.contract.columns) > 1


def _unsplit(record: str, mark: str, delimiter: str) -> Unreadable:
    if mark == delimiter:
        return Unreadable(
            "the header's quotes hold all of its names together, as if they were one",
            "Ask for a file in which each value is quoted by itself, or not at all.",
        )
    if mark == " " and "  " in record.strip():
        return Unreadable("the columns are lined up with spaces", "Ask for a file with a delimiter between them.")
    return Unreadable(
        f"the header's names are separated by {delimiter_named(mark)}, not by {delimiter_named(delimiter)}",
        f"Set `read: {{delimiter: {delimiter_named(mark)}}}`.",
    )


def _markup(text: str) -> Unreadable:
    title = re.search(r"(?i)<(?:title|h1|message)>([^<]{1,200})<", text)
    titled = f' ("{shortened(" ".join(title[1].split()))}")' if title else ""
    is_html = not text.startswith("<?xml") or re.search(r"(?i)<html", text)
    kind = "an HTML page" if is_html and not text.lower().startswith("<error") else "an XML document"
    remedy = "The download probably failed. Fetch the file again."
    if re.search(r"(?i)<(table|workbook)\b", text):  # many systems export these under the name .xls
        remedy += " If it shows the data, save it as .xlsx or CSV."
    return Unreadable(f"the file is {kind}{titled}, not data", remedy)
