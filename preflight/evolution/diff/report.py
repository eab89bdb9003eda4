"""What `diff` found."""

from dataclasses import dataclass
from typing import Any

from preflight.contract.model import Contract
from preflight.evolution.diff.change import Change, bump_needed
from preflight.evolution.diff.notice import Refusal
from preflight.evolution.impact.readers import Reader
from preflight.evolution.report import ContractsReport
from preflight.findings import Verdict
from preflight.parsing.problems import Problem
from preflight.plan.report import REPORT_VERSION


@dataclass(frozen=True)
class ContractDiff:
    """One contract before and after. `consumers` and `readers` are those that its changes break."""

    old: Contract | None
    new: Contract | None
    changes: tuple[Change, ...]
    refusals: tuple[Refusal, ...] = ()
    consumers: tuple[str, ...] = ()
    readers: tuple[Reader, ...] = ()

    @property
    def contract(self) -> Contract:
        contract = self.new or self.old
        assert contract
        return contract

    @property
    def is_news(self) -> bool:
        return bool(self.changes) or (self.old and self.old.version) != (self.new and self.new.version)

    @property
    def backward(self) -> bool:
        return all(change.backward for change in self.changes)

    @property
    def forward(self) -> bool:
        return all(change.forward for change in self.changes)

    def to_dict(self) -> dict[str, Any]:
        return {
            "dataset": self.contract.dataset,
            "old_version": self.old and str(self.old.version),
            "new_version": self.new and str(self.new.version),
            "verdict": "block" if self.refusals else "pass",
            "needs": bump_needed(self.changes),
            "backward": self.backward,
            "forward": self.forward,
            "changes": [change.to_dict() for change in self.changes],
            "consumers": list(self.consumers),
            "readers": [reader.to_dict() for reader in self.readers],
            "problems": [refusal.message for refusal in self.refusals],
            "remedies": [list(refusal.steps) for refusal in self.refusals],
        }


@dataclass(frozen=True)
class DiffReport(ContractsReport):
    """`errors` are in contracts that could not be compared, while the others were. Positions start at `root`."""

    contracts: tuple[ContractDiff, ...]
    root: str
    errors: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return "pass" if self.ok else "block"

    def _objections(self) -> list[str]:
        return [f"{c.contract.dataset}: {refusal.message}" for c in self.contracts for refusal in c.refusals]

    def to_dict(self) -> dict[str, Any]:
        return {
            "report_version": REPORT_VERSION,
            "verdict": self.verdict,
            "contracts": [contract.to_dict() for contract in self.contracts],
            "errors": [str(error) for error in self.errors],
            "notes": list(self.notes),
        }
