"""The arguments of stage 0, and of the macro that reads a raw table."""

from collections.abc import Sequence
from typing import Any

from preflight.contract.model import Contract
from preflight.dbt import jinja
from preflight.dbt.generated_macros import conversion_name, own_templates
from preflight.rules.base import RowRule
from preflight.schema.columns import Column
from preflight.sql.dialects import all_dialects
from preflight.sql.dialects.duckdb import DUCKDB


def declared_columns(contract: Contract) -> list[dict[str, Any]]:
    """The columns as stage 0 takes them."""
    return [_declared(column) for column in contract.columns]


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


def read_call(rows: str, contract: Contract, columns: Sequence[Column], *, whole: bool) -> str:
    """Jinja for a query with `_value_N` and `_empty_N` for each column's names, on the relation `rows`.

    With `whole`, it also has what the quarantine and the audit need. Without, it has no rows if a column is missing.
    """
    lines = [f"  {jinja.data(_to_read(column, contract))}," for column in columns]
    arguments = "\n".join([f"{rows}, [", *lines, "]"])
    arguments += f", enforcement={jinja.data(stage_zero_actions(contract))}" if whole else ""
    if own_templates(DUCKDB, columns, contract):
        engines = (f"  '{d.name}': {jinja.data(own_templates(d, columns, contract))},\n" for d in all_dialects())
        arguments += f", spellings={{\n{''.join(engines)}}}"
    return f"preflight._read({arguments})"


def _declared(column: Column) -> dict[str, Any]:
    aliases = [{"name": name, "until": str(until)} if until else name for name, until in column.aliases]
    optional = {"aliases": aliases, "may_be_absent": column.may_be_absent, "takes": list(column.takes_families)}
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
    }
    return _declared(column) | {key: value for key, value in optional.items() if value}
