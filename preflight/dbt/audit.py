"""The audit model: for each batch, a count for each rule, and the verdict that follows from the counts."""

from collections.abc import Sequence

from preflight.contract.rules import References, Shift
from preflight.dbt import jinja
from preflight.dbt.batch_rules import Measure, measure
from preflight.dbt.engines import joined
from preflight.dbt.plan import Check, Plan
from preflight.schema.values import Tolerance, show_value
from preflight.sql.quoting import quote_name


def audit_sql(plan: Plan, rows: str, checks: Sequence[Check]) -> str:
    """`rows` is the checked model, or a query like it. A count is null where its rule was skipped."""
    contract = plan.contract
    on_rows = [check for check in checks if check in plan.row_checks]
    on_batch = [check for check in checks if check.is_on_batch and not check.skipped]
    unshifted = [check for check in checks if not isinstance(check.rule, Shift)]
    measures = {check: measure(check, plan, rows, lambda: audit_sql(plan, rows, unshifted)) for check in on_batch}
    quarantined = [_takes_row(check) for check in on_rows if check.action == "quarantine"]
    held = f"""\
  select checked._batch, sum(_rows) as _rows
  from marks as checked
  join measures as audit on audit._batch = checked._batch
  where {_any(quarantined, "    ")}
  group by checked._batch"""
    limited = """\
  select measures.*, cast(coalesce(quarantined._rows, 0) as bigint) as quarantine_limit
  from measures
  left join quarantined on quarantined._batch = measures._batch"""
    steps = {
        "marks": _marks(plan, rows, on_rows),
        "counts": _counts(plan, on_rows),
        **{name: sql for found in measures.values() for name, sql in found.steps.items()},
        "measures": _measures(plan, checks, measures),
        "quarantined": held,
        "limited": limited,
        "judged": _judged(plan, checks),
    }
    columns = [
        *(["batch"] if contract.batch_by else []),
        "is_newest, verdict, rows_total",
        "case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted",
        "case when verdict = 'block' then rows_total else quarantine_limit end as rows_held",
        "broken_rules",
        *(f"{check.name}, {check.name}_found" if check in measures else check.name for check in checks),
        "quarantine_limit, no_rows, rows_unloaded, checked_at, _batch",
    ]
    queries = ",\n\n".join(f"{name} as (\n{sql}\n)" for name, sql in steps.items())
    return (
        "".join(found.before for found in measures.values()) + f"with {queries}\n\n{_select(columns, '')}\nfrom judged"
    )


def is_held(checks: Sequence[Check]) -> str:
    """On a row of `checked` with its row of `audit`. Never null."""
    return _any(["audit.verdict = 'block'", *(_takes_row(check) for check in checks if check.holds)], "  ")


def reasons(plan: Plan) -> list[tuple[str, str]]:
    """Each reason for which a row may be held, with its condition on `checked` and `audit`."""
    own = [(check.rule.label, _takes_row(check)) for check in plan.row_checks if check.holds]
    blocking = [(check.rule.label, _is_broken(check)) for check in plan.checks if check.action == "block"]
    return own + [(f"batch:{label}", condition) for label, condition in (*blocking, _limit(plan))]


def _takes_row(check: Check) -> str:
    """Past its tolerance, a rule takes all of its rows."""
    if check.rule.tolerance or isinstance(check.rule, References):
        return f"(checked.{check.flag} and coalesce({_is_broken(check)}, false))"
    return f"checked.{check.flag}"


def _is_broken(check: Check) -> str:
    return _is_past(f"audit.{check.name}", "audit.rows_unloaded", check.rule.tolerance)


def _limit(plan: Plan) -> tuple[str, str]:
    limit = plan.contract.enforcement.quarantine_limit
    return "quarantine_limit", _is_past("audit.quarantine_limit", "audit.rows_total", limit)


def _is_past(count: str, whole: str, tolerance: Tolerance) -> str:
    """The opposite of Tolerance.allows, as exact as it."""
    amount = show_value(tolerance.amount)
    used, limit = (f"{count} * 100", f"{whole} * {amount}") if tolerance.is_percent else (count, amount)
    return f"({count} > 0 and {used} >= {limit})" if tolerance.strict else f"{used} > {limit}"


