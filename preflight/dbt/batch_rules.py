"""The rules on a batch as a whole, as parts of the audit's query."""

from collections.abc import Callable
from typing import NamedTuple

from preflight.contract.rules import Freshness, Reconcile, RowCount, Shift
from preflight.dbt import jinja
from preflight.dbt.engines import as_text, batch_key, comparable, joined, type_name, user_sql
from preflight.dbt.plan import Check, Plan
from preflight.dbt.reading import cells_sql, read_sql
from preflight.schema.types import ColumnType
from preflight.sql.dialects.base import TIMESTAMP
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.quoting import quote_name, quote_text
from preflight.sql.reconcile import totals_differ
from preflight.sql.shift import ENOUGH_VALUES, RECENT_BATCHES, has_moved_sql, is_middle_sql, size_sql

_GROUPS_SHOWN = 5


class Measure(NamedTuple):
    """`failures` is above 0 where the rule is broken and null where it cannot run; `found` says what was measured.

    Both read `counts`, and the step that is named after the check, which has a row for each `_batch`.
    """

    failures: str
    found: str
    steps: dict[str, str]
    before: str = ""  # Jinja that must come before the query


def measure(check: Check, plan: Plan, rows: str, audit_without_shifts: Callable[[], str]) -> Measure:
    match rule := check.rule:
        case RowCount():
            limits = [f"rows_total {sign} {n}" for sign, n in (("<", rule.min), (">", rule.max)) if n is not None]
            return Measure(_one_if(" or ".join(limits)), "cast(rows_total as varchar) || ' rows'", {})
        case Freshness():
            return _freshness(rule, check.name, plan, rows)
        case Reconcile():
            return _reconcile(rule, check.name, plan, rows)
        case Shift():
            return _shift(rule, check.name, plan, rows, audit_without_shifts())
    raise TypeError(f"{rule.label} has no meaning in dbt")


def _one_if(condition: str) -> str:
    return f"case when {condition} then 1 else 0 end"


def _freshness(rule: Freshness, name: str, plan: Plan, rows: str) -> Measure:
    """Only the newest batch has to be fresh."""
    column = plan.contract.by_name[rule.columns[0]]
    newest = comparable(f"max({quote_name(column.name)})", column.type, TIMESTAMP)
    oldest_allowed = jinja.evaluated(
        f"preflight._now() - modules.datetime.timedelta(seconds={rule.max_age.total_seconds()})"
    )
    is_stale = f"{name}._newest < cast('{oldest_allowed}' as {type_name(TIMESTAMP)})"
    count = f"case when not is_newest then 0 when {is_stale} then 1 when {name}._newest is not null then 0 end"
    step = f"  select _batch, {newest} as _newest from {rows} as checked group by _batch"
    return Measure(count, f"'the newest is ' || cast({name}._newest as varchar)", {name: step})


