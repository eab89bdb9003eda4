"""What a column's typical value is, and when it has shifted. `check`, `load` and dbt all take it from here.

A batch's *typical value* is the exact median of the sizes of its non-zero values. Zero is the same in every unit,
and a refund changes unit with its sale, so neither may hide a shift or fake one. The *usual value* is the median of
the typical values of the last `RECENT_BATCHES` good batches that had at least `ENOUGH_VALUES` such values.
"""

from decimal import Decimal

ENOUGH_VALUES = 30
RECENT_BATCHES = 7

# A factor of exactly the limit passes, whatever the rounding of the two floats that it comes from.
_ROUNDING = Decimal("1.000000001")


def size_sql(value: str, double: str = "double") -> str:
    """A value's size, or null where it does not count. `double` is the engine's name for a 64-bit float."""
    return f"nullif(abs(cast({value} as {double})), 0)"


def is_middle_sql(rank: str, count: str) -> str:
    """Whether the value at `rank` (from 1) of `count` sorted ones is one of the one or two whose mean is the median."""
    return f"2 * {rank} between {count} and {count} + 2"


def has_moved_sql(typical: str, usual: str, factor: Decimal) -> str:
    """`has_moved`, for a warehouse."""
    limit = f"{_limit(factor):.17e}"
    return f"({typical} / {limit} > {usual} or {usual} / {limit} > {typical})"


def has_moved(typical: float, usual: float, factor: Decimal) -> bool:
    """Whether a typical value is more than `factor` times larger or smaller than the usual one."""
    return typical / _limit(factor) > usual or usual / _limit(factor) > typical


def _limit(factor: Decimal) -> float:
    return float(factor * _ROUNDING)
