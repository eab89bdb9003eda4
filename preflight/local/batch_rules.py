"""Runs the rules on a batch as a whole, on the values that the scan kept."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import duckdb

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.findings import Finding, Outcome
from preflight.local.bitmap import Bitmap
from preflight.local.history import Past, median_figures, weekday_of
from preflight.local.related import Related
from preflight.local.task import Task
from preflight.plan.checks import Check, CheckPlan
from preflight.plan.redaction import quoting_nothing, redact
from preflight.rules.base import Cell, Median, MetricRule, Rule
from preflight.rules.baselines import RECENT_BATCHES, Drift, Figures
from preflight.rules.quality import Query
from preflight.rules.reconcile import GROUPS_SHOWN, Reconcile, Side
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.queries import BATCH, confined
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.quoting import quote_name
from preflight.sql.session import reason_of
from preflight.text import listed, shortened

History = Callable[[str, int], Sequence[Past]]  # from a profile's key and the number of batches needed


def finding(rule: Rule, action: Outcome, message: str, remedy: str | None = None) -> Finding:
    return Finding(rule.check, rule.subject, action, message, remedy=remedy, position=rule.position)


def skipped(rule: Rule, reason: str, remedy: str | None = None) -> Finding:
    return finding(rule, "skipped", f"{rule.title} did not run: {reason}", remedy)


def empty_batch(plan: CheckPlan) -> Finding:
    if plan.empty_action == "block":
        remedy = "Have the producer send the snapshot again."
        return Finding("empty", None, "block", "The batch has no rows, and would empty the table", remedy=remedy)
    return Finding("empty", None, "warn", "The batch has no rows", remedy="To refuse that, add `row_count: {min: 1}`.")


def may_be_shown(contract: Contract, check: Check, found: Finding) -> Finding:
    """The figures of columns that are not sensitive may be shown. A query could return any."""
    rule, other = check.rule, check.other
    if isinstance(rule, Reconcile) and other and other.sensitive.intersection(rule.reads_other(other)):
        return redact(found)
    if not contract.sensitive or isinstance(rule, Query) or contract.sensitive.intersection(rule.reads(contract)):
        return found
    return quoting_nothing(contract, found)


@dataclass
class BatchRules:
    """`history` is None where the batch is to start a new baseline. `profile` fills as the metrics are measured."""

    task: Task
    bitmap: Bitmap
    related: Related
    history: History | None
    profile: dict[str, Figures] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._batch = self.task.context({name: Cell(column) for name, column in self.bitmap.kept.items()})

    def findings(self, checks: Sequence[Check]) -> Iterator[Finding]:
        """Declared rules go first: where `max_shift` catches a column, `shift` does not say it again."""
        for check in sorted(checks, key=lambda check: check.rule.is_implied):
            try:
                found = self._run(check)
                found = found and may_be_shown(self.task.contract, check, found)
            except (duckdb.DataError, duckdb.InvalidInputException) as error:
                message = f"{check.rule.title} failed on this batch: {reason_of(error)}"
                found = finding(check.rule, check.action, message, f"Fix its SQL at {check.rule.position}.")
            yield from [found] if found else []

    def _run(self, check: Check) -> Finding | None:
        match rule := check.rule:
            case MetricRule():
                return self._metric(rule, check.action)
            case Reconcile() if check.other:
                return self._reconcile(rule, check.other, check.action)
            case Query():
                return self._query(rule, check.action)
        raise TypeError(f"the local executor cannot run {rule.label}")

    def _metric(self, rule: MetricRule, action: Outcome) -> Finding | None:
        session, wanted, key = self.task.session, rule.metrics(self._batch), rule.profile_key
        found = None
        if isinstance(wanted, Median):
            self.profile[key] = self.profile.get(key) or median_figures(session, self.bitmap.table, wanted.of)
        else:
            names = {name: f"_{name}" for name in wanted}
            aggregates = ", ".join(f"{sql} as _{name}" for name, sql in wanted.items())
            tests = f"{rule.fails(names, self._batch)}, {rule.warns(names, self._batch) or 'false'}"
            fails, warns, *values = session.rows(
                f"select {tests}, * from (select {aggregates} from {self.bitmap.table})"
            )[0]
            metrics = dict(zip(wanted, values, strict=True))
            if isinstance(value := metrics["value"], int | float | Decimal) and math.isfinite(value):
                self.profile[key] = {"value": float(value)}
            if fails is None:
                return skipped(rule, rule.why_skipped or "it has no value")
            if fails or warns:
                words = rule.explain(
                    self.task.contract,
                    metrics,
                    self.task.delivery.start(self.task.contract) or self.task.now,
                    fails=fails,
                )
                found = finding(rule, action if fails else "warn", *words)
        moved = self._drift(rule, rule.drift, action) if rule.drift else None
        return found if found and (found.action == action or not moved) else moved

    def _drift(self, rule: MetricRule, drift: Drift, action: Outcome) -> Finding | None:
        key = rule.profile_key
        now = self.profile.get(key, {})
        recent, only_warns = self._recent(key, drift)
        if (value := drift.value_of(now)) is None or len(recent) < drift.least_batches:
            why, remedy = drift.why_not_compared(now) if self.history else ("--accept-shift takes it as real", None)
            message = f"{f'the max_change of {rule.title}' if rule.has_limits else rule.title} did not run: {why}"
            return None if rule.is_implied else finding(rule, "skipped", message, remedy)
        if now.get("moved") or not self.task.session.value(f"select {drift.has_moved_from(now, recent)}"):
            return None
        message, remedy = drift.explain_move(self.task.contract, value, drift.baseline(recent))
        if only_warns:
            why = f"It only warns until this weekday has {drift.least_batches} good batches to compare with"
            return finding(rule, "warn", f"{message}. {why}", f"Ask {self.task.contract.owner} whether that is usual.")
        self.profile[key] = {**now, "moved": True}
        return finding(rule, action, message, remedy)

    def _recent(self, key: str, drift: Drift) -> tuple[list[Figures], bool]:
        """The figures to compare with, and whether they are of all days for want of the batch's own weekday."""
        found = self.history(key, drift.least_batches) if self.history else ()
        past = [each for each in found if drift.value_of(each.profile[key]) is not None]
        # A unit is the same on every day, so a batch that comes before all others is compared with later ones.
        past = [each for each in past if not each.is_later] or ([] if drift.by_weekday else past)
        weekday = weekday_of(self.task.contract, self.task.delivery.values) if drift.by_weekday else None
        alike = [each for each in past if weekday is None or each.weekday in (None, weekday)]
        only_warns = len(alike) < drift.least_batches
        return [each.profile[key] for each in (past if only_warns else alike)[:RECENT_BATCHES]], only_warns

    def _reconcile(self, rule: Reconcile, other: Contract, action: Outcome) -> Finding | None:
        if lacking := set(expression_of(rule.other, other, total=True).names("param")) - self.task.params.keys():
            raise PreflightError(
                f"{rule.position}: {rule.subject} reads ${min(lacking)}. Declare it in params here too."
            )
        columns = rule.reads_other(other)
        if broken := [b.batch.label for b in self.related.batches(other) if not set(columns) <= set(b.columns)]:
            return skipped(rule, f"{listed(broken, most=3)} of {rule.dataset} could not be read for {rule.other}")
        groups = ", ".join(f"{self.bitmap.kept[name]} as {quote_name(name)}" for name in rule.columns)
        rows = self.related.delivered(
            other, columns, f"select distinct {groups} from {self.bitmap.table}" if groups else None
        )
        if not rows:
            where = "and no table" if self.related.stored and rule.columns else "to compare with"
            return skipped(rule, f"{rule.dataset} has no batch in this run {where}")
        theirs = self.task.context({name: Cell(quote_name(name)) for name in columns}, other)
        compared = rule.compared(Side(self.bitmap.table, self._batch, "''"), Side(f"({rows})", theirs, "''"))
        keys = [f"_key_{number}" for number, _ in enumerate(rule.columns)]
        differing = self.task.session.rows(
            f"select count(*) over (), total, other_total{''.join(f', {key}::varchar' for key in keys)}"
            f" from ({compared}) where differs order by {', '.join(keys) or 1} limit {GROUPS_SHOWN}"
        )
        return (
            finding(rule, action, *rule.explain(differing[0][0], [row[1:] for row in differing])) if differing else None
        )

    def _query(self, rule: Query, action: Outcome) -> Finding | None:
        try:
            query = confined(rule.sql, self.task.contract, DUCKDB.zoned(self._batch.now))
            found = self._result(query, self.bitmap.kept)
            if rule.could_be_noise(found) and (exact := self._as_decimals(rule)):
                with suppress(ValueError):  # a product of many decimals has too many digits
                    found = self._result(query, {**self.bitmap.kept, **exact})
        except ValueError as error:
            remedy = "Write it as one DuckDB SELECT of one number from {object}."
            return finding(rule, "skipped", f"the query {rule.subject} {error}", remedy)
        message = rule.explain(found)
        return (
            finding(rule, action, message, rule.description and shortened(rule.description, 200)) if message else None
        )

    def _result(self, query: str, columns: Mapping[str, str]) -> Decimal:
        named = ", ".join(f"{column} as {quote_name(name)}" for name, column in columns.items() if name.strip())
        rows = f"select {named or 1} from {self.bitmap.table}"
        return _one_number(self.task, f"with {BATCH} as ({rows}) from ({query}) limit 2")

    def _as_decimals(self, rule: Query) -> dict[str, str]:
        """The query's float columns that hold only short decimals, as amounts do. Their arithmetic can be exact."""
        exact = {}
        for name, column in self.bitmap.kept.items():
            declared = self.task.contract.by_name.get(name)
            if declared and declared.type.family == "float" and name.lower() in rule.sql.lower():
                decimal = f"try_cast({column}::varchar as decimal(38,9))"
                differs = f"{decimal}::varchar::double is distinct from {column}::varchar::double"
                if not self.task.session.value(f"select bool_or({differs}) from {self.bitmap.table}"):
                    exact[name] = decimal
        return exact


def _one_number(task: Task, query: str) -> Decimal:
    try:
        rows: list[tuple[Any, ...]] = task.session.rows(query)
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        if column := re.search(r'Referenced column "(.*?)" not found', reason := reason_of(error)):
            reason = f"{column[1]} is not a declared column of this batch"
        raise ValueError(f"cannot run: {reason.rstrip('.!')}.") from None
    match rows:
        case [(int() | Decimal() as number,)]:
            return Decimal(number)
        case [(float() as number,)] if math.isfinite(number):
            return Decimal(repr(number) if number.is_integer() else f"{number:.15g}")  # later digits are noise
        case [] | [(None,)]:
            raise ValueError("returns no value for this batch.")
    raise ValueError("does not return one number.")
