"""A backtest, for a terminal."""

from collections.abc import Iterator, Sequence

from preflight.local.backtest_report import AS_WRITTEN, Backtest, RuleRecord
from preflight.text import listed, percent, plural, printable

_HOLDS = {
    AS_WRITTEN: "what the contract says",
    "permissive": "only what cannot be read",
    "row-level": "each row with a fault",
    "batch-level": "each batch with a fault",
    "strict, row-level": "also each row with a new column",
    "strict, batch-level": "also each batch with a new or respelled column",
}
_SCHEMA_CHECKS = ("missing", "extra", "respelled", "alias", "type_changed", "spelling")  # often many, so shown in brief


def render(backtest: Backtest) -> str:
    contract, batches = backtest.contract, backtest.batches
    total = sum(batch.total for batch in batches)
    costs = [
        (policy, f"{blocked:,}", f"{held:,}", f"{good:,}", _HOLDS[policy])
        for policy, blocked, held, good in backtest.policies
    ]
    lines = [
        f"BACKTEST  {contract.dataset} {contract.version}  {plural(len(batches), 'batch', 'batches')},"
        f" {plural(total, 'row')}",
        "",
        *_table(("policy", "batches blocked", "rows held", "good rows held", "holds"), costs),
        "",
        *_rules(backtest.rules, len(batches)),
    ]
    return "\n".join(lines)


def _rules(records: Sequence[RuleRecord], batches: int) -> Iterator[str]:
    on_rows = [record for record in records if record.worst_rows]
    on_rows.sort(key=lambda record: -(record.worst_rows or 0) / (record.worst_total or 1))
    if on_rows:
        heading = ("rule", "batches", "worst share", "tolerance", "would pass with", "worst batch")
        yield from _table(heading, [_row(record) for record in on_rows])
        yield ""
    on_batches = [record for record in records if record.batches_found and not record.worst_rows]
    for record in (record for record in on_batches if record.check not in _SCHEMA_CHECKS):
        found = f"{_label(record)} in {plural(record.batches_found, 'batch', 'batches')}"
        yield printable(f"  {found}. {record.worst_source}: {str(record.message).rstrip('.')}.")
    on_batches = [record for record in on_batches if record.check in _SCHEMA_CHECKS]
    for check in dict.fromkeys(record.check for record in on_batches):
        counts = [
            f"{record.subject or ''} in {plural(record.batches_found, 'batch', 'batches')}".strip()
            for record in on_batches
            if record.check == check
        ]
        yield printable(f"  {check}: {listed(counts, most=4)}.")
    for record in records:
        if record.batches_skipped:
            why = "" if record.batches_found else f": {str(record.message).rpartition('did not run: ')[2]}"
            yield printable(f"  {_label(record)} did not run in {record.batches_skipped:,} of {batches:,}{why}.")
    if kept := sum(not record.batches_found and not record.batches_skipped for record in records):
        yield f"  No batch broke the {plural(kept, 'other rule' if kept < len(records) else 'declared rule')}."
    elif not records:
        yield "  No batch has a finding."


def _row(record: RuleRecord) -> tuple[str, ...]:
    share = percent(record.worst_rows or 0, record.worst_total or 0)
    tolerances = (record.tolerance or "-", record.passing_tolerance or "-")
    return (_label(record), f"{record.batches_found:,}", share, *tolerances, str(record.worst_source))


def _label(record: RuleRecord) -> str:
    return record.check if record.subject is None else f"{record.check}:{record.subject}"


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first and the last column are words, and those between are figures."""
    cells = [[printable(cell) for cell in row] for row in (heading, *rows)]
    first, *between, _ = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *figures, last in cells:
        aligned = (figure.rjust(width) for figure, width in zip(figures, between, strict=True))
        yield "  " + "   ".join([name.ljust(first), *aligned, last])
