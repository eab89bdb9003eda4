"""What a broken rule on rows says, and what it tells the reader to do."""

import re
from collections.abc import Sequence

from preflight.contract.model import Contract
from preflight.contract.rules import (
    AliasConflict,
    Allowed,
    Bound,
    Conditional,
    Convertible,
    Length,
    Overlap,
    Pattern,
    References,
    RowRule,
    Unique,
)
from preflight.plan.report import Example
from preflight.schema.types import NUMBERS, TEMPORAL
from preflight.schema.values import show_value
from preflight.text import listed, percent, plural, shortened

_STAND_INS = {"na", "n/a", "#n/a", "n.a.", "null", "(null)", "<null>", "none", "nil", "nan", "nat", "<na>", "\\n", "-"}
_STAND_INS |= {"--", "?", ".", "unknown", "missing", "undefined"}
_SERIAL = r"([0-9]{5}|[0-9]{10}|[0-9]{13})(\.[0-9]+)?"
_WITH_UNIT = r"-?[$€£¥]\s?-?[0-9][0-9.,]*|-?[0-9][0-9., ]*\s?([$€£¥%]|[A-Z]{3})"


def share(count: int, total: int) -> str:
    return f"{plural(count, 'row')} ({percent(count, total)})"


def what_is_wrong(rule: RowRule, contract: Contract, count: int, total: int) -> str:
    is_, has, s = ("is", "has", "s") if count == 1 else ("are", "have", "")
    column = contract.by_name[rule.columns[0]] if rule.columns else None
    match rule:
        case Convertible() if column:
            emptied = ", and lose" + s + " that value" if contract.enforcement.empties_bad_values else ""
            wrong = f"{is_} not a valid {column.type}{emptied}"
        case Unique() if rule.is_key:
            wrong = f"{has} a repeated or empty key ({', '.join(rule.columns)})"
        case Unique():
            wrong = f"{has} a repeated value"
        case Conditional():
            sql = shortened(" ".join(rule.sql.split()), 120)
            wrong = (
                f"break{s} `{sql}`" if rule.check == "expect" else f"{is_} empty, which is allowed only when `{sql}`"
            )
        case Allowed():
            wrong = f"{is_} not {listed(map(show_value, rule.values), 'or', most=8)}"
        case Bound():
            side = ("at or " if rule.exclusive else "") + ("below" if rule.check == "min" else "above")
            wrong = f"{is_} {side} {show_value(rule.value)}{f' {column.unit}' if column and column.unit else ''}"
        case Length():
            wrong = (
                f"{is_} {'shorter' if rule.check == 'min_length' else 'longer'} than {plural(rule.length, 'character')}"
            )
        case Pattern():
            wrong = f"do{'es' if s else ''} not match {shortened(rule.pattern, 120)}"
        case References():
            wrong = f"{has} a value that {rule.dataset}.{', '.join(rule.other_columns)} lacks"
        case AliasConflict():
            wrong = f"{has} one value under this name and another under its alias"
        case Overlap():
            wrong = f"differ{s} from {rule.columns[1]}, which replaces it"
        case _:
            wrong = f"{is_} empty"
    return f"{share(count, total)} {wrong}"


def what_to_do(rule: RowRule, contract: Contract, examples: Sequence[Example]) -> str:
    match rule:
        case Convertible():
            return _bad_value_remedy(rule, contract, examples)
        case References():
            return f"Load the rows that {rule.dataset} lacks first, or have these fixed."
        case AliasConflict() | Overlap():
            return "Have the producer send the same value under both names."
        case Unique():
            return (
                f"Have the producer fix them. If rows may come again as updates, use `write: merge` ({rule.position})."
            )
    return f"Have them fixed; or, if they are right, change the rule at {rule.position}."


def _bad_value_remedy(rule: Convertible, contract: Contract, examples: Sequence[Example]) -> str:
    values = [example.value.strip() for example in examples if example.value]
    family, file = contract.by_name[rule.columns[0]].type.family, rule.position.file
    if words := sorted({value for value in values if value.lower() in _STAND_INS}):
        listing = ", ".join(word if word.isalpha() else f"'{word}'" for word in (*contract.read.null_values, *words))
        return f"If {listed(words, 'or')} means empty, add `read: {{null_values: [{listing}]}}` to {file}."
    if family in TEMPORAL and any(re.fullmatch(_SERIAL, value) for value in values):
        return "They look like a spreadsheet's day numbers, or Unix times. Ask for them written as 2026-01-22."
    if family in (*TEMPORAL, "time"):
        return f"Have them fixed; or, if that is how they are written, give a `format` at {rule.position}."
    if family in NUMBERS and any(re.fullmatch(_WITH_UNIT, value) for value in values):
        return "Ask for bare numbers, with no currency or unit beside them."
    if family in NUMBERS and any(re.fullmatch(r"[-+]?[0-9.]*,[0-9.,]+", value) for value in values):
        return f"Have them fixed; or, if that is how they are written, give `read.decimal` in {file}."
    return f"Have them fixed; or, if they are right, change the type at {rule.position}."
