"""The items of one JSON array, or a run of objects, read a block at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from preflight.sources.json_values import DECODER
from preflight.sources.limits import MAX_RECORD, record_too_long
from preflight.sources.table import SEND_AGAIN, Unreadable

_BLOCK = 2**20
_SPACE = re.compile(r"[ \t\r\n\x1a]*")


def values_in(file: TextIO) -> Iterator[tuple[int, Any, str]]:
    """Each value's first line, the value and its text. A fault leaves no way to find the next value, so it raises."""
    stream = _Stream(file)
    if not stream.takes("["):
        while stream.next_character():
            yield stream.value()
        return
    if not stream.takes("]"):
        yield stream.value()
        while stream.takes(","):
            if stream.next_character() != "]":
                yield stream.value()
        if not stream.takes("]"):
            raise stream.fault("a comma or ] is expected")
    if stream.next_character():
        raise stream.fault("more follows the end of the array")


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
            return Unreadable(f"the JSON is cut short: it stops on line {self.line:,}", SEND_AGAIN)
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
