"""What `reconcile` means: two totals, and how far apart they may be."""

from preflight.contract.rules import Reconcile
from preflight.schema.values import show_value


def totals_differ(rule: Reconcile, own: str, other: str) -> str:
    """A total over no rows is 0, and a percentage is of the other dataset's total.

    Sums of floats depend on the order of adding, so a gap in the twelfth digit is no gap.
    """
    own, other = f"coalesce({own}, 0)", f"coalesce({other}, 0)"
    gap, amount = f"abs({own} - {other})", show_value(rule.within.amount)
    # As doubles, since a product of wide decimals overflows; the noise covers what that rounds.
    gap, size = (f"cast({sql} as double precision)" for sql in (gap, f"abs({other})"))
    limit = f"{size} * {amount} / 100" if rule.within.is_percent else amount
    return f"({gap} > 0 and {gap} {'>=' if rule.within.strict else '>'} {limit} + {size} * {_noise(rule)})"


def _noise(rule: Reconcile) -> str:
    return "-1e-12" if rule.within.strict else "1e-12"
