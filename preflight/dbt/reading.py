"""The arguments of stage 0, of the macro that reads a raw table, and of the one that lists the rules."""

from collections.abc import Sequence
from typing import Any

from preflight.contract.model import Contract
from preflight.dbt import jinja
from preflight.dbt.feed import Feed
from preflight.dbt.generated_macros import conversion_name, own_templates
from preflight.plan.checks import CheckPlan
from preflight.plan.portable.rows import may_be_skipped
from preflight.plan.portable.steps import Counted, counted
from preflight.rules.base import RowRule
from preflight.schema.columns import Column
from preflight.sql.dialects.base import Dialect
from preflight.sql.dialects.duckdb import DUCKDB


def stage_zero_actions(contract: Contract) -> dict[str, str]:
    """Stage 0's actions, where they are not its defaults. A seed is text, so it has no types to change."""
    enforcement = contract.enforcement
    actions: dict[str, str] = {
        "missing_columns": enforcement.missing_columns,
        "extra_columns": enforcement.extra_columns if enforcement.extra_columns in ("ignore", "block") else "warn",
        "respelled_columns": enforcement.respelled_columns,
        "changed_types": "ignore" if contract.seed else enforcement.changed_types,
    }
    return {key: action for key, action in actions.items() if action != getattr(type(enforcement)(), key)}


def stage_zero_arguments(feed: Feed) -> dict[str, Any]:
    """Where there is no published model, no column is lost."""
    actions = stage_zero_actions(feed.contract) | ({"loader_columns": "ignore"} if feed.gate == "tests" else {})
    columns = jinja.Shared(f"{feed.stem}_columns", map(_declared, feed.contract.columns))
    return {"columns": columns} | ({"enforcement": actions} if actions else {})


def enforcement_argument(feed: Feed) -> str:
    """With it, the reading of a table has all that the quarantine and the audit need."""
    return f"enforcement={jinja.data(stage_zero_arguments(feed).get('enforcement', {}))}"


def read_call(
    rows: str, contract: Contract, columns: Sequence[Column], dialects: Sequence[Dialect], more: Sequence[str]
) -> str:
    """Jinja for a query with `_value_N` and `_empty_N` for each column's names, on the relation `rows`."""
    lines = [f"  {jinja.data(_to_read(column, contract))}," for column in columns]
    arguments = ["\n".join([f"{rows}, [", *lines, "]"]), *more]
    if own_templates(DUCKDB, columns, contract):
        engines = (f"  '{d.name}': {jinja.data(own_templates(d, columns, contract))},\n" for d in dialects)
        arguments.append(f"spellings={{\n{''.join(engines)}}}")
    return f"preflight._read({', '.join(arguments)})"


def rule_records(plan: CheckPlan) -> list[dict[str, Any]]:
    """For the macro `_rules`, which fills in what is left out."""

    may_be_null = {check.name for check in may_be_skipped(plan)}

    def record(rule: Counted) -> dict[str, Any]:
        usual = {"kind": "row", "is_past": f"audit.{rule.name} > 0", "reason": rule.reason}
        usual |= {"mark": rule.mark, "breaks": rule.breaks}
        given = {key: value for key, value in rule._asdict().items() if value != usual.get(key)}
        return given | {"has_column": True} if rule.name in may_be_null else given

    return list(map(record, counted(plan, DUCKDB)))


def _declared(column: Column) -> dict[str, Any]:
    aliases = [{"name": name, "until": str(until)} if until else name for name, until in column.aliases]
    optional: dict[str, Any] = {
        "aliases": aliases,
        "may_be_absent": column.may_be_absent,
        "takes": list(column.other_families),
    }
    optional["tops"] = [path[0] for path in column.paths] if column.path else []
    optional["is_nested"] = any(path[1:] for path in column.paths)
    return {"name": column.name, "type": str(column.type)} | {key: value for key, value in optional.items() if value}


def _to_read(column: Column, contract: Contract) -> dict[str, Any]:
    """The overlap check must know whether the table has each of its two columns."""
    in_overlap = any(
        isinstance(rule, RowRule) and rule.needs_its_columns and column.name in rule.columns for rule in contract.rules
    )
    optional = {
        "spelling": column.formats and conversion_name(column),
        "in_overlap": in_overlap,
        "truncate": column.truncate,
        "epoch": column.is_epoch,
        "keep_blanks": contract.keeps_blanks_in(column),
    }
    return _declared(column) | {key: value for key, value in optional.items() if value}
