"""Compares the rules of two contracts, and what is done when one is broken."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.evolution.diff.change import Change, edit
from preflight.evolution.diff.conditions import passes_when_empty
from preflight.evolution.diff.pairing import Pair, Renamed, sql_of
from preflight.parsing.problems import Position
from preflight.rules.base import Rule
from preflight.rules.comparison import (
    CHANGED,
    LOOSENED,
    TIGHTENED,
    Setting,
    Step,
    action_direction,
    steps_between,
    tolerance_direction,
)
from preflight.rules.keys import PrimaryKey
from preflight.rules.quality import Unenforced
from preflight.schema.enforcement import ACTIONS, TAKES, holds_rows


class Compared(NamedTuple):
    """A rule under the new contract's names. `name` is its own, where it is not known by its column."""

    rule: Rule
    terms: dict[str, Setting]
    name: str | None

    @property
    def key(self) -> tuple[object, ...]:
        is_key = self.rule.check == "primary_key"
        return type(self.rule), self.rule.check, self.name or (None if is_key else self.terms["columns"].meaning)

    def asks_the_same_as(self, other: "Compared") -> bool:
        return self.key[:2] == other.key[:2] and not any(steps_between("", self.terms, other.terms))


def rule_changes(pair: Pair) -> Iterator[Change]:
    renamed = {folded: pair.became.get(name, f"old {name}") for folded, name in pair.before.names.items()}
    inherited = renamed | {name.lower(): heir for name, heir in pair.heirs.items()}
    handed_on = [
        (name, _entry(rule, inherited)) for name in pair.heirs for rule in filter(_is_own, pair.before.rules_on[name])
    ]
    olds = [_entry(rule, renamed) for rule in pair.old.rules if _is_own(rule)]
    news = [_entry(rule, pair.after.names) for rule in pair.new.rules if _is_own(rule)]
    for old, new in _matched(olds, news):
        read = pair.before.columns_read(old.rule) if old else ()
        # A replacement may take over the rules of the column that it replaces, as part of that removal.
        part_of = next((name for name, entry in handed_on if new and _continues(entry, new)), None)
        part_of = part_of or next((name for name in read if name in pair.removed and not new), None)
        for change in _between(pair, old, new):
            yield replace(change, columns=read, part_of=part_of)
    yield from _enforcement_changes(pair.old, pair.new)


def _is_own(rule: Rule) -> bool:
    """The rest follow from a column's type, aliases, unit or deprecation, and are reported with those."""
    return not rule.is_implied or rule.syntax is not None


def _entry(rule: Rule, names: Mapping[str, str]) -> Compared:
    return Compared(rule, rule.terms(Renamed(names)), rule.subject if rule.is_named else None)


def _continues(old: Compared, new: Compared) -> bool:
    settings = [(entry.rule.tolerance, entry.rule.action) for entry in (old, new)]
    return old.asks_the_same_as(new) and settings[0] == settings[1]


def _matched(olds: list[Compared], news: list[Compared]) -> Iterator[tuple[Compared | None, Compared | None]]:
    """Each rule with its counterpart: the same rule, else one of the same name, else the same under another name."""
    waiting: dict[object, list[Compared]] = defaultdict(list)
    for new in news:
        waiting[new.key].append(new)
    for must_be_same in (True, False):
        olds, candidates = [], olds
        for old in candidates:
            if match := next((new for new in waiting[old.key] if not must_be_same or _continues(old, new)), None):
                waiting[old.key].remove(match)
                yield old, match
            else:
                olds.append(old)
    rest = [new for entries in waiting.values() for new in entries]
    for old in olds:
        if match := next((new for new in rest if old.asks_the_same_as(new)), None) if old.name else None:
            rest.remove(match)
        yield old, match
    yield from ((None, new) for new in rest)


