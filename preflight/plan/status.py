"""What `status` found."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from preflight.contract.model import Contract
from preflight.findings import Finding, Verdict
from preflight.plan.report import REPORT_VERSION, Gate
from preflight.plan.verdict import verdict_of, worst


@dataclass(frozen=True)
class DatasetStatus:
    """`batches` and `incidents` count over `--since`."""

    contract: Contract
    findings: tuple[Finding, ...]
    last_loaded_at: datetime | None
    batches: int
    incidents: int
    is_dbts: bool = False  # its rows do not come through `load`

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings, sum(finding.action == "quarantine" for finding in self.findings))

    def to_dict(self) -> dict[str, Any]:
        return {
            "dataset": self.contract.dataset,
            "version": str(self.contract.version),
            "owner": self.contract.owner,
            "contact": self.contract.contact,
            "verdict": self.verdict,
            "last_loaded_at": self.last_loaded_at and self.last_loaded_at.isoformat(),
            "batches": self.batches,
            "incidents": self.incidents,
            "findings": [finding.to_dict() for finding in self.findings],
        }


@dataclass(frozen=True)
class StatusReport(Gate):
    """The result of `status`. `errors` say why a dataset could not be looked at while the others were."""

    datasets: tuple[DatasetStatus, ...]
    now: datetime
    since: str
    fail_on: Verdict = "block"
    errors: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return "block" if self.errors else worst(dataset.verdict for dataset in self.datasets)

    def _objections(self) -> list[str]:
        return [
            f"{each.contract.dataset} ({each.contract.owner}): {finding.action}: {finding.message}"
            for each in self.datasets
            if self.fails(each.verdict)
            for finding in each.findings
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "report_version": REPORT_VERSION,
            "verdict": self.verdict,
            "datasets": [dataset.to_dict() for dataset in self.datasets],
            "errors": list(self.errors),
        }
