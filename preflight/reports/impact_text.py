"""`impact` for a terminal."""

from collections.abc import Sequence

from preflight.evolution.impact import ImpactReport
from preflight.evolution.impact.readers import Reader
from preflight.text import listed, plural, printable, shortened

_USES = {
    "named": "reads {}",
    "star": "takes {} with select *",
    "any": "may read {}",
    "rows": "its rows depend on {}",
    "unknown": "unknown for {}",
}


def render(report: ImpactReport) -> str:
    contract, total = report.contract, len(report.contract.columns)
    name = contract.dataset if report.column is None else f"{contract.dataset}.{report.column}"
    count = plural(len(report.readers), "reader") if report.readers else "no reader found"
    lines = [f"{name}  {contract.version}  {count}" + (f", {len(report.unknown):,} unknown" if report.unknown else "")]
    if report.readers:
        lines += ["", *reader_lines(report.readers, total)]
    if report.unknown:
        lines += ["", "  Unknown, so read them yourself:", *reader_lines(report.unknown, total)]
    lines.append("")
    if report.column is None and report.unread:
        lines.append(f"  Nothing reads {listed(report.unread)}.")
    if report.column is None and report.unnamed:
        lines.append(
            f"  Nothing names {listed(report.unnamed)}, though a reader above may use {_them(report.unnamed)}."
        )
    lines.append(f"  {_searched(report)}")
    return "\n".join(map(printable, lines))


def reader_lines(readers: Sequence[Reader], all_columns: int) -> list[str]:
    type_width, name_width = (min(40, max(len(getattr(r, key)) for r in readers)) for key in ("type", "name"))
    lines = []
    for reader in readers:
        lines.append(f"  {reader.type:{type_width}}  {reader.name:{name_width}}  {_told(reader, all_columns)}")
        if reader.sql:
            lines.append(f"  {'':{type_width}}  {shortened(' '.join(reader.sql.split()), 200)}")
    return lines


def _told(reader: Reader, all_columns: int) -> str:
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
