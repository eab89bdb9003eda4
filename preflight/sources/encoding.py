"""Text files in any encoding, as UTF-8."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TextIO

from preflight.files import encoding_of, marked_encoding
from preflight.sources.limits import MAX_RECORD
from preflight.sources.source import Source
from preflight.sources.table import Unreadable, damaged

HEAD = 2**16
# Each tool that saves a file may add a mark, and one that misread the file has turned the old mark into letters.
_MARKED_AGAIN = re.compile(b"(?:\xef\xbb\xbf)?(?:\xef\xbb\xbf|\xc3\xaf\xc2\xbb\xc2\xbf)+")
_DECLARE = "Set `read.encoding` to the encoding in which it was saved, or ask for UTF-8."


def open_text(path: Path) -> TextIO:
    """Line ends stay as they are. A byte that is not UTF-8 becomes a lone surrogate: see `is_utf8`."""
    return path.open(encoding="utf-8-sig", errors="surrogateescape", newline="")


def lines_in(file: TextIO) -> Iterator[str]:
    """Lines with their ends. One that is too long comes cut, just past the limit."""
    return iter(partial(file.readline, MAX_RECORD + 1), "")


def head_of(path: Path) -> str:
    with open_text(path) as file:
        return file.read(HEAD)


def is_utf8(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def with_bytes_shown(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_utf8(source: Source) -> Source:
    """Decode the file if the contract or its first bytes call for that. The rest is taken for UTF-8 until it fails."""
    head = source.head(HEAD)
    declared, marked = source.options.encoding, marked_encoding(head)
    if declared and marked and not declared.startswith(marked):
        raise Unreadable(
            f"the file is marked as {marked}, but the contract says {declared}",
            f"Change `read.encoding`, or ask for the file in {declared}.",
        )
    if (marks := _MARKED_AGAIN.match(head)) and marks[0] != codecs.BOM_UTF8:
        return _decoded(source, "latin-1", start=marks.end(), to="latin-1")  # the same bytes, less the marks
    if declared in ("utf-16", "utf-32") and (found := encoding_of([head])) and found.startswith(declared):
        declared = found  # with its byte order
    if encoding := marked or declared:
        return source if encoding.startswith("utf-8") else _decoded(source, encoding)
    return source if encoding_of([head]) == "utf-8" else fully_decoded(source)


def fully_decoded(source: Source) -> Source:
    """Settle the encoding from the whole file. In UTF-8 with a few bad bytes, their records are malformed."""
    if source.options.encoding or (encoding := encoding_of(_blocks(source.path))) == "utf-8":
        return source
    if encoding is None:
        raise damaged("the file is not text in UTF-8, UTF-16 or Windows-1252", _DECLARE)
    name = encoding.replace("cp", "windows-").removesuffix("-le").removesuffix("-be")
    source = _decoded(source, encoding)
    word = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", head_of(source.path))
    title = name.title() if encoding == "cp1252" else name.upper()
    return source.with_notice(
        f"the file is not UTF-8, and was read as {title}{f', as in {word[0]}' if word else ''}",
        f"To expect that, set `read: {{encoding: {name}}}`; if it is another encoding, name that one.",
    )


def _decoded(source: Source, encoding: str, start: int = 0, to: str = "utf-8") -> Source:
    copy = source.scratch_file()
    try:
        with copy.open("wb") as file:
            file.writelines(text.encode(to) for text in codecs.iterdecode(_blocks(source.path, start), encoding))
    except UnicodeError as error:
        if "truncated" in str(error):
            raise damaged(f"the {encoding} file is cut short, in the middle of a character") from None
        known = "is not" if source.options.encoding else "is neither UTF-8 nor"
        raise Unreadable(f"the file {known} valid {encoding}", _DECLARE) from None
    return replace(source, path=copy, options=source.options._replace(encoding="utf-8"))


def _blocks(path: Path, start: int = 0) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        yield from iter(partial(file.read, 2**20), b"")
