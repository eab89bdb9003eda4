"""JSON values with every number as it was written. DuckDB's parser and Python's defaults both round them."""

import json
from json.encoder import encode_basestring
from typing import Any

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
    """What DECODER gave, as JSON again."""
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
