"""A contract as the Avro schema of the records that its producer sends."""

import json
import re
from collections import defaultdict
from typing import Any

from preflight.contract.model import Contract
from preflight.interop.text import Generated
from preflight.local.schema_check import never_empty
from preflight.rules.values import Required
from preflight.schema.columns import Column
from preflight.schema.paths import Path, show_path
from preflight.text import listed

_TYPES: dict[str, Any] = {
    "text": "string",
    "boolean": "boolean",
    "binary": "bytes",
    "integer16": {"type": "int", "connect.type": "int16"},
    "integer32": "int",
    "integer64": "long",
    "float32": "float",
    "float64": "double",
    "date": {"type": "int", "logicalType": "date"},
    "time": {"type": "long", "logicalType": "time-micros"},
    "timestamp": {"type": "long", "logicalType": "local-timestamp-micros"},
    "timestamptz": {"type": "long", "logicalType": "timestamp-micros"},
    "uuid": {"type": "string", "logicalType": "uuid"},
    "json": {"type": "string", "sqlType": "JSON"},
    "array": {"type": "array", "items": "string"},
    "struct": {"type": "map", "values": "string"},
}


def to_avro(contract: Contract) -> Generated:
    writer = _Writer(contract)
    schema = writer.record(()) | ({"doc": contract.description} if contract.description else {})
    rules = (rule for rule in contract.declared_rules if not isinstance(rule.unwrapped, Required))
    if labels := [rule.label for rule in rules]:
        writer.notes.append(f"Not exported, since Avro has no rules on values: {listed(labels)}.")
    return Generated(json.dumps(schema, indent=2, ensure_ascii=False) + "\n", tuple(writer.notes))


class _Writer:
    """A column with a `path`, a field and an array's items each have a place in the record. An index is any item."""

    def __init__(self, contract: Contract) -> None:
        self.notes: list[str] = []
        self._dataset, required = contract.dataset, never_empty(contract)
        self._columns: dict[Path, Column] = {}
        self._steps: dict[Path, dict[Any, None]] = defaultdict(dict)
        self._filled: set[Path] = set()
        self._records = {"null", "boolean", "int", "long", "float", "double", "bytes", "string"}  # names in use
        for column in contract.columns:
            own = tuple(step if isinstance(step, str) else None for step in column.paths[0])
            for part in (column, *column.descendants()):
                place = (*own, *part.within[1:])
                self._columns.setdefault(place, part)
                for depth, step in enumerate(place):
                    self._steps[place[:depth]][step] = None
                if part.name in required:  # so is all on the way to a path, but not what holds a field
                    self._filled |= {place[:depth] for depth in range(len(place) if part.within else 1, len(place) + 1)}

    def record(self, place: Path) -> dict[str, Any]:
        name, fields, names = _free(f"{self._dataset} {show_path(place)}".strip(), self._records), [], set[str]()
        for key in filter(None, self._steps[place]):
            inner, column = (*place, key), self._columns.get((*place, key))
            field = {"name": _free(key, names), "type": self._type(inner)}
            if field["name"] != key:
                self.notes.append(f"{show_path(inner)} is no name in Avro, so it is written {field['name']}.")
            if column and column.description:
                field["doc"] = column.description
            if column and column.aliases and not column.path:
                field["aliases"] = [alias.name for alias in column.aliases]
            fields.append(field if inner in self._filled else field | {"default": None})
        return {"type": "record", "name": name, "fields": fields}

    def _type(self, place: Path) -> Any:
        if None in self._steps[place]:
            found = {"type": "array", "items": self._type((*place, None))}
        elif self._steps[place]:
            found = self.record(place)
        elif (kind := self._columns[place].type).family == "numeric":
            precision, scale = kind.stored_digits
            found = {"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale}
        else:
            found = _TYPES.get(f"{kind.family}{kind.stored_bits}") or _TYPES[kind.family]
            if kind.family in ("array", "struct"):
                self.notes.append(f"The contract does not say what is inside {show_path(place)}, so text is a guess.")
        return found if place in self._filled else ["null", found]


def _free(text: str, taken: set[str]) -> str:
    """An Avro name that is not taken, and now is."""
    name = re.sub(r"[^A-Za-z0-9_]|^(?=[0-9])", "_", text)
    while name in taken:
        name += "_"
    taken.add(name)
    return name
