"""An Excel cell as a JSON value, in the plain format. An error is an object, which no scalar type takes."""

import json
import math
import re
from collections.abc import Container
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, takewhile
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

from preflight.schema.types import ColumnType

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_FORMAT_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|General|.', re.DOTALL | re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)([0-9.]+)]")
_COMPARISONS = {"<=": le, ">=": ge, "<>": ne, "<": lt, ">": gt, "=": eq}


class Cell(NamedTuple):
    value: Any
    data_type: str
    number_format: str
    is_formula: bool


def cell_text(cell: Cell) -> str:
    """As it would stand in a header."""
    text = cell_json(cell, None, ())
    return str(cell.value or "") if text.startswith("{") else json.loads(text) if text.startswith('"') else text


def cell_json(cell: Cell, declared: ColumnType | None, null_values: Container[str]) -> str:
    """Empty for an empty cell."""
    value = cell.value
    if value is None:
        return error_json("a formula with no saved result") if cell.data_type == "n" else ""
    if isinstance(value, str):
        if cell.data_type == "e" and value not in null_values:
            return error_json(value)
        if "_x" in value:
            value = _unescaped(value)
        return json.dumps(value, ensure_ascii=False) if value.strip() else ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return _number(value, cell, declared) if math.isfinite(value) else error_json(str(value))
    return f'"{_temporal(value, cell, declared.family if declared else None)}"'


def error_json(text: str) -> str:
    return json.dumps({"error": text})


def _unescaped(text: str) -> str:
    """Excel writes a character that XML forbids as `_x000D_`, and an underscore that would start one as `_x005F_`."""
    units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    try:
        return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
    except UnicodeError:  # half of a pair is no character, so it was no escape
        return text


def _number(value: float, cell: Cell, declared: ColumnType | None) -> str:
    family = declared.family if declared else None
    if value == int(value):
        digits = format(Decimal(repr(value)).to_integral_value(), "f")
        if family in ("text", None) and value >= 0 and (code := _with_zeros(digits, cell.number_format)) != digits:
            return f'"{code}"'
        return digits
    # Excel keeps 15 digits. What lies beyond them in 59.970000000000006 is the noise of its binary arithmetic.
    shown = f"{value:.15g}"
    is_noise = family != "float" and shown == f"{value:.13g}"
    number = Decimal(shown if is_noise else repr(value))
    if declared and family in ("numeric", "integer"):
        number = _less_cancellation(number, declared.stored_digits[1] if family == "numeric" else 0)
    return format(number, "f")


def _less_cancellation(number: Decimal, scale: int) -> Decimal:
    """A difference keeps the noise of its larger operands: 1250.75 - 1249.99 is saved as 0.7599999999999909.

    Such a number has more digits than anyone types and than its column holds, and is a hair from a short one.
    """
    _, digits, exponent = number.as_tuple()
    if len(digits) >= 12 and -int(exponent) > scale:
        for places in range(scale + 1):
            short = Decimal(f"{number:.{places}f}")
            if abs(number - short) < Decimal(10) ** -max(7, places + 5):
                return short or Decimal(0)
    return number


def _with_zeros(digits: str, number_format: str) -> str:
    """A code's digits, with the leading zeros that its format shows, as `00000-0000` or `"0"#` do."""
    for condition, zeros, width in _sections(number_format):
        if not condition or _COMPARISONS[condition[1]](int(digits), float(condition[2])):
            return zeros + digits.zfill(width)
    return digits


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[tuple[re.Match[str] | None, str, int]]:
    """For each part of a format: its condition, the zeros that it puts first, and the fewest digits that it shows."""
    sections = []
    for is_end, group in groupby(_FORMAT_TOKEN.findall(number_format), key=";".__eq__):
        if is_end:
            continue
        tokens = list(group)
        marks = "".join(token for token in tokens if token in ("0", "#", "?"))
        before = "".join(takewhile(lambda token: token.lower() not in ("0", "#", "?", "general"), tokens))
        zeros = re.sub(r'\[[^]]*]|["\\]', "", before)
        is_code = not {".", "%", "E", "e", "/"}.intersection(tokens)
        width = len(marks.lstrip("#?")) if is_code else 0
        sections.append((_CONDITION.search(before), zeros if is_code and not zeros.strip("0") else "", width))
    return sections


def _temporal(value: date | time | timedelta, cell: Cell, family: str | None) -> str:
    if isinstance(value, timedelta):
        if timedelta(0) <= value < timedelta(days=1):
            return (datetime.min + value).time().isoformat()
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    if not isinstance(value, datetime):
        return value.isoformat()
    shows_time = family in ("timestamp", "timestamptz") or (family != "date" and "h" in cell.number_format.lower())
    return value.isoformat(" ") if shows_time or value.time() != time() else value.date().isoformat()
