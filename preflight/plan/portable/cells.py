"""From the readings of a raw table to one value for each declared column."""

from collections.abc import Iterable, Sequence

from preflight.contract.model import Contract
from preflight.plan.portable import Engine
from preflight.rules.base import Cell
from preflight.schema.columns import Column
from preflight.sql.convert import Converted, convert, first_filled
from preflight.sql.dialects.base import Dialect


def cells_of(columns: Sequence[Column], dialect: Dialect) -> dict[str, Cell]:
    """Each column on the rows of `cells_sql`."""
    return {c.name: Cell(dialect.quote(c.name), f"_bad_{n}", _readings(c, n)) for n, c in enumerate(columns, 1)}


def cells_sql(columns: Sequence[Column], readings: str, dialect: Dialect) -> str:
    """Adds each column's value under its own name, and whether it is bad, to a SELECT of `_value_N` and `_empty_N`."""
    values = values_of(columns, dialect)
    lines = [
        f"    {values[c.name]} as {dialect.quote(c.name)}, {first_filled(_readings(c, number)).bad} as _bad_{number}"
        for number, c in enumerate(columns, 1)
    ]
    # With the star first, Spark's planner would double its work for each column.
    return "  select\n" + ",\n".join([*lines, "    *"]) + f"\n  from ({readings}) as readings" if lines else readings


def raw_cells(contract: Contract, names: Iterable[str], engine: Engine, called: str) -> str:
    """A FROM item with `_batch_id` and these columns of all of a dataset's rows as they came, converted."""
    wanted = set(names)
    while older := {c.name for c in contract.columns if c.deprecated and c.deprecated.replaced_by in wanted} - wanted:
        wanted |= older
    columns = [column for column in contract.columns if column.name in wanted]
    return f"(\n{cells_sql(columns, engine.readings(contract, columns, called), engine.dialect)}\n  )"


def values_of(columns: Sequence[Column], dialect: Dialect) -> dict[str, str]:
    """Each column's value, from `_value_N` and `_empty_N`."""
    merged = {column.name: first_filled(_readings(column, number)) for number, column in enumerate(columns, 1)}

    def filled(column: Column, seen: tuple[str, ...]) -> str:
        """Rows from before a column existed take its value from the one that it replaces."""
        own = merged[column.name]
        for old in columns:
            if old.deprecated and old.deprecated.replaced_by == column.name and old.name not in seen:
                value = filled(old, (*seen, column.name))
                if old.type != column.type:
                    value = dialect.cast(convert(dialect, value, old.type, column.type).value, column.type)
                return f"case when {own.empty} then {value} else {own.value} end"
        return own.value

    return {column.name: filled(column, ()) for column in columns}


def _readings(column: Column, number: int) -> list[Converted]:
    suffixes = ["", *(f"_{position}" for position, _ in enumerate(column.aliases, 1))]
    return [Converted(f"_value_{number}{suffix}", f"_empty_{number}{suffix}") for suffix in suffixes]
