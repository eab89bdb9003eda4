"""What each rule on rows means. `check`, `load` and the dbt models all print these conditions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.contract.rules import (
    AliasConflict,
    Allowed,
    Bound,
    Conditional,
    Convertible,
    Length,
    Overlap,
    Pattern,
    References,
    Required,
    RowRule,
    Unique,
)
from preflight.schema.types import COMPARABLE, ColumnType
from preflight.schema.values import Value
from preflight.sql.convert import Converted, convert
from preflight.sql.dialects.base import Dialect
from preflight.sql.expressions.sandbox import columns_read

_EXACT = Context(prec=200)


class Cell(NamedTuple):
    """One declared column of a row, as SQL. `value` is null where it is empty or bad; `bad` is never null.

    `names` are the column's readings under its own name and its aliases, as far as the batch has them.
    """

    value: str
    bad: str
    names: Sequence[Converted] = ()


@dataclass(frozen=True)
class Row:
    """`condition` gives a rule's own SQL in the dialect, on these cells' values."""

    dialect: Dialect
    contract: Contract
    cells: Mapping[str, Cell]
    condition: Callable[[Conditional], str]


def first_filled(names: Sequence[Converted]) -> Converted:
    """Row by row, a column is read under the first of its names that is not empty."""
    if len(names) == 1:
        return names[0]
    value = " ".join(f"when not {name.empty} then {name.value}" for name in names)
    return Converted(f"case {value} end", f"({' and '.join(name.empty for name in names)})")


def broken(rule: RowRule, row: Row) -> str:
    """True for a row that breaks the rule by itself, and otherwise false or null.

    Unique and References also look at other rows: see `takes_part` and `is_repeated`.
    """
    dialect, cells = row.dialect, [row.cells[name] for name in rule.columns]
    match rule:
        case Convertible():
            return cells[0].bad
        case Required():
            return _lacks_value(cells[0], row)
        case Unique() if rule.is_key:
            return f"({' or '.join(_lacks_value(cell, row) for cell in cells)})"
        case Unique() | References():
            return "false"
        case Conditional():
            return _breaks_condition(rule, row)
        case AliasConflict():
            return _names_disagree(cells[0], row.contract.by_name[rule.columns[0]].type, dialect)
        case Overlap():
            return _replacement_disagrees(rule, row)
        case Allowed():
            return _is_not_allowed(rule, cells[0].value, row.contract.by_name[rule.columns[0]].type, dialect)
        case Bound():
            return _is_out_of_bounds(rule, cells[0].value, row.contract.by_name[rule.columns[0]].type, dialect)
        case Length():
            return f"length({cells[0].value}) {'<' if rule.check == 'min_length' else '>'} {rule.length}"
        case Pattern():
            return f"not {dialect.matches(cells[0].value, rule.pattern)}"
    raise TypeError(f"{rule.label} has no meaning in SQL")


def takes_part(values: Sequence[str]) -> str:
    """Only a whole key is compared with other rows, or looked up in another dataset."""
    return f"({' and '.join(f'{value} is not null' for value in values)})"


def is_repeated(values: Sequence[str], within: Sequence[str] = ()) -> str:
    """Every row of a repeated value breaks `unique` and `primary_key`."""
    return f"({takes_part(values)} and count(*) over (partition by {', '.join([*within, *values])}) > 1)"


def is_not_true(condition: str, dialect: Dialect) -> str:
    """False, null or an error. Only in a `when` does DuckDB stop `b = 0 or a // b > 1` at its first half."""
    return dialect.is_false_or_fails(f"case when {condition} then true else false end")


def _lacks_value(cell: Cell, row: Row) -> str:
    """A bad value is one finding, unless the row would load with the value emptied."""
    if row.contract.enforcement.empties_bad_values:
        return f"{cell.value} is null"
    return f"({cell.value} is null and not {cell.bad})"


def _breaks_condition(rule: Conditional, row: Row) -> str:
    condition = f"({row.condition(rule)})"
    silent = [f"not {row.cells[name].bad}" for name in columns_read(rule, row.contract)]
    if rule.check == "expect":
        return f"({' and '.join([*silent, row.dialect.is_false_or_fails(condition)])})"
    is_empty = f"{row.cells[rule.columns[0]].value} is null"
    return f"({' and '.join([is_empty, *silent, is_not_true(condition, row.dialect)])})"


def _differ(left: str, right: str, column_type: ColumnType, dialect: Dialect) -> str:
    if column_type.family not in (*COMPARABLE, "binary"):
        left, right = dialect.as_text(left, column_type), dialect.as_text(right, column_type)
    return f"({left} is distinct from {right})"


def _names_disagree(cell: Cell, column_type: ColumnType, dialect: Dialect) -> str:
    others = [f"not {n.empty} and {_differ(n.value, cell.value, column_type, dialect)}" for n in cell.names[1:]]
    return f"(not {cell.bad} and ({' or '.join(others)}))" if others else "false"


def _replacement_disagrees(rule: Overlap, row: Row) -> str:
    old, new = (row.cells[name] for name in rule.columns)
    old_type, new_type = (row.contract.by_name[name].type for name in rule.columns)
    carried = old.value if old_type == new_type else convert(row.dialect, old.value, old_type, new_type).value
    one_is_empty = f"({old.value} is null) <> ({new.value} is null)"
    differ = _differ(carried, new.value, new_type, row.dialect)
    return f"(not {old.bad} and not {new.bad} and ({one_is_empty} or {differ}))"


def _is_not_allowed(rule: Allowed, value: str, column_type: ColumnType, dialect: Dialect) -> str:
    possible = [v for v in rule.values if _nearest(v, column_type, ROUND_FLOOR) == v and _in_range(v, column_type)]
    if not possible:
        return f"{value} is not null"
    return f"{value} not in ({', '.join(dialect.literal(allowed, column_type) for allowed in possible)})"


def _is_out_of_bounds(rule: Bound, value: str, column_type: ColumnType, dialect: Dialect) -> str:
    """The bound moves inward to a value of the column's type, so that no engine rounds or overflows on it."""
    is_min = rule.check == "min"
    bound = _nearest(rule.value, column_type, ROUND_CEILING if is_min else ROUND_FLOOR)
    if isinstance(bound, Decimal) and not _in_range(bound, column_type):
        return f"{value} is not null" if (bound > 0) == is_min else "false"
    operator = ("<" if is_min else ">") + ("=" if rule.exclusive and bound == rule.value else "")
    return f"{value} {operator} {dialect.literal(bound, column_type)}"


def _nearest(value: Value, column_type: ColumnType, rounding: str) -> Value:
    if not isinstance(value, Decimal) or column_type.family == "float":
        return value
    scale = column_type.stored_digits[1] if column_type.family == "numeric" else 0
    return value.quantize(Decimal(1).scaleb(-scale), rounding, _EXACT)


def _in_range(value: Value, column_type: ColumnType) -> bool:
    if not isinstance(value, Decimal) or column_type.family == "float":
        return True
    if column_type.family == "integer":
        return -(1 << column_type.stored_bits - 1) <= value < 1 << column_type.stored_bits - 1
    precision, scale = column_type.stored_digits
    return value.copy_abs() < Decimal(1).scaleb(precision - scale)
