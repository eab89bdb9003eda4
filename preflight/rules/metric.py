"""`metrics`: named aggregates of a batch, such as its average amount, each held between limits or near its baseline."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Self

from preflight.rules.base import Context, MetricRule, Rule
from preflight.rules.baselines import MAX_CHANGE, MaxChange, as_percent, parse_max_change
from preflight.rules.comparison import Names, Setting, limit
from preflight.rules.syntax import Form, Key, Syntax
from preflight.schema.columns import Schema
from preflight.schema.values import parse_number, show_value
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.expressions.validation import aggregate_type
from preflight.text import listed

_NUMBER = {"type": ["number", "string"], "pattern": r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"}
_NOISE = Decimal("1e-12")  # a sum of floats depends on the order of adding, so its twelfth digit decides nothing


@dataclass(frozen=True)
class Metric(MetricRule):
    value: str
    min: Decimal | None
    max: Decimal | None
    max_change: Decimal | None = None

    name, is_named = "metric", True
    syntax = Syntax(
        "metrics",
        "list",
        "Aggregates of the batch, each with its limits.",
        {
            "name": Key("text", "average_order"),
            "value": Key("text", "avg(amount)"),
            "min": Key(_NUMBER),
            "max": Key(_NUMBER),
            "max_change": MAX_CHANGE,
        },
        one_of=("min", "max", "max_change"),
    )

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        name, value = form.fields.text("name"), form.fields.text("value")
        least, most = form.fields.value("min", _parse_limit), form.fields.value("max", _parse_limit)
        change = form.fields.value("max_change", parse_max_change)
        return (
            None if name is None or value is None else cls(name, (), value.strip(), least, most, change, **form.options)
        )

    @property
    def own_sql(self) -> str:
        return self.value

    def validate(self, schema: Schema, rules: Sequence[Rule]) -> None:
        aggregate_type(self.value, schema)
        if self.min is not None and self.max is not None and self.min > self.max:
            limits = f"the min {show_value(self.min)} above its max {show_value(self.max)}"
            raise ValueError(f"has {limits}, so no batch can pass. Swap them.")

    def to_yaml(self) -> dict[str, Any]:
        return {
            "name": self.subject,
            "value": self.value,
            "min": self.min,
            "max": self.max,
            "max_change": as_percent(self.max_change),
        }

    def describe(self, schema: Schema) -> str:
        ends = [f"at {end} {show_value(n)}" for end, n in (("least", self.min), ("most", self.max)) if n is not None]
        ends += [] if self.max_change is None else [f"within {as_percent(self.max_change)} of the usual"]
        return f"{self.value} is {listed(ends)}"

    def settings(self, names: Names) -> dict[str, Setting]:
        return {
            "value": Setting(names.sql(self.value), self.value),
            "min": limit(self.min, is_upper=False, label="min"),
            "max": limit(self.max, is_upper=True, label="max"),
            "max_change": limit(self.max_change, is_upper=True, label="max_change", text=as_percent(self.max_change)),
        }

    @property
    def why_skipped(self) -> str:
        return f"{self.value} has no value on this batch"

    @property
    def has_limits(self) -> bool:
        return self.min is not None or self.max is not None

    @property
    def drift(self) -> MaxChange | None:
        return None if self.max_change is None else MaxChange(self.max_change, self.title, self.position)

    def for_part_of_a_batch(self, schema: Schema) -> Self:
        """A count or a sum grows with the batch. A ratio of two does not."""
        totals = re.findall(
            r"(?i)\b(?:count|count_if|count_star|sum)\(", expression_of(self.value, schema, total=True).template
        )
        grows = len(totals) == 1 or (len(totals) > 1 and "/" not in self.value)
        return replace(self, min=None if grows else self.min, max_change=None)

    def metrics(self, batch: Context) -> Mapping[str, str]:
        return {"value": batch.expression(self.value, total=True)}

    def fails(self, metrics: Mapping[str, str], batch: Context) -> str:
        is_float = aggregate_type(self.value, batch.schema).family == "float"
        tests = [
            f"{metrics['value']} {sign} " + (f"{n + away * abs(n) * _NOISE:e}" if is_float else f"({show_value(n)})")
            for sign, n, away in (("<", self.min, -1), (">", self.max, 1))
            if n is not None
        ]
        return " or ".join(tests) or f"case when {metrics['value']} is not null then false end"


def _parse_limit(text: str) -> Decimal:
    number = parse_number(text)
    if len(show_value(number).lstrip("-0").replace(".", "")) > 38:
        raise ValueError(f"{text} has more than 38 digits. Write a shorter number.")
    return number
