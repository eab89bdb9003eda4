"""`freshness`: how old a batch's newest value may be. A date counts from its midnight, in UTC."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

from preflight.rules.base import Context, MetricRule, Rule
from preflight.rules.comparison import Names, Setting, limit
from preflight.rules.syntax import Form, Key, Syntax
from preflight.schema.columns import Schema
from preflight.schema.types import TEMPORAL
from preflight.schema.values import parse_span
from preflight.text import duration, plural, verb

_SPAN = {"description": "Such as 90m, 36h or 7d.", "type": "string", "pattern": "^([0-9.]+ *[smhdw][a-z]* *)+$"}
AHEAD = timedelta(days=1)  # more than any time zone explains


@dataclass(frozen=True)
class Freshness(MetricRule):
    """Values far ahead of the clock do not count, unless all are: one mistyped year would hide a stale batch."""

    max_age: timedelta

    name, goes_stale = "freshness", True
    syntax = Syntax(
        name,
        "top",
        "How old the newest value of a column may be.",
        {"column": Key("text", "updated_at"), "max_age": Key(_SPAN, "36h")},
    )

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        column, max_age = form.fields.text("column"), form.fields.value("max_age", parse_span)
        return None if column is None or max_age is None else cls(column, (column,), max_age, **form.options)

    def validate(self, schema: Schema, rules: Sequence[Rule]) -> None:
        if (column := schema.by_name[self.columns[0]]).type.family not in (*TEMPORAL, "other"):
            raise ValueError(f"needs a date or a timestamp; {column.name} is {column.type}.")

    def to_yaml(self) -> dict[str, Any]:
        return {"column": self.columns[0], "max_age": self.max_age}

    def describe(self, schema: Schema) -> str:
        return f"the newest {self.columns[0]} is at most {duration(self.max_age)} old"

    def settings(self, names: Names) -> dict[str, Setting]:
        return {"max_age": limit(self.max_age, is_upper=True, label="max_age")}

    @property
    def why_skipped(self) -> str:
        return f"{self.columns[0]} has no values"

    def metrics(self, batch: Context) -> Mapping[str, str]:
        value = batch.dialect.in_utc(batch.value(self.columns[0]), batch.type(self.columns[0]))
        is_ahead = f"{value} > {_moved(batch, batch.now, AHEAD)}"
        return {
            "value": f"coalesce(max(case when not ({is_ahead}) then {value} end), max({value}))",
            "ahead": f"count(case when {is_ahead} then 1 end)",
        }

    def fails(self, metrics: Mapping[str, str], batch: Context) -> str:
        return f"{metrics['value']} < {_moved(batch, batch.period_start or batch.now, -self.max_age)}"

    def warns(self, metrics: Mapping[str, str], batch: Context) -> str:
        return f"{metrics['ahead']} > 0"

    def found(self, metrics: Mapping[str, str], batch: Context) -> str:
        newest, ahead = (f"cast({metrics[name]} as {batch.dialect.varchar})" for name in ("value", "ahead"))
        note = f"'; values more than a day ahead of the clock: ' || {ahead}"
        return f"'the newest is ' || {newest} || case when {self.warns(metrics, batch)} then {note} else '' end"

    def explain(self, schema: Schema, metrics: Mapping[str, Any], as_of: datetime, *, fails: bool) -> tuple[str, str]:
        name, newest, count = self.columns[0], metrics["value"], metrics["ahead"]
        ahead = f"{plural(count, 'value')} of {name} {verb(count, 'is')} more than a day ahead of the clock"
        if not fails:
            message = f"{ahead}. Such values count for freshness only if all are so"
            return message, "Ask whether the dates or the producer's clock are wrong."
        if not isinstance(newest, datetime):  # before the year 1
            newest = datetime.min
        age = duration(as_of.replace(tzinfo=None) - newest)
        message = f"{name} is stale: its newest value, {newest:%Y-%m-%d %H:%M} UTC, is {age} old"
        message += f", and the limit is {duration(self.max_age)}"
        message += f". {ahead}, and {verb(count, 'does')} not count" if count else ""
        return message, "Ask whether the feed has stopped. To check an old batch on purpose, give its time with --now."


def _moved(batch: Context, timestamp: str, span: timedelta) -> str:
    return batch.dialect.call("add_microseconds", timestamp, f"({span // timedelta(microseconds=1)})")
