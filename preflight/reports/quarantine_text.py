"""The quarantine, for someone who was just woken: what is held, since when, why, whose it is, and what releases it."""

from collections.abc import Iterator

from preflight.text import addressed, duration, listed, plural, printable, shortened
from preflight.warehouse.dbt_tables import WHAT_TO_DO
from preflight.warehouse.erasing import Erasure
from preflight.warehouse.listing import HeldBatch, HeldRow, Listing, values_in

_REASONS_SHOWN = 5


def render_list(listing: Listing) -> str:
    return _page(listing, in_full=False)


def render_show(listing: Listing) -> str:
    return _page(listing, in_full=True)


def render_discard(listing: Listing) -> str:
    if not listing.batches:
        said = ["Nothing was changed.", *listing.notes] if listing.notes else []
        return "\n".join(map(printable, said)) or "Nothing is held there, so nothing was changed."
    lines = [_heading(each, listing.status) for each in listing.batches]
    if listing.status == "purged":
        lines.append(f"{_summary(listing)}. All of it is deleted for good.")
    else:
        lines.append(f"{_summary(listing)}. All of it stays as evidence, until --purge.")
    return "\n".join(map(printable, [*lines, *listing.notes]))


def render_erase(done: Erasure) -> str:
    removed = (plural(done.records, "record"), plural(done.versions, "stored version"), plural(done.files, "kept file"))
    lines = [f"Erased by {done.column} from what is stored of {done.dataset}: {listed(removed)}."]
    if done.batches_redacted:
        lines.append(
            f"Examples and quoted text left the findings of {plural(done.batches_redacted, 'batch', 'batches')}."
        )
    for copy in done.still_held:
        lines.append(f"NOT ERASED  The kept copy of {copy.source} is still held, and may have this person in it.")
        lines.append(f"  Replay it or give it up, and then erase again: {copy.discard}")
    lines.append(f"Left alone: {listed(done.tables)}, dbt's tables, and the files that were loaded or exported.")
    return "\n".join(map(printable, lines))


def _page(listing: Listing, *, in_full: bool) -> str:
    if not listing.batches and listing.notes:
        return "\n".join(map(printable, [*listing.notes, "No other rows were found."]))
    if not listing.batches:
        return "Nothing is in the quarantine." if listing.status == "all" else f"Nothing is {listing.status}."
    lines = [f"{_summary(listing)}."]
    for each in listing.batches:
        lines += ["", _heading(each, listing.status), *(f"  {line}".rstrip() for line in _body(each, listing, in_full))]
    lines += ["", *listing.notes] if listing.notes else []
    return "\n".join(map(printable, lines))


def _summary(listing: Listing) -> str:
    files = sum(each.held.has_file for each in listing.batches)
    counts = [plural(count, noun) for count, noun in ((listing.rows, "row"), (files, "unreadable file")) if count]
    status = "in the quarantine" if listing.status == "all" else listing.status
    return f"{listed(counts) or 'No rows'} {status}, from {plural(len(listing.batches), 'batch', 'batches')}"


def _heading(each: HeldBatch, status: str) -> str:
    batch = each.batch
    word = "BLOCKED" if status == "held" and batch.verdict == "block" else "KEPT" if status == "all" else status.upper()
    has_rows = each.held.rows or each.is_in_dbt
    amount = f"{each.held.rows:,} of {plural(batch.rows_total, 'row')}" if has_rows else "a copy of the file"
    return f"{word}  {batch.dataset} {batch.version}  {batch.source}  {amount}  batch {batch.batch_id}"


def _body(each: HeldBatch, listing: Listing, in_full: bool) -> Iterator[str]:
    held, since = each.held, each.batch.loaded_at
    ago = f", {duration(listing.now - since)} ago" if listing.now > since else ""
    yield f"since    {since:%Y-%m-%d %H:%M} UTC{ago}"
    for at, line in enumerate(_why(each, in_full)):
        yield f"{'why' if at == 0 else '':9}{line}"
    yield f"owner    {addressed(held.owner, each.contact)}" + (f", from {held.system}" if held.system else "")
    if each.records:
        yield ""
        for record in each.records:
            yield from _record(record, listing.status)
        if more := held.rows - len(each.records):
            yield f"and {plural(more, 'more row')}: raise --limit, or export them all"
        if each.hides_values:
            yield "The contract has a sensitive column. To see the values, add --show-values."
        yield ""
    if in_full and listing.status == "held" and (held.has_file or held.rows > len(each.records)):
        yield f"export   {each.commands['export']} --output {'copy' if held.has_file else 'held.csv'}"
    if listing.status == "held" and each.is_in_dbt:
        yield from [] if in_full else [f"look     {each.commands['show']}"]
        yield f"release  {WHAT_TO_DO}"
    elif listing.status == "held":
        yield f"give up  {each.commands['discard']}" if in_full else f"look     {each.commands['show']}"
        yield f"release  {each.commands['replay']}"


def _why(each: HeldBatch, in_full: bool) -> Iterator[str]:
    explained = {finding.label for finding in each.findings}
    lines = [(f"{finding.label}: {finding.message}", finding.remedy) for finding in each.findings]
    lines += [
        (f"{label}: {plural(rows, 'row')}", None)
        for label, rows in each.held.reasons.most_common()
        if label not in explained
    ]
    for line, remedy in lines if in_full else lines[:_REASONS_SHOWN]:
        yield line
        if in_full and remedy:
            yield f"  {remedy}"
    if not in_full and len(lines) > _REASONS_SHOWN:
        yield f"and {plural(len(lines) - _REASONS_SHOWN, 'more reason')}"


def _record(record: HeldRow, status: str) -> Iterator[str]:
    yield f"row {record.row}  {', '.join(record.reasons)}" + (f"  ({record.status})" if record.status != status else "")
    for heading, version in (("", record.record), ("edited to  ", record.edited)):
        if version is not None:
            values = values_in(version).items()
            cells = (f"{name}={'(empty)' if value is None else shortened(value, 200)}" for name, value in values)
            yield f"  {heading}{'  '.join(cells)}"
