"""What a backtest found: the cost of each policy, and each rule's worst batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any, NamedTuple

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.plan.report import REPORT_VERSION, BatchReport
from preflight.rules.base import RowRule
from preflight.rules.keys import PrimaryKey
from preflight.schema.values import Tolerance

AS_WRITTEN = "as written"
_ROW_LEVEL = ("warn", "bad_values=quarantine", "broken_rules=quarantine", "quarantine_limit=100%")

# Each policy is these values of `--enforce`, so `check` and `load` can do the very same.
POLICIES: Mapping[str, Sequence[str]] = {
    AS_WRITTEN: (),
    "permissive": ("warn", "quarantine_limit=100%"),
    "row-level": _ROW_LEVEL,
    "batch-level": ("block", "extra_columns=warn", "respelled_columns=warn"),
    "strict, row-level": (*_ROW_LEVEL, "extra_columns=quarantine"),
    "strict, batch-level": ("block",),
}


class PastBatch(NamedTuple):
    source: str
    reports: Mapping[str, BatchReport]  # by policy
    findings: Sequence[Finding]  # under the contract as written

    @property
    def total(self) -> int:
        return self.reports[AS_WRITTEN].rows.total


class Cost(NamedTuple):
    policy: str
    batches_blocked: int
    rows_held: int
    good_rows_held: int


class RuleRecord(NamedTuple):
    """How one rule, or one kind of finding, fared. The worst batch is the one with the highest share of rows."""

    check: str
    subject: str | None
    batches_found: int
    batches_skipped: int
    worst_source: str | None
    worst_rows: int | None
    worst_total: int | None
    tolerance: str | None
    passing_tolerance: str | None
    message: str | None


@dataclass(frozen=True)
class Backtest:
    """The result of `preflight.backtest`."""

    contract: Contract
    batches: Sequence[PastBatch]

    @property
    def policies(self) -> list[Cost]:
        return [_cost(policy, [batch.reports[policy] for batch in self.batches]) for policy in POLICIES]

    @property
    def rules(self) -> list[RuleRecord]:
        """Every declared rule, and every other finding that some batch had."""
        seen: dict[tuple[str, str | None], list[tuple[PastBatch, Finding]]] = {
            (rule.check, rule.subject): [] for rule in self.contract.declared_rules
        }
        for batch in self.batches:
            for finding in batch.findings:
                seen.setdefault((finding.check, finding.subject), []).append((batch, finding))
        tolerances = _tolerances(self.contract)
        return [_record(*name, findings, tolerances.get(name)) for name, findings in seen.items()]

    def to_dict(self) -> dict[str, Any]:
        def outcomes(batch: PastBatch) -> dict[str, Any]:
            return {name: {"verdict": r.verdict, "rows": r.rows._asdict()} for name, r in batch.reports.items()}

        return {
            "report_version": REPORT_VERSION,
            "dataset": self.contract.dataset,
            "version": str(self.contract.version),
            "rows": sum(batch.total for batch in self.batches),
            "policies": [cost._asdict() | {"enforce": list(POLICIES[cost.policy])} for cost in self.policies],
            "rules": [record._asdict() for record in self.rules],
            "batches": [{"source": batch.source, "policies": outcomes(batch)} for batch in self.batches],
        }


def _cost(policy: str, reports: Sequence[BatchReport]) -> Cost:
    blocked = sum(report.verdict == "block" for report in reports)
    return Cost(policy, blocked, sum(r.rows.held for r in reports), sum(r.rows.good_held for r in reports))


def _tolerances(contract: Contract) -> dict[tuple[str, str | None], Tolerance]:
    """Of the rules that can take one. A bad key cannot be merged, whatever its tolerance."""
    merges = contract.write == "merge"
    rules = [rule for rule in contract.declared_rules if isinstance(rule, RowRule)]
    own = {(r.check, r.subject): r.tolerance for r in rules if not (merges and isinstance(r, PrimaryKey))}
    return own | {("quarantine_limit", None): contract.enforcement.quarantine_limit}


def _record(
    check: str, subject: str | None, findings: Sequence[tuple[PastBatch, Finding]], tolerance: Tolerance | None
) -> RuleRecord:
    found = [(batch, finding) for batch, finding in findings if finding.action != "skipped"]
    in_batches = len({id(batch) for batch, _ in found})
    written = None if tolerance is None else str(tolerance)
    record = RuleRecord(check, subject, in_batches, len(findings) - len(found), None, None, None, written, None, None)
    if not found:
        return record._replace(message=findings[0][1].message if findings else None)
    batch, worst = max(found, key=lambda pair: Fraction(pair[1].rows or 0, pair[0].total or 1))
    record = record._replace(
        worst_source=batch.source, worst_rows=worst.rows, worst_total=batch.total, message=worst.message
    )
    if tolerance is None or not worst.rows:
        return record
    share = Context(prec=2, rounding=ROUND_CEILING).divide(100 * worst.rows, batch.total)
    return record._replace(passing_tolerance=str(Tolerance(share, is_percent=True)))
