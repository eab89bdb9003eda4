"""Text files in any encoding, as UTF-8."""

import codecs
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TextIO

from preflight.sources.reading import Reading
from preflight.sources.table import SEND_AGAIN, Unreadable

HEAD = 2**16
_BLOCK = 2**20
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Each tool that saves a file may add a mark, and one that misread the file has turned the old mark into letters.
_MARKED_AGAIN = re.compile(b"(?:\xef\xbb\xbf)?(?:\xef\xbb\xbf|\xc3\xaf\xc2\xbb\xc2\xbf)+")
_DECLARE = "Set `read.encoding` to the encoding in which it was saved, or ask for UTF-8."


def open_text(path: Path) -> TextIO:
    """Line ends stay as they are. A byte that is not UTF-8 becomes a lone surrogate: see `is_sound`."""
    return path.open(encoding="utf-8-sig", errors="surrogateescape", newline="")


def head_of(path: Path, size: int = HEAD) -> str:
    with open_text(path) as file:
        return file.read(size)


def is_sound(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def with_bytes_shown(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_utf8(reading: Reading) -> Reading:
    """Decode the file if the contract or its first bytes call for that. The rest is taken for UTF-8 until it fails."""
    with reading.path.open("rb") as file:
        start = file.read(HEAD)
    marked = next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None)
    declared = reading.options.encoding
    if declared and marked and not declared.startswith(marked):
        raise Unreadable(
            f"the file is marked as {marked}, but the contract says {declared}",
            f"Change `read.encoding`, or ask for the file in {declared}.",
        )
    encoding = marked or declared
    if encoding in (None, "utf-16") and not marked and (wide := _unmarked_utf16(start)):
        encoding = wide
        if not declared:
            reading = reading.noting(
                "the file was read as UTF-16, though it has no byte-order mark",
                "To expect that, set `read: {encoding: utf-16}`.",
            )
    if encoding and not encoding.startswith("utf-8"):
        return _decoded(reading, encoding)
    if (marks := _MARKED_AGAIN.match(start)) and marks[0] != codecs.BOM_UTF8:
        return _from_byte(reading, marks.end())
    controls = re.findall(rb"[\x00\x02-\x08\x0e-\x19]", start[:1024])  # \x01 is Hive's delimiter
    if len(controls) > len(start[:1024]) / 16 + 1 and not reading.options.delimiter:
        raise Unreadable("the file is not text: it is damaged, or in a format that preflight does not read", SEND_AGAIN)
    return reading if start.isascii() or is_sound(head_of(reading.path)) else fully_decoded(reading)


def fully_decoded(reading: Reading) -> Reading:
    """Settle the encoding from the whole file. In UTF-8 with a few bad bytes, their records are malformed."""
    with reading.path.open("rb") as file:
        if reading.options.encoding or file.read(3) == codecs.BOM_UTF8:
            return reading
    good = bad = in_runs = 0
    with open_text(reading.path) as text:
        for block in iter(partial(text.read, _BLOCK), ""):
            if block.isascii():
                continue
            broken = len(block) - len(block.encode(errors="ignore").decode())
            bad += broken
            good += len(block) - len(block.encode("ascii", errors="ignore")) - broken
            in_runs += sum(map(len, re.findall("[\udc80-\udcff]{4,}", block))) if broken else 0
    if good >= bad:
        return _settled(reading)
    if good:
        raise Unreadable("the file is only partly UTF-8, so its encoding is unclear", _DECLARE, "ambiguous")
    if in_runs > bad / 2:  # Western text has an accent here and there; whole words of them are another alphabet
        raise Unreadable("the file is not UTF-8, and does not look like Windows-1252", _DECLARE, "ambiguous")
    return _decoded(reading, "cp1252").noting(
        "the file is not UTF-8, and was read as Windows-1252",
        "To expect that, set `read: {encoding: windows-1252}`; if it is another encoding, name that one.",
    )


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[0:512:2], start[1:512:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > len(zeros) / 3 and letters.count(0) <= len(letters) / 20:
            return encoding
    return None


def _settled(reading: Reading) -> Reading:
    return replace(reading, options=reading.options._replace(encoding="utf-8"))


def _from_byte(reading: Reading, start: int) -> Reading:
    copy = reading.scratch_file()
    with reading.path.open("rb") as file, copy.open("wb") as rest:
        file.seek(start)
        shutil.copyfileobj(file, rest)
    return _settled(replace(reading, path=copy))


def _decoded(reading: Reading, encoding: str) -> Reading:
    copy = reading.scratch_file()
    try:
        with copy.open("wb") as file:
            for text in codecs.iterdecode(_blocks(reading.path), encoding):
                file.write(text.encode())
    except UnicodeError as error:
        if "truncated" in str(error):
            raise Unreadable(f"the {encoding} file is cut short, in the middle of a character", SEND_AGAIN) from None
        known = "is not" if reading.options.encoding else "is neither UTF-8 nor"
        raise Unreadable(f"the file {known} valid {encoding}", _DECLARE) from None
    return _settled(replace(reading, path=copy))


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _BLOCK), b"")
