"""A named dbt test for each rule."""

from typing import Any

from preflight.contract.rules import (
    Allowed,
    Bound,
    Convertible,
    Freshness,
    Length,
    Pattern,
    Reconcile,
    References,
    RowCount,
    RowRule,
    Shift,
)
from preflight.dbt import jinja
from preflight.dbt.audit import audit_sql
from preflight.dbt.checked import breaks, is_unmatched, lookup_join
from preflight.dbt.engines import batch_key
from preflight.dbt.plan import Check, Plan
from preflight.dbt.reading import declared_columns, shape_enforcement
from preflight.schema.types import TEXT, ColumnType
from preflight.schema.values import show_value
from preflight.sql.convert import convert
from preflight.sql.dialects.base import Dialect
from preflight.sql.quoting import quote_name
from preflight.sql.rules import Cell
from preflight.text import addressed, duration, listed, shortened

Entry = dict[str, Any]


def shape_arguments(plan: Plan) -> Entry:
    enforcement = shape_enforcement(plan.contract)
    return {"columns": declared_columns(plan.contract)} | ({"enforcement": enforcement} if enforcement else {})


def shape_tests(plan: Plan, arguments: Entry) -> list[Entry]:
    """Where the raw table's YAML is not ours, they hang on the checked model, and in a build its pre-hook blocks."""
    arguments = arguments | ({} if plan.declares else {"relation": jinja.Live(plan.rows)})
    warns = _test(plan, "has_columns", "shape_warnings", arguments | {"action": "warn"})
    return [_test(plan, "has_columns", "shape", arguments, severity="error"), warns]


def audit_tests(plan: Plan) -> list[Entry]:
    """They wait for the quarantine. A test that failed before it was written would make dbt skip it."""
    after, limit = {"after": jinja.Live(plan.node("quarantine"))}, plan.contract.enforcement.quarantine_limit
    tests = [_audited(plan, c, after, fails=c.action == "block") for c in plan.checks if c.action != "ignore"]
    limit_arguments = {"count": "quarantine_limit", "says": f"quarantine_limit ({limit})", "ask": _whom(plan)}
    tests.append(_test(plan, "_audited", "quarantine_limit", limit_arguments | after, severity="error"))
    empty_arguments = {"count": "no_rows", "says": "there are no rows."}
    severity = "error" if plan.contract.write == "replace" else "warn"
    tests.append(_test(plan, "_audited", "no_rows", empty_arguments | after, severity=severity))
    if plan.contract.batch_by:
        tests.append(_test(plan, "_earlier_batches", "earlier_batches", after, severity="warn"))
    return tests


def model_tests(plan: Plan) -> list[Entry]:
    """A user's model has no quarantine, so a rule that would hold rows fails the build."""
    contract, tests = plan.contract, []
    for check in plan.checks:
        rule = check.rule
        if rule.check == "alias_conflict" or check.action == "ignore" or _is_kept_by_type(check, plan):
            continue
        if check.skipped or check.is_on_batch or isinstance(rule, References):
            audit = jinja.template(audit_sql(plan, _as_checked(plan, check), [check]))
            tests.append(_audited(plan, check, {"audit": audit}, fails=check.holds))
        elif isinstance(rule, RowRule):
            arguments: Entry = {"condition": jinja.template(f"not coalesce({_breaks_in_model(rule, plan)}, false)")}
            arguments |= {"tolerance": str(rule.tolerance)} if rule.tolerance else {}
            arguments |= {"batch_by": contract.batch_by} if contract.batch_by else {}
            tests.append(_test(plan, "expect", check.name, arguments, severity="error" if check.holds else "warn"))
    return tests


def _is_kept_by_type(check: Check, plan: Plan) -> bool:
    """dbt's own contract holds the types. Only a float can still be bad: NaN or infinite."""
    return isinstance(check.rule, Convertible) and plan.contract.by_name[check.rule.columns[0]].type.family != "float"


def _breaks_in_model(rule: RowRule, plan: Plan) -> str:
    def cell(name: str, column_type: ColumnType, dialect: Dialect) -> Cell:
        if column_type.family not in ("text", "float"):
            return Cell(quote_name(name), "false")
        converted = convert(dialect, quote_name(name), TEXT if column_type.length else column_type, column_type)
        return Cell(converted.value, converted.bad if column_type.family == "float" else "false")

    def sql(dialect: Dialect) -> str:
        return breaks(rule, plan, {c.name: cell(c.name, c.type, dialect) for c in plan.contract.columns}, dialect)

    return plan.each(rule, sql)


def _as_checked(plan: Plan, check: Check) -> str:
    """The model with the columns that an audit reads."""
    model = jinja.evaluated(f"{plan.ref} | string")  # in a test's arguments, a block takes only text
    added = f"{batch_key(plan.contract)} as _batch, cast(null as varchar) as _batch_id, false as _shape_warns"
    if check not in plan.row_checks:
        return f"(select *, {added}, 0 as _checked_at from {model})"
    lookup = lookup_join(check, plan, jinja.rows_of(plan.ref))
    flag = f"{is_unmatched(check)} as {check.flag}"
    return f"(select *, {added}, 0 as _checked_at, {flag} from {jinja.rows_of(plan.ref)} as cells {lookup})"


def _audited(plan: Plan, check: Check, more: Entry, *, fails: bool) -> Entry:
    arguments = {"count": check.name, "says": _in_words(check, plan), "ask": _whom(plan)}
    if check.may_be_skipped:
        arguments["skipped"] = _why_it_may_skip(check)
    # A rule that could not run is a warning, never a failure and never a pass.
    only_if_run = {"error_if": "> 0 and max(skipped) = 0"} if check.may_be_skipped and fails else {}
    return _test(plan, "_audited", check.name, arguments | more, severity="error" if fails else "warn", **only_if_run)


def _test(plan: Plan, macro: str, name: str, arguments: Entry, **config: str) -> Entry:
    body = {"name": f"{plan.stem}__{name}", "arguments": arguments} | ({"config": config} if config else {})
    return {f"preflight.{macro}": body}


def _whom(plan: Plan) -> str:
    return addressed(plan.contract.owner, plan.contract.contact)


def _why_it_may_skip(check: Check) -> str:
    match check.rule:
        case _ if check.skipped:
            return check.skipped
        case References(dataset=dataset) | Reconcile(dataset=dataset):
            return f"{dataset} has no rows to compare with."
        case Shift():
            return "this batch, or every good one before it, has too few values that are not zero."
    return "the column has no values."


def _in_words(check: Check, plan: Plan) -> str:
    """`max:amount (500 USD; tolerance 1%)`."""
    match rule := check.rule:
        case Convertible():
            value = str(plan.contract.by_name[rule.columns[0]].type)
        case Bound():
            value = f"{show_value(rule.value)} {plan.contract.by_name[rule.columns[0]].unit or ''}".strip()
        case Allowed():
            value = listed(map(show_value, rule.values), "or", most=5)
        case Length(length=setting) | Pattern(pattern=setting) | References(dataset=setting):
            value = str(setting)
        case RowCount():
            value = ", ".join(f"{word} {n}" for word, n in (("min", rule.min), ("max", rule.max)) if n is not None)
        case Freshness():
            value = duration(rule.max_age)
        case Shift() if rule.factor:
            value = f"{show_value(rule.factor)}x"
        case Reconcile():
            value = f"with {rule.dataset}, within {rule.within}"
        case _:
            value = ""
    details = "; ".join(filter(None, (shortened(value), f"tolerance {rule.tolerance}" if rule.tolerance else "")))
    return f"{rule.label} ({details})" if details else rule.label
