"""From counts to a verdict: when a tolerance is passed, and what each action makes of a batch."""

from collections.abc import Iterable, Mapping

from preflight.findings import VERDICTS, Finding, Outcome, Verdict
from preflight.schema.values import Tolerance

# `quarantine` is not here, since it takes a held row to give that verdict.
_VERDICT_OF: Mapping[Outcome, Verdict] = {"block": "block", "warn": "warn", "evolve": "warn", "skipped": "warn"}


def is_past(count: str, whole: str, tolerance: Tolerance) -> str:
    """SQL: whether so many of a batch's rows are more than the tolerance allows. Nothing is rounded."""
    # In whole numbers, since BigQuery reads 0.07 as a float.
    amount, parts = tolerance.amount.as_integer_ratio()
    used, limit = (f"{count} * {100 * parts}", f"{whole} * {amount}") if tolerance.is_percent else (count, str(amount))
    return f"({count} > 0 and {used} >= {limit})" if tolerance.strict else f"{used} > {limit}"


def verdict_of(findings: Iterable[Finding], held: int) -> Verdict:
    verdicts = [_VERDICT_OF.get(finding.action, "pass") for finding in findings]
    return worst([*verdicts, "quarantine" if held else "pass"])


def verdict_sql(findings: Iterable[tuple[Outcome, str]], held: str) -> str:
    """`verdict_of`, for findings that each exist where a condition is true."""
    conditions: dict[Verdict, list[str]] = {verdict: [] for verdict in VERDICTS} | {"quarantine": [f"{held} > 0"]}
    for action, condition in findings:
        conditions[_VERDICT_OF.get(action, "pass")].append(condition)
    branches = (f"      when {any_of(conditions[v], ' ' * 8)} then '{v}'\n" for v in reversed(VERDICTS[1:]))
    return f"case\n{''.join(branches)}      else 'pass'\n    end"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=VERDICTS.index, default="pass")


def any_of(conditions: Iterable[str], indent: str) -> str:
    return f"\n{indent}or ".join(conditions) or "false"
