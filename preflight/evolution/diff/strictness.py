"""Which of two settings of one rule asks for more."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from preflight.contract.rules import Allowed, Bound, Conditional, Length, Query, Reconcile, References, Rule
from preflight.evolution.diff.conditions import words_of
from preflight.schema.enforcement import ACTIONS, Action
from preflight.schema.values import Tolerance, show_value
from preflight.text import duration, listed

LOOSENED, TIGHTENED, CHANGED = "rule_loosened", "rule_tightened", "rule_changed"

_ALL_ROWS = Tolerance(Decimal(100), is_percent=True)
_SHARED = {field.name for field in fields(Rule)}
_MORE_IS_LOOSER = ("max", "max_length", "freshness", "max_shift")
_KEYS = {"max_age": "max_age", "min": "min", "max": "max", "within": "within", "dataset": "with", "other": "other"}


class Term(NamedTuple):
    """One setting of a rule: what it means, for comparing, and how it is written."""

    meaning: Any
    text: str | None


class Step(NamedTuple):
    kind: str
    what: str
    old: str | None
    new: str | None
    message: str | None = None


def terms_of(rule: Rule, names: Mapping[str, str]) -> dict[str, Term]:
    """A rule's own settings. `names` maps lower-case column names to those to compare them under."""
    own = {field.name: getattr(rule, field.name) for field in fields(rule) if field.name not in _SHARED}
    terms = {name: Term(value, _written(value)) for name, value in own.items()}
    columns = [names.get(name.lower(), name) for name in rule.columns]
    terms["columns"] = Term(frozenset(columns), _written(rule.columns))
    match rule:
        case Conditional() | Query():
            terms["sql"] = Term(words_of(rule.sql, names), rule.sql)
        case Reconcile():
            terms["value"] = Term(words_of(rule.value, names), rule.value)
            terms["other"] = Term(words_of(rule.other, {}), rule.other)
        case Allowed():
            terms["values"] = Term({_comparable(value): show_value(value) for value in rule.values}, terms["values"][1])
        case Bound():
            text = show_value(rule.value) + " (exclusive)" * rule.exclusive
            terms["value"] = Term((_comparable(rule.value), rule.exclusive == (rule.check == "min")), text)
            del terms["exclusive"]
        case Length():
            del terms["of_type"]
        case References():
            target = f"{rule.dataset}.{', '.join(rule.other_columns)}"
            terms["target"] = Term((rule.dataset, frozenset(zip(columns, rule.other_columns, strict=False))), target)
            del terms["dataset"], terms["other_columns"]
    return terms


def same_terms(old: Mapping[str, Term], new: Mapping[str, Term]) -> bool:
    return old.keys() == new.keys() and not any(steps_between("", old, new))


def steps_between(check: str, old: Mapping[str, Term], new: Mapping[str, Term]) -> Iterator[Step]:
    for name, was in old.items():
        now = new[name]
        if name == "values":
            yield from _allowed_steps(was, now)
        elif was.meaning != now.meaning:
            what = f"{check} {_KEYS[name]}" if name in _KEYS else check
            yield Step(_direction(check, name, was.meaning, now.meaning), what, was.text, now.text)


def tolerance_direction(old: Tolerance, new: Tolerance) -> str:
    """A count and a share cannot be ranked, unless one of them is nothing or everything."""
    extremes = [not tolerance or tolerance == _ALL_ROWS for tolerance in (old, new)]
    if old.is_percent != new.is_percent and not any(extremes):
        return CHANGED
    ranks = [(tolerance == _ALL_ROWS, tolerance.amount, not tolerance.strict) for tolerance in (old, new)]
    return LOOSENED if ranks[1] > ranks[0] else TIGHTENED


def action_direction(old: Action, new: Action) -> str:
    return LOOSENED if ACTIONS.index(new) < ACTIONS.index(old) else TIGHTENED


def holds_rows(action: Action) -> bool:
    return action in ("quarantine", "block")


def _direction(check: str, name: str, old: Any, new: Any) -> str:
    if name == "within":
        return tolerance_direction(old, new)
    if check == "row_count" and None in (old, new):
        return LOOSENED if new is None else TIGHTENED
    limit = name if check == "row_count" else check
    if name not in ("value", "length", "min", "max", "max_age", "factor") or check == "reconcile":
        return CHANGED
    try:
        return LOOSENED if (new > old) == (limit in _MORE_IS_LOOSER) else TIGHTENED
    except TypeError:  # the column's type changed too
        return CHANGED


def _allowed_steps(old: Term, new: Term) -> Iterator[Step]:
    for kind, verb, these, those in ((LOOSENED, "gains", new, old), (TIGHTENED, "loses", old, new)):
        if values := [text for value, text in these.meaning.items() if value not in those.meaning]:
            yield Step(kind, "allowed", old.text, new.text, f"allowed {verb} {listed(values, most=10)}")


def _comparable(value: Any) -> Any:
    """A date is its midnight, so that a bound stays the same when the column becomes a timestamp."""
    return datetime.combine(value, time()) if type(value) is date else value


def _written(value: Any) -> str | None:
    if value is None or value == ():
        return None
    if type(value) is tuple:
        return f"[{', '.join(_written(item) or '' for item in value)}]"
    return duration(value) if isinstance(value, timedelta) else show_value(value)
