"""The rules on a batch as a whole, as parts of the audit's query."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.plan.checks import Check, CheckPlan
from preflight.plan.portable import (
    Engine,
    batch_key,
    batch_type,
    context_for,
    has_daily_batches,
    joined,
    period_start,
    stable_text,
)
from preflight.plan.portable.cells import raw_cells
from preflight.rules.base import Median, MetricRule
from preflight.rules.reconcile import GROUPS_SHOWN, Reconcile, Side


class Measure(NamedTuple):
    """`failures` is above 0 where the rule is broken and null where it cannot run; `found` says what was measured.

    They read `counts`, and the last of `steps`, which has a row for each `_batch`.
    """

    failures: str
    found: str
    steps: Mapping[str, str]
    warns: str | None = None
    value: str | None = None  # what its drift compares


def measure(check: Check, plan: CheckPlan, rows: str, engine: Engine, *, has_baselines: bool) -> Measure:
    """With `has_baselines`, a drift is read from the step `baselines`. Without, it is left out."""
    try:
        match check.rule:
            case MetricRule() as rule:
                return _metric(rule, check, plan.contract, rows, engine, has_baselines)
            case Reconcile() as rule if check.other:
                return _reconcile(rule, check.name, plan, check.other, rows, engine)
    except ValueError as error:
        return Measure(engine.untranslatable(check.rule, error), "null", {})
    raise TypeError(f"the audit cannot run {check.rule.label}")


def waits_for_period(check: Check, contract: Contract) -> bool:
    """Whether some of the rule cannot be asked of a batch until its period is over."""
    rule = check.rule
    return bool(contract.batch_grain) and isinstance(rule, MetricRule) and rule.for_part_of_a_batch(contract) != rule


def is_open(contract: Contract, engine: Engine) -> str:
    """On a row of `counts`: whether the batch's period has not ended. Never null."""
    return f"coalesce(batch >= {period_start(contract, engine.dialect, engine.now)}, false)"


def compares_whole_tables(rule: Reconcile, contract: Contract, other: Contract) -> bool:
    """With no groups and no batches in common, the whole tables are compared, and the newest batch answers for it."""
    if rule.columns:
        return False
    if not all(side.batch_by in side.by_name for side in (contract, other)):
        return True
    own, theirs = ((batch_type(side).family, (side.batch_grain or "day")) for side in (contract, other))
    return own != theirs


def raw_batches(contract: Contract, names: Iterable[str], engine: Engine, called: str) -> str:
    """Like `raw_cells`, with `_batch`."""
    cells = raw_cells(contract, [*names, str(contract.batch_by)], engine, called)
    return f"(select *, {batch_key(contract, engine.dialect)} as _batch from {cells} as cells)"


