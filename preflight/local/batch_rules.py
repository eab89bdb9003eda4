"""The simple rules on a batch as a whole, and the findings that all such rules share."""

from datetime import datetime, timedelta

from preflight.contract.model import Contract
from preflight.contract.rules import Freshness, RowCount, Rule
from preflight.local.bitmap import Bitmap
from preflight.local.scan import Task
from preflight.plan.report import Finding
from preflight.text import duration, plural

_EPOCH = datetime(1970, 1, 1)


def skipped(rule: Rule, reason: str) -> Finding:
    name = (
        rule.subject if rule.check in ("expect", "reconcile") else " of ".join(filter(None, (rule.check, rule.subject)))
    )
    return Finding(rule.check, rule.subject, "skipped", f"{name} did not run: {reason}", position=rule.position)


def broken_by_batch(contract: Contract, rule: Rule, message: str, remedy: str) -> Finding:
    return Finding(rule.check, rule.subject, contract.action_for(rule), message, remedy=remedy, position=rule.position)


def row_count(contract: Contract, rule: RowCount, total: int) -> Finding | None:
    if rule.min is not None and total < rule.min:
        limit, cause = f"at least {rule.min:,}", "cut short"
    elif rule.max is not None and total > rule.max:
        limit, cause = f"at most {rule.max:,}", "repeats rows"
    else:
        return None
    remedy = (
        f"Ask whether the export {'was ' * (cause == 'cut short')}{cause}; if not, change row_count at {rule.position}."
    )
    return broken_by_batch(contract, rule, f"The batch has {plural(total, 'row')}; {limit} are expected", remedy)


def freshness(task: Task, marks: Bitmap, rule: Freshness) -> Finding | None:
    """A date counts from its midnight, in UTC."""
    name = rule.columns[0]
    microseconds = task.session.value(f"select epoch_us(max({marks.kept[name]})) from {marks.table}")
    if microseconds is None:
        return skipped(rule, f"{name} has no values")
    age = task.now.replace(tzinfo=None) - _EPOCH - timedelta(microseconds=microseconds)
    if age <= rule.max_age:
        return None
    newest = _EPOCH + timedelta(microseconds=max(microseconds, -62135596800 * 10**6))
    message = f"{name} is stale: its newest value, {newest:%Y-%m-%d %H:%M} UTC, is {duration(age)} old"
    remedy = "Ask whether the feed has stopped. To check an old batch on purpose, give its time with --now."
    return broken_by_batch(task.contract, rule, f"{message}, and the limit is {duration(rule.max_age)}", remedy)


def empty_batch(contract: Contract) -> Finding:
    if contract.write == "replace":
        remedy = "Have the producer send the snapshot again."
        return Finding("empty", None, "block", "The batch has no rows, and would empty the table", remedy=remedy)
    return Finding("empty", None, "warn", "The batch has no rows", remedy="To refuse that, add `row_count: {min: 1}`.")
