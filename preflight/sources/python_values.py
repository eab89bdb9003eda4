"""Python's values as JSON text, with every digit."""

import math
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from json.encoder import encode_basestring
from typing import Any

_MISSING = ("NAType", "NaTType")  # pandas' own nulls


def as_json(value: Any) -> str:
    if value is None or type(value).__name__ in _MISSING:
        return "null"
    if isinstance(value, Enum):
        return as_json(value.value)
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(Decimal(value))  # unlike str(value), it has no limit on digits
    if isinstance(value, float):
        return float.__repr__(value) if math.isfinite(value) else f'"{value}"'
    if isinstance(value, Decimal):
        is_short = value.is_finite() and abs(value.adjusted()) < 400
        return format(value, "f") if is_short else f'"{value}"'
    if isinstance(value, date | time):
        return f'"{value.isoformat()}"'
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{encode_basestring(str(key))}:{as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(as_json, value)) + "]"
    if isinstance(value, set | frozenset):
        return "[" + ",".join(sorted(map(as_json, value))) + "]"
    if isinstance(value, bytes | bytearray | memoryview):
        return encode_basestring(bytes(value).decode(errors="surrogateescape"))
    if type(value).__module__ == "numpy":
        return _numpy_json(value)
    return encode_basestring(str(value))


def _numpy_json(value: Any) -> str:
    if value.ndim:
        return as_json(list(value))
    if value.dtype.kind in "Mm":
        return "null" if str(value) == "NaT" else f'"{value}"'
    return as_json(float(str(value)) if value.dtype.kind == "f" else value.item())
