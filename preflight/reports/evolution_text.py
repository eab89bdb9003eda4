"""`lint`, `diff` and `impact` for a terminal."""

from collections.abc import Sequence

from preflight.evolution.diff.change import Change, bump_needed
from preflight.evolution.diff.report import ContractDiff, DiffReport
from preflight.evolution.impact import ImpactReport
from preflight.evolution.impact.readers import Reader
from preflight.evolution.lint import LintReport
from preflight.text import listed, plural, printable, shortened

_COMPATIBILITY = {
    (True, True): "is backward and forward compatible",
    (True, False): "is backward compatible, but not forward",
    (False, True): "is forward compatible, but not backward",
    (False, False): "is neither backward nor forward compatible",
}
_USES = {
    "named": "reads {}",
    "star": "takes {} with select *",
    "any": "may read {}",
    "rows": "its rows depend on {}",
    "unknown": "unknown for {}",
}


def render_lint(report: LintReport) -> str:
    """One `file:line` message a line, which editors can follow."""
    counts = [plural(len(report.errors), "error")] if report.errors else []
    counts += [plural(len(report.warnings), "warning")] if report.warnings else []
    counts.append(plural(len(report.contracts), "valid contract"))
    lines = [f"{'ERROR' if report.errors else report.verdict.upper()}  {', '.join(counts)}"]
    lines += [f"{position}: error: {message}" for position, message in report.errors]
    lines += [f"{w.position}: warning: {w.message.rstrip('.')}. {w.remedy}" for w in report.warnings]
    return "\n".join(map(printable, lines))


def render_diff(report: DiffReport) -> str:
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


def describe(change: Change) -> str:
    breaks = f"; breaks {listed(change.breaks)}" if change.breaks else ""
    return change.message + breaks + (", which change_policy allows" if breaks and change.allowed else "")


def summary(found: ContractDiff) -> str:
    if not (found.old and found.new):
        return "The contract is new." if found.new else "The contract is removed."
    if not found.changes:
        return "Only the version changed."
    return f"It needs a {bump_needed(found.changes)} version, and {_COMPATIBILITY[found.backward, found.forward]}."


def affected(found: ContractDiff) -> list[str]:
    owners = {consumer.name: consumer.owner for consumer in found.old.consumers} if found.old else {}
    names = [f"{name} ({owners[name]})" if owners[name] else name for name in found.consumers]
    return [f"Affects {listed(names)}."] if names else []


def _contract(found: ContractDiff) -> list[str]:
    lines = [f"{'BLOCKED' if found.refusals else 'PASS'}  {found.contract.dataset} {versions(found)}"]
    if not found.old:
        return lines
    lines += [""] * bool(found.changes)
    lines += [f"  {change.needs}  {change.label}  {describe(change)}  ({change.position})" for change in found.changes]
    lines += ["", "  " + " ".join([summary(found), *affected(found)])]
    if found.readers:
        lines += ["", *_reader_lines(found.readers, len(found.old.columns))]
    for refusal in found.refusals:
        lines += ["", f"  refused  {refusal.message}  ({refusal.position})"]
        numbered = len(refusal.steps) > 1
        lines += [f"           {f'{n}. ' if numbered else ''}{step}" for n, step in enumerate(refusal.steps, 1)]
    return lines


def render_impact(report: ImpactReport) -> str:
    contract, total = report.contract, len(report.contract.columns)
    name = contract.dataset if report.column is None else f"{contract.dataset}.{report.column}"
    count = plural(len(report.readers), "reader") if report.readers else "no reader found"
    lines = [f"{name}  {contract.version}  {count}" + (f", {len(report.unknown):,} unknown" if report.unknown else "")]
    if report.readers:
        lines += ["", *_reader_lines(report.readers, total)]
    if report.unknown:
        lines += ["", "  Unknown, so read them yourself:", *_reader_lines(report.unknown, total)]
    lines.append("")
    if report.column is None and report.unread:
        lines.append(f"  Nothing reads {listed(report.unread)}.")
    if report.column is None and report.unnamed:
        lines.append(
            f"  Nothing names {listed(report.unnamed)}, though a reader above may use {_them(report.unnamed)}."
        )
    lines.append(f"  {_searched(report)}")
    return "\n".join(map(printable, lines))


def _reader_lines(readers: Sequence[Reader], all_columns: int) -> list[str]:
    type_width, name_width = (min(40, max(len(getattr(r, key)) for r in readers)) for key in ("type", "name"))
    lines = []
    for reader in readers:
        lines.append(f"  {reader.type:{type_width}}  {reader.name:{name_width}}  {_uses(reader, all_columns)}")
        if reader.sql:
            lines.append(f"  {'':{type_width}}  {shortened(' '.join(reader.sql.split()), 200)}")
    return lines


def _uses(reader: Reader, all_columns: int) -> str:
    parts = []
    for use, phrase in _USES.items():
        if names := [name for name, own in reader.uses.items() if own == use]:
            what = "every column" if len(names) == all_columns > 1 else listed(names, most=8)
            parts.append(phrase.format(what) + (f": {reader.doubt}" if use == "unknown" else ""))
    facts = [f"through {listed(reader.through, most=3)}"] if reader.through else []
    facts += [plural(reader.calls, "call")] if reader.calls and reader.calls > 1 else []
    facts += [f"ask {reader.owner}"] if reader.owner else []
    return ("; ".join(parts) or "names no column") + (f" ({', '.join(facts)})" if facts else "")


def _them(names: Sequence[str]) -> str:
    return "it" if len(names) == 1 else "them"


def _searched(report: ImpactReport) -> str:
    queries = plural(report.searched_queries, "distinct query", "distinct queries")
    places = [
        "the contracts",
        *["the dbt manifest"] * report.searched_manifest,
        *[queries] * bool(report.searched_queries),
    ]
    options = ["--manifest"] * (not report.searched_manifest) + ["--query-log"] * (not report.searched_queries)
    return f"Searched {listed(places)}." + (f" Give {listed(options, 'or')} to search further." if options else "")
