"""A named dbt test for each rule."""

from dataclasses import replace
from functools import partial
from typing import Any

from preflight.dbt import jinja
from preflight.dbt.feed import Feed
from preflight.dbt.printer import DbtEngine, Printer
from preflight.dbt.reading import declared_columns, stage_zero_actions
from preflight.plan.checks import Check
from preflight.plan.portable import batch_key, context_for
from preflight.plan.portable.audit import audit_sql, why_skipped
from preflight.plan.portable.rows import breaks, is_unmatched, lookup_join
from preflight.rules.base import Cell, LookupRule, MetricRule, RowRule
from preflight.rules.implied import AliasConflict, Convertible
from preflight.schema.types import TEXT, ColumnType
from preflight.sql.convert import convert
from preflight.text import addressed, shortened

Properties = dict[str, Any]


def stage_zero_arguments(feed: Feed) -> Properties:
    enforcement = stage_zero_actions(feed.contract)
    return {"columns": declared_columns(feed.contract)} | ({"enforcement": enforcement} if enforcement else {})


def stage_zero_tests(feed: Feed, arguments: Properties) -> list[Properties]:
    """Where the raw table's YAML is not ours, they hang on the checked model, and in a build its pre-hook blocks."""
    arguments = arguments | ({} if feed.declares else {"relation": jinja.Live(feed.rows)})
    warns = _test(feed, "has_columns", "shape_warnings", arguments | {"action": "warn"})
    return [_test(feed, "has_columns", "shape", arguments, severity="error"), warns]


def audit_tests(feed: Feed) -> list[Properties]:
    """They wait for the quarantine. A test that failed before it was written would make dbt skip it."""
    after, limit = {"after": jinja.Live(feed.node("quarantine"))}, feed.contract.enforcement.quarantine_limit
    tests = [_audited(feed, c, after, fails=c.action == "block") for c in feed.plan.checks if c.action != "ignore"]
    limit_arguments = {"count": "quarantine_limit", "says": f"quarantine_limit ({limit})", "ask": _whom(feed)}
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
        if check.skipped or check.is_on_batch or isinstance(rule, LookupRule):
            audit = jinja.template(printer.sql(feed, partial(_audit_of_model, check)))
            tests.append(_audited(feed, check, {"audit": audit}, fails=check.holds))
        elif isinstance(rule, RowRule):
            condition = f"not coalesce({printer.sql(feed, partial(_breaks_in_model, rule))}, false)"
            arguments: Properties = {"condition": jinja.template(condition)}
            arguments |= {"tolerance": str(rule.tolerance)} if rule.tolerance else {}
            arguments |= {"batch_by": contract.batch_by} if contract.batch_by else {}
            tests.append(_test(feed, "expect", check.name, arguments, severity="error" if check.holds else "warn"))
    return tests


def _is_kept_by_type(check: Check, feed: Feed) -> bool:
    """dbt's own contract holds the types. Only a float can still be bad: NaN or infinite."""
    return isinstance(check.rule, Convertible) and feed.contract.by_name[check.rule.columns[0]].type.family != "float"


def _breaks_in_model(rule: RowRule, engine: DbtEngine) -> str:
    contract = engine.feed.contract

    def cell(name: str, column_type: ColumnType) -> Cell:
        if column_type.family not in ("text", "float"):
            return Cell(name)
        converted = convert(engine.dialect, name, TEXT if column_type.length else column_type, column_type)
        return Cell(converted.value, converted.bad if column_type.family == "float" else "false")

    cells = {column.name: cell(engine.dialect.quote(column.name), column.type) for column in contract.columns}
    return breaks(rule, contract, context_for(contract, engine, cells), engine)


def _audit_of_model(check: Check, engine: DbtEngine) -> str:
    """The audit of one rule, on the model with the columns that an audit reads."""
    feed, dialect = engine.feed, engine.dialect
    added = f"{batch_key(feed.contract, dialect)} as _batch, cast(null as {dialect.varchar}) as _batch_id"
    added += ", false as _shape_warns, 0 as _checked_at"
    rows = jinja.evaluated(f"{feed.ref} | string")  # in a test's arguments, a block takes only text
    if check in feed.plan.row_checks:
        added += f", {is_unmatched(check, dialect)} as {check.flag}"
        rows = (
            f"{jinja.rows_of(feed.ref)} as cells {lookup_join(check, feed.contract, jinja.rows_of(feed.ref), engine)}"
        )
    return audit_sql(replace(feed.plan, checks=(check,)), f"(select *, {added} from {rows})", engine)


def _audited(feed: Feed, check: Check, more: Properties, *, fails: bool) -> Properties:
    rule = check.rule
    details = [
        shortened(" ".join(rule.describe(feed.contract).split()), 120),
        *[f"tolerance {rule.tolerance}"] * bool(rule.tolerance),
    ]
    details = [detail for detail in details if detail != rule.check.replace("_", " ")]
    says = f"{rule.label} ({'; '.join(details)})" if details else rule.label
    arguments, config = (
        {"count": check.name, "says": says, "ask": _whom(feed)},
        {"severity": "error" if fails else "warn"},
    )
    if why := why_skipped(check, feed.plan):
        arguments["skipped"] = f"{why.rstrip('.')}."
    if fails and (why or isinstance(rule, MetricRule)):
        config["error_if"] = "> 0 and max(skipped) = 0"  # a rule that could not run warns: it neither fails nor passes
    return _test(feed, "_audited", check.name, arguments | more, **config)


def _test(feed: Feed, macro: str, name: str, arguments: Properties, **config: str) -> Properties:
    body = {"name": f"{feed.stem}__{name}", "arguments": arguments} | ({"config": config} if config else {})
    return {f"preflight.{macro}": body}


def _whom(feed: Feed) -> str:
    return addressed(feed.contract.owner, feed.contract.contact)
