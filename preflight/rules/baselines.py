"""How a metric is compared with its baseline: the median of the latest good batches before this one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar

from preflight.parsing.problems import Position
from preflight.rules.syntax import Key
from preflight.schema.columns import Schema
from preflight.schema.values import show_value

RECENT_BATCHES = 7
ROUNDING = 1.000000001  # a move of exactly the limit passes, whatever the rounding of the floats that it comes from

Figures = Mapping[str, Any]  # what a batch's profile keeps of one metric


class Drift(ABC):
    least_batches: ClassVar[int] = 1  # with fewer, the rule is skipped
    by_weekday: ClassVar[bool] = False  # whether daily batches are compared with those of their own weekday

    @abstractmethod
    def has_moved(self, value: str, baseline: str) -> str:
        """A condition on two floats. It is plain arithmetic, which SQL and dbt's macros read alike."""

    @abstractmethod
    def explain_move(self, schema: Schema, value: float, baseline: float) -> tuple[str, str]:
        """The message and the remedy."""

    def value_of(self, figures: Figures) -> float | None:
        """None for a batch that has no value to compare."""
        return figures.get("value")

    def has_moved_from(self, now: Figures, recent: Sequence[Figures]) -> str:
        """SQL. `recent` are newest first."""
        return self.has_moved(as_double(self.value_of(now) or 0), as_double(self.baseline(recent)))

    def baseline(self, recent: Sequence[Figures]) -> float:
        ordered = sorted(self.value_of(figures) or 0 for figures in recent)
        return midpoint(ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2])

    def why_not_compared(self, now: Figures | None) -> tuple[str, str | None]:
        """The reason and the remedy. With no `now`, any reason may apply."""
        remedy = "Each good batch that `preflight load` stores becomes history. For `check`, give `--baseline FILE`."
        return f"it needs {self.least_batches} earlier good batches to compare with", remedy


@dataclass(frozen=True)
class MaxChange(Drift):
    """`max_change`: how far a metric, called `what`, may be from its baseline, in percent of the baseline."""

    percent: Decimal
    what: str
    position: Position

    least_batches, by_weekday = 3, True

    def has_moved(self, value: str, baseline: str) -> str:
        """In squares, since dbt's macros have no `abs`."""
        share = as_double((float(self.percent) / 100 * ROUNDING) ** 2)
        return f"(({value} - {baseline}) * ({value} - {baseline}) > {baseline} * {baseline} * {share})"

    def explain_move(self, schema: Schema, value: float, baseline: float) -> tuple[str, str]:
        size = f"{abs(value / baseline - 1):,.0%} " if baseline else ""
        message = f"{self.what} is {figure(value)}, {size}{'above' if value > baseline else 'below'} the usual"
        message += f" {figure(baseline)}, and its max_change is {show_value(self.percent)}%"
        remedy = f"Ask {schema.owner} what changed. If the change is real, load or replay with `--accept-shift`,"
        return message, f"{remedy} or raise max_change at {self.position}."


MAX_CHANGE = Key({"description": "Such as 40%.", "type": "string", "pattern": r"^[0-9]*\.?[0-9]+ *%$"})


def parse_max_change(text: str) -> Decimal:
    if found := re.fullmatch(r"([0-9]{0,9}\.?[0-9]{1,9}) *%", text.strip()):
        return Decimal(found[1])
    raise ValueError(f"{text} is not a percentage. Write it like 40%.")


def as_percent(percent: Decimal | None) -> str | None:
    return None if percent is None else f"{show_value(percent)}%"


def as_double(number: float) -> str:
    return f"({number:.17e})"


def midpoint(below: float, above: float) -> float:
    return below + (above - below) / 2  # their sum could overflow


def figure(value: float) -> str:
    """A metric for display: whole from 100 up, and three digits below."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e18 else f"{value:.3g}"
