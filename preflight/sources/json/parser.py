"""Parses JSON with every number as it was written. DuckDB's parser and Python's defaults both round them."""

import json
import re
from collections.abc import Iterator
from json.encoder import encode_basestring
from typing import Any, TextIO

from preflight.schema.paths import Path, show_path
from preflight.sources.limits import MAX_RECORD, record_too_long
from preflight.sources.table import Unreadable, damaged
from preflight.text import listed, shortened

_BLOCK = 2**20
_SPACE = re.compile(r"[ \t\r\n\x1a]*")
MAX_DEPTH = 200

STRING = (
    r'"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u(?:[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|[dD][0-7][0-9a-fA-F]{2}'
    r'|[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}))[^"\\\x00-\x1f]*)*"'
)
SCALAR = rf"{STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|null|true|false"


class Members(tuple[tuple[str, Any], ...]):
    """An object's keys and values in order, with any repeats."""

    __slots__ = ()


# Numbers come as bytes, which tells them from strings. NaN and Infinity, which are not JSON, come as those words.
DECODER = json.JSONDecoder(
    object_pairs_hook=Members, parse_float=str.encode, parse_int=str.encode, parse_constant=str, strict=False
)


def json_text(value: Any, depth: int = 0) -> str:
    """A value from DECODER, as JSON again."""
    kind = type(value)
    if kind is str:
        return encode_basestring(value)
    if kind is bytes:
        return str(value, "ascii")
    if depth > MAX_DEPTH:
        raise RecursionError
    if kind is Members:
        return "{" + ",".join([f"{encode_basestring(key)}:{json_text(item, depth + 1)}" for key, item in value]) + "}"
    if kind is list:
        return "[" + ",".join([json_text(item, depth + 1) for item in value]) + "]"
    return "null" if value is None else "true" if value else "false"


def parsed(text: str, *, whole: bool = True) -> Any:
    """The value of this text, or the first in it unless `whole`. None if it is not JSON."""
    try:
        return DECODER.decode(text) if whole else DECODER.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def values_in(file: TextIO) -> Iterator[tuple[int, Any, str]]:
    """Each value's first line, the value and its text. A fault leaves no way to find the next value, so it raises."""
    stream = _Stream(file)
    if not stream.takes("["):
        while stream.next_character():
            yield stream.value()
        return
    yield from (stream.value() for _ in stream.entries("]"))
    if stream.next_character():
        raise stream.fault("more follows the end of the array")


def values_at(file: TextIO, path: Path) -> Iterator[tuple[int, Any, str]]:
    """Like `values_in`, for the array at a path. Several documents may follow one another, as pages do."""
    stream = _Stream(file)
    while stream.next_character():
        yield from _descend(stream, path, 0)


def _descend(stream: "_Stream", path: Path, depth: int) -> Iterator[tuple[int, Any, str]]:
    def lacking(what: str, keys: str = "") -> Unreadable:
        message = f"read.records is {show_path(path)}, but {show_path(path[:depth]) or 'the document'} {what}"
        return Unreadable(message + keys, "Correct `read.records`, or fetch the file again.", unquoted=message)

    is_object = depth < len(path) and isinstance(path[depth], str)
    if not stream.takes("{" if is_object else "["):
        stream.value()  # raises for what is not JSON at all
        raise lacking(f"is not an {'object' if is_object else 'array'}")
    steps: list[str | int] = []
    for number in stream.entries("}" if is_object else "]"):
        if depth == len(path):
            yield stream.value()
            continue
        steps.append(stream.key() if is_object else number)
        if steps[-1] != path[depth]:
            stream.value()
        elif steps.count(steps[-1]) > 1:
            raise lacking(f"has the key {steps[-1]} twice")
        else:
            yield from _descend(stream, path, depth + 1)
    if depth < len(path) and path[depth] not in steps:
        keys = f". It has {shortened(listed(map(str, steps), most=8), 200)}" if is_object and steps else ""
        raise lacking(f"has no {show_path(path[depth : depth + 1])}", keys)


class _Stream:
    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.text, self.position, self.line = "", 0, 1

    def next_character(self) -> str:
        """Skips spaces. At the end of the file it is empty."""
        while True:
            spaces = _SPACE.match(self.text, self.position)
            self._advance(spaces.end() if spaces else self.position)
            if self.position < len(self.text) or not self._read_more():
                return self.text[self.position : self.position + 1]

    def takes(self, character: str) -> bool:
        found = self.next_character() == character
        self.position += found
        return found

    def entries(self, closing: str) -> Iterator[int]:
        """Stops at each entry of the array or object that is open, for the caller to read it."""
        number = 0
        while not self.takes(closing):
            yield number
            number += 1
            if not self.takes(",") and self.next_character() != closing:
                raise self.fault(f"a comma or {closing} is expected")

    def key(self) -> str:
        key = self.value()[1]
        if type(key) is not str or not self.takes(":"):
            raise self.fault("a key and a colon are expected")
        return key

    def value(self) -> tuple[int, Any, str]:
        self.next_character()
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.position)
            except json.JSONDecodeError as error:
                may_go_on = error.pos > len(self.text) - 16 or error.msg.startswith("Unterminated")
                if may_go_on and self._read_more():
                    continue
                self._advance(len(self.text) if may_go_on and error.msg.startswith("Unterminated") else error.pos)
                raise self.fault(error.msg.lower().removesuffix(" at")) from None
            except RecursionError:
                raise self.fault("it nests too deeply") from None
            if end < len(self.text) - 2 or not self._read_more():  # a number may go on in the next block
                line, text = self.line, self.text[self.position : end]
                self._advance(end)
                return line, value, text

    def fault(self, reason: str) -> Unreadable:
        if not self.next_character():
            return damaged(f"the JSON is cut short: it stops on line {self.line:,}")
        return Unreadable(f"the JSON is broken on line {self.line:,}: {reason}", "Ask for a corrected file.")

    def _advance(self, end: int) -> None:
        self.line += self.text.count("\n", self.position, end)
        self.position = end

    def _read_more(self) -> bool:
        if len(self.text) - self.position > MAX_RECORD:
            raise record_too_long(self.line)
        if block := self.file.read(_BLOCK):
            self.text, self.position = self.text[self.position :] + block, 0
        return bool(block)
