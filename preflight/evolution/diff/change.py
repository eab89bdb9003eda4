"""One difference between two contracts, and the version that it needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

from preflight.parsing.problems import Position
from preflight.schema.values import Version
from preflight.text import duration

Bump = Literal["none", "patch", "minor", "major"]
BUMPS: tuple[Bump, ...] = ("none", "patch", "minor", "major")

HURT_CONSUMERS = ("type_widened", "rule_loosened")
HURT_PRODUCERS = ("rule_tightened", "required_column_added", "alias_removed")
HURT_BOTH = (
    "contract_removed", "column_removed", "column_renamed", "type_changed", "unit_changed", "key_changed",
    "storage_changed", "rule_changed",
)  # fmt: skip
ADDITIONS = ("contract_added", "column_added", "alias_added", "deprecation_added", "reading_changed")
REMOVALS = ("contract_removed", "column_removed", "column_renamed")


@dataclass(frozen=True)
class Change:
    """`backward` and `forward` are claims: each is true only where it is certain."""

    kind: str
    subject: str | None
    message: str
    position: Position
    old: str | None = None
    new: str | None = None
    backward: bool = True
    forward: bool = True
    columns: tuple[str, ...] = ()  # the old contract's columns that it touches; none means the whole dataset
    part_of: str | None = None  # the removed column that it follows from
    announces: date | None = None  # a removal date that is new, or earlier than it was
    lapsed: bool = False  # what it removes had already stopped working
    allowed: bool = False  # the change policy does not count it as breaking

    @property
    def label(self) -> str:
        return self.kind if self.subject is None else f"{self.kind}:{self.subject}"

    @property
    def breaks(self) -> tuple[str, ...]:
        if self.kind in HURT_BOTH:
            # Data in the old unit still passes, which is what makes that change dangerous.
            return ("consumers",) if self.backward or self.kind == "unit_changed" else ("consumers", "producers")
        if self.kind in HURT_PRODUCERS and not self.lapsed:
            return ("producers",)
        return ("consumers",) if self.kind in HURT_CONSUMERS else ()

    @property
    def needs(self) -> Bump:
        if self.breaks:
            return "minor" if self.allowed else "major"
        return "minor" if self.kind in ADDITIONS else "patch"

    def to_dict(self) -> dict[str, Any]:
        return {
            "change": self.kind,
            "subject": self.subject,
            "needs": self.needs,
            "breaks": list(self.breaks),
            "message": self.message,
            "old": self.old,
            "new": self.new,
            "backward": self.backward,
            "forward": self.forward,
            "position": self.position._asdict(),
        }


def edit(kind: str, subject: str | None, what: str, old: object, new: object, at: Position, **more: Any) -> Change:
    """A change that reads "unit was USD, is cents"."""
    was, now = _shown(old), _shown(new)
    return Change(kind, subject, f"{what} was {was or 'not set'}, is {now or 'not set'}", at, was, now, **more)


def bump_needed(changes: Iterable[Change]) -> Bump:
    return max((change.needs for change in changes), key=BUMPS.index, default="none")


def version_needed(old: Version, changes: Iterable[Change]) -> Version:
    """The lowest version that these changes allow."""
    return {
        "none": old,
        "patch": Version(old.major, old.minor, old.patch + 1),
        "minor": Version(old.major, old.minor + 1, 0),
        "major": Version(old.major + 1, 0, 0),
    }[bump_needed(changes)]


def _shown(value: object) -> str | None:
    if value is None or value == () or value == []:
        return None
    if isinstance(value, timedelta):
        return duration(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list) or type(value) is tuple:
        return f"[{', '.join(_shown(item) or '' for item in value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_shown(item) or ''}" for key, item in value.items()) + "}"
    return repr(value) if isinstance(value, str) and not value.strip() else str(value).strip()
