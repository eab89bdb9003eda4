"""`status`, for someone who was just woken: the worst first, and one line for each dataset that is all right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from click import style

from preflight.findings import VERDICTS, Finding
from preflight.plan.status import DatasetStatus, StatusReport
from preflight.reports.text import COLOURS, error_blocks, finding_lines, joined, whom_to_ask
from preflight.text import duration, listed, plural, printable

_HEADINGS = {"pass": "OK", "warn": "WARNING", "quarantine": "ROWS HELD", "block": "FAILING"}
_MOST = 5  # findings of one kind


def render(report: StatusReport) -> str:
    worst_first = sorted(report.datasets, key=lambda each: -VERDICTS.index(each.verdict))
    return joined([*(list(_dataset(each, report)) for each in worst_first), *error_blocks(report.errors)])


def summary(dataset: DatasetStatus, report: StatusReport) -> str:
    if dataset.last_loaded_at is None:
        return "stored by dbt, not by `preflight load`" if dataset.is_dbts else "never loaded"
    age = report.now - dataset.last_loaded_at
    when = f"{duration(age)} ago" if age.total_seconds() >= 0 else f"{dataset.last_loaded_at:%Y-%m-%d %H:%M} UTC"
    counts = f"{plural(dataset.batches, 'batch', 'batches')} and {plural(dataset.incidents, 'incident')}"
    return f"last batch {when}; {counts} in {report.since}"


def _dataset(dataset: DatasetStatus, report: StatusReport) -> Iterator[str]:
    contract = dataset.contract
    heading = style(_HEADINGS[dataset.verdict], fg=COLOURS[dataset.verdict], bold=True)
    yield f"{heading}  {printable(f'{contract.dataset} {contract.version}  {summary(dataset, report)}')}"
    if dataset.findings:
        gravest_first = sorted(dataset.findings, key=lambda finding: finding.action != "block")
        yield from ("", *finding_lines(list(_shortened(gravest_first))))
    if any(finding.action != "skipped" for finding in dataset.findings):
        yield from ("", f"  {printable(whom_to_ask(contract))}")


def _shortened(findings: Sequence[Finding]) -> Iterator[Finding]:
    """The oldest of each kind, and one line for the rest."""
    for kind in dict.fromkeys((finding.check, finding.action) for finding in findings):
        group = [finding for finding in findings if (finding.check, finding.action) == kind]
        shown = group if len(group) <= _MOST else group[: _MOST - 2]
        yield from (replace(finding, subject=None) for finding in shown)
        if rest := group[len(shown) :]:
            names = listed((str(finding.subject) for finding in rest), most=8)
            remedy = rest[0].remedy if kind[0] == "late" else "`preflight quarantine list` has them all."
            yield replace(rest[0], subject=None, message=f"Also {kind[0]}: {names}", remedy=remedy)