def _marks(plan: Plan, rows: str, checks: Sequence[Check]) -> str:
    """The one scan. Rows with the same marks become one, so all that follows is small."""
    batch = [quote_name(plan.contract.batch_by)] if plan.contract.batch_by else []
    keys = ["_batch", "_shape_warns", *(check.flag for check in checks), *batch]
    sums = "count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at"
    numbers = ", ".join(str(number) for number, _ in enumerate(keys, 1))
    return f"{_select([*keys, sums])}\n  from {rows} as checked\n  group by {numbers}"


def _counts(plan: Plan, checks: Sequence[Check]) -> str:
    """An empty table is one batch too."""

    def total(sql: str) -> str:
        return f"cast(coalesce(sum({sql}), 0) as bigint)"

    def count(check: Check) -> str:
        counted = total(f"case when {check.flag} then _rows end")
        other = plan.other(check.rule) if isinstance(check.rule, References) else None
        if other is None or other is plan:
            return counted
        return f"case when (select count(*) from {jinja.evaluated(other.ref)}) > 0 then {counted} end"

    batch = f"max({quote_name(plan.contract.batch_by)})" if plan.contract.batch_by else None
    columns = [
        "coalesce(_batch, '') as _batch",
        *([f"{batch} as batch"] if batch else []),
        f"{f'row_number() over (order by {batch} desc nulls last) = 1' if batch else 'true'} as is_newest",
        f"{total('_rows')} as rows_total",
        f"{total('_rows - _loaded')} as rows_unloaded",
        "coalesce(bool_or(_shape_warns), false) as _shape_warns",
        "max(_checked_at) as checked_at",
        *(f"{count(check)} as {check.name}" for check in checks),
    ]
    return f"{_select(columns)}\n  from (select 1 as one) as always\n  left join marks on true\n  group by 1"


def _measures(plan: Plan, checks: Sequence[Check], measures: dict[Check, Measure]) -> str:
    """What `load` has judged as a batch is not judged again: the table does not show it as it came."""
    columns = ["counts.*", "case when rows_total = 0 then 1 else 0 end as no_rows"]
    for check in checks:
        count = measures[check].failures if check in measures else "cast(null as bigint)"
        if check.rule.check != "freshness":
            count = f"case when rows_total > 0 and rows_unloaded = 0 then 0 else {count} end"
        columns += [] if check in plan.row_checks else [f"{count} as {check.name}"]
        columns += [f"{measures[check].found} as {check.name}_found"] if check in measures else []
    joins = [f"\n  left join {c.name} on {c.name}._batch = counts._batch" for c in measures if measures[c].steps]
    return f"{_select(columns)}\n  from counts{''.join(joins)}"


def _judged(plan: Plan, checks: Sequence[Check]) -> str:
    acting = [check for check in checks if check.action != "ignore" and not check.skipped]
    limit_name, past_limit = _limit(plan)
    broken = [
        *((check.name, _is_broken(check)) for check in acting),
        (limit_name, past_limit),
        ("no_rows", "no_rows > 0"),
    ]
    blocks = [*(_is_broken(check) for check in acting if check.action == "block"), past_limit]
    blocks += ["no_rows > 0"] if plan.contract.write == "replace" else []
    warns = ["_shape_warns", "no_rows > 0", *(_is_broken(check) for check in acting if not check.holds)]
    warns += [f"audit.{check.name} is null" for check in checks if check.may_be_skipped]
    verdict = f"""\
case
      when {_any(blocks, "        ")} then 'block'
      when quarantine_limit > 0 then 'quarantine'
      when {_any(warns, "        ")} then 'warn'
      else 'pass'
    end as verdict"""
    names = joined([f"case when {condition} then '{name}' end" for name, condition in broken], " ")
    return f"{_select(['*', verdict, f'{names} as broken_rules'])}\n  from limited as audit"


def _any(conditions: Sequence[str], indent: str) -> str:
    return f"\n{indent}or ".join(conditions) or "false"


def _select(columns: Sequence[str], indent: str = "  ") -> str:
    return f"{indent}select\n" + ",\n".join(f"{indent}  {column}" for column in columns)
