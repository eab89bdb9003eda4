"""The findings that name rows, each under the test that marks those rows."""

from collections.abc import Hashable
from dataclasses import replace

from preflight.contract.model import Contract
from preflight.contract.rules import Conditional, Convertible, RowRule, Unique
from preflight.local.decide import outcome_of
from preflight.local.examples import error_raised, examples_of
from preflight.local.messages import share, what_is_wrong, what_to_do
from preflight.local.scan import MALFORMED, Filled, Scan, Task
from preflight.plan.report import Example, Finding


def row_findings(
    task: Task, scan: Scan, shape: list[Finding], total: int, *, has_table: bool
) -> dict[Hashable, Finding]:
    """A finding in `shape` that holds the rows of an extra column moves here."""
    counts, contract = scan.marks.counts, task.contract
    extras = {finding.subject: finding for finding in shape if finding.action == "quarantine"}
    shape[:] = [finding for finding in shape if finding.action != "quarantine"]
    filled = [Filled(field) for field in scan.layout.extra if scan.layout.fields[field].name in extras]
    tests: list[Hashable] = [test for test in (MALFORMED, *scan.rules, *filled) if test in counts]
    findings: dict[Hashable, Finding] = {}
    for test, examples in examples_of(task.session, scan, tests).items():
        if isinstance(test, RowRule):
            findings[test] = _broken(test, contract, counts[test], total, examples, has_table)
            if isinstance(test, Convertible) and findings[test].remedy and _is_typed(scan, test.columns[0]):
                remedy = f"Have them sent as null or fixed; or, if they are right, change the type at {test.position}."
                findings[test] = replace(findings[test], remedy=remedy)
            if isinstance(test, Conditional) and findings[test].remedy and (error := error_raised(task, scan, test)):
                remedy = f"It raised an error: {error}. If the rows are right, guard against that at {test.position}."
                findings[test] = replace(findings[test], remedy=remedy)
        elif isinstance(test, Filled):
            findings[test] = replace(extras[scan.layout.fields[test.field].name], examples=examples)
        else:
            findings[test] = _malformed(contract, counts[test], total, examples)
    return findings


def _is_typed(scan: Scan, column: str) -> bool:
    """`null_values`, `decimal` and `format` describe text, so they are no remedy for a Parquet NaN."""
    return all(scan.projection.raw(match.field)[1].family != "text" for match in scan.layout.matches[column])


def _broken(
    rule: RowRule, contract: Contract, count: int, total: int, examples: tuple[Example, ...], has_table: bool
) -> Finding:
    outcome = outcome_of(rule, contract, count, total)
    message = what_is_wrong(rule, contract, count, total)
    if isinstance(rule, Unique) and has_table and contract.write == "append":
        message += f", within the batch or in {contract.table}"
    if rule.tolerance:
        message += f", {'within' if outcome == 'tolerated' else 'over'} the tolerance of {rule.tolerance}"
    remedy = None if outcome in ("tolerated", "ignore") else what_to_do(rule, contract, examples)
    return Finding(rule.check, rule.subject, outcome, message, count, remedy, examples, rule.position)


def _malformed(contract: Contract, count: int, total: int, examples: tuple[Example, ...]) -> Finding:
    blocks = contract.enforcement.bad_values == "block"
    message = f"{share(count, total)} cannot be split into the columns"
    remedy = "Have the producer fix them: a separator in a value needs quotes, and a JSON line must be one object."
    return Finding(MALFORMED, None, "block" if blocks else "quarantine", message, count, remedy, examples)
