"""The audit: for each batch, a count for each rule, and the verdict that follows from the counts."""

from collections.abc import Iterator, Mapping

from preflight.plan.checks import Check, CheckPlan
from preflight.plan.portable import NEEDS_BATCHES, Engine, batch_value
from preflight.plan.portable.measures import Measure, is_open, measure, waits_for_period
from preflight.plan.portable.steps import count_breaches, decide_verdicts
from preflight.plan.verdict import is_past
from preflight.rules.base import LinkRule, MetricRule, RowRule
from preflight.rules.baselines import Drift
from preflight.schema.paths import show_path
from preflight.schema.types import DOUBLE
from preflight.text import listed


def audit_sql(plan: CheckPlan, rows: str, engine: Engine) -> str:
    """`rows` is a FROM item like `checked_sql`. A count is null where its rule was skipped."""
    drifts = drifts_of(plan)
    baselines = engine.baselines(plan.contract, _audit(plan, rows, engine, None), drifts) if drifts else None
    return _audit(plan, rows, engine, baselines)


def drifts_of(plan: CheckPlan) -> dict[Check, Drift]:
    """The rules that compare a batch with those before it."""
    checks = plan.checks if plan.contract.batch_by else ()
    return {c: c.rule.drift for c in checks if isinstance(c.rule, MetricRule) and c.rule.drift}


def is_over_limit(plan: CheckPlan) -> str:
    return is_past("audit.quarantine_limit", "audit.rows_total", plan.quarantine_limit)


def why_skipped(check: Check, plan: CheckPlan) -> str | None:
    """Why the check's count may be null; None if it never is."""
    reasons = [check.skipped or _why_not_measured(check, plan)]
    reasons += [f"its {plan.contract.batch_grain} is not over yet"] if waits_for_period(check, plan.contract) else []
    return ", or ".join(filter(None, reasons)) or None


def _why_not_measured(check: Check, plan: CheckPlan) -> str | None:
    match rule := check.rule:
        case LinkRule():
            return f"{rule.dataset} has no rows to compare with"
        case MetricRule(drift=drift) if drift:
            return drift.why_not_compared(None)[0] if plan.contract.batch_by else NEEDS_BATCHES
        case MetricRule():
            return rule.why_skipped
        case RowRule() if paths := rule.unsure_fields(plan.contract):
            return f"no record has {listed(map(show_path, paths), 'or')}"
    return None


def _audit(plan: CheckPlan, rows: str, engine: Engine, baselines: str | None) -> str:
    contract = plan.contract
    measures = {
        check.name: measure(check, plan, rows, engine, has_baselines=bool(baselines))
        for check in plan.checks
        if check.is_on_batch and not check.skipped
    }
    measured = dict(_measured(plan, measures, engine))
    joins = [name for name, found in measures.items() if found.steps] + ["baselines"] * bool(baselines)
    steps = {
        **{name: sql for found in measures.values() for name, sql in found.steps.items()},
        **({"baselines": baselines} if baselines else {}),
        "measures": ",\n    ".join(["  select counts.*", *(f"{sql} as {name}" for name, sql in measured.items())])
        + "\n  from counts"
        + "".join(f"\n  left join {name} on {name}._batch = counts._batch" for name in joins),
    }
    counts = engine.step(
        count_breaches,
        plan,
        rows=rows,
        batch=batch_value(contract, engine.dialect) if contract.batch_by else "_batch",
        is_exempt="_is_exempt" if contract.where else "false",
    )
    details = [name for name in measured if name not in {check.name for check in plan.checks}]
    details += ["rows_in_scope"] if contract.where else []
    verdicts = engine.step(
        decide_verdicts,
        plan,
        is_over_limit=is_over_limit(plan),
        empty_blocks=str(plan.empty_action == "block").lower(),
        warns=" or ".join(f"_warns_{name}" for name, found in measures.items() if found.warns) or "false",
        columns=", ".join([*["batch"] * bool(contract.batch_by), "is_newest", *details]),
    )
    return "with " + ",\n\n".join([counts, *(f"{name} as (\n{sql}\n)" for name, sql in steps.items()), verdicts])


def _measured(plan: CheckPlan, measures: Mapping[str, Measure], engine: Engine) -> Iterator[tuple[str, str]]:
    """What `load` has validated as a batch is not validated again: the table does not show it as it came."""
    for check in plan.checks:
        if not (check.is_on_batch or check.skipped):
            continue
        found = measures.get(check.name)
        count, warns = (found.failures, found.warns) if found else ("cast(null as bigint)", None)
        if not check.rule.goes_stale:
            count = f"case when rows_total > 0 and rows_unloaded = 0 then 0 else {count} end"
            warns = warns and f"rows_unloaded > 0 and {warns}"
        yield check.name, count
        if found:
            yield f"{check.name}_found", found.found
            yield from [(f"_warns_{check.name}", warns)] if warns else []
            yield from [(f"_value_{check.name}", engine.dialect.cast(found.value, DOUBLE))] if found.value else []
    if any(waits_for_period(check, plan.contract) for check in plan.checks):
        yield "_is_open", is_open(plan.contract, engine)
