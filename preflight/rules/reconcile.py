"""`reconcile`: a batch's total against another dataset's, as a whole or for each group."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, Self

from preflight.rules.base import BatchRule, Context, LinkRule, Rule
from preflight.rules.comparison import Names, Setting, tolerance_direction
from preflight.rules.syntax import Form, Key, Syntax
from preflight.schema.columns import Schema
from preflight.schema.types import DOUBLE
from preflight.schema.values import Tolerance, parse_margin, show_value, yaml_value
from preflight.sql.convert import comparable
from preflight.sql.expressions.validation import aggregate_type
from preflight.text import listed, plural

GROUPS_SHOWN = 5


class Side(NamedTuple):
    """One dataset's rows: a FROM item, their cells, and SQL for each row's batch, as text."""

    rows: str
    context: Context
    batch: str


@dataclass(frozen=True)
class Reconcile(LinkRule, BatchRule):
    """`columns` are those of `by`, which both datasets have."""

    value: str
    other: str
    within: Tolerance

    name, is_named = "reconcile", True
    syntax = Syntax(
        name,
        "list",
        "Totals that must agree with those of another dataset.",
        {
            "name": Key("text", "matches_provider"),
            "value": Key("text", "sum(amount)"),
            "with": Key("text", "payments"),
            "other": Key("text"),
            "by": Key("texts"),
            "within": Key("margin"),
        },
    )

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        name, value, dataset, other = map(form.fields.text, ("name", "value", "with", "other"))
        by, within = form.fields.values("by", str), form.fields.value("within", parse_margin) or Tolerance()
        if name is None or value is None or dataset is None:
            return None
        return cls(name, by, dataset, by, value.strip(), (other or value).strip(), within, **form.options)

    @property
    def own_sql(self) -> str:
        return self.value

    @property
    def other_sql(self) -> str:
        return self.other

    def validate(self, schema: Schema, rules: Sequence[Rule]) -> None:
        aggregate_type(self.value, schema)

    def to_yaml(self) -> dict[str, Any]:
        keys = {"name": self.subject, "value": self.value, "with": self.dataset, "other": self.other}
        return keys | {"by": list(self.columns), "within": yaml_value(self.within) if self.within else None}

    def describe(self, schema: Schema) -> str:
        within = f" within {self.within}" if self.within else ""
        by = f", for each {listed(self.columns)}" if self.columns else ""
        return f"{self.value} equals {self.other} of {self.dataset}{within}{by}"

    def settings(self, names: Names) -> dict[str, Setting]:
        return {
            "value": Setting(names.sql(self.value), self.value),
            "dataset": Setting(self.dataset, self.dataset, label="with"),
            "other": Setting(names.sql(self.other, of_other_dataset=True), self.other, label="other"),
            "within": Setting(
                self.within, str(self.within), lambda a, b: [(tolerance_direction(a, b), None)], "within"
            ),
        }

    def compared(self, own: Side, other: Side, *, by_batch: bool = False) -> str:
        """A SELECT of each group of `own`: `_batch`, `_key_N`, `total`, `other_total`, `other_rows` and `differs`.

        With `by_batch`, each batch is compared with the other dataset's batch of the same value.
        """
        dialect, types = own.context.dialect, [own.context.type(name) for name in self.columns]
        keys = [f"_key_{number}" for number in range(len(types) + by_batch)]

        def totals(side: Side, sql: str, batch: str) -> str:
            cells = zip(map(side.context.value, self.columns), map(side.context.type, self.columns), types, strict=True)
            values = [*(comparable(dialect, *cell) for cell in cells), *[side.batch] * by_batch]
            named = [f"{batch} as _batch", *(f"{value} as {key}" for value, key in zip(values, keys, strict=True))]
            groups = f" group by {', '.join(str(n) for n, _ in enumerate(named, 1))}" if keys else ""
            named += [f"{side.context.expression(sql, total=True)} as total", "count(*) as _rows"]
            return f"      select {', '.join(named)}\n      from {side.rows} as side{groups}"

        same_group = f"partition by {', '.join(keys)}" if keys else ""
        return f"""\
  select *, {self._differ("total", "other_total", own.context)} as differs
  from (
    select
      *,
      max(case when _batch is null then total end) over ({same_group}) as other_total,
      sum(case when _batch is null then _rows end) over ({same_group if by_batch else ""}) as other_rows
    from (
{totals(own, self.value, own.batch)}
      union all
{totals(other, self.other, f"cast(null as {dialect.varchar})")}
    ) as sides
  ) as paired
  where _batch is not null"""

    def explain(self, count: int, differing: Sequence[Sequence[Any]]) -> tuple[str, str]:
        """`differing` are the first of `count` groups, each as its two totals and then its keys."""
        gaps = []
        for own_total, other_total, *group in differing:
            own, other = (Decimal(f"{n:.12g}" if isinstance(n, float) else n or 0) for n in (own_total, other_total))
            gap = f"{'+' if own > other else ''}{show_value(own - other)}"
            gap += f", {(own - other) / abs(other):+.2%}" if other and other.is_finite() else ""
            where = ", ".join(f"{name} {value or 'empty'}" for name, value in zip(self.columns, group, strict=True))
            gaps.append(f"{where + ': ' if where else ''}{show_value(own)} against {show_value(other)} ({gap})")
        more = f"; and {count - len(gaps):,} more" if count > len(gaps) else ""
        margin = f" by more than {self.within}" if self.within else ""
        groups = f" in {plural(count, 'group')}" if self.columns else ""
        return (
            f"{self.value} differs from {self.other} of {self.dataset}{margin}{groups}: {'; '.join(gaps)}{more}",
            f"Find out which side is short, or has changed what it counts. The margin is `within` at {self.position}.",
        )

    def _differ(self, own: str, other: str, context: Context) -> str:
        """A total over no rows is 0, and a percentage is of the other dataset's total.

        Sums of floats depend on the order of adding, so a gap in the twelfth digit is no gap.
        """
        own, other = f"coalesce({own}, 0)", f"coalesce({other}, 0)"
        # As doubles, since a product of wide decimals overflows; the noise covers what that rounds.
        gap, size = (context.dialect.cast(sql, DOUBLE) for sql in (f"abs({own} - {other})", f"abs({other})"))
        amount = show_value(self.within.amount)
        margin = f"{size} * {amount} / 100" if self.within.is_percent else amount
        operator, noise = (">=", "-1e-12") if self.within.strict else (">", "1e-12")
        return f"({gap} > 0 and {gap} {operator} {margin} + {size} * {noise})"
