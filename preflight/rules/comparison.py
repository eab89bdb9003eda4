"""Which of two settings of one rule asks for more."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple, Protocol

from preflight.schema.enforcement import ACTIONS, Action
from preflight.schema.values import Tolerance, show_value
from preflight.text import duration

LOOSENED, TIGHTENED, CHANGED = "rule_loosened", "rule_tightened", "rule_changed"
_ALL_ROWS = Tolerance(Decimal(100), is_percent=True)

Direction = Callable[[Any, Any], Iterable[tuple[str, str | None]]]  # from old and new: each kind, with any message


class Names(Protocol):
    """Puts a rule in the terms in which two contracts are compared, so that a renamed column changes no rule."""

    def column(self, name: str) -> str: ...
    def sql(self, sql: str, *, of_other_dataset: bool = False) -> Hashable: ...


class Setting(NamedTuple):
    """What a setting means, for comparing, and how it is written. `label` names it beside the rule's check."""

    meaning: Any
    text: str | None
    direction: Direction | None = None  # with none, any difference is a change both ways
    label: str | None = None


class Step(NamedTuple):
    kind: str
    what: str
    old: str | None
    new: str | None
    message: str | None = None


def steps_between(check: str, old: Mapping[str, Setting], new: Mapping[str, Setting]) -> Iterator[Step]:
    for name, was in old.items():
        if was.meaning != (now := new[name]).meaning:
            what = f"{check} {now.label}" if now.label else check
            for kind, message in now.direction(was.meaning, now.meaning) if now.direction else [(CHANGED, None)]:
                yield Step(kind, what, was.text, now.text, message)


def limit(value: Any, *, is_upper: bool, label: str | None = None, text: str | None = None) -> Setting:
    """A lowest or a highest value; None for no limit."""

    def direction(old: Any, new: Any) -> Iterator[tuple[str, None]]:
        try:
            is_looser = new is None or (old is not None and (new > old) == is_upper)
        except TypeError:  # the column's type changed too
            yield CHANGED, None
        else:
            yield LOOSENED if is_looser else TIGHTENED, None

    return Setting(value, text or written(value), direction, label)


def tolerance_direction(old: Tolerance, new: Tolerance) -> str:
    """A count and a share cannot be ranked, unless one of them is nothing or everything."""
    extremes = [not tolerance or tolerance == _ALL_ROWS for tolerance in (old, new)]
    if old.is_percent != new.is_percent and not any(extremes):
        return CHANGED
    ranks = [(tolerance == _ALL_ROWS, tolerance.amount, not tolerance.strict) for tolerance in (old, new)]
    return LOOSENED if ranks[1] > ranks[0] else TIGHTENED


def action_direction(old: Action, new: Action) -> str:
    return LOOSENED if ACTIONS.index(new) < ACTIONS.index(old) else TIGHTENED


def written(value: Any) -> str | None:
    if value is None or value == ():
        return None
    if type(value) is tuple:
        return f"[{', '.join(written(item) or '' for item in value)}]"
    return duration(value) if isinstance(value, timedelta) else show_value(value)
