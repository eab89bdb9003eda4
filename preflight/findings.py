"""One thing that a run found. `to_dict` is both its JSON report and its stored format."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from preflight.parsing.problems import NOWHERE, Position
from preflight.schema.enforcement import Action

Verdict = Literal["pass", "warn", "quarantine", "block"]
Outcome = Action | Literal["tolerated", "skipped"]

VERDICTS: tuple[Verdict, ...] = ("pass", "warn", "quarantine", "block")  # mildest first


class Example(NamedTuple):
    row: int | None  # None in a table, which has no order
    value: str | None
    line: int | None = None
    part: str | None = None  # of a batch that has several; `line` is then a line of that part
    key: str | None = None  # of a table's row: `id=7`

    @property
    def place(self) -> str:
        if self.row is None:
            return self.key or "a row"
        where = f"line {self.line}" if self.line else f"row {self.row}"
        return (
            f"{where} of {self.part}" if self.part and self.line else f"{where}, in {self.part}" if self.part else where
        )

    def to_dict(self) -> dict[str, Any]:
        place = {key: value for key, value in (("line", self.line), ("part", self.part), ("key", self.key)) if value}
        return {"row": self.row, "value": self.value} | place


@dataclass(frozen=True)
class Finding:
    """`message` says what and how many; `remedy` what to do next; `position` where the contract asks for it."""

    check: str
    subject: str | None
    action: Outcome
    message: str
    rows: int | None = None
    remedy: str | None = None
    examples: tuple[Example, ...] = ()
    position: Position = NOWHERE
    is_redacted: bool = False  # it is known to have no text from the data

    @property
    def label(self) -> str:
        return self.check if self.subject is None else f"{self.check}:{self.subject}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "check": self.check,
            "subject": self.subject,
            "action": self.action,
            "rows": self.rows,
            "message": self.message,
            "remedy": self.remedy,
            "examples": [example.to_dict() for example in self.examples],
            "position": {"file": self.position.file, "line": self.position.line} if self.position.file else None,
        } | ({"redacted": True} if self.is_redacted else {})

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Finding":
        at = stored["position"]
        return cls(
            **{key: stored[key] for key in ("check", "subject", "action", "message", "rows", "remedy")},
            examples=tuple(
                Example(each["row"], each["value"], each.get("line"), each.get("part")) for each in stored["examples"]
            ),
            position=Position(at["file"], at["line"]) if at else NOWHERE,
            is_redacted=stored.get("redacted", False),
        )
