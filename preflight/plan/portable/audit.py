"""The audit: for each batch, a count for each rule, and the verdict that follows from the counts."""

from collections.abc import Iterator, Mapping

from preflight.findings import Outcome
from preflight.plan.checks import Check, CheckPlan
from preflight.plan.portable import NEEDS_BATCHES, Engine, joined, select
from preflight.plan.portable.measures import Measure, measure
from preflight.plan.verdict import any_of, is_past, verdict_sql
from preflight.rules.base import LinkRule, LookupRule, MetricRule
from preflight.schema.types import DOUBLE


def audit_sql(plan: CheckPlan, rows: str, engine: Engine) -> str:
    """`rows` is a FROM item like `checked_sql`. A count is null where its rule was skipped."""
    steps, measures = _steps(plan, rows, engine, _baselines(plan, rows, engine))
    columns = [
        *(["batch"] if plan.contract.batch_by else []),
        "is_newest, verdict, rows_total",
        "case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted",
        "case when verdict = 'block' then rows_total else quarantine_limit end as rows_held",
        "broken_rules",
        *(", ".join([check.name, *_details(check, measures)]) for check in plan.checks),
        "quarantine_limit, no_rows, rows_unloaded, checked_at, _batch",
    ]
    return f"{steps}\n\n{select(columns, '')}\nfrom decided"


def is_held(plan: CheckPlan) -> str:
    """On a row of `checked` with its row of `audit`. Never null."""
    return any_of(["audit.verdict = 'block'", *(_takes_row(check) for check in plan.row_checks if check.holds)], "  ")


def reasons(plan: CheckPlan) -> list[tuple[str, str]]:
    """Each reason for which a row may be held, with its condition on `checked` and `audit`."""
    own = [(check.rule.label, _takes_row(check)) for check in plan.row_checks if check.holds]
    blocking = [(check.rule.label, _is_broken(check)) for check in plan.checks if check.action == "block"]
    blocking.append(("quarantine_limit", _is_over_limit(plan)))
    return own + [(f"batch:{label}", condition) for label, condition in blocking]


def why_skipped(check: Check, plan: CheckPlan) -> str | None:
    """Why the check's count may be null; None if it never is."""
    if check.skipped:
        return check.skipped
    match rule := check.rule:
        case LinkRule():
            return f"{rule.dataset} has no rows to compare with"
        case MetricRule(drift=drift) if drift:
            return drift.why_not_compared(None)[0] if plan.contract.batch_by else NEEDS_BATCHES
        case MetricRule():
            return rule.why_skipped
    return None


def _baselines(plan: CheckPlan, rows: str, engine: Engine) -> str | None:
    drifts = {c: c.rule.drift for c in plan.checks if isinstance(c.rule, MetricRule) and c.rule.drift}
    if not (drifts and plan.contract.batch_by):
        return None
    values = "".join(f", _value_{check.name}" for check in drifts)
    steps, _ = _steps(plan, rows, engine, None)
    history = f"{steps}\n\nselect _batch, verdict, rows_unloaded{values} from decided order by batch nulls first"
    return engine.baselines(plan.contract, history, drifts)


def _steps(plan: CheckPlan, rows: str, engine: Engine, baselines: str | None) -> tuple[str, dict[str, Measure]]:
    measures = {
        check.name: measure(check, plan.contract, rows, engine, has_baselines=bool(baselines))
        for check in plan.checks
        if check.is_on_batch and not check.skipped
    }
    quarantined = [_takes_row(check) for check in plan.row_checks if check.action == "quarantine"]
    joins = [name for name, found in measures.items() if found.steps] + ["baselines"] * bool(baselines)
    steps = {
        "flags": _flags(plan, rows, engine),
        "counts": _counts(plan, engine),
        **{name: sql for found in measures.values() for name, sql in found.steps.items()},
        **({"baselines": baselines} if baselines else {}),
        "measures": f"{select(_measured(plan, measures, engine))}\n  from counts"
        + "".join(f"\n  left join {name} on {name}._batch = counts._batch" for name in joins),
        "quarantined": f"""\
  select checked._batch, sum(_rows) as _rows
  from flags as checked
  join measures as audit on audit._batch = checked._batch
  where {any_of(quarantined, "    ")}
  group by checked._batch""",
        "limited": """\
  select measures.*, cast(coalesce(quarantined._rows, 0) as bigint) as quarantine_limit
  from measures
  left join quarantined on quarantined._batch = measures._batch""",
        "decided": _decided(plan, measures, engine),
    }
    return "with " + ",\n\n".join(f"{name} as (\n{sql}\n)" for name, sql in steps.items()), measures


