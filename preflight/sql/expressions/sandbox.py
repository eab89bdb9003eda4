"""The guard on a contract's SQL: one expression on one row, which can reach nothing else.

DuckDB parses it. What runs is printed from the checked tree, never the text as it was written.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from preflight.schema.columns import Column, Schema
from preflight.schema.paths import Path
from preflight.schema.types import COMPARABLE, TEXT, ColumnType
from preflight.sql.convert.nested import value_of
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.functions import AGGREGATES, CLOCKS, SCALARS
from preflight.sql.expressions.implicit_casts import ImplicitCasts, Tree, field_path
from preflight.sql.quoting import quote_text
from preflight.sql.session import ask
from preflight.text import closest, suggest

MAX_LENGTH = 100_000
MAX_PADDING = 1_000
_PLAIN_NODES = {"BETWEEN", "CASE", "CAST", "COLLATE", "COMPARISON", "CONJUNCTION", "CONSTANT", "OPERATOR", "TYPE"}
_REFUSED_NODES = {"SUBQUERY": "a subquery", "WINDOW": "a window function", "STAR": "`*` or COLUMNS"}
_EQUALITIES = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM")

_Typed = tuple[tuple[str, ColumnType], ...]


class Slot(NamedTuple):
    """Something that an expression names. For a clock, `name` is the family of its type.

    A field is one that the contract declares. The column that holds it has a slot too.
    """

    kind: Literal["column", "field", "param", "word", "clock"]
    name: str


class Expression(NamedTuple):
    """Checked DuckDB SQL, in which `{marker}{n}_` stands for slot n."""

    template: str
    marker: str
    slots: tuple[Slot, ...]
    undeclared: tuple[Path, ...]  # the other fields that it reads, each from its column's name

    def names(self, kind: str) -> tuple[str, ...]:
        return tuple(slot.name for slot in self.slots if slot.kind == kind)

    def sql(self, schema: Schema, column: Callable[[str], str], param: Callable[[str], str], now: str) -> str:
        """For DuckDB. `column` and `param` return SQL for a name, and `now` is a timestamp in UTC."""

        def fill(found: re.Match[str]) -> str:
            kind, name = self.slots[int(found[1])]
            if kind == "column" and schema.by_name[name].type.family == "array":
                return f"json_extract_string({column(name)}, '$[*]')"  # stored as JSON, read as a list of texts
            if kind == "field":
                return f"({value_of(DUCKDB, schema.inner[name], schema, column)})"
            if kind == "clock":
                return f"cast({DUCKDB.zoned(now)} as {name})"
            return f"({column(name) if kind == 'column' else param(name) if kind == 'param' else quote_text(name)})"

        return re.sub(f"{self.marker}([0-9]+)_", fill, self.template)


def expression_of(sql: str, schema: Schema, *, total: bool = False) -> Expression:
    """`total` allows aggregates, for a rule on the batch. Raises ValueError with what is wrong, and the remedy."""
    fields = tuple(field for field in schema.inner.values() if field.type.family in COMPARABLE and not field.only_warns)
    return _parse(sql, schema.column_types, fields, tuple(schema.params.items()), total)


def syntax_tree(sql: str) -> list[Tree]:
    """The statements of a query. Raises ValueError."""
    if len(sql) > MAX_LENGTH:
        raise ValueError(f"is longer than {MAX_LENGTH:,} characters, the limit. Split it.")
    parsed = json.loads(ask(f"select json_serialize_sql({quote_text(sql)})"))
    if parsed["error"] and parsed.get("error_type") != "parser":
        raise ValueError("has a statement of its own. It must be one expression that only reads; remove the rest.")
    if parsed["error"]:
        raise ValueError(f'is not valid SQL: {parsed["error_message"]}. Quote an unusual name with "…".')
    statements: list[Tree] = parsed["statements"]
    return statements


@lru_cache(maxsize=4096)
def _parse(sql: str, columns: _Typed, fields: tuple[Column, ...], params: _Typed, total: bool) -> Expression:
    try:
        statements = syntax_tree(f"select {sql}")
        node = statements[0]["node"]
        if len(statements) > 1 or not _is_one_expression(node):
            raise ValueError("must be one expression, with no other clause or statement. Remove the rest.")
        marker = "slot_"
        while marker in json.dumps(node):
            marker = "x" + marker
        guard = _Guard(dict(columns), fields, dict(params), total, marker)
        checked = guard.checked(node["select_list"], ())
        casts = ImplicitCasts(guard.types, _tree_of)
        node["select_list"] = casts.adjusted(checked)
        tree = json.dumps({"error": False, "statements": [{"node": node}]})
    except RecursionError:
        raise ValueError("nests too deeply. Split it, or use `in (…)` for a long chain.") from None
    template = ask(f"select json_deserialize_sql({quote_text(tree)})").removeprefix("SELECT ")
    names = {f"{marker}{number}_": slot.name for number, slot in enumerate(guard.slots)}
    undeclared = dict.fromkeys((names[str(path[0])], *path[1:]) for path in casts.fields)
    return Expression(template, marker, tuple(guard.slots), tuple(undeclared))


@cache
def _tree_of(sql: str) -> Tree:
    tree: Tree = syntax_tree(f"select {sql}")[0]["node"]["select_list"][0]
    return tree


def _is_one_expression(node: Tree) -> bool:
    clauses = ("modifiers", "where_clause", "group_expressions", "group_sets", "having", "sample", "qualify")
    return (
        node["type"] == "SELECT_NODE"
        and len(node["select_list"]) == 1
        and not node["select_list"][0].get("alias")
        and node["from_table"]["type"] == "EMPTY"
        and node["aggregate_handling"] == "STANDARD_HANDLING"
        and not any(node.get(clause) for clause in clauses)
    )


class _Guard:
    """Refuses what is not known to be harmless, and puts a slot in the place of each name."""

    def __init__(
        self,
        columns: Mapping[str, ColumnType],
        fields: Sequence[Column],
        params: Mapping[str, ColumnType],
        total: bool,
        marker: str,
    ) -> None:
        self._declared = {"column": columns, "field": {field.name: field.type for field in fields}, "param": params}
        self._fields = {(str(field.within[0]).lower(), *field.within[1:]): field for field in fields}
        self.columns = {name.lower(): name for name in columns}
        self.params = {name.lower(): name for name in params}
        self.functions = SCALARS | AGGREGATES if total else SCALARS
        self.marker = marker
        self.slots: list[Slot] = []
        self.types: dict[str, ColumnType] = {}  # of each slot, by its name in the tree

    def checked(self, node: Any, local: tuple[str, ...]) -> Any:
        """`local` are the parameters of the lambdas round the node."""
        if isinstance(node, list):
            return [self.checked(item, local) for item in node]
        if not isinstance(node, dict):
            return node
        top, *steps = field_path(node) or ("",)
        if (field := self._fields.get((str(top).lower(), *steps))) and str(top).lower() not in local:
            self._slot("column", str(field.within[0]))
            return self._slot("field", field.name)
        match node.get("class"):
            case "COLUMN_REF":
                return self._column(node, local)
            case "PARAMETER":
                return self._param(node["identifier"])
            case "FUNCTION" if node["function_name"].lower() in CLOCKS:
                return self._slot("clock", CLOCKS[node["function_name"].lower()])
            case "FUNCTION":
                self._allow_function(node)
            case "LAMBDA" if _bare_name(node["lhs"]) and not self._is_column(node["lhs"]):
                local = (*local, node["lhs"]["column_names"][0].lower())
            case "COMPARISON" if node["type"] in _EQUALITIES and self._is_column(node["left"]):
                return node | {"left": self.checked(node["left"], local), "right": self._word(node["right"], local)}
            case "OPERATOR" if node["type"] in ("COMPARE_IN", "COMPARE_NOT_IN") and self._is_column(
                node["children"][0]
            ):
                return node | {"children": [self._word(child, local) for child in node["children"]]}
            case str(kind) if kind not in (*_PLAIN_NODES, "LAMBDA"):
                what = _REFUSED_NODES.get(kind, f"a {kind.lower().replace('_', ' ')}")
                raise ValueError(f"has {what}, but it can see only its own row. For another dataset, use references.")
        return {key: self.checked(child, local) for key, child in node.items()}

    def _slot(self, kind: Any, name: str, *fields: str) -> Tree:
        if (slot := Slot(kind, name)) not in self.slots:
            self.slots.append(slot)
        names = [f"{self.marker}{self.slots.index(slot)}_", *fields]
        own_type = ColumnType(name) if kind == "clock" else TEXT
        self.types[names[0]] = self._declared[kind][name] if kind in self._declared else own_type
        return {"class": "COLUMN_REF", "type": "COLUMN_REF", "alias": "", "column_names": names}

    def _is_column(self, node: Tree) -> bool:
        return (_bare_name(node) or "").lower() in self.columns

    def _word(self, node: Tree, local: tuple[str, ...]) -> Any:
        word = _bare_name(node)
        if word is None or word.lower() in (*local, *CLOCKS) or self._is_column(node):
            return self.checked(node, local)
        return self._slot("word", word)

    def _column(self, node: Tree, local: tuple[str, ...]) -> Tree:
        name, *fields = node["column_names"]
        if name.lower() in local:
            return node
        if name.lower() in self.columns:
            return self._slot("column", self.columns[name.lower()], *fields)
        if name.lower() in CLOCKS and not fields:
            return self._slot("clock", CLOCKS[name.lower()])
        near = closest(name, list(self.columns.values()))
        remedy = f"Did you mean {near}?" if near else f"Declare it; or, if it is text, write '{name}'."
        raise ValueError(f"names {'.'.join(node['column_names'])}, which is not a column. {remedy}")

    def _param(self, name: str) -> Tree:
        if name.lower() not in self.params:
            remedy = suggest(name, self.params.values()) or f"Add `params: {{{name}: date}}`, with its type."
            raise ValueError(f"names ${name}, which is not in params. {remedy}")
        return self._slot("param", self.params[name.lower()])

    def _allow_function(self, node: Tree) -> None:
        name, arguments = node["function_name"].lower(), [a["expression"] for a in node["arguments"]]
        if name in AGGREGATES and name not in self.functions:
            raise ValueError(f"calls {name}, an aggregate, but it can see only its own row. For totals, use metrics.")
        if name not in self.functions or (name == "age" and len(arguments) < 2):
            near = closest(name, sorted(self.functions - {name}))
            remedy = f"Did you mean {near}?" if near else "Use a function that depends on its arguments alone."
            raise ValueError(f"calls {name}, which a contract's SQL may not use. {remedy}")
        if name in ("lpad", "rpad") and len(arguments) > 1:
            width = str(arguments[1].get("literal", {}).get("text", ""))
            if not (width.isdigit() and int(width) <= MAX_PADDING):
                raise ValueError(f"calls {name} with no fixed width. Give a number up to {MAX_PADDING:,}.")


def _bare_name(node: Tree) -> str | None:
    names: list[str] = node.get("column_names", [])
    return names[0] if len(names) == 1 else None
