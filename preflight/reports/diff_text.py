"""`diff` for a terminal."""

from preflight.evolution.diff.change import Change, level_needed
from preflight.evolution.diff.report import ContractDiff, DiffReport
from preflight.reports.impact_text import reader_lines
from preflight.text import listed, plural, printable

_COMPATIBILITY = {
    (True, True): "is backward and forward compatible",
    (True, False): "is backward compatible, but not forward",
    (False, True): "is forward compatible, but not backward",
    (False, False): "is neither backward nor forward compatible",
}


def render(report: DiffReport) -> str:
    blocks = [_contract(found) for found in report.contracts if found.is_news]
    if report.errors:
        blocks.insert(0, ["ERROR  these contracts could not be compared", *map(str, report.errors)])
    if unchanged := sum(not found.is_news for found in report.contracts):
        blocks.append([f"PASS  {plural(unchanged, 'contract')} unchanged"])
    blocks += [[note] for note in report.notes]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks)


def versions(found: ContractDiff) -> str:
    if found.old and found.new:
        return f"{found.old.version} -> {found.new.version}"
    return f"{found.contract.version} ({'new' if found.new else 'removed'})"


def told(change: Change) -> str:
    breaks = f"; breaks {listed(change.breaks)}" if change.breaks else ""
    return change.message + breaks + (", which change_policy allows" if breaks and change.allowed else "")


def summary(found: ContractDiff) -> str:
    if not (found.old and found.new):
        return "The contract is new." if found.new else "The contract is removed."
    if not found.changes:
        return "Only the version changed."
    return f"It needs a {level_needed(found.changes)} version, and {_COMPATIBILITY[found.backward, found.forward]}."


def affected(found: ContractDiff) -> list[str]:
    owners = {consumer.name: consumer.owner for consumer in found.old.consumers} if found.old else {}
    names = [f"{name} ({owners[name]})" if owners[name] else name for name in found.consumers]
    return [f"Affects {listed(names)}."] if names else []


def _contract(found: ContractDiff) -> list[str]:
    lines = [f"{'BLOCKED' if found.refusals else 'PASS'}  {found.contract.dataset} {versions(found)}"]
    if not found.old:
        return lines
    lines += [""] * bool(found.changes)
    lines += [f"  {change.needs}  {change.label}  {told(change)}  ({change.position})" for change in found.changes]
    lines += ["", "  " + " ".join([summary(found), *affected(found)])]
    if found.readers:
        lines += ["", *reader_lines(found.readers, len(found.old.columns))]
    for refusal in found.refusals:
        lines += ["", f"  refused  {refusal.message}  ({refusal.position})"]
        numbered = len(refusal.steps) > 1
        lines += [f"           {f'{n}. ' if numbered else ''}{step}" for n, step in enumerate(refusal.steps, 1)]
    return lines
