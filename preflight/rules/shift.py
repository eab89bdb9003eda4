"""`max_shift`, and the `shift` warning that a `unit` implies: has a column's typical value moved?

A batch's typical value is the exact median of the sizes of its non-zero values. Zero is the same in every unit, and a
refund changes unit with its sale, so neither may hide a shift or fake one.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from preflight.rules.base import Context, Median, MetricRule
from preflight.rules.baselines import ROUNDING, Drift, Figures, as_double, figure
from preflight.rules.comparison import Names, Setting, limit
from preflight.rules.syntax import Form, Key, Syntax
from preflight.schema.columns import Column, Schema
from preflight.schema.types import DOUBLE, NUMBERS
from preflight.schema.values import parse_factor, show_value
from preflight.text import plural

ENOUGH_VALUES = 30
_UNIT_FACTOR = Decimal(6)  # ten, less what a real median drifts between batches
_CLEAR_FACTOR = Decimal(3)  # about half way to ten, on a scale of ratios
_FACTOR = {"type": ["number", "string"], "exclusiveMinimum": 1, "pattern": "^[0-9.]+ *[x×]?$"}


@dataclass(frozen=True)
class Shift(MetricRule, Drift):
    factor: Decimal

    def to_yaml(self) -> dict[str, Any]:
        return {"value": f"{self.factor}x"}

    def describe(self, schema: Schema) -> str:
        return f"median within {show_value(self.factor)}× of the usual"

    def settings(self, names: Names) -> dict[str, Setting]:
        return {"factor": limit(self.factor, is_upper=True)}

    @property
    def drift(self) -> Drift:
        return self

    @property
    def profile_key(self) -> str:
        return self.columns[0]

    def metrics(self, batch: Context) -> Median:
        return Median(f"nullif(abs({batch.dialect.cast(batch.value(self.columns[0]), DOUBLE)}), 0)", ENOUGH_VALUES)

    def fails(self, metrics: Mapping[str, str], batch: Context) -> str:
        return "false"

    @property
    def has_limits(self) -> bool:
        return False

    def value_of(self, figures: Figures) -> float | None:
        return figures["median"] if figures.get("count", 0) >= ENOUGH_VALUES else None

    def has_moved(self, value: str, baseline: str) -> str:
        return f"({_is_above(value, baseline, self.factor)} or {_is_above(baseline, value, self.factor)})"

    def explain_move(self, schema: Schema, value: float, baseline: float) -> tuple[str, str]:
        name = self.columns[0]
        message = f"{name} is {_how_far(value, baseline)} than usual (median {figure(value)}, was {figure(baseline)})"
        message += "" if self.is_implied else f", past its max_shift of {show_value(self.factor)}x"
        message += f"; its unit is {unit}" if (unit := schema.by_name[name].unit) else ""
        remedy = (
            f"Ask {schema.owner} whether the unit changed. If the change is real, load or replay with `--accept-shift`."
        )
        return message, remedy


class MaxShift(Shift):
    name = "max_shift"
    syntax = Syntax(
        name,
        "column",
        "How far the median may move from that of earlier good batches, such as 5x.",
        {"value": Key(_FACTOR, "…")},
        NUMBERS,
    )

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        factor = form.value(parse_factor)
        return cls(*form.named, factor, **form.options) if factor else None

    def why_not_compared(self, now: Figures | None) -> tuple[str, str | None]:
        if now is None:
            return "this batch, or every good one before it, has too few values that are not zero", None
        if now["count"] < ENOUGH_VALUES:
            return f"the batch has {plural(now['count'], 'non-zero value')}, and a median needs {ENOUGH_VALUES}", None
        why = f"there is no earlier good batch with {ENOUGH_VALUES} non-zero values to compare with"
        return why, super().why_not_compared(now)[1]


class UnitShift(Shift):
    name = "shift"

    @classmethod
    def implied_by(cls, column: Column, declared: Collection[str]) -> Self | None:
        if not column.unit or column.sensitive or column.type.family not in NUMBERS:
            return None
        return cls(column.name, (column.name,), _UNIT_FACTOR, action="warn", position=column.position)

    @property
    def is_implied(self) -> bool:
        return True

    def has_moved_from(self, now: Figures, recent: Sequence[Figures]) -> str:
        """Whether the batch is clear of the baseline and of the latest batch, and is like a recent one in another unit.

        Any recent batch will do, since Saturday may look like last Saturday and unlike the days between. A new unit
        moves every value, so the tertiles must move too: a median that tips between clusters leaves one behind.
        """
        baseline = self.baseline(recent)

        def moved(key: str, old: float, factor: Decimal) -> str:
            larger, smaller = (now[key], old) if now["median"] > baseline else (old, now[key])
            return _is_above(as_double(larger), as_double(smaller), factor)

        factors = {"median": self.factor, "low": _CLEAR_FACTOR, "high": _CLEAR_FACTOR}
        alike = (" and ".join(moved(key, old[key], factor) for key, factor in factors.items()) for old in recent)
        clear = (moved("median", old, _CLEAR_FACTOR) for old in (baseline, recent[0]["median"]))
        return f"{' and '.join(clear)} and ({' or '.join(alike)})"


def _is_above(larger: str, smaller: str, factor: Decimal) -> str:
    return f"{larger} / {as_double(float(factor) * ROUNDING)} > {smaller}"


def _how_far(typical: float, usual: float) -> str:
    times = min(max(typical, usual) / min(typical, usual), 1e300)
    power = 10.0 ** round(math.log10(times))
    if power > 1 and 0.75 <= times / power <= 1.34:
        times = power
    words = figure(float(f"{times:.{2 if times >= 2 else 3}g}"))
    return f"about {words} times {'larger' if typical > usual else 'smaller'}"
