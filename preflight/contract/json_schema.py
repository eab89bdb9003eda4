"""Writes each rule's part of schema.json, the JSON Schema for editors. Run it after a change to a rule's keys."""

import json
from pathlib import Path
from typing import Any

from preflight.contract.parse_columns import FIELD_KEYS, ITEMS_KEYS
from preflight.rules import ON_COLUMNS, ON_CONTRACTS
from preflight.rules.base import BatchRule, Rule
from preflight.rules.syntax import Syntax

PATH = Path(__file__).with_name("schema.json")
_LONGEST_LINE = 200


def schema_text() -> str:
    schema = json.loads(PATH.read_text("utf-8"))
    schema["properties"] |= {key: _rule(*rule) for key, rule in ON_CONTRACTS.items()}
    schema["definitions"]["column"]["properties"] |= {key: _rule(*rule) for key, rule in ON_COLUMNS.items()}
    for name, keys, required in (("field", FIELD_KEYS, ["name", "type"]), ("items", ITEMS_KEYS, ["type"])):
        properties = {key: {"$ref": f"#/definitions/column/properties/{key}"} for key in keys}
        schema["definitions"][name] = schema["definitions"]["column"] | {"required": required, "properties": properties}
    return _printed(schema, "") + "\n"


def _rule(kind: type[Rule], syntax: Syntax) -> dict[str, Any]:
    shared = (
        {"action": "batch_action"} if issubclass(kind, BatchRule) else {"tolerance": "tolerance", "action": "action"}
    )
    keys = {name: key.json_schema for name, key in syntax.keys.items()} | shared | {"description": "text"}
    properties = {name: {"$ref": f"#/definitions/{s}"} if isinstance(s, str) else s for name, s in keys.items()}
    form: dict[str, Any] = {"type": "object", "additionalProperties": False, "properties": properties}
    if required := [name for name, key in syntax.keys.items() if key.example]:
        form["required"] = required
    if syntax.one_of:
        form["anyOf"] = [{"required": [name]} for name in syntax.one_of]
    if syntax.place == "list":
        form = {"anyOf": [form, {"type": "array", "items": form}]}
    return {"description": syntax.about} | ({"anyOf": [properties["value"], form]} if syntax.has_short_form else form)


def _printed(value: Any, indent: str) -> str:
    line, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if len(line) <= _LONGEST_LINE or not isinstance(value, dict | list) or indent.count("  ") > 3:
        return line
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _printed(item, inner) for item in value) + f"\n{indent}]"
    return (
        "{\n" + ",\n".join(f'{inner}"{key}": {_printed(item, inner)}' for key, item in value.items()) + f"\n{indent}}}"
    )


if __name__ == "__main__":
    PATH.write_text(schema_text(), "utf-8")
