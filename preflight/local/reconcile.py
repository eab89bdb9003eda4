"""Compares a batch's totals with another dataset's."""

from decimal import Decimal

import duckdb

from preflight.contract.model import Contract
from preflight.contract.rules import Reconcile
from preflight.errors import PreflightError
from preflight.local.batch_rules import broken_by_batch, skipped
from preflight.local.bitmap import Bitmap
from preflight.local.related import Others, columns_wanted, names_sql
from preflight.local.scan import Task
from preflight.plan.report import Finding
from preflight.schema.values import show_value
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.quoting import quote_name
from preflight.sql.reconcile import totals_differ
from preflight.sql.session import reason_of
from preflight.text import listed, plural

_GROUPS_SHOWN = 5


def reconcile(task: Task, marks: Bitmap, rule: Reconcile, others: Others) -> Finding | None:
    other = others.target(rule, task.contract)
    if other is None:
        return skipped(rule, others.why_no_target(rule))
    if lacking := set(expression_of(rule.other, other, total=True).names("param")) - task.params.keys():
        raise PreflightError(f"{rule.position}: {rule.subject} reads ${min(lacking)}. Declare it in params here too.")
    columns = columns_wanted(rule, other)
    if broken := [batch.source.label for batch in others.batches(other) if not set(columns) <= set(batch.columns)]:
        return skipped(rule, f"{listed(broken, most=3)} of {rule.dataset} could not be read for {rule.other}")
    if not (rows := _other_rows(marks, rule, other, others)):
        where = "and no table" if others.stored and rule.columns else "to compare with"
        return skipped(rule, f"{rule.dataset} has no batch in this run {where}")
    own = _totals(task, task.contract, rule.value, rule, marks.table, marks.kept)
    theirs = _totals(task, other, rule.other, rule, f"({rows})", {name: quote_name(name) for name in columns})
    groups = [f"own.g{number}" for number in range(len(rule.columns))]
    same = " and ".join(f"{g} is not distinct from {g.replace('own', 'other')}" for g in groups) or "true"
    try:
        differing = task.session.rows(
            f"select count(*) over (), coalesce(own.total, 0), coalesce(other.total, 0)"
            f"{''.join(f', cast({group} as varchar)' for group in groups)}"
            f" from ({own}) own left join ({theirs}) other on {same}"
            f" where {totals_differ(rule, 'own.total', 'other.total')} order by {', '.join(groups) or 1}"
            f" limit {_GROUPS_SHOWN}"
        )
    except (duckdb.DataError, duckdb.InvalidInputException) as error:
        message = f"{rule.subject} failed on this batch: {reason_of(error)}"
        return broken_by_batch(task.contract, rule, message, f"Fix its SQL at {rule.position}.")
    return _finding(task.contract, rule, differing) if differing else None


def _other_rows(marks: Bitmap, rule: Reconcile, other: Contract, others: Others) -> str:
    """A batch that is both in this run and in the table counts once, as does one that the run has twice."""
    columns, batches = columns_wanted(rule, other), others.batches(other)
    if len(batches) > 1:
        batches = list({batch.source.digest: batch for batch in batches}.values())
    parts = [f"select {names_sql(columns)} from {batch.table}" for batch in batches]
    if rule.columns and others.stored and not (batches and other.write == "replace"):
        groups = ", ".join(f"{marks.kept[name]} as {quote_name(name)}" for name in rule.columns)
        merges = bool(batches) and other.write == "merge"
        key = other.primary_key if merges else ()
        stored = others.stored.rows(
            other,
            tuple(dict.fromkeys((*columns, *key))),
            among=f"select distinct {groups} from {marks.table}",
            without=[batch.source.digest for batch in batches],
        )
        if stored:
            same = " and ".join(f"newer.{name} = stored.{name}" for name in map(quote_name, key))
            newer = "".join(f" and not exists (from {batch.table} newer where {same})" for batch in batches if key)
            parts.append(f"select {names_sql(columns)} from ({stored}) stored where true{newer}")
    return " union all ".join(parts)


def _totals(task: Task, contract: Contract, sql: str, rule: Reconcile, rows: str, values: dict[str, str]) -> str:
    groups = "".join(f", {values[name]} as g{number}" for number, name in enumerate(rule.columns))
    by = ", ".join(values[name] for name in rule.columns) or "()"
    return f"select {task.sql(sql, contract, values, total=True)} as total{groups} from {rows} group by {by}"


def _finding(contract: Contract, rule: Reconcile, differing: list[tuple[object, ...]]) -> Finding:
    count = int(str(differing[0][0]))
    gaps = []
    for _, own_total, other_total, *group in differing:
        own, other = (
            Decimal(f"{total:.12g}" if isinstance(total, float) else str(total)) for total in (own_total, other_total)
        )
        gap = f"{'+' if own > other else ''}{show_value(own - other)}"
        gap += f", {(own - other) / abs(other):+.2%}" if other and other.is_finite() else ""
        where = ", ".join(f"{name} {value or 'empty'}" for name, value in zip(rule.columns, group, strict=True))
        gaps.append(f"{where + ': ' if where else ''}{show_value(own)} against {show_value(other)} ({gap})")
    more = f"; and {count - len(gaps):,} more" if count > len(gaps) else ""
    margin = f" by more than {rule.within}" if rule.within else ""
    groups = f" in {plural(count, 'group')}" if rule.columns else ""
    message = f"{rule.value} differs from {rule.other} of {rule.dataset}{margin}{groups}: {'; '.join(gaps)}{more}"
    remedy = f"Find out which side is short, or has changed what it counts. The margin is `within` at {rule.position}."
    return broken_by_batch(contract, rule, message, remedy)