def _reconcile(rule: Reconcile, name: str, plan: Plan, rows: str) -> Measure:
    """The other dataset is read from its raw table: its models may well depend on this one's, through `references`."""
    other = plan.other(rule) or plan
    own_batch, other_batch = (p.contract.by_name.get(p.contract.batch_by or "") for p in (plan, other))
    in_pairs = not rule.columns and own_batch and other_batch and own_batch.type.family == other_batch.type.family
    names = [*rule.columns, *expression_of(rule.other, other.contract, total=True).names("column")]
    names += [other_batch.name] if in_pairs and other_batch else []
    names += [c.name for c in other.contract.columns if c.deprecated and c.deprecated.replaced_by in names]
    columns = [column for column in other.contract.columns if column.name in names]
    own_types, other_types = ([p.contract.by_name[n].type for n in rule.columns] for p in (plan, other))

    own_keys = ["_batch"] if in_pairs else [quote_name(n) for n in rule.columns]
    other_keys = [batch_key(other.contract)] if in_pairs else list(map(comparable, own_keys, other_types, own_types))
    # With no groups and no batches in common, the whole tables are compared, and the newest batch answers for it.
    batch = "_batch" if own_keys else "(select _batch from counts where is_newest)"
    keys = [f"_key_{number}" for number, _ in enumerate(own_keys)]

    def totals(side: Plan, sql: str, source: str, first: str, values: list[str]) -> str:
        total = plan.each(rule, lambda d: user_sql(sql, side.contract, d, quote_name, side.rows, total=True))
        named = [f"{first} as _batch", *(f"{value} as {key}" for value, key in zip(values, keys, strict=True))]
        groups = f" group by {', '.join(str(n) for n, _ in enumerate(named, 1))}" if keys else ""
        return f"  select {', '.join(named)}, {total} as total, count(*) as _rows\n  from {source} as side{groups}"

    other_rows = f"(\n{cells_sql(columns, f'{name}_rows')}\n  )"
    sides = totals(plan, rule.value, rows, batch, own_keys)
    sides += "\n  union all\n" + totals(other, rule.other, other_rows, "cast(null as varchar)", other_keys)
    same_group = f"partition by {', '.join(keys)}" if keys else ""
    paired = f"""\
  select
    *,
    max(case when _batch is null then total end) over ({same_group}) as other_total,
    sum(case when _batch is null then _rows end) over ({same_group if in_pairs else ""}) as other_rows
  from {name}_sides"""
    labels = [
        f"{quote_text(f'{column} ')} || coalesce({as_text(key, key_type)}, 'empty')"
        for column, key, key_type in zip(rule.columns, keys, own_types, strict=False)
    ]
    amounts = "cast(coalesce(total, 0) as varchar) || ' against ' || cast(coalesce(other_total, 0) as varchar)"
    label = " || ', ' || ".join(labels) + " || ': ' || " if labels else ""
    ranked = f"""\
  select *, row_number() over (partition by _batch, differs order by {", ".join(keys) or "total"}) as _rank
  from (
    select *, {totals_differ(rule, "total", "other_total")} as differs
    from {name}_paired where _batch is not null
  ) as compared"""
    shown = [
        f"max(case when differs and _rank = {n + 1} then label end)" for n in range(_GROUPS_SHOWN if labels else 1)
    ]
    summary = f"""\
  select
    _batch,
    case when max(other_rows) > 0 then count(case when differs then 1 end) end as _count,
    {joined(shown, "; ")} as _found
  from (select *, {label}{amounts} as label from {name}_ranked) as labelled
  group by _batch"""
    steps = {f"{name}_sides": sides, f"{name}_paired": paired, f"{name}_ranked": ranked, name: summary}
    count = f"case when {name}._batch is null then 0 else {name}._count end"
    return Measure(count, f"{name}._found", steps, read_sql(other, columns, f"{name}_rows", whole=False) + "\n\n")


def _shift(rule: Shift, name: str, plan: Plan, rows: str, audit: str) -> Measure:
    """Whether a batch is good depends on the good ones before it, so a macro walks their medians in order."""
    assert rule.factor is not None
    size = size_sql(quote_name(rule.columns[0]), type_name(ColumnType("float")))
    medians = f"""\
select audit._batch, medians.typical, audit.verdict, audit.rows_unloaded
from ({jinja.evaluated(f"{name}_audit")}) as audit
left join (
  select _batch, avg(size) as typical
  from (
    select
      _batch, size, row_number() over (partition by _batch order by size) as r, count(*) over (partition by _batch) as n
    from (select _batch, {size} as size from {rows} as checked) as sizes
    where size is not null
  ) as ranked
  where n >= {ENOUGH_VALUES} and {is_middle_sql("r", "n")}
  group by _batch
) as medians on medians._batch = audit._batch
order by audit.batch nulls first"""
    call = f"call(typical, usual) preflight._shifts({name}_medians, '{plan.contract.dataset}', {RECENT_BATCHES})"
    has_moved = jinja.evaluated(f"{has_moved_sql('typical', 'usual', rule.factor)} | string")
    step = f"  {jinja.statement(call)}{has_moved}{jinja.statement('endcall')}"
    before = f"{jinja.block(f'{name}_audit', audit)}\n\n{jinja.block(f'{name}_medians', medians)}\n\n"
    return Measure(f"{name}._count", f"{name}._found", {name: step}, before)
