"""JSON in any arrangement: one record on each line, one array, or objects spread over lines."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from preflight.contract.model import name_key
from preflight.sources.cells import Cells
from preflight.sources.encoding import fully_decoded, head_of, is_sound, open_text, with_bytes_shown
from preflight.sources.json_stream import values_in
from preflight.sources.json_values import DECODER, SCALAR, Members, json_text
from preflight.sources.limits import MAX_RECORD, check_width, record_too_long
from preflight.sources.reading import Reading
from preflight.sources.splitting import lines_in
from preflight.sources.table import SEND_AGAIN, RawTable, Unreadable
from preflight.text import shortened

_Row = tuple[int, Sequence[str] | str]
_LEARN_AFTER = 2_000  # lines; compiling a pattern for the usual record does not pay on fewer


def read_records(reading: Reading) -> RawTable:
    reading = fully_decoded(reading)
    head = head_of(reading.path).lstrip()
    if not head and reading.size < 2**16:
        raise Unreadable("the file is empty: it has nothing but blank lines", SEND_AGAIN)
    keys, cells = _Keys(), Cells(reading)
    with open_text(reading.path) as file:
        if _is_one_record_on_each_line(head):
            cells.write(_rows_of_lines(file, keys))
        else:
            cells.write((line, keys.cells_of(value, text)) for line, value, text in values_in(file))
    names = list(keys.positions)
    if cells.malformed and cells.malformed == len(cells.lines):
        raise Unreadable(
            f"the file has no whole JSON object: it starts with {_shown(head)}",
            f"{SEND_AGAIN} If it is in another format, set `read.format`.",
        )
    if len(cells.lines) == 1 and reading.contract and head.startswith("{"):
        _refuse_envelope(head, names, reading)
    if not cells.lines and reading.contract:  # no record lacks a key
        names = [column.name for column in reading.contract.columns]
    return cells.table(dict(enumerate(names)))


class _Keys:
    """The keys seen so far, in the order in which they came."""

    def __init__(self) -> None:
        self.positions: dict[str, int] = {}

    def cells_of(self, value: Any, text: str) -> Sequence[str] | str:
        """An object's values by position. Anything else is malformed, and so is an object that repeats a key."""
        try:
            found = {key: json_text(item) for key, item in value} if type(value) is Members else None
        except RecursionError:
            found = None
        if found is None or len(found) != len(value) or not _is_storable(found, text):
            return json.dumps(with_bytes_shown(text))
        if not found.keys() <= self.positions.keys():
            for key in found:
                self.positions.setdefault(key, len(self.positions))
            check_width(len(self.positions))
        cells = [""] * len(self.positions)
        for key, cell in found.items():
            cells[self.positions[key]] = cell
        return cells

    def flat_record(self) -> re.Pattern[str]:
        """Matches a line that has some of these keys in their order, with no nesting. Its groups are the cells."""
        members = (
            rf"(?:{re.escape(json.dumps(key, ensure_ascii=False))}: ?((?>{SCALAR}))(?:, ?(?!\}})|(?=\}})))?+"
            for key in self.positions
        )
        return re.compile(rf"\{{{''.join(members)}\}}\r?\n")


def _is_storable(found: dict[str, str], text: str) -> bool:
    """Half of a surrogate pair is no character."""
    return is_sound(text) and ("\\u" not in text or is_sound("".join([*found, *found.values()])))


def _rows_of_lines(file: TextIO, keys: _Keys) -> Iterator[_Row]:
    flat = None
    for number, line in enumerate(lines_in(file), 1):
        if len(line) > MAX_RECORD:
            raise record_too_long(number)
        if flat and (found := flat(line)) and is_sound(line):
            yield number, found.groups("")
        elif text := line.strip(" \t\r\n\x1a\x1e\ufeff"):
            try:
                value = DECODER.decode(text)
            except (ValueError, RecursionError):
                value = None
            yield number, keys.cells_of(value, line.rstrip("\r\n"))
        if number == _LEARN_AFTER and len(keys.positions) < 200:
            flat = keys.flat_record().fullmatch


def _is_one_record_on_each_line(head: str) -> bool:
    """Judged by the first two lines, either of which may be a broken one."""
    first, second, *_ = *(line.rstrip() for line in re.split(r"[\r\n]\s*", head, maxsplit=2)), ""
    if head.startswith("["):
        return second.startswith(("{", "[")) and _parsed(first) is not None
    if not head.startswith("{") or not second or _parsed(first) is not None:
        return not (head.startswith("{") and _parsed(first) is None and re.search(r"\}\s*\{", first) and not second)
    return second.startswith("{") and not first.endswith("[") or (first != "{" and _first_value(head) is None)


def _parsed(text: str) -> Any:
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def _first_value(text: str) -> Any:
    try:
        return DECODER.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def _refuse_envelope(head: str, names: Sequence[str], reading: Reading) -> None:
    """One object may have the records inside it, or be a server's error message."""
    declared = reading.families.keys()
    own = declared & set(map(name_key, names))
    inner = re.search(r'"([^"\n]{1,60})"\s*:\s*\[\s*\{', head)
    nested = declared & set(map(name_key, re.findall(r'"([^"\n]{1,60})"\s*:', head[inner.end() :]))) if inner else set()
    if inner and name_key(inner[1]) not in declared and (not own or len(nested) > len(own)):
        raise Unreadable(
            f'the file is one JSON object, and its records seem to be inside it, under "{inner[1]}"',
            "Ask for the array alone, or for one record on each line.",
        )
    if not own and re.search(r'(?i)"(errors?|message|detail)"\s*:', head):
        raise Unreadable(
            f"the file is an error message, not data: {_shown(head)}",
            "The download probably failed. Fetch the file again.",
        )


def _shown(head: str) -> str:
    return shortened(with_bytes_shown(" ".join(head.split())), 80)
