"""A report for a person: the verdict first, then what is wrong, where, whom to ask and what to do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from click import style

from preflight.contract.model import Contract
from preflight.findings import VERDICTS, Example, Finding
from preflight.plan.report import BatchReport, Report
from preflight.text import addressed, listed, plural, printable, shortened

_HEADINGS = {"pass": "PASSED", "warn": "WARNED", "quarantine": "QUARANTINED", "block": "BLOCKED"}
COLOURS = {"pass": "green", "warn": "yellow", "evolve": "yellow", "quarantine": "magenta", "block": "red"}
_EXAMPLES = 3
_NAMES = 12


def render(report: Report) -> str:
    known = [batch for batch in report.batches if not batch.counts_for_exit]
    shown = [batch for batch in report.batches if batch.counts_for_exit or len(known) <= _EXAMPLES]
    blocks = [list(_batch(batch)) for batch in shown]
    if len(shown) < len(report.batches):
        counts = Counter(batch.verdict for batch in known)
        held = [f"{counts[v]:,} {_HEADINGS[v].lower()}" for v in reversed(VERDICTS[2:]) if counts[v]]
        look = f" ({', '.join(held)}: see `preflight quarantine list`)" if held else ""
        blocks.append([f"{plural(len(known), 'file')} had been loaded already{look}."])
    if report.findings:
        named = [f if f.check == "unknown_file" else replace(f, subject=None) for f in report.findings]
        blocks.append(list(finding_lines(named)))
    blocks += error_blocks(report.errors)
    if len(shown) > 1:
        blocks.append(["", _summary(shown, report)])
    return joined([*blocks, list(map(printable, report.notes))] if report.notes else blocks)


def error_blocks(errors: Sequence[str]) -> list[list[str]]:
    return [[f"{style('ERROR', fg='red', bold=True)}  {printable(line)}"] for e in errors for line in e.split("\n")]


def joined(blocks: Sequence[list[str]]) -> str:
    """With an empty line around each block of several lines."""
    lines: list[str] = []
    for before, block in zip([[], *blocks], blocks, strict=False):
        lines += ["", *block] if before and block[0] and max(len(before), len(block)) > 1 else block
    return "\n".join(lines) or "Nothing to do."


def _batch(batch: BatchReport) -> Iterator[str]:
    contract = batch.contract
    heading = style(_HEADINGS[batch.verdict], fg=COLOURS[batch.verdict], bold=True)
    line = printable(f"{contract.dataset} {contract.version}  {batch.source}  {_rows(batch)}".rstrip())
    findings = [f for f in batch.findings if f.action not in ("tolerated", "ignore") or batch.verdict != "pass"]
    if tolerated := [f"{f.label} {f.rows:,}" for f in batch.findings if f not in findings]:
        line += printable(f"; tolerated: {listed(tolerated, most=4)}")
    yield f"{heading}  {line}"
    if not batch.counts_for_exit:
        return
    if findings:
        yield from ("", *finding_lines(findings))
    closing = [*([whom_to_ask(contract)] if batch.rows.held or batch.verdict == "block" else []), *batch.notes]
    if closing:
        yield from ([""] if findings else [])
        yield from (f"  {printable(line)}" for line in closing)


def _rows(batch: BatchReport) -> str:
    total, accepted, held, good = batch.rows
    if not total and batch.verdict == "block" and not batch.batch_id:
        return ""
    text = plural(total, "row")
    if held:
        text += f", {accepted:,} accepted, {held:,} held" if accepted else ", none accepted"
        text += f" ({good:,} of those held {'is' if good == 1 else 'are'} good)" if good else ""
    if batch.batch_id:
        text += f"  {'already loaded as ' if batch.already_loaded else ''}batch {batch.batch_id}"
    return text


def finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    width = max(len(finding.action) for finding in findings)
    indent = " " * (width + 4)
    folded = _folded(findings)
    for finding, after in zip(folded, [*folded[1:], None], strict=True):
        message = finding.message
        if finding.subject and not message.startswith(finding.subject) and finding.action != "skipped":
            message = f"{finding.subject}: {message}"
        action = style(finding.action.ljust(width), fg=COLOURS.get(finding.action), dim=finding.action not in COLOURS)
        yield f"  {action}  {printable(message.removesuffix('.'))}."
        if finding.action != "tolerated":
            yield from (indent + style(line, dim=True) for line in _examples(finding.examples[:_EXAMPLES]))
        if finding.remedy and not (after and after.remedy == finding.remedy):
            yield indent + printable(finding.remedy)


def _folded(findings: Sequence[Finding]) -> list[Finding]:
    """Findings that differ only in their subject share a line."""
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        key: object = number
        if finding.check == "extra" and finding.action == "warn" and finding.remedy is None:
            continue  # the missing column that it replaces has named it
        if finding.check == "extra" and finding.message == f"{finding.subject} is not in the contract":
            key = (finding.action, " are not in the contract")
        elif finding.check == "missing" and finding.message == f"{finding.subject} is missing":
            key = (finding.action, " are missing")
        elif finding.action == "skipped" and " did not run: " in finding.message:
            key = (finding.action, "".join(finding.message.partition(" did not run: ")[1:]))
        groups.setdefault(key, []).append(finding)
    return [group[0] if len(group) == 1 else _joined(group, key) for key, group in groups.items()]


def _joined(group: Sequence[Finding], key: object) -> Finding:
    ending = str(key[1]) if isinstance(key, tuple) else ""
    names = [f.message.removesuffix(ending) if f.action == "skipped" else str(f.subject) for f in group]
    if all(name.endswith(of_one := f" of {group[0].subject}") for name in names):
        names, ending = [name.removesuffix(of_one) for name in names], of_one + ending
    remedy = group[0].remedy
    if group[0].check == "missing":
        remedy = f"If a column may be left out, give it `may_be_absent: true` in {group[0].position.file}."
    return replace(group[0], subject=None, message=listed(names, most=_NAMES) + ending, remedy=remedy)


def _examples(examples: Sequence[Example]) -> list[str]:
    places = [printable(e.place) if e.row is None else f"row {e.row:,}" + _within(e) for e in examples]
    if examples and all(example.value is None for example in examples):
        return [", ".join(places)] if any(example.row or example.key for example in examples) else []
    values = [printable(shortened(example.value or "(empty)", 100)) for example in examples]
    values = [value if value == value.strip() else f'"{value}"' for value in values]
    return [f"{place}: {value}" for place, value in zip(places, values, strict=True)]


def whom_to_ask(contract: Contract) -> str:
    """Every consumer is affected, since held rows are missing from every column."""
    affected = f" Affects {listed((c.name for c in contract.consumers), most=8)}." if contract.consumers else ""
    return f"Ask {addressed(contract.owner, contract.contact)}.{affected}"


def _summary(batches: Sequence[BatchReport], report: Report) -> str:
    counts = Counter(batch.verdict for batch in batches)
    parts = [f"{counts[verdict]:,} {_HEADINGS[verdict].lower()}" for verdict in reversed(VERDICTS) if counts[verdict]]
    checks = Counter(finding.check for finding in report.findings)
    files, late = checks["unknown_file"], checks["late"]
    unknown = f" {plural(files, 'file has', 'files have')} no contract." if files else ""
    unknown += f" {plural(late, 'delivery is', 'deliveries are')} late." if late else ""
    failed = " Some datasets could not be run." if report.errors else ""
    return f"{plural(len(batches), 'batch', 'batches')}: {', '.join(parts)}.{unknown}{failed}"


def _within(example: Example) -> str:
    details = [printable(example.part or ""), f"line {example.line:,}" if example.line else ""]
    return f" ({', '.join(filter(None, details))})" if any(details) else ""
