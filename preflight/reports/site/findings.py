"""A stored finding as the site shows it, and the commands that mend a batch."""

import shlex
from typing import NamedTuple

from preflight.checking.report import Finding
from preflight.contract.model import Contract
from preflight.warehouse.history import Entry
from preflight.wording import printable

# Checks whose own words may quote the data, and what the site says in their place.
_WITHOUT_VALUES = {
    "reconcile": "The totals of {subject} differ from those of the other dataset.",
    "unreadable": "The file cannot be read whole.",
    "ambiguous": "The file can be read in two ways.",
    "spelling": "{subject} is written in another ordinary spelling.",
}
_OF_SHAPE = ("missing", "extra", "respelled", "type_changed")


class Shown(NamedTuple):
    message: str
    remedy: str | None
    examples: tuple[str, ...] = ()


def shown(contract: Contract, entry: Entry, finding: Finding, show_values: bool) -> Shown:
    """A remedy is left out once the batch's rows have been released, discarded or replaced."""
    is_settled = finding.action in ("block", "quarantine") and not entry.held and entry.batch.rows_total > 0
    remedy = None if is_settled else finding.remedy
    if show_values:
        examples = (f"row {e.row}: {'empty' if e.value is None else printable(e.value)}" for e in finding.examples)
        return Shown(printable(finding.message), remedy, tuple(examples))
    if finding.check in _WITHOUT_VALUES and finding.action != "skipped":
        return Shown(_WITHOUT_VALUES[finding.check].format(subject=finding.subject), remedy)
    return Shown(printable(finding.message), remedy)


def commands(contract: Contract, entry: Entry) -> list[tuple[str, str]]:
    """Each with its purpose, in the order in which one would run them."""
    batch = entry.batch
    if batch.superseded_by:
        return []
    checks = {finding.check for finding in entry.findings if finding.action != "skipped"}
    name = shlex.quote(contract.major_name)
    narrowed = f"{name} --batch {shlex.quote(batch.batch_id)}"
    found = [("Look", f"preflight quarantine show {narrowed}")] if entry.held else []
    if batch.path and checks.intersection(_OF_SHAPE):
        found.append(("Update", f"preflight infer {shlex.quote(batch.path)} --update {name}"))
    if checks & {"shift", "max_shift"} and not batch.starts_baseline:
        found.append(("Accept", f"preflight quarantine replay {narrowed} --accept-shift"))
    elif entry.held:
        found.append(("Release", f"preflight quarantine replay {narrowed}"))
    if entry.held:
        found.append(("Replace", f"preflight load {name} CORRECTED_FILE --replaces {shlex.quote(batch.batch_id)}"))
    return found