def _between(pair: Pair, old: Compared | None, new: Compared | None) -> Iterator[Change]:
    entry = new or old
    assert entry
    rule, check = entry.rule, entry.rule.check
    at = rule.position if new else _where_it_was(pair, rule)
    if all(e.rule.is_implied for e in (old, new) if e):
        return
    if old and new:
        steps = list(_steps(pair, old, new))
        if old.name != new.name:
            yield edit("metadata_changed", rule.subject, "the rule's name", old.name, new.name, at)
        if (old.rule.description or "").split() != (rule.description or "").split():
            what = f"the description of {check}"
            yield edit("description_changed", rule.subject, what, old.rule.description, rule.description, at)
    elif new:
        steps = [] if _goes_unsaid(pair, new, True) else [Step(TIGHTENED, check, None, _text(new), _news(new, "new"))]
    else:
        gone = Step(LOOSENED, check, _text(entry), None, _news(entry, "gone"))
        steps = [] if _goes_unsaid(pair, entry, False) else [gone]
    for kind in dict.fromkeys(step.kind for step in steps):
        same_way = [step for step in steps if step.kind == kind]
        messages = [step.message or edit(kind, None, *step[1:4], at).message for step in same_way]
        yield Change(
            "key_changed" if check == "primary_key" and (kind == CHANGED or not (old and new)) else kind,
            rule.subject,
            "; ".join(messages),
            at,
            same_way[0].old,
            same_way[0].new,
            backward=kind == LOOSENED or not _can_hold(pair.new, new),
            forward=kind == TIGHTENED or not _can_hold(pair.old, old),
        )


def _steps(pair: Pair, old: Compared, new: Compared) -> Iterator[Step]:
    was, now = old.rule, new.rule
    yield from steps_between(now.check, old.terms, new.terms)
    if was.tolerance != now.tolerance:
        kind = tolerance_direction(was.tolerance, now.tolerance)
        yield Step(kind, f"the tolerance of {now.check}", str(was.tolerance), str(now.tolerance))
    actions = pair.old.action_for(was), pair.new.action_for(now)
    if (was.action or now.action) and actions[0] != actions[1]:  # else it is one change, to `broken_rules`
        yield Step(action_direction(*actions), f"the action of {now.check}", *actions)


def _goes_unsaid(pair: Pair, entry: Compared, is_new: bool) -> bool:
    """Whether a rule that only one side has comes or goes with its column, or the other side implies it."""
    rule = entry.rule
    columns, own, other = (pair.added, pair.new, pair.old) if is_new else (pair.removed, pair.old, pair.new)
    if rule.check == "expect":
        return passes_when_empty(sql_of(rule), columns)
    if rule.syntax and rule.syntax.place == "column" and set(rule.columns) <= columns.keys():
        return True
    for stricter in other.rules if rule.check == "empty_only_when" else ():
        if stricter.check == "required" and stricter.columns == rule.columns and not stricter.tolerance:
            return ACTIONS.index(other.action_for(stricter)) >= ACTIONS.index(own.action_for(rule))
    key = next((key for key in other.rules if isinstance(key, PrimaryKey) and not key.tolerance), None)
    if key is None or ACTIONS.index(other.action_for(key)) < ACTIONS.index(own.action_for(rule)):
        return False
    if rule.check == "required":
        return rule.columns[0] in key.columns and own.primary_key == key.columns
    return rule.check == "unique" and rule.columns == key.columns == own.primary_key


def _can_hold(contract: Contract, entry: Compared | None) -> bool:
    return entry is not None and not isinstance(entry.rule, Unenforced) and holds_rows(contract.action_for(entry.rule))


def _text(entry: Compared) -> str:
    own = {name: term.text for name, term in entry.terms.items() if term.text and name != "columns"}
    if len(entry.terms) > 2:
        return "{" + ", ".join(f"{name}: {text}" for name, text in own.items()) + "}"
    has_no_value = entry.terms["columns"].text if entry.rule.subject not in entry.rule.columns else None
    return next(iter(own.values()), has_no_value or "true")


def _news(entry: Compared, state: str) -> str:
    return f"`{entry.rule.check}: {_text(entry)}` is {state}"


def _where_it_was(pair: Pair, rule: Rule) -> Position:
    column = pair.new.by_name.get(pair.became.get(rule.subject or "", ""))
    return column.position if column else pair.new.position_of(rule.syntax.key if rule.syntax else rule.check)


def _enforcement_changes(old: Contract, new: Contract) -> Iterator[Change]:
    at = new.position_of("enforcement")
    for key, was, now in zip(old.enforcement._fields, old.enforcement, new.enforcement, strict=True):
        if was == now:
            continue
        if key in TAKES:
            assert isinstance(was, str) and isinstance(now, str)
            kind, idle = action_direction(was, now), not (holds_rows(was) or holds_rows(now))
        else:
            assert not (isinstance(was, str) or isinstance(now, str))
            kind, idle = tolerance_direction(was, now), False
        backward, forward = idle or kind == LOOSENED, idle or kind == TIGHTENED
        yield edit(kind, key, "enforcement", was, now, at, backward=backward, forward=forward)
