"""From a raw table to typed cells."""

from collections.abc import Sequence
from typing import Any

from preflight.contract.model import Column, Contract
from preflight.contract.rules import Overlap
from preflight.dbt import jinja
from preflight.dbt.conversions import conversion_name, own_templates
from preflight.dbt.engines import DIALECTS, each
from preflight.dbt.plan import Plan
from preflight.schema.types import ColumnType
from preflight.sql.convert import Converted, convert
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name
from preflight.sql.rules import Cell, first_filled


def declared_columns(contract: Contract) -> list[dict[str, Any]]:
    """The columns as stage 0 takes them."""
    return [_declared(column) for column in contract.columns]


def shape_enforcement(contract: Contract) -> dict[str, str]:
    """Stage 0's actions, where they are not its defaults. A seed is text, so it has no types to change."""
    enforcement = contract.enforcement
    actions: dict[str, str] = {
        "missing_columns": enforcement.missing_columns,
        "extra_columns": enforcement.extra_columns if enforcement.extra_columns in ("ignore", "block") else "warn",
        "respelled_columns": enforcement.respelled_columns,
        "changed_types": "ignore" if contract.seed else enforcement.changed_types,
    }
    return {key: action for key, action in actions.items() if action != getattr(type(enforcement)(), key)}


def read_sql(plan: Plan, columns: Sequence[Column], name: str, *, whole: bool) -> str:
    """Jinja that sets `name` to a query with `_value_N` and `_empty_N` for each column's names.

    With `whole`, it also has what the quarantine and the audit need. Without, it has no rows if a column is missing.
    """
    contract = plan.contract
    lines = [f"  {jinja.data(_to_read(column, contract))}," for column in columns]
    arguments = "\n".join([f"{plan.rows}, [", *lines, "]"])
    arguments += f", enforcement={jinja.data(shape_enforcement(contract))}" if whole else ""
    if own_templates(DUCKDB, columns, contract):
        engines = "".join(f"  '{d.name}': {jinja.data(own_templates(d, columns, contract))},\n" for d in DIALECTS)
        arguments += f", spellings={{\n{engines}}}"
    return jinja.statement(f"set {name} = preflight._read({arguments})")


def cells_of(columns: Sequence[Column]) -> dict[str, Cell]:
    """Each column on the rows of `cells_sql`."""
    return {
        column.name: Cell(quote_name(column.name), f"_bad_{number}", _readings(column, number))
        for number, column in enumerate(columns, 1)
    }


def cells_sql(columns: Sequence[Column], rows: str) -> str:
    """Adds each column's value under its own name, and whether it is bad, to what `_read` gives."""
    merged = {column.name: first_filled(_readings(column, number)) for number, column in enumerate(columns, 1)}
    lines = [
        f"    {_filled(column, columns, merged, ())} as {quote_name(column.name)},"
        f" {merged[column.name].bad} as _bad_{number}"
        for number, column in enumerate(columns, 1)
    ]
    return "  select\n" + ",\n".join(["    *", *lines]) + f"\n  from ({jinja.evaluated(rows)}) as readings"


def _filled(column: Column, columns: Sequence[Column], merged: dict[str, Converted], seen: tuple[str, ...]) -> str:
    """Rows from before a column existed take its value from the one that it replaces."""
    own = merged[column.name]
    for old in columns:
        if old.deprecated and old.deprecated.replaced_by == column.name and old.name not in seen:
            value = _carried(_filled(old, columns, merged, (*seen, column.name)), old.type, column.type)
            return f"case when {own.empty} then {value} else {own.value} end"
    return own.value


def _carried(value: str, old: ColumnType, new: ColumnType) -> str:
    return value if old == new else each(lambda dialect: dialect.cast(convert(dialect, value, old, new).value, new))


def _readings(column: Column, number: int) -> list[Converted]:
    suffixes = ["", *(f"_{position}" for position, _ in enumerate(column.aliases, 1))]
    return [Converted(f"_value_{number}{suffix}", f"_empty_{number}{suffix}") for suffix in suffixes]


def _declared(column: Column) -> dict[str, Any]:
    aliases = [{"name": name, "until": str(until)} if until else name for name, until in column.aliases]
    optional = {"aliases": aliases, "may_be_absent": column.may_be_absent, "takes": list(column.takes_families)}
    return {"name": column.name, "type": str(column.type)} | {key: value for key, value in optional.items() if value}


def _to_read(column: Column, contract: Contract) -> dict[str, Any]:
    """The overlap check must know whether the table has each of its two columns."""
    in_overlap = any(isinstance(rule, Overlap) and column.name in rule.columns for rule in contract.rules)
    optional = {"spelling": column.formats and conversion_name(column), "in_overlap": in_overlap}
    return _declared(column) | {key: value for key, value in optional.items() if value}
