"""How a metric is compared with its baseline: the median of the latest good batches before this one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from preflight.schema.columns import Schema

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


def as_double(number: float) -> str:
    return f"({number:.17e})"


def midpoint(below: float, above: float) -> float:
    return below + (above - below) / 2  # their sum could overflow


def figure(value: float) -> str:
    """A metric for display: whole from 100 up, and three digits below."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e18 else f"{value:.3g}"
