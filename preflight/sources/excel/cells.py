"""An Excel cell as a JSON value, in the plain format. An error is an object, which no scalar type takes."""

import json
import math
import re
from collections.abc import Container
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

_ESCAPED_CONTROL = re.compile("_x00([01][0-9A-Fa-f])_")


def cell_text(cell: Any) -> str:
    """As it would stand in a header."""
    text = cell_json(cell, None, None, ())
    return str(cell.value) if text.startswith("{") else json.loads(text) if text.startswith('"') else text


def cell_json(cell: Any, formula: Any, family: str | None, null_values: Container[str]) -> str:
    """Empty for an empty cell. `formula` is the same cell as it was typed; `family` is the column's declared type."""
    value = cell.value
    if value is None:
        is_unsaved = formula is not None and formula.data_type == "f" and cell.data_type == "n"
        return _error("a formula with no saved result") if is_unsaved else ""
    if isinstance(value, str):
        if cell.data_type == "e" and value not in null_values:
            return _error(value)
        if "_x00" in value:
            value = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value)
        return json.dumps(value, ensure_ascii=False) if value.strip() else ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return _number(value, cell, family) if math.isfinite(value) else _error(str(value))
    return f'"{_temporal(value, cell, family)}"'


def _error(text: str) -> str:
    return json.dumps({"error": text})


def _number(value: float, cell: Any, family: str | None) -> str:
    if value == int(value):
        digits = format(Decimal(repr(value)).to_integral_value(), "f")
        if family == "text" and value >= 0 and re.fullmatch("00+", cell.number_format):  # a postcode, say
            return f'"{digits.zfill(len(cell.number_format))}"'
        return digits
    # Excel keeps 15 digits. What lies beyond them in 59.970000000000006 is the noise of its binary arithmetic.
    shown = f"{value:.15g}"
    is_noise = family != "float" and shown == f"{value:.13g}"
    return format(Decimal(shown if is_noise else repr(value)), "f")


def _temporal(value: date | time | timedelta, cell: Any, family: str | None) -> str:
    if isinstance(value, timedelta):
        if timedelta(0) <= value < timedelta(days=1):
            return (datetime.min + value).time().isoformat()
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    if not isinstance(value, datetime):
        return value.isoformat()
    shows_time = family in ("timestamp", "timestamptz") or (family != "date" and "h" in cell.number_format.lower())
    return value.isoformat(" ") if shows_time or value.time() != time() else value.date().isoformat()
