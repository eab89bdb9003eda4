"""What a run found. Every output format prints these."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

from preflight.contract.model import Contract
from preflight.errors import ContractBroken, PreflightError
from preflight.findings import VERDICTS, Finding, Verdict
from preflight.plan.redaction import shown
from preflight.plan.verdict import verdict_of, worst

REPORT_VERSION = 1


class Rows(NamedTuple):
    total: int = 0
    accepted: int = 0
    held: int = 0
    good_held: int = 0


@dataclass(frozen=True)
class BatchReport:
    """`notes` say what was done with the batch, or which command comes next. `load` sets the last three."""

    contract: Contract
    source: str
    verdict: Verdict
    rows: Rows
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    batch_id: str | None = None
    already_loaded: bool = False
    counts_for_exit: bool = True

    def __post_init__(self) -> None:
        """Every format prints this report and the store keeps its findings, so personal data is stopped here."""
        object.__setattr__(self, "findings", shown(self.contract, self.findings))

    def to_dict(self) -> dict[str, Any]:
        stored = {"batch_id": self.batch_id, "already_loaded": self.already_loaded}
        return {
            "dataset": self.contract.dataset,
            "version": str(self.contract.version),
            "owner": self.contract.owner,
            "source": self.source,
            "verdict": self.verdict,
            "rows": self.rows._asdict(),
            "findings": [finding.to_dict() for finding in self.findings],
            "notes": list(self.notes),
            **(stored if self.batch_id else {}),
        }


class Gate(ABC):
    """A report whose verdict and `fail_on` decide an exit code."""

    fail_on: Verdict
    errors: tuple[str, ...]

    @property
    @abstractmethod
    def verdict(self) -> Verdict: ...

    @abstractmethod
    def _objections(self) -> list[str]: ...

    def fails(self, verdict: Verdict) -> bool:
        return VERDICTS.index(verdict) >= VERDICTS.index(self.fail_on)

    @property
    def exit_code(self) -> int:
        return 2 if self.errors else int(self.fails(self.verdict))

    @property
    def ok(self) -> bool:
        """Whether the command would exit 0."""
        return self.exit_code == 0

    def raise_for_verdict(self) -> None:
        """Raise unless `ok`: ContractBroken for bad data, a plain PreflightError if a dataset could not be run."""
        if self.errors:
            raise PreflightError("\n".join(self.errors))
        if not self.ok:
            raise ContractBroken("\n".join([f"The verdict is {self.verdict}.", *self._objections()]))


@dataclass(frozen=True)
class Report(Gate):
    """The result of `check`, `load` or a replay.

    `findings` belong to no batch, such as a file that no contract claims. `errors` say why a dataset could not be
    run while the others were.
    """

    batches: tuple[BatchReport, ...]
    fail_on: Verdict = "quarantine"
    findings: tuple[Finding, ...] = ()
    errors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        """The worst verdict. A known batch that a pattern found again does not count; what could not run blocks."""
        if self.errors:
            return "block"
        return worst([verdict_of(self.findings, 0), *(b.verdict for b in self.batches if b.counts_for_exit)])

    def _objections(self) -> list[str]:
        failing = [batch for batch in self.batches if self.fails(batch.verdict)]
        lines = [f"{b.contract.dataset} {b.source}: {f.action}: {f.message}" for b in failing for f in b.findings]
        return [*lines, *(finding.message for finding in self.findings)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "report_version": REPORT_VERSION,
            "verdict": self.verdict,
            "batches": [batch.to_dict() for batch in self.batches],
            "findings": [finding.to_dict() for finding in self.findings],
            "errors": list(self.errors),
            **({"notes": list(self.notes)} if self.notes else {}),
        }


def parse_fail_on(word: str | None, default: Verdict) -> Verdict:
    for verdict in VERDICTS[1:]:
        if verdict == (word or default):
            return verdict
    raise PreflightError(f"fail_on cannot be {word}. Use warn, quarantine or block.")
