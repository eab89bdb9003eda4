"""Translates a contract's SQL from DuckDB for another engine, keeping DuckDB's meaning.

It works on DuckDB's own tree and asks DuckDB for the type of each part and the value of each constant, so nothing
is guessed. Only what is known to mean the same is translated. In the result, every timestamp is in UTC and
every interval a number of microseconds.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import duckdb

from preflight.schema.columns import Schema
from preflight.schema.types import NUMBERS, TEMPORAL, TIMESTAMP, ColumnType, parse_type
from preflight.sql.convert import from_text
from preflight.sql.convert.nested import inside, text_of, value_of
from preflight.sql.dialects.base import Dialect
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.functions import AGGREGATES
from preflight.sql.expressions.implicit_casts import Tree, field_path
from preflight.sql.expressions.sandbox import Expression, syntax_tree
from preflight.sql.expressions.translate_calls import INTERVAL, Term, call
from preflight.sql.quoting import quote_text
from preflight.sql.session import ask

_COMPARISONS = {
    "COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>", "COMPARE_LESSTHAN": "<", "COMPARE_GREATERTHAN": ">",
    "COMPARE_LESSTHANOREQUALTO": "<=", "COMPARE_GREATERTHANOREQUALTO": ">=",
    "COMPARE_DISTINCT_FROM": "is distinct from", "COMPARE_NOT_DISTINCT_FROM": "is not distinct from",
}  # fmt: skip
_UNARY = {"OPERATOR_NOT": "(not {})", "OPERATOR_IS_NULL": "({} is null)", "OPERATOR_IS_NOT_NULL": "({} is not null)"}
_TYPES = {
    "tinyint": parse_type("int16"), "integer": parse_type("int32"), "hugeint": parse_type("numeric(38,0)"),
    "float": parse_type("float32"), "timestamp with time zone": TIMESTAMP, "interval": INTERVAL,
    '"null"': parse_type("boolean"), "null": parse_type("boolean"),
}  # fmt: skip
_MAY_FAIL = '"function_name": "(?://|%|mod|divide)"'
_SAME_TYPED_ARGUMENTS = ("nullif", "greatest", "least")


class Input(NamedTuple):
    """What fills one slot of an expression: SQL in the dialect."""

    sql: str
    type: ColumnType


def translate(
    expression: Expression,
    schema: Schema,
    dialect: Dialect,
    column: Callable[[str], str],
    param: Callable[[str], str],
    now: str,
    if_unreadable: str | None = None,
) -> str:
    """Like `Expression.sql`, for another engine. Raises ValueError, naming what cannot be translated.

    DuckDB raises where an undeclared field is not the number that it is compared as. Here the field is null, and a
    result that is then null becomes `if_unreadable`.
    """
    sql, slots = expression.template, {}
    for number, (kind, name) in enumerate(expression.slots):
        slot = f"{expression.marker}{number}_"
        if kind == "word":
            sql = sql.replace(slot, quote_text(name))
        elif kind == "clock":
            clock_type = ColumnType("date") if name == "date" else TIMESTAMP
            slots[slot] = Input(dialect.cast(now, clock_type), clock_type)
        elif kind == "field":
            slots[slot] = Input(value_of(dialect, schema.inner[name], schema, column), schema.inner[name].type)
        elif kind == "param":
            slots[slot] = Input(param(name), schema.params[name])
        else:
            slots[slot] = Input(column(name), schema.by_name[name].type)
    (statement,) = syntax_tree(f"select {sql}")
    translator = _Translator(statement, slots, dialect)
    sql = translator.term(statement["node"]["select_list"][0]).sql
    if translator.unreadable and if_unreadable:
        return f"coalesce({sql}, case when {' or '.join(translator.unreadable)} then {if_unreadable} end)"
    return sql


class _Translator:
    def __init__(self, statement: Tree, slots: Mapping[str, Input], dialect: Dialect) -> None:
        self.select, self.slots, self.dialect = statement["node"], slots, dialect
        self.unreadable: list[str] = []
        self.row = ", ".join(["1", *(f"{DUCKDB.cast('null', slot.type)} as {name}" for name, slot in slots.items())])

    def term(self, node: Tree, wanted: str | None = None) -> Term:
        """The node, as the DuckDB type `wanted` if one is given."""
        source = self._source(node)
        own = self._type_name(source)
        if not re.search(r'"COLUMN_REF"|"function_name": "(?:' + "|".join(AGGREGATES) + ')"', json.dumps(node)):
            return self._constant(source, wanted or own)
        if text := self._field(node["child"] if node["type"] == "OPERATOR_CAST" else node):
            return self._field_as(text, _type(wanted or own), may_fail=node.get("try_cast", False))
        term = Term(self._sql(node, own), _type(own))
        return self._cast(term, _type(wanted)) if wanted else term

    def _sql(self, node: Tree, type_name: str) -> str:
        kind, children = node["type"], node.get("children", [])
        if kind in _COMPARISONS:
            left, right = self._alike(node["left"], node["right"], ordered="THAN" in kind)
            return f"({left} {_COMPARISONS[kind]} {right})"
        if kind in _UNARY:
            # Any column can be null, even one of a type on which nothing else is translated.
            is_column = children[0]["type"] == "COLUMN_REF" and kind != "OPERATOR_NOT"
            operand = self._slot(*children[0]["column_names"]) if is_column else self.term(children[0]).sql
            return _UNARY[kind].format(operand)
        match kind:
            case "COLUMN_REF":
                return self._slot(*node["column_names"])
            case "CONJUNCTION_AND" | "CONJUNCTION_OR":
                return self._conjunction(kind.removeprefix("CONJUNCTION_").lower(), children)
            case "COMPARE_BETWEEN":
                parts = self._alike(node["input"], node["lower"], node["upper"], ordered=True)
                return "({} between {} and {})".format(*parts)
            case "COMPARE_IN" | "COMPARE_NOT_IN":
                value, *others = self._alike(*children)
                return f"({value} {'in' if kind == 'COMPARE_IN' else 'not in'} ({', '.join(others)}))"
            case "OPERATOR_COALESCE":
                values = [self.term(child, type_name).sql for child in children]
                return f"coalesce({', '.join(values)})" if values[1:] else values[0]
            case "CASE_EXPR":
                branches = [(check["when_expr"], check["then_expr"]) for check in node["case_checks"]]
                return self._case(branches, node["else_expr"], type_name)
            case "OPERATOR_CAST":
                return self._written_cast(self.term(node["child"]), _type(type_name), node["try_cast"])
            case "FUNCTION":
                return self._call(node, type_name)
        raise ValueError(f"it uses {kind.lower().removeprefix('operator_').replace('_', ' ')}")

    def _field(self, node: Tree) -> str | None:
        """The text of the undeclared field that the node reads, if it does."""
        arguments = [argument["expression"] for argument in node.get("arguments", ())]
        if node.get("function_name") != "json_extract_string" or arguments[1].get("literal", {}).get("text") != "$":
            return None
        top, *steps = field_path(arguments[0]) or ("",)
        if not steps or self.slots[str(top)].type.family not in ("struct", "json"):
            return None
        return inside(self.dialect, self.slots[str(top)].sql, tuple(steps), partial(text_of, self.dialect))

    def _field_as(self, text: str, wanted: ColumnType, *, may_fail: bool) -> Term:
        if wanted.family not in ("text", "float", "boolean", "date", "timestamp"):  # DuckDB would round
            raise ValueError(f"it casts a field to {wanted} (declare the field's type under `fields`)")
        value = self.dialect.let(text, lambda x: from_text(self.dialect, x, wanted))
        self.unreadable += [] if may_fail or wanted.family == "text" else [f"({text} is not null and {value} is null)"]
        return Term(value, wanted)

    def _slot(self, name: str, *fields: str) -> str:
        sql, slot_type = self.slots[name]
        if fields:
            raise ValueError("it reads a field of a struct")
        return self.dialect.unzoned(sql) if slot_type.family == "timestamptz" else sql

    def _conjunction(self, word: str, children: Sequence[Tree]) -> str:
        """`b = 0 or a // b > 1` must stop at its first half, which some engines promise only in a CASE."""
        parts = [self.term(child, "BOOLEAN").sql for child in children]
        whole = f"({f' {word} '.join(parts)})"
        risky = [n for n, child in enumerate(children) if n and re.search(_MAY_FAIL, json.dumps(child))]
        if not risky:
            return whole
        when = "when {} then true" if word == "or" else "when not {} then false"
        return f"case {' '.join(map(when.format, parts[: risky[-1]]))} else {whole} end"

    def _case(self, branches: Sequence[tuple[Tree, Tree]], otherwise: Tree, type_name: str) -> str:
        whens = [f"when {self.term(a, 'BOOLEAN').sql} then {self.term(b, type_name).sql}" for a, b in branches]
        return f"case {' '.join(whens)} else {self.term(otherwise, type_name).sql} end"

    def _call(self, node: Tree, type_name: str) -> str:
        name, arguments = node["function_name"].lower(), [argument["expression"] for argument in node["arguments"]]
        if name == "if":
            return self._case([(arguments[0], arguments[1])], arguments[2], type_name)
        wanted = type_name if name in _SAME_TYPED_ARGUMENTS else None
        terms = [self.term(argument, wanted) for argument in arguments]
        if name not in AGGREGATES:
            return call(name, terms, _type(type_name), self.dialect)
        return self._aggregate(name, terms, node)

    def _aggregate(self, name: str, terms: Sequence[Term], node: Tree) -> str:
        if len(terms) > 1:
            raise ValueError(f"it calls {name} with several arguments")
        value = terms[0].sql if terms else "1"
        if name == "avg" or (name == "sum" and terms[0].type.family == "float"):
            value = self.dialect.cast(value, ColumnType("float"))
        elif name == "sum" and terms[0].type.family in ("integer", "boolean"):
            value = self.dialect.cast(self._cast(terms[0], ColumnType("integer", 32)).sql, _TYPES["hugeint"])
        elif name == "count_if":
            value = f"nullif({value}, false)"
        if node.get("filter"):
            value = f"case when {self.term(node['filter'], 'BOOLEAN').sql} then {value} end"
        return f"{name.partition('_')[0]}({'distinct ' if node.get('distinct') else ''}{value})"

    def _alike(self, *nodes: Tree, ordered: bool = False) -> list[str]:
        """The nodes in the type in which DuckDB compares them."""
        common = self._type_name(f"coalesce({', '.join(map(self._source, nodes))})")
        parts = [self.term(node, common).sql for node in nodes]
        if ordered and common == "VARCHAR":
            parts[0] = self.dialect.call("in_byte_order", parts[0])
        return parts

    def _cast(self, term: Term, wanted: ColumnType) -> Term:
        """A cast that DuckDB makes unasked. Exact numbers need none: every engine compares them exactly."""
        families = (term.type.family, wanted.family)
        if term.type == wanted or set(families) <= {"integer", "numeric"}:
            return term
        if families[0] in NUMBERS and families[1] == "boolean":
            return Term(f"({term.sql} <> 0)", wanted)
        if families == ("boolean", "integer"):
            return Term(self.dialect.call("boolean_as_integer", term.sql), wanted)
        if (families[0] in NUMBERS and families[1] == "float") or set(families) <= set(TEMPORAL):
            return Term(self.dialect.cast(term.sql, wanted), wanted)
        raise ValueError(f"it turns {term.type} into {wanted}")

    def _written_cast(self, term: Term, wanted: ColumnType, may_fail: bool) -> str:
        families = (term.type.family, wanted.family)
        if families[1] == "text" and families[0] in ("integer", "numeric", "boolean", "date", "timestamp", "uuid"):
            return self.dialect.as_text(term.sql, term.type)
        if families == ("timestamp", "time"):
            return self.dialect.try_cast(f"substr({self.dialect.as_text(term.sql, TIMESTAMP)}, 12)", wanted)
        if families == ("numeric", "integer"):  # Spark's cast drops the fraction
            term = Term(self.dialect.call("round:n", term.sql), term.type)
        if set(families) <= {"integer", "numeric"}:
            fitting = self.dialect.try_cast(term.sql, wanted)
            if may_fail or "out_of_range" not in self.dialect.functions:
                return fitting if may_fail else self.dialect.cast(term.sql, wanted)
            error = self.dialect.call("out_of_range", term.sql)  # the engine's own cast would let it through
            return f"coalesce({fitting}, case when {term.sql} is not null then {error} end)"
        if families == ("float", "integer") and not may_fail:
            return call("round_to_even", [term], wanted, self.dialect)
        return self._cast(term, wanted).sql

    def _constant(self, source: str, type_name: str) -> Term:
        wanted = _type(type_name)
        value = source if "NULL" in type_name else f"cast({source} as {type_name})"
        if wanted == INTERVAL:
            months = self._ask(f"date_part('year', {value}) * 12 + date_part('month', {value})")
            return Term(
                self._ask(f"epoch_us({value} - to_months({months}) + to_days(30 * {months}))") or "null", wanted, months
            )
        if wanted.family in ("integer", "numeric") and re.match(r"\w*INT|DECIMAL", own := self._type_name(source)):
            value = f"cast({source} as {own})"
        text = self._ask(DUCKDB.unzoned(value) if "ZONE" in type_name else value)
        if text is None:
            return Term(self.dialect.cast("null", wanted), wanted)
        if wanted.family in ("integer", "numeric", "boolean") and len(text) < 19:
            sql = self.dialect.call("decimal_literal", text) if "." in text else text
            return Term(f"({sql})" if text.startswith("-") else sql, wanted, text)
        if wanted.family == "float":
            text = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}.get(text, text)
        literal = self.dialect.text(text)
        return Term(literal if wanted.family == "text" else self.dialect.cast(literal, wanted), wanted, text)

    def _source(self, node: Tree) -> str:
        tree = json.dumps({"error": False, "statements": [{"node": self.select | {"select_list": [node]}}]})
        return str(ask(f"select json_deserialize_sql({quote_text(tree)})")).removeprefix("SELECT ")

    def _type_name(self, source: str) -> str:
        return str(self._ask(f"typeof({source})"))

    def _ask(self, sql: str) -> str | None:
        try:
            text: str | None = ask(f"select cast({sql} as varchar) from (select {self.row})")
        except duckdb.Error:
            raise ValueError("it mixes types that DuckDB converts unasked (a cast would say how)") from None
        return text


def _type(name: str) -> ColumnType:
    try:
        found = _TYPES.get(name.lower()) or parse_type(name)
    except ValueError:
        found = ColumnType("other")
    if found.family in ("other", "json"):
        raise ValueError(f"it works on {name} values")
    return found
