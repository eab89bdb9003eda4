"""`row_count`: how many rows a batch has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any, Self

from preflight.rules.base import Context, MetricRule, Rule
from preflight.rules.baselines import MAX_CHANGE, MaxChange, as_percent, parse_max_change
from preflight.rules.comparison import Names, Setting, limit
from preflight.rules.syntax import Form, Key, Syntax
from preflight.schema.columns import Schema
from preflight.schema.values import parse_count
from preflight.text import listed, plural


@dataclass(frozen=True)
class RowCount(MetricRule):
    min: int | None
    max: int | None
    max_change: Decimal | None = None

    name = "row_count"
    syntax = Syntax(
        name,
        "top",
        "How many rows a batch has.",
        {"min": Key("count"), "max": Key("count"), "max_change": MAX_CHANGE},
        one_of=("min", "max", "max_change"),
    )

    @classmethod
    def parse(cls, form: Form) -> Self:
        least, most = form.fields.value("min", parse_count), form.fields.value("max", parse_count)
        return cls(None, (), least, most, form.fields.value("max_change", parse_max_change), **form.options)

    def validate(self, schema: Schema, rules: Sequence[Rule]) -> None:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"has the min {self.min} above its max {self.max}, so no batch can pass. Swap them.")

    def to_yaml(self) -> dict[str, Any]:
        return {"min": self.min, "max": self.max, "max_change": as_percent(self.max_change)}

    def describe(self, schema: Schema) -> str:
        ends = [f"at {end} {n:,}" for end, n in (("least", self.min), ("most", self.max)) if n is not None]
        ends += [] if self.max_change is None else [f"within {as_percent(self.max_change)} of the usual"]
        return f"rows in a batch: {listed(ends)}"

    def settings(self, names: Names) -> dict[str, Setting]:
        return {
            "min": limit(self.min, is_upper=False, label="min"),
            "max": limit(self.max, is_upper=True, label="max"),
            "max_change": limit(self.max_change, is_upper=True, label="max_change", text=as_percent(self.max_change)),
        }

    @property
    def has_limits(self) -> bool:
        return self.min is not None or self.max is not None

    @property
    def drift(self) -> MaxChange | None:
        return None if self.max_change is None else MaxChange(self.max_change, "The number of rows", self.position)

    def for_part_of_a_batch(self, schema: Schema) -> Self:
        return replace(self, min=None, max_change=None)

    def metrics(self, batch: Context) -> Mapping[str, str]:
        return {"value": "count(*)"}

    def fails(self, metrics: Mapping[str, str], batch: Context) -> str:
        limits = [f"{metrics['value']} {sign} {n}" for sign, n in (("<", self.min), (">", self.max)) if n is not None]
        return " or ".join(limits) or "false"

    def found(self, metrics: Mapping[str, str], batch: Context) -> str:
        return f"cast({metrics['value']} as {batch.dialect.varchar}) || ' rows'"

    def explain(self, schema: Schema, metrics: Mapping[str, Any], as_of: datetime, *, fails: bool) -> tuple[str, str]:
        if self.min is not None and metrics["value"] < self.min:
            expected, cause = f"at least {self.min:,}", "was cut short"
        else:
            expected, cause = f"at most {self.max:,}", "repeats rows"
        return (
            f"The batch has {plural(metrics['value'], 'row')}; {expected} are expected",
            f"Ask whether the export {cause}; if not, change row_count at {self.position}.",
        )
