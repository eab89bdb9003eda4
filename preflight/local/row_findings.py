"""The findings that name rows, each under the test that marks those rows."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

from preflight.contract.model import Contract
from preflight.findings import Example, Finding, Outcome
from preflight.local.decide import are_past
from preflight.local.examples import error_raised, examples_of
from preflight.local.scan import MALFORMED, Filled, Scan
from preflight.local.task import Task
from preflight.rules.base import RowRule, UniqueRule
from preflight.sql.convert.temporal import TOO_FINE
from preflight.text import share


def row_findings(
    task: Task, scan: Scan, on_schema: Sequence[Finding], total: int, *, has_table: bool
) -> dict[Hashable, Finding]:
    """They include, with examples, those of `on_schema` that hold the rows of an extra column."""
    counts, contract = scan.bitmap.counts, task.contract
    extras = {finding.subject: finding for finding in on_schema if finding.action == "quarantine"}
    filled = [Filled(field) for field in scan.layout.extra if scan.layout.fields[field].name in extras]
    broken = [check for check in scan.checks if check.rule in counts]
    past = are_past(task.session, [(counts[check.rule], check.rule.tolerance) for check in broken], total - scan.exempt)
    outcomes: dict[Hashable, Outcome] = {
        c.rule: c.action if p else "tolerated" for c, p in zip(broken, past, strict=True)
    }
    tests: list[Hashable] = [test for test in (MALFORMED, *outcomes, *filled) if test in counts]
    findings: dict[Hashable, Finding] = {}
    for test, examples in examples_of(task.session, scan, tests).items():
        if isinstance(test, RowRule):
            whole = total - scan.exempt * task.plan.exempts_from(test)
            is_across = isinstance(test, UniqueRule) and has_table and contract.write == "append"
            where = f", within the batch or in {contract.table}" if is_across else ""
            remedy = partial(_remedy, task, scan, test, examples)
            findings[test] = broken_rule(contract, test, outcomes[test], counts[test], whole, examples, remedy, where)
        elif isinstance(test, Filled):
            findings[test] = replace(extras[scan.layout.fields[test.field].name], examples=examples)
        else:
            findings[test] = _malformed(contract, counts[test], total, examples)
    return findings


def broken_rule(
    contract: Contract,
    rule: RowRule,
    outcome: Outcome,
    count: int,
    whole: int,
    examples: tuple[Example, ...],
    remedy: Callable[[], str],
    where: str = "",
) -> Finding:
    message = f"{share(count, whole)} {rule.explain(contract, count)}{where}"
    if rule.tolerance:
        message += f", {'within' if outcome == 'tolerated' else 'over'} the tolerance of {rule.tolerance}"
    to_do = None if outcome in ("tolerated", "ignore") else remedy()
    return Finding(rule.check, rule.subject, outcome, message, count, to_do, examples, rule.position)


def _remedy(task: Task, scan: Scan, rule: RowRule, examples: Sequence[Example]) -> str:
    if rule.own_sql and (error := error_raised(task, scan, rule)):
        return f"It raised an error: {error}. If the rows are right, guard against that at {rule.position}."
    fields = [match.field for name in rule.columns for match in scan.layout.matches.get(name, ())]
    is_text = any(scan.projection.raw(field)[1].family == "text" for field in fields)
    values = [example.value.strip() for example in examples if example.value]
    return rule.remedy(task.contract, [value for value in values if is_text or re.search(f":..{TOO_FINE}", value)])


def _malformed(contract: Contract, count: int, total: int, examples: tuple[Example, ...]) -> Finding:
    blocks = contract.enforcement.bad_values == "block"
    message = f"{share(count, total)} cannot be split into the columns"
    remedy = "Have the producer fix them: a separator in a value needs quotes, and a JSON line must be one object."
    return Finding(MALFORMED, None, "block" if blocks else "quarantine", message, count, remedy, examples)
