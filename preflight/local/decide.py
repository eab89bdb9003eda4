"""From counts to a verdict: which rules are past their tolerance, which rows are held, and what that costs."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.contract.rules import RowRule
from preflight.local.messages import share
from preflight.plan.report import Finding, Outcome, Rows, Verdict, verdict_of

RowsFailing = Callable[..., Sequence[int]]  # for each group of tests, the rows that fail any of them


class Decision(NamedTuple):
    verdict: Verdict
    rows: Rows
    findings: tuple[Finding, ...]


_ORDER: tuple[Outcome, ...] = ("block", "quarantine", "evolve", "warn", "ignore", "skipped", "tolerated")


def outcome_of(rule: RowRule, contract: Contract, count: int, total: int) -> Outcome:
    return "tolerated" if rule.tolerance.allows(count, total) else contract.action_for(rule)


def decide(
    contract: Contract,
    findings: Sequence[Finding],
    on_rows: Mapping[Hashable, Finding],
    rows_failing: RowsFailing,
    judged: int,
    total: int,
) -> Decision:
    """`on_rows` are those of `findings` that name rows, by test. `judged` rows are at hand, of a batch of `total`."""
    holding = tests_with(on_rows, "quarantine")
    spoiling = spoiling_tests(on_rows)
    held, spoiled, either = rows_failing(holding, spoiling, {*holding, *spoiling})
    limit = contract.enforcement.quarantine_limit
    if not limit.allows(held, total):
        message = f"{share(held, total)} would be held, over the quarantine limit of {limit}, so the whole batch is"
        remedy = "To load the good rows all the same, raise it: `--enforce quarantine_limit=100%`."
        remedy = remedy if held < judged else "No row would be accepted. Start with the findings below."
        at = contract.position_of("enforcement")
        findings = [*findings, Finding("quarantine_limit", None, "block", message, held, remedy, position=at)]
    verdict = verdict_of(findings, held)
    good = either - spoiled
    if verdict == "block":
        held, good = judged, judged - spoiled
    if any(finding.check in ("missing", "ambiguous") for finding in findings):
        good = 0
    return Decision(verdict, Rows(judged, judged - held, held, good), in_order(findings))


def tests_with(on_rows: Mapping[Hashable, Finding], *actions: Outcome) -> Collection[Hashable]:
    return [test for test, finding in on_rows.items() if finding.action in actions]


def spoiling_tests(on_rows: Mapping[Hashable, Finding]) -> Collection[Hashable]:
    """A row that fails none of these is good, even if it is held."""
    return [test for test, finding in on_rows.items() if finding.action != "tolerated" and finding.check != "extra"]


def in_order(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """The gravest first, and otherwise as they were found."""
    return tuple(sorted(findings, key=lambda finding: _ORDER.index(finding.action)))
