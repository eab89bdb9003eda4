"""Holds a change to the old contract's notice period, and says which steps would pass."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.evolution.diff.change import REMOVALS, Change
from preflight.parsing.problems import Position
from preflight.schema.values import Version
from preflight.text import listed


class Refusal(NamedTuple):
    """Why the gate refuses, and the steps that would pass."""

    message: str
    steps: tuple[str, ...]
    position: Position


class NoticePeriod:
    def __init__(self, old: Contract, today: date) -> None:
        self.old, self.today = old, today
        self.days = old.change_policy.notice_days or 0
        self.earliest = today + timedelta(days=min(self.days, (date.max - today).days))
        self.period = "1 day's notice" if self.days == 1 else f"{self.days} days' notice"
        self.next_minor = Version(old.version.major, old.version.minor + 1, 0)
        self.next_major = Version(old.version.major + 1, 0, 0)

    def refusals(self, changes: Sequence[Change], still_standing: Contract | None) -> Iterator[Refusal]:
        """`still_standing` is the old major as it is now, where it stands beside a new one."""
        if not self.days:
            return
        for change in changes:
            if change.announces and change.announces < self.earliest:
                message = f"{change.announces} gives {change.subject or self.old.dataset} less than {self.period}"
                yield Refusal(message, (f"Write {self.earliest} or later.",), change.position)
        if self.major_has_ended or (still_standing and _removal_date(still_standing)):
            return
        breaking = [change for change in changes if change.needs == "major"]
        if breaking and still_standing:
            message = f"{self.old.major_name} has no remove_after, so its consumers get no notice"
            step = f"Add `deprecated: {{remove_after: {self.earliest}}}` to it, and raise its minor version."
            yield Refusal(message, (step,), still_standing.position)
            return
        yield from (refusal for change in breaking if (refusal := self._for_removal(change)))
        # What is part of a column's removal is held to that removal's notice.
        others = [c for c in breaking if c.kind not in (*REMOVALS, "alias_removed") and c.part_of is None]
        others += [c for c in breaking if c.kind in REMOVALS and c.subject in self.old.inner]  # none can be deprecated
        if others:
            labels = listed(dict.fromkeys(change.label for change in others), most=5)
            steps = milder_way(others) or self._two_majors()
            yield Refusal(f"{self.period} is due for {labels}", steps, others[0].position)

    @property
    def major_has_ended(self) -> bool:
        return self.old.deprecated is not None and self.old.deprecated.has_passed(self.today)

    def for_contract_removal(self) -> Refusal:
        name, at = self.old.major_name, self.old.position
        if announced := _removal_date(self.old):
            return Refusal(
                f"{name} was promised until {announced}", (f"Keep it, and remove it after {announced}.",), at
            )
        steps = (
            f"Now, in {self.next_minor}: keep it, and add `deprecated: {{remove_after: {self.earliest}}}`.",
            f"After {self.earliest}: remove it.",
        )
        return Refusal(f"{name} is removed with no notice", steps, at)

    def _for_removal(self, change: Change) -> Refusal | None:
        name, at = change.subject or "", change.position
        if change.kind == "alias_removed":
            step = f"Keep the alias, with `until: {self.earliest}` unless it has an earlier one. Remove it after that."
            return Refusal(f"the alias {change.old} of {name} goes without {self.period}", (step,), at)
        if change.kind not in REMOVALS or name in self.old.inner:
            return None
        deprecated = self.old.by_name[name].deprecated
        if deprecated and deprecated.has_passed(self.today):
            return None
        if deprecated and deprecated.remove_after:
            step = f"Keep it for now. After {deprecated.remove_after}, remove it in {self.next_major}."
            return Refusal(f"the notice for {name} runs until {deprecated.remove_after}", (step,), at)
        heir = change.new if change.kind == "column_renamed" else None
        mark = f"`deprecated: {{{f'replaced_by: {heir}, ' if heir else ''}remove_after: {self.earliest}}}`"
        is_strict = self.old.change_policy.compatibility in ("backward", "full")
        beside = f", and add {heir} beside it{', with `may_be_absent: true`' * is_strict}" if heir else ""
        steps = (
            f"Now, in {self.next_minor}: keep {name} with {mark}{beside}.",
            f"Move its readers. `preflight impact {self.old.dataset}.{name}` lists them.",
            f"After {self.earliest}, in {self.next_major}: remove {name}.",
        )
        return Refusal(f"{name} is {'renamed' if heir else 'removed'} without {self.period}", steps, at)

    def _two_majors(self) -> tuple[str, ...]:
        old, until = self.old.major_name, _removal_date(self.old)
        mark = "" if until else f", adding only `deprecated: {{remove_after: {self.earliest}}}` as {self.next_minor}"
        return (
            f"Keep {old} as it was{mark}.",
            f"Put the change in a second file as {self.next_major}, with its own `files` and `table`.",
            f"Move the consumers to {self.old.dataset}@{self.next_major.major}.",
            f"After {until or self.earliest}: remove {old}.",
        )


def milder_way(changes: Sequence[Change]) -> tuple[str, ...]:
    """The step that makes a change a minor one, where there is such a step."""
    breaking = [change for change in changes if change.needs == "major"]
    if breaking and all(change.kind == "required_column_added" for change in breaking):
        names = listed([change.subject or "" for change in breaking], most=5)
        return (f"Let {names} be empty for now, which needs only a minor version.",)
    return ()


def _removal_date(contract: Contract) -> date | None:
    return contract.deprecated.remove_after if contract.deprecated else None
