"""From counts to a verdict: which rules are past their tolerance, which rows are held, and what that costs."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.findings import Finding, Outcome, Verdict
from preflight.local.bitmap import Bitmap
from preflight.local.scan import MALFORMED, Filled, Scan
from preflight.local.task import Task
from preflight.plan.report import Rows
from preflight.plan.verdict import is_past, verdict_of
from preflight.schema.values import Tolerance
from preflight.sql.session import Session
from preflight.text import share


class Decision(NamedTuple):
    verdict: Verdict
    rows: Rows
    findings: tuple[Finding, ...]


_ORDER: tuple[Outcome, ...] = ("block", "quarantine", "evolve", "warn", "ignore", "skipped", "tolerated")


def are_past(session: Session, counts: Iterable[tuple[int, Tolerance]], total: int) -> Sequence[bool]:
    tests = [
        is_past(f"{count}::bigint", f"{total}::bigint", tolerance) if count else "false" for count, tolerance in counts
    ]
    return session.rows(f"select {', '.join(tests)}")[0] if set(tests) - {"false"} else [False] * len(tests)


def holding_tests(task: Task, scan: Scan, total: int) -> list[Hashable]:
    """The tests whose rows would be held, going by the counts so far."""
    counts = scan.bitmap.counts
    broken = [check.rule for check in scan.checks if check.rule in counts and check.holds]
    past = are_past(task.session, [(counts[rule], rule.tolerance) for rule in broken], total - scan.exempt)
    extra = [
        Filled(n) for n in scan.layout.extra if task.contract.extra_action(scan.layout.structs.get(n)) == "quarantine"
    ]
    return [*compress(broken, past), *(test for test in (MALFORMED, *extra) if test in counts)]


def decide(
    task: Task, findings: Sequence[Finding], on_rows: Mapping[Hashable, Finding], bitmap: Bitmap, total: int
) -> Decision:
    """`on_rows` are those of `findings` that name rows, by test. The bitmap's rows are some of a batch of `total`."""
    contract, at_hand, limit = task.contract, bitmap.total, task.plan.quarantine_limit
    holding = tests_with(on_rows, "quarantine")
    spoiling = spoiling_tests(on_rows)
    held, spoiled, either = bitmap.rows_failing(holding, spoiling, {*holding, *spoiling})
    if are_past(task.session, [(held, limit)], total)[0]:
        findings = [*findings, over_the_limit(contract, held, total, at_hand)]
    verdict = verdict_of(findings, held)
    good = either - spoiled
    if verdict == "block":
        held, good = at_hand, at_hand - spoiled
    if any(finding.check in ("missing", "ambiguous") for finding in findings):
        good = 0
    return Decision(verdict, Rows(at_hand, at_hand - held, held, good), in_order(findings))


def over_the_limit(contract: Contract, held: int, total: int, at_hand: int) -> Finding:
    limit = contract.enforcement.quarantine_limit
    message = f"{share(held, total)} would be held, over the quarantine limit of {limit}, so the whole batch is"
    remedy = "To load the good rows all the same, raise it: `--enforce quarantine_limit=100%`."
    remedy = remedy if held < at_hand else "No row would be accepted. Start with the findings below."
    at = contract.position_of("enforcement")
    return Finding("quarantine_limit", None, "block", message, held, remedy, position=at)


def tests_with(on_rows: Mapping[Hashable, Finding], *actions: Outcome) -> Collection[Hashable]:
    return [test for test, finding in on_rows.items() if finding.action in actions]


def spoiling_tests(on_rows: Mapping[Hashable, Finding]) -> Collection[Hashable]:
    """A row that fails none of these is good, even if it is held."""
    return [test for test, finding in on_rows.items() if finding.action != "tolerated" and finding.check != "extra"]


def in_order(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """The gravest first, and otherwise as they were found."""
    return tuple(sorted(findings, key=lambda finding: _ORDER.index(finding.action)))