def _metric(
    rule: MetricRule, check: Check, contract: Contract, rows: str, engine: Engine, has_baselines: bool
) -> Measure:
    batch, name = context_for(contract, engine), check.name
    wanted = rule.metrics(batch)
    if isinstance(wanted, Median):
        metrics, steps = {"value": f"{name}._value"}, {name: _median(wanted, rows)}
    else:
        # The batch's rows are counted already.
        metrics = {key: "rows_total" if sql == "count(*)" else f"{name}._{key}" for key, sql in wanted.items()}
        listed = "".join(f", {sql} as _{key}" for key, sql in wanted.items() if sql != "count(*)")
        # With no GROUP BY, an empty table has its aggregates too.
        key, groups = ("_batch", " group by _batch") if contract.batch_by else ("'' as _batch", "")
        steps = {name: f"  select {key}{listed} from {rows} as checked{groups}"} if listed else {}
    fails, warns, found = rule.fails(metrics, batch), rule.warns(metrics, batch), rule.found(metrics, batch)
    whens = ["not is_newest then 0"] if rule.varies_by_run(contract) and contract.batch_by else []
    value = metrics["value"] if rule.drift else None
    if waits_for_period(check, contract):
        so_far, in_period = rule.for_part_of_a_batch(contract), is_open(contract, engine)
        whens += [f"{in_period} and ({so_far.fails(metrics, batch)}) then 1"] if so_far.has_limits else []
        whens.append(f"{in_period} then null" if rule.drift else f"{in_period} and ({fails}) then null")
        value = value and f"case when not {in_period} then {value} end"
    whens += [f"{fails} then 1"] if rule.has_limits else []
    passes = f"when not ({fails}) then 0" if rule.why_skipped else "else 0"
    if rule.drift and has_baselines:
        moved, change = f"baselines.{name}_moved", f"baselines.{name}_change"
        whens.append(f"{moved} is null then null when {moved} = 1 then 1")
        if rule.drift.by_weekday and has_daily_batches(contract):
            warns = f"{moved} = 2"
        hint = "'. If the change is real, add this batch to the var preflight_new_levels'"
        what = "the median" if isinstance(wanted, Median) else "it"
        found = f"case when {moved} > 0 then '{what} is ' || {change} || {hint} else {found} end"
    elif rule.drift and not contract.batch_by:
        passes = "else null"
    failures = f"case {' '.join(f'when {when}' for when in whens)} {passes} end" if whens else "0"
    if warns and rule.varies_by_run(contract):
        warns = f"is_newest and {warns}"
    return Measure(failures, found, steps, warns, value)


def _median(median: Median, rows: str) -> str:
    """By rank, since not every engine has an exact median."""
    return f"""\
  select _batch, avg(size) as _value
  from (
    select
      _batch, size, row_number() over (partition by _batch order by size) as r, count(*) over (partition by _batch) as n
    from (select _batch, {median.of} as size from {rows} as checked) as sizes
    where size is not null
  ) as ranked
  where n >= {median.least} and 2 * r between n and n + 2
  group by _batch"""


def _reconcile(rule: Reconcile, name: str, plan: CheckPlan, other: Contract, rows: str, engine: Engine) -> Measure:
    """The other dataset is read from its raw table: what it accepts may depend on this one, through `references`."""
    contract, dialect = plan.contract, engine.dialect
    is_whole = compares_whole_tables(rule, contract, other)
    by_batch = not (is_whole or rule.columns)
    other_rows = raw_cells(other, [*rule.reads_other(other), *[str(other.batch_by)] * by_batch], engine, f"{name}_rows")
    if is_whole and plan.is_partial:
        rows = raw_cells(contract, rule.reads(contract), engine, f"{name}_own_rows")
    batch = "(select _batch from counts where is_newest)" if is_whole else "_batch"
    sides = (
        Side(rows, context_for(contract, engine), batch),
        Side(other_rows, context_for(other, engine), batch_key(other, dialect)),
    )
    keys = [f"_key_{number}" for number, _ in enumerate(rule.columns)]
    labels = [
        f"{dialect.text(f'{column} ')} || coalesce({stable_text(dialect, key, contract.by_name[column].type)}, 'empty')"
        for column, key in zip(rule.columns, keys, strict=True)
    ]
    label = " || ', ' || ".join(labels) + " || ': ' || " if labels else ""
    label += " || ' against ' || ".join(
        f"cast(coalesce({n}, 0) as {dialect.varchar})" for n in ("total", "other_total")
    )
    shown = [f"max(case when differs and _rank = {n + 1} then label end)" for n in range(GROUPS_SHOWN if keys else 1)]
    rank = f"row_number() over (partition by _batch, differs order by {', '.join(keys) or 'total'})"
    summary = f"""\
  select
    _batch,
    case when max(other_rows) > 0 then count(case when differs then 1 end) end as _count,
    {joined(dialect, shown, "; ")} as _found
  from (
    select *, {label} as label, {rank} as _rank
    from {name}_compared
  ) as ranked
  group by _batch"""
    steps = {f"{name}_compared": rule.compared(*sides, by_batch=by_batch), name: summary}
    return Measure(f"case when {name}._batch is null then 0 else {name}._count end", f"{name}._found", steps)
