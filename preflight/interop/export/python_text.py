"""Names and values as Python source."""

import json
import keyword
import re
import unicodedata
from collections.abc import Collection
from datetime import date, time
from decimal import Decimal
from typing import Any
from uuid import UUID

# What a field's name would hide, in the class's body or on BaseModel.
_TAKEN = {
    "Annotated",
    "Any", "Decimal", "Field", "Literal", "UUID", "ValidationInfo", "BaseModel", "Config", "bool", "bytes",
    "classmethod", "construct", "copy", "dict", "dt", "field_validator", "float", "from_orm", "int", "json", "list",
    "parse_file", "parse_obj", "parse_raw", "schema", "schema_json", "str", "update_forward_refs", "validate",
}  # fmt: skip


def py(value: Any) -> str:
    match value:
        case str():
            return json.dumps(value, ensure_ascii=False) if value.isprintable() else ascii(value)
        case Decimal() | UUID():
            return f'{type(value).__name__}("{value}")'
        case date() | time():
            return repr(value).replace("datetime.", "dt.", 1).replace("datetime.timezone", "dt.timezone")
        case list():
            return f"[{', '.join(map(py, value))}]"
        case tuple():
            return f"({', '.join(map(py, value))}{',' * (len(value) == 1)})"
        case dict():
            return "{" + ", ".join(f"{py(key)}: {py(item)}" for key, item in value.items()) + "}"
    return repr(value)


def identifier(name: str, taken: Collection[str] = ()) -> str:
    """The name itself where Python and Pydantic allow it, and else the nearest that they do."""
    letters = (c if f"a{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", name))
    found = re.sub("^_+", "", "".join(letters))
    if not found.isidentifier() or found.startswith("model_"):
        found = f"field_{found}"
    while keyword.iskeyword(found) or found in _TAKEN or found in taken:
        found += "_"
    return found