def _details(check: Check, measures: Mapping[str, Measure]) -> list[str]:
    if check.name not in measures:
        return []
    return [f"{check.name}_found", *[f"_warns_{check.name}"] * bool(measures[check.name].warns)]


def _takes_row(check: Check) -> str:
    """Past its tolerance, a rule takes all of its rows."""
    if check.rule.tolerance or isinstance(check.rule, LookupRule):
        return f"(checked.{check.flag} and coalesce({_is_broken(check)}, false))"
    return f"checked.{check.flag}"


def _is_broken(check: Check) -> str:
    return is_past(f"audit.{check.name}", "audit.rows_unloaded", check.rule.tolerance)


def _is_over_limit(plan: CheckPlan) -> str:
    return is_past("audit.quarantine_limit", "audit.rows_total", plan.quarantine_limit)


def _flags(plan: CheckPlan, rows: str, engine: Engine) -> str:
    """Rows with the same flags become one, so all that follows is small."""
    batch = [engine.dialect.quote(plan.contract.batch_by)] if plan.contract.batch_by else []
    keys = ["_batch", "_shape_warns", *(check.flag for check in plan.row_checks), *batch]
    sums = "count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at"
    numbers = ", ".join(str(number) for number, _ in enumerate(keys, 1))
    return f"{select([*keys, sums])}\n  from {rows} as checked\n  group by {numbers}"


def _counts(plan: CheckPlan, engine: Engine) -> str:
    """An empty table is one batch too."""
    contract = plan.contract

    def total(sql: str) -> str:
        return f"cast(coalesce(sum({sql}), 0) as bigint)"

    def count(check: Check) -> str:
        counted = total(f"case when {check.flag} then _rows end")
        if check.other is None or check.other is contract:
            return counted
        return f"case when (select count(*) from {engine.accepted_rows(check.other)} as other) > 0 then {counted} end"

    batch = f"max({engine.dialect.quote(contract.batch_by)})" if contract.batch_by else None
    columns = [
        "coalesce(_batch, '') as _batch",
        *([f"{batch} as batch"] if batch else []),
        f"{f'row_number() over (order by {batch} desc nulls last) = 1' if batch else 'true'} as is_newest",
        f"{total('_rows')} as rows_total",
        f"{total('_rows - _loaded')} as rows_unloaded",
        "count(case when _shape_warns then 1 end) > 0 as _shape_warns",
        "max(_checked_at) as checked_at",
        *(f"{count(check)} as {check.name}" for check in plan.row_checks),
    ]
    return f"{select(columns)}\n  from (select 1 as one) as always\n  left join flags on true\n  group by 1"


def _measured(plan: CheckPlan, measures: Mapping[str, Measure], engine: Engine) -> Iterator[str]:
    """What `load` has validated as a batch is not validated again: the table does not show it as it came."""
    yield "counts.*, case when rows_total = 0 then 1 else 0 end as no_rows"
    for check in plan.checks:
        if not (check.is_on_batch or check.skipped):
            continue
        found = measures.get(check.name)
        count, warns = (found.failures, found.warns) if found else ("cast(null as bigint)", None)
        if not check.rule.goes_stale:
            count = f"case when rows_total > 0 and rows_unloaded = 0 then 0 else {count} end"
            warns = warns and f"rows_unloaded > 0 and {warns}"
        yield f"{count} as {check.name}"
        if found:
            yield f"{found.found} as {check.name}_found"
            yield from [f"{warns} as _warns_{check.name}"] if warns else []
            yield from [f"{engine.dialect.cast(found.value, DOUBLE)} as _value_{check.name}"] if found.value else []


def _decided(plan: CheckPlan, measures: Mapping[str, Measure], engine: Engine) -> str:
    acting = [check for check in plan.checks if check.action != "ignore" and not check.skipped]
    broken: list[tuple[str, Outcome, str]] = [(check.name, check.action, _is_broken(check)) for check in acting]
    broken += [("quarantine_limit", "block", _is_over_limit(plan)), ("no_rows", plan.empty_action, "no_rows > 0")]
    findings: list[tuple[Outcome, str]] = [("warn", "_shape_warns"), *((action, sql) for _, action, sql in broken)]
    findings += [("warn", f"_warns_{name}") for name, found in measures.items() if found.warns]
    findings += [("skipped", f"audit.{check.name} is null") for check in plan.checks if why_skipped(check, plan)]
    names = joined(engine.dialect, [f"case when {sql} then '{name}' end" for name, _, sql in broken], " ")
    verdict = verdict_sql(findings, "quarantine_limit")
    return f"{select(['*', f'{verdict} as verdict', f'{names} as broken_rules'])}\n  from limited as audit"
