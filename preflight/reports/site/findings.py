"""A stored finding as the site shows it, and the commands that fix a batch."""

import shlex
from typing import NamedTuple

from preflight.findings import Finding
from preflight.local.history import unflagged
from preflight.reports.site.datasets import DatasetPage
from preflight.text import printable
from preflight.warehouse.dbt_tables import is_in_dbt
from preflight.warehouse.history import Entry

# The words of any other check may quote the data, as those on an unreadable file do.
_NEVER_QUOTE_DATA = frozenset((
    "missing", "extra", "respelled", "alias", "type_changed", "type", "malformed", "alias_conflict", "overlap",
    "row_count", "freshness", "shift", "max_shift", "empty", "resent", "quarantine_limit",
))  # fmt: skip
_IN_THEIR_PLACE = {
    "reconcile": "The totals differ from those of the other dataset",
    "unreadable": "The file cannot be read whole",
    "ambiguous": "It can be read in two ways",
    "spelling": "It is written in another format",
}
_SCHEMA_CHECKS = ("missing", "extra", "respelled", "type_changed")


class Shown(NamedTuple):
    message: str
    remedy: str | None
    examples: tuple[str, ...] = ()


def shown(entry: Entry, finding: Finding, show_values: bool) -> Shown:
    """A remedy is left out once the batch's rows have been released, discarded or replaced."""
    is_settled = finding.action in ("block", "quarantine") and not entry.held and entry.batch.rows_total > 0
    remedy = None if is_settled else finding.remedy
    if show_values:
        examples = (f"row {e.row}: {'empty' if e.value is None else printable(e.value)}" for e in finding.examples)
        return Shown(printable(finding.message), remedy, tuple(examples))
    counts_rows = finding.rows is not None
    # A skipped rule says only what it lacked, but a `quality` query fails with an error that may quote a value.
    lacked_input = finding.action == "skipped" and finding.check != "quality"
    if finding.is_redacted or counts_rows or lacked_input or finding.check in _NEVER_QUOTE_DATA:
        return Shown(printable(finding.message), remedy)
    words = _IN_THEIR_PLACE.get(finding.check, "It did not run" if finding.action == "skipped" else "It is broken")
    return Shown(words, "The details may quote the data. `preflight report --show-values` shows them.")


def commands(dataset: DatasetPage, entry: Entry) -> list[tuple[str, str]]:
    """Each with its purpose, in the order in which one would run them."""
    batch, there = entry.batch, dataset.warehouse_options
    if batch.superseded_by:
        return []
    checks = {finding.check for finding in entry.findings if finding.action != "skipped"}
    has_shifted = unflagged(entry.profile, entry.findings) != entry.profile and not batch.starts_baseline
    is_blocked = batch.verdict == "block"
    name, path = dataset.contract.major_name, shlex.quote(batch.path or "")
    held = f"{name} --batch {batch.batch_id}{there}"
    if is_in_dbt(batch.batch_id):
        look = [("Look", f"preflight quarantine show {name} --batch {shlex.quote(batch.batch_id)}{there}")]
        return [*look, ("Once the source is fixed", "dbt build")] if entry.held or is_blocked else []
    offers = [
        (entry.held, "Look", f"quarantine show {held}"),
        (batch.path and checks.intersection(_SCHEMA_CHECKS), "Update", f"infer {path} --update {name}"),
        (has_shifted and is_blocked, "Accept", f"quarantine replay {held} --accept-shift"),
        (has_shifted and not is_blocked and batch.path, "Accept", f"load {name} {path}{there} --accept-shift"),
        (entry.held and not (has_shifted and is_blocked), "Release", f"quarantine replay {held}"),
        (entry.held or has_shifted, "Replace", f"load {name} CORRECTED_FILE --replaces {batch.batch_id}{there}"),
    ]
    return [(purpose, f"preflight {command}") for applies, purpose, command in offers if applies]
