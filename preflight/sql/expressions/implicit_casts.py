"""Adds the casts that everyday SQL needs on the types in which a contract's columns are stored.

Without them `due = day + terms` does not bind, a product of two decimals overflows at 18 digits, and a struct's field
keeps its JSON quotes.
"""

from collections.abc import Callable, Mapping
from typing import Any

from preflight.schema.paths import Path
from preflight.schema.types import ColumnType

Tree = dict[str, Any]

_ARITHMETIC = ("+", "-", "*", "/", "//", "%")


class ImplicitCasts:
    """`types` has the type of each name in the tree. `parsed` gives the tree of an expression."""

    def __init__(self, types: Mapping[str, ColumnType], parsed: Callable[[str], Tree]) -> None:
        self._types, self._parsed = types, parsed
        self.fields: list[Path] = []  # those that were met, each from its slot's name

    def adjusted(self, node: Any, wants_number: bool = False) -> Any:
        if isinstance(node, list):
            return [self.adjusted(item, wants_number) for item in node]
        if not isinstance(node, dict):
            return node
        if self._is_field(node):
            self.fields += filter(None, [field_path(node)])
            text = _with_operands(self._parsed("json_extract_string(x, '$')"), lambda n: n if "literal" in n else node)
            return self._cast(text, "double") if wants_number else text
        if "class" in node:
            wants_number = _operator(node) in _ARITHMETIC or any(map(self._is_number, _compared(node)))
        inner = {key: self.adjusted(child, wants_number) for key, child in node.items()}
        if _operator(node) == "*":
            return _with_operands(inner, self._widened)
        if _operator(node) in ("+", "-") and any(map(self._is_date, _operands(node))):
            return _with_operands(inner, lambda part: self._cast(part, "integer") if self._is_days(part) else part)
        return inner

    def _cast(self, node: Tree, type_name: str) -> Tree:
        return self._parsed(f"cast(x as {type_name})") | {"child": node}

    def _type(self, node: Tree) -> ColumnType:
        names = node.get("column_names", ())
        return self._types.get(names[0] if len(names) == 1 else "", ColumnType("other"))

    def _widened(self, node: Tree) -> Tree:
        found = self._type(node)
        if found.family == "numeric" and found.stored_digits[0] <= 18:
            return self._cast(node, f"decimal(38,{found.stored_digits[1]})")
        return self._cast(node, "bigint") if found.family == "integer" and found.stored_bits < 64 else node

    def _is_field(self, node: Tree) -> bool:
        """`s.x` or `s['x']`, on a column that is stored as JSON."""
        if node.get("type") == "ARRAY_EXTRACT":
            whole = node["children"][0]
            return self._type(whole).family in ("struct", "json") or self._is_field(whole)
        name, *fields = node.get("column_names", [""])
        return bool(fields) and name in self._types

    def _is_number(self, node: Tree) -> bool:
        is_constant = node.get("literal", {}).get("kind") in ("INTEGER", "NUMERIC")
        return is_constant or self._type(node).family in ("integer", "numeric", "float") or _operator(node) == "*"

    def _is_date(self, node: Tree) -> bool:
        if _operator(node) in ("+", "-"):
            return sum(map(self._is_date, _operands(node))) == 1
        return self._type(node).family == "date" or node.get("type_expr", {}).get("type_name", "").lower() == "date"

    def _is_days(self, node: Tree) -> bool:
        if _operator(node) in ("+", "-", "*", "//", "%", "coalesce"):
            return all(map(self._is_days, _operands(node)))
        is_widened = node.get("type_expr", {}).get("type_name", "").lower() == "bigint"
        return is_widened or self._type(node).family == "integer" or node.get("literal", {}).get("kind") == "INTEGER"


def field_path(node: Tree) -> Path | None:
    """The name and the steps of `s.x`, `s['x']` or `s.x[0]`; None where a step is not a constant."""
    if node.get("type") != "ARRAY_EXTRACT":
        return tuple(node.get("column_names", ())) or None
    whole, step = field_path(node["children"][0]), node["children"][1].get("literal", {})
    if whole is None or step.get("kind") not in ("INTEGER", "STRING") or step["text"].startswith(("-", "$", "/")):
        return None
    return (*whole, int(step["text"]) if step["kind"] == "INTEGER" else step["text"])


def _operator(node: Tree) -> str | None:
    return "coalesce" if node.get("type") == "OPERATOR_COALESCE" else node.get("function_name")


def _operands(node: Tree) -> list[Tree]:
    return node.get("children") or [argument["expression"] for argument in node["arguments"]]


def _with_operands(node: Tree, change: Callable[[Tree], Tree]) -> Tree:
    return node | {"arguments": [a | {"expression": change(a["expression"])} for a in node["arguments"]]}


def _compared(node: Tree) -> list[Tree]:
    if not node["type"].startswith("COMPARE_"):
        return []
    return node.get("children") or [node[key] for key in ("left", "right", "input", "lower", "upper") if key in node]
