"""A named dbt test for each rule."""

from dataclasses import replace
from functools import partial
from typing import Any

from preflight.dbt import jinja
from preflight.dbt.feed import Feed
from preflight.dbt.printer import DbtEngine, Printer, require_adapter
from preflight.plan.checks import Check
from preflight.plan.portable import batch_key, context_for
from preflight.plan.portable.audit import audit_sql, why_skipped
from preflight.plan.portable.nested import Missing
from preflight.plan.portable.rows import breaks, flag, lookup_join, lookups_of, row_roles, with_roles
from preflight.rules.base import Cell, Context, MetricRule, RowRule
from preflight.rules.implied import AliasConflict, Convertible
from preflight.schema.columns import Column
from preflight.schema.types import TEXT
from preflight.sql.convert import convert
from preflight.text import addressed, shortened

Properties = dict[str, Any]


TAG, INTERNAL_TAG = "preflight", "preflight_internal"


def stage_zero_tests(feed: Feed, arguments: Properties) -> list[Properties]:
    """Where the raw table's YAML is not ours, they hang on the checked model, and in a build its pre-hook blocks."""
    arguments = arguments | ({} if feed.declares else {"relation": jinja.Live(feed.rows)})
    warns = _test(feed, "has_columns", "shape_warnings", arguments | {"action": "warn"})
    return [_test(feed, "has_columns", "shape", arguments, severity="error"), warns]


def audit_tests(feed: Feed) -> list[Properties]:
    """They wait for the last internal model. A test that failed before it was built would make dbt skip it."""
    after, limit = {"after": jinja.Live(feed.node("held"))}, feed.contract.enforcement.quarantine_limit
    tests = [_audited(feed, c, after, fails=c.action == "block") for c in feed.plan.checks if c.action != "ignore"]
    limit_arguments = {"count": "quarantine_limit", "says": f"quarantine_limit ({limit})"}
    tests.append(_test(feed, "_audited", "quarantine_limit", limit_arguments | after, severity="error"))
    empty_arguments = {"count": "no_rows", "says": "there are no rows."}
    severity = "error" if feed.plan.empty_action == "block" else "warn"
    tests.append(_test(feed, "_audited", "no_rows", empty_arguments | after, severity=severity))
    if feed.contract.batch_by:
        tests.append(_test(feed, "_earlier_batches", "earlier_batches", after, severity="warn"))
    return tests


def model_tests(feed: Feed, printer: Printer) -> list[Properties]:
    """A user's model has no quarantine, so a rule that would hold rows fails the build."""
    contract, tests = feed.contract, []
    for check in feed.plan.checks:
        rule = check.rule
        if isinstance(rule, AliasConflict) or check.action == "ignore" or _is_kept_by_type(check, feed):
            continue
        needs_audit = check.is_on_batch or isinstance(rule, Missing) or why_skipped(check, feed.plan)
        if needs_audit or contract.where or contract.batch_grain:
            audit = jinja.template(require_adapter(feed) + printer.sql(feed, partial(_audit_of_model, check)))
            tests.append(_audited(feed, check, {"ask": whom_to_ask(feed), "audit": audit}, fails=check.holds))
        elif isinstance(rule, RowRule):
            condition = f"not coalesce({printer.sql(feed, partial(_breaks_in_model, rule))}, false)"
            arguments: Properties = {"condition": jinja.template(require_adapter(feed) + condition)}
            arguments |= {"tolerance": str(rule.tolerance)} if rule.tolerance else {}
            arguments |= {"batch_by": contract.batch_by} if contract.batch_by else {}
            tests.append(_test(feed, "expect", check.name, arguments, severity="error" if check.holds else "warn"))
    return tests


def reported(check: Check, feed: Feed) -> Properties:
    """The rule's column in the audit, and the words for it in the log."""
    rule = check.rule
    details = [
        shortened(" ".join(rule.describe(feed.contract).split()), 120),
        *[f"tolerance {rule.tolerance}"] * bool(rule.tolerance),
    ]
    details = [detail for detail in details if detail != rule.check.replace("_", " ")]
    says, why = f"{rule.label} ({'; '.join(details)})" if details else rule.label, why_skipped(check, feed.plan)
    return {"count": check.name, "says": says} | ({"skipped": f"{why.rstrip('.')}."} if why else {})


def whom_to_ask(feed: Feed) -> str:
    return addressed(feed.contract.owner, feed.contract.contact)


def _is_kept_by_type(check: Check, feed: Feed) -> bool:
    """dbt's own contract holds the types. Only a float can still be bad: NaN or infinite."""
    return isinstance(check.rule, Convertible) and feed.contract.by_name[check.rule.columns[0]].type.family != "float"


def _row_of_model(engine: DbtEngine) -> Context:
    contract = engine.feed.contract

    def cell(column: Column) -> Cell:
        name, kind = engine.dialect.quote(column.name), column.type
        if kind.family not in ("text", "float") or contract.keeps_blanks_in(column):
            return Cell(name)
        converted = convert(engine.dialect, name, TEXT if kind.length else kind, kind)
        return Cell(converted.value, converted.bad if kind.family == "float" else "false")

    return context_for(contract, engine, {column.name: cell(column) for column in contract.columns})


def _breaks_in_model(rule: RowRule, engine: DbtEngine) -> str:
    return breaks(rule, engine.feed.contract, _row_of_model(engine), engine)


def _audit_of_model(check: Check, engine: DbtEngine) -> str:
    """The audit of one rule, on the model with the columns that an audit reads."""
    feed, dialect, plan = engine.feed, engine.dialect, replace(engine.feed.plan, checks=(check,))
    model, row = jinja.rows_of(feed.ref), _row_of_model(engine)
    known = {"_batch_id": f"cast(null as {dialect.varchar})", **row_roles(plan, row, engine)}
    if isinstance(check.rule, RowRule) and check.rule.needs_its_columns:
        known |= {f"_has_{list(feed.contract.by_name).index(name) + 1}": "true" for name in check.rule.columns}
    added = f"{batch_key(feed.contract, dialect)} as _batch, false as _shape_warns, 0 as _checked_at"
    added += "".join(f", {flag(check, plan, row, engine)} as {check.flag}" for check in plan.row_checks)
    joins = "".join(f" {lookup_join(check, plan, model, engine)}" for check in lookups_of(plan))
    cells = with_roles(f"select * from {model} as model", known)
    rows = engine.shared("checked", f"select cells.*, {added} from ({cells}) as cells{joins}")
    return audit_sql(plan, f"({rows})", engine)


def _audited(feed: Feed, check: Check, more: Properties, *, fails: bool) -> Properties:
    arguments, config = reported(check, feed), {"severity": "error" if fails else "warn"}
    if fails and ("skipped" in arguments or isinstance(check.rule, MetricRule)):
        config["error_if"] = "> 0 and max(skipped) = 0"  # a rule that could not run warns: it neither fails nor passes
    return _test(feed, "_audited", check.name, arguments | more, **config)


def _test(feed: Feed, macro: str, name: str, arguments: Properties, **config: Any) -> Properties:
    """The private tests tag themselves."""
    config |= {} if macro.startswith("_") else {"tags": [TAG]}
    body = {"name": f"{feed.stem}__{name}", "arguments": arguments, "config": config}
    return {f"preflight.{macro}": body if feed.contract.model else jinja.OneLine(body)}
