"""Prints the self-test's cases: DuckDB's answers, and the SQL that asks each engine that needs the test."""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from preflight.contract.model import Contract
from preflight.contract.parse import parse_contract
from preflight.dbt import awkward_inputs as awkward
from preflight.parsing.nodes import parse_yaml
from preflight.parsing.problems import Problem
from preflight.plan.portable import joined
from preflight.rules.base import Cell, Context, RowRule, UniqueRule, is_repeated
from preflight.schema.columns import Column
from preflight.schema.types import DOUBLE, TEXT, ColumnType, parse_type
from preflight.sql.convert import PLAIN, ValueFormat, convert
from preflight.sql.convert.temporal import truncated
from preflight.sql.dialects import all_dialects
from preflight.sql.dialects.base import Dialect
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.session import Session

MACRO_FILE = "macros/engines/known_answers.sql"
_RAW, _CONDITION_ROWS = "«raw»", 40


class Case(NamedTuple):
    """`sql` is a text for each row. Answers of the `kind` float or numeric are compared as numbers.

    Where `conversion` has the found and the wanted type, the macros put that SQL together themselves.
    """

    sql: Callable[[Dialect], str]
    kind: str = "text"
    conversion: tuple[ColumnType, ColumnType] | None = None


class Group(NamedTuple):
    """Cases that one query asks of the same rows. `columns` has their types."""

    columns: Mapping[str, str]
    rows: Sequence[Sequence[str | None]]
    cases: Mapping[str, Case]

    def inputs(self, dialect: Dialect) -> str:
        """SQL for the columns, from `text_0`, `text_1`… An engine that lacks a type has a column of nulls for it."""
        values = []
        for number, (name, type_name) in enumerate(self.columns.items()):
            wanted = parse_type(type_name)
            value = dialect.cast(f"text_{number}", wanted) if dialect.has(wanted) else "null"
            values.append(f"{value} as {dialect.quote(name)}")
        return ", ".join(values)

    def answers(self) -> dict[str, list[str | None]]:
        rows = ", ".join(
            f"({', '.join([str(n), *('null::varchar' if text is None else DUCKDB.text(text) for text in row)])})"
            for n, row in enumerate(self.rows)
        )
        names = "".join(f", text_{number}" for number in range(len(self.columns)))
        inputs = f"select nth, {self.inputs(DUCKDB)} from (values {rows}) as texts (nth{names})"
        with Session() as session:
            table = session.keep("inputs", inputs)
            return {
                name: [text for (text,) in session.rows(f"select {case.sql(DUCKDB)} from {table} order by nth")]
                for name, case in self.cases.items()
            }


def groups() -> Iterator[tuple[str, Group]]:
    texts = [[text] for text in awkward.TEXTS]
    for name, is_plain in (("plain text", True), ("formatted text", False)):
        cases = dict(_conversion(TEXT, to, form) for to, form in awkward.FROM_TEXT if (form == PLAIN) == is_plain)
        yield name, Group({"v": "text"}, texts, cases)
    yield "other text", Group({"v": "text"}, [*texts, ["22.01.2026 10:30:15,123456789 +01:00"]], _on_text())
    as_json = [[text] for text in awkward.TEXTS if text not in awkward.NUMBERS or text in ("7", "007", "NaN", "-inf")]
    yield "JSON", Group({"v": "text"}, as_json, {f"text to {to}": _is_json(to) for to in ("json", "array", "struct")})
    for found, values in awkward.TYPED.items():
        # Engines write an exponent in their own ways, and in BigQuery 0.000 is the same numeric as 0.
        left_out = {"float": "text", "numeric": "boolean"}.get(parse_type(found).family)
        wanted = [to for to in awkward.FROM_TYPED if to != left_out]
        cases = dict(_conversion(parse_type(found), to) for to in wanted)
        yield f"{found} values", Group({"v": found}, [[value] for value in (*values, None)], cases)
    patterns = {f"pattern {p}": Case(partial(_matches, p)) for p in awkward.PATTERNS}
    yield "patterns", Group({"v": "text"}, [[text] for text in awkward.SUBJECTS], patterns)
    yield "conditions", _conditions()
    yield "rules", _rules()


def macros() -> str:
    every = dict(groups())
    answers = {
        name: {"rows": group.rows, "answers": {n: _packed(group.cases[n], a) for n, a in group.answers().items()}}
        for name, group in every.items()
    }
    printed = [_macro("_known_answers", answers)]
    for dialect in (dialect for dialect in all_dialects() if dialect.has_self_test):
        queries = {name: {"inputs": g.inputs(dialect), "cases": _asked(g, dialect)} for name, g in every.items()}
        printed.append(_macro(f"{dialect.name}___known_queries", {n: q for n, q in queries.items() if q["cases"]}))
    return "\n".join(printed)


def written_for(group: Group, dialect: Dialect) -> dict[str, str]:
    """Each case's SQL, but for those that `compile` would refuse on this engine."""
    written = {}
    for name, case in group.cases.items():
        with suppress(ValueError):
            written[name] = case.sql(dialect)
    return written


