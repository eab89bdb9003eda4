"""The one structure behind the github, markdown and junit formats, and how each kind of report maps to it.

Its texts are raw, and may hold anything that a file does. Each format escapes them.
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.parsing.problems import NOWHERE, Position, Problem
from preflight.plan.report import BatchReport, Gate, Report
from preflight.plan.status import StatusReport
from preflight.plan.verdict import verdict_of
from preflight.text import addressed, listed, plural

if TYPE_CHECKING:
    from preflight.evolution.diff.report import ContractDiff, DiffReport
    from preflight.evolution.lint import LintReport

Severity = Literal["error", "warning", "notice", "skipped"]  # an error is a reason why the command exits 1 or 2


class Annotation(NamedTuple):
    severity: Severity
    action: str  # or the version that a change needs
    label: str
    message: str
    position: Position = NOWHERE
    steps: tuple[str, ...] = ()
    examples: tuple[tuple[str, str], ...] = ()  # where, and the value
    subject: str | None = None  # where the message does not start with it


class Section(NamedTuple):
    """One batch or one contract. Positions start at `root`."""

    name: str
    detail: str
    verdict: str
    annotations: tuple[Annotation, ...] = ()
    notes: tuple[str, ...] = ()
    root: Path = Path()

    @property
    def title(self) -> str:
        return f"{self.name} {self.detail}".strip()


class Outline(NamedTuple):
    title: str
    verdict: str
    sections: tuple[Section, ...]


def outline_of(report: object) -> Outline:
    if isinstance(report, Report):
        return _of_batches(report)
    if isinstance(report, StatusReport):
        return _of_status(report)
    from preflight.evolution.diff.report import DiffReport
    from preflight.evolution.lint import LintReport

    if isinstance(report, DiffReport):
        return _of_diff(report)
    if isinstance(report, LintReport):
        return _of_lint(report)
    raise PreflightError("This report has no such format. Use --format text or json.")


def _of_batches(report: Report) -> Outline:
    sections = [_of_batch(batch, report) for batch in report.batches]
    if report.findings:
        annotations = tuple(_of_finding(finding, _fails(finding, report)) for finding in report.findings)
        sections.append(Section("files", "", verdict_of(report.findings, 0), annotations))
    if sections:
        sections[-1] = sections[-1]._replace(notes=(*sections[-1].notes, *report.notes))
    return _with_errors("preflight", report, sections)


def _of_status(report: StatusReport) -> Outline:
    from preflight.reports.status_text import summary

    sections = []
    for each in report.datasets:
        contract, about = each.contract, summary(each, report)
        annotations = tuple(_of_finding(finding, _fails(finding, report)) for finding in each.findings)
        notes = [f"{about[0].upper()}{about[1:]}."]
        notes += [f"Ask {addressed(contract.owner, contract.contact)}."] if each.findings else []
        detail = str(contract.version)
        sections.append(Section(contract.dataset, detail, each.verdict, annotations, tuple(notes), _root(contract)))
    return _with_errors("preflight status", report, sections)


def _root(contract: Contract) -> Path:
    return Path((contract.path or "").removesuffix(str(Path(contract.position.file))))


def _with_errors(title: str, report: Gate, sections: list[Section]) -> Outline:
    if report.errors:
        annotations = tuple(Annotation("error", "error", "could_not_run", error) for error in report.errors)
        sections.append(Section("errors", "", "error", annotations))
    return Outline(title, "error" if report.errors else report.verdict, tuple(sections))


def _of_batch(batch: BatchReport, report: Report) -> Section:
    contract, rows = batch.contract, batch.rows
    fails = batch.counts_for_exit and report.fails(batch.verdict)
    annotations = [_of_finding(finding, fails and _fails(finding, report)) for finding in batch.findings]
    if fails and not any(item.severity == "error" for item in annotations):
        annotations.append(
            Annotation("error", batch.verdict, "verdict", f"the verdict is {batch.verdict}", contract.position)
        )
    notes = [f"{plural(rows.total, 'row')}: {rows.accepted:,} accepted, {rows.held:,} held."]
    notes += ["It was loaded before."] * batch.already_loaded
    notes += (re.sub(r"(?<=: )preflight .*", r"`\g<0>`.", note) for note in batch.notes)  # they run on in one line
    if batch.verdict in ("quarantine", "block"):
        notes.append(f"Ask {addressed(contract.owner, contract.contact)}.")
    detail = f"{contract.version} {batch.source}"
    return Section(contract.dataset, detail, batch.verdict, tuple(annotations), tuple(notes), _root(contract))


def _fails(finding: Finding, report: Gate) -> bool:
    verdict = verdict_of([finding], held=finding.action == "quarantine")
    return report.fails(verdict)


def _of_finding(finding: Finding, fails: bool) -> Annotation:
    mild: dict[str, Severity] = {"skipped": "skipped", "tolerated": "notice", "ignore": "notice"}
    severity = "error" if fails else mild.get(finding.action, "warning")
    examples = tuple((e.place, e.value or "") for e in finding.examples)
    steps = (finding.remedy,) if finding.remedy else ()
    is_named = finding.action == "skipped" or finding.message.startswith(f"{finding.subject} ")
    subject = None if is_named else finding.subject
    return Annotation(
        severity, finding.action, finding.label, finding.message, finding.position, steps, examples, subject
    )


def _of_diff(report: "DiffReport") -> Outline:
    sections = [_of_contract_diff(found, Path(report.root)) for found in report.contracts if found.is_news]
    if not sections and not report.errors:
        sections.append(Section(plural(len(report.contracts), "contract"), "unchanged", "pass"))
    if sections:
        sections[0] = sections[0]._replace(notes=(*sections[0].notes, *report.notes))
    sections += _of_errors(report.errors, Path(report.root))
    return Outline("preflight diff", "error" if report.errors else report.verdict, tuple(sections))


def _of_contract_diff(found: "ContractDiff", root: Path) -> Section:
    from preflight.reports import evolution_text

    annotations = [Annotation("error", "refused", "gate", r.message, r.position, r.steps) for r in found.refusals]
    annotations += [
        Annotation(
            "warning" if c.breaks else "notice",
            c.needs,
            c.label,
            f"{c.label}: {evolution_text.describe(c)}",
            c.position,
        )
        for c in found.changes
    ]
    notes = [evolution_text.summary(found), *evolution_text.affected(found)]
    names = [f"{reader.name} ({reader.type}{', unknown' * reader.is_unknown})" for reader in found.readers]
    notes += [f"Also read by {listed(names, most=30)}."] if names else []
    verdict = "block" if found.refusals else "pass"
    return Section(
        found.contract.dataset, evolution_text.versions(found), verdict, tuple(annotations), tuple(notes), root
    )


def _of_lint(report: "LintReport") -> Outline:
    sections = _of_errors(report.errors, Path(report.root))
    for contract, warnings in report.contracts:
        annotations = tuple(_of_finding(warning, report.fails_on_warnings) for warning in warnings)
        verdict = "warn" if warnings else "pass"
        sections.append(Section(contract.dataset, str(contract.version), verdict, annotations, root=Path(report.root)))
    return Outline("preflight lint", "error" if report.errors else report.verdict, tuple(sections))


def _of_errors(errors: tuple[Problem, ...], root: Path) -> list[Section]:
    by_file: dict[str, list[Annotation]] = {}
    for position, message in errors:
        by_file.setdefault(position.file, []).append(Annotation("error", "error", "contract", message, position))
    return [Section(file, "", "error", tuple(annotations), root=root) for file, annotations in by_file.items()]
