"""Findings with no text from the data in them, for a contract with a `sensitive` column.

What stays is decided by a finding's check, never by its words, so findings that were stored earlier are covered too.
The message of a check that is not listed here is replaced.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.text import listed, plural

_NEVER_QUOTE = frozenset((
    "respelled", "alias", "type_changed", "row_count", "empty", "resent", "duplicate", "history", "outdated",
    "no_files", "not_ready", "late", "held",
))  # fmt: skip
_REMEDY_MAY_QUOTE = ("type", "expect", "empty_only_when")  # a word for null, or an error that the SQL raised
_LEFT_OUT = "The details are left out, since they may quote personal data"
_OF_THE_FILE = "Compare the file with the contract's `read` options, or ask for it to be sent again."
_IN_THEIR_PLACE = {
    "unreadable": ("The file cannot be read whole", _OF_THE_FILE),
    "ambiguous": ("The batch can be read in two ways", _OF_THE_FILE),
    "spelling": ("Something about the file's layout or encoding had to be inferred", "Declare it under `read`."),
    "footer": ("The footer does not agree with the rows", "Ask for the file to be sent again."),
    "unstorable": ("The warehouse cannot store a value or a column", "Hold such rows with a rule, then replay."),
}
_OF_A_COLUMN = {"ambiguous": "has values that can be read in two ways", "spelling": "was read in a detected format"}


def shown(contract: Contract, findings: Collection[Finding]) -> tuple[Finding, ...]:
    """All of one batch's findings, as this contract lets them be shown."""
    return redacted(contract, findings) if contract.sensitive else tuple(findings)


def redacted(contract: Contract | None, findings: Collection[Finding]) -> tuple[Finding, ...]:
    """All of one batch's findings. `contract` is None where it is gone."""
    has_header = is_header_certain(contract, findings)
    return tuple(dict.fromkeys(redact(finding, has_header=has_header) for finding in findings))


def is_header_certain(contract: Contract | None, findings: Iterable[Finding]) -> bool:
    """Where a declared column is missing, the names that came may be a first row of data."""
    needs_one = contract is not None and not all(column.may_be_absent for column in contract.columns)
    return needs_one and all(finding.check != "missing" for finding in findings)


def quoting_nothing(contract: Contract, finding: Finding) -> Finding:
    """For a finding whose maker knows that it has no text from the data."""
    return replace(finding, is_redacted=True) if contract.sensitive else finding


def shown_reason(label: str, findings: Iterable[Finding]) -> str:
    """A held row's reason, given its batch's redacted findings."""
    return "extra" if label.startswith("extra:") and all(f.label != label for f in findings) else label


def redact(finding: Finding, *, has_header: bool = False) -> Finding:
    if finding.is_redacted:
        return finding
    if finding.check == "extra" and not has_header:
        finding = replace(finding, subject=None)
    message, remedy = _words(finding)
    if finding.examples:
        message += f"; see {listed(example.place for example in finding.examples)}"
    return replace(finding, message=message, remedy=remedy, examples=(), is_redacted=True)


def _words(finding: Finding) -> tuple[str, str | None]:
    check, subject, at = finding.check, finding.subject, f" at {finding.position}" if finding.position.file else ""
    if check == "missing":
        return (
            f"{subject} is missing",
            f"If it has a new name, add that to `aliases`{at}. Check that there is a header.",
        )
    if check == "extra" and subject is None:
        filled = f"; {plural(finding.rows, 'row has', 'rows have')} a value in it" if finding.rows else ""
        remedy = "Its name is left out, since the first row may be data. If so, set `read: {header: false}`."
        return f"A column is not in the contract{filled}", remedy
    if finding.rows is not None and check in _REMEDY_MAY_QUOTE:
        what = "the type, its `format` or `read`" if check == "type" else "the rule"
        return finding.message, finding.remedy and f"Have them fixed; or, if they are right, change {what}{at}."
    lacked_input = finding.action == "skipped" and check != "quality"  # A query is skipped for an error, too.
    if finding.rows is not None or lacked_input or check in _NEVER_QUOTE or check == "extra":
        return finding.message, finding.remedy
    if check in _OF_A_COLUMN and subject and at:
        return f"{subject} {_OF_A_COLUMN[check]}", finding.remedy
    outcome = "did not run" if finding.action == "skipped" else "is broken"
    message, remedy = _IN_THEIR_PLACE.get(check, (f"{finding.label} {outcome}", f"The rule is{at}." if at else ""))
    return f"{message}. {_LEFT_OUT}", remedy or None