def _asked(group: Group, dialect: Dialect) -> dict[str, Any]:
    asked: dict[str, Any] = written_for(group, dialect)
    for name in asked:
        if types := group.cases[name].conversion:
            asked[name] = {"column": dialect.stored_name("v"), "found": str(types[0]), "wanted": str(types[1])}
            asked[name]["as_text"] = _as_text(_RAW, types[1], dialect)
    return asked


def _conversion(found: ColumnType, type_name: str, form: ValueFormat = PLAIN) -> tuple[str, Case]:
    wanted = parse_type(type_name)

    def sql(dialect: Dialect) -> str:
        dialect.type_name(found)  # it may have no such column
        value = convert(dialect, dialect.cast("v", TEXT) if found == TEXT else "v", found, wanted, form).value
        return _as_text(f"cast({value} as {dialect.type_name(wanted)})", wanted, dialect)

    how = f" with the decimal mark {form.decimal}" if form.decimal else " in a format" if form.formats else ""
    kind = "numeric" if (found.family, wanted.family) == ("numeric", "text") else wanted.family
    return f"{found} to {wanted}{how}", Case(sql, kind, (found, wanted) if form == PLAIN else None)


def _as_text(sql: str, column_type: ColumnType, dialect: Dialect) -> str:
    """Engines write different digits of a 32-bit float."""
    is_float = column_type.family == "float"
    return dialect.as_text(dialect.cast(sql, DOUBLE), DOUBLE) if is_float else dialect.as_text(sql, column_type)


def _on_text() -> dict[str, Case]:
    def is_null_value(dialect: Dialect) -> str:
        return _yes_or_no(convert(dialect, "v", TEXT, TEXT, PLAIN, ["NA"]).empty)

    def is_joined(dialect: Dialect) -> str:
        return joined(dialect, ["nullif(v, '')", f"cast(null as {dialect.varchar})", "'z'"], ", ")

    return {"truncate": Case(partial(truncated, text="v")), "null_values": Case(is_null_value), "join": Case(is_joined)}


def _is_json(type_name: str) -> Case:
    return Case(lambda dialect: _yes_or_no(convert(dialect, "v", TEXT, parse_type(type_name)).bad))


def _matches(pattern: str, dialect: Dialect) -> str:
    return _yes_or_no(dialect.matches("v", pattern))


def _conditions() -> Group:
    columns = tuple(Column(name, parse_type(type_name)) for name, type_name in awkward.COLUMNS.items())
    contract = _rules_contract()
    contract = Contract(contract.dataset, contract.version, contract.owner, columns, contract.table)

    def outcome(sql: str, dialect: Dialect) -> str:
        for name in expression_of(sql, contract).names("column"):
            dialect.type_name(contract.by_name[name].type)  # it may have no such column
        condition = f"({_row(contract, dialect).expression(sql)})"
        if dialect is not DUCKDB:
            return _yes_or_no(condition)
        return f"case when {dialect.is_false_or_fails(condition)} then 'no' when {condition} then 'yes' end"

    pick = random.Random(1).choice
    rows = [[pick([*awkward.VALUES[name], None]) for name in awkward.COLUMNS] for _ in range(_CONDITION_ROWS)]
    return Group(awkward.COLUMNS, rows, {f"expect {sql}": Case(partial(outcome, sql)) for sql in awkward.CONDITIONS})


def _rules() -> Group:
    contract = _rules_contract()

    def is_broken(rule: RowRule, dialect: Dialect) -> str:
        row = _row(contract, dialect)
        repeats = is_repeated([row.value(name) for name in rule.columns]) if isinstance(rule, UniqueRule) else "false"
        return _yes_or_no(f"coalesce({rule.fails(row)} or {repeats}, false)")

    rules = [rule for rule in contract.declared_rules if isinstance(rule, RowRule)]
    cases = {f"rule {rule.label}": Case(partial(is_broken, rule)) for rule in rules}
    return Group({column.name: str(column.type) for column in contract.columns}, awkward.RULE_ROWS, cases)


def _rules_contract() -> Contract:
    problems: list[Problem] = []
    contract = parse_contract(parse_yaml(awkward.RULES, "rules.yml", problems), [], problems)
    assert not problems, problems
    return contract


def _row(contract: Contract, dialect: Dialect) -> Context:
    return Context(dialect, contract, {name: Cell(dialect.quote(name)) for name in contract.by_name}, str, "null")


def _yes_or_no(condition: str) -> str:
    return f"case ({condition}) when true then 'yes' when false then 'no' end"


def _packed(case: Case, answers: Sequence[str | None]) -> dict[str, Any]:
    usual = Counter(answers).most_common(1)[0][0]
    return {"kind": case.kind, "usual": usual, "rows": {n: text for n, text in enumerate(answers) if text != usual}}


def _macro(name: str, groups: Mapping[str, Any]) -> str:
    """As JSON, since dbt would parse a Jinja literal of this size at every start."""
    lines = (f"{json.dumps(key)}:{json.dumps(group, separators=(',', ':'))}" for key, group in groups.items())
    return "{% macro " + name + "() %}{% raw %}{\n" + ",\n".join(lines) + "\n}{% endraw %}{% endmacro %}\n"
