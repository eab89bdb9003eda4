"""GitHub Actions' workflow commands, which put each finding on its line of the contract."""

import os
from pathlib import Path

from preflight.project.reading import label_of
from preflight.reports.outline import Entry, Section, outline_of
from preflight.text import printable


def render(report: object) -> str:
    outline = outline_of(report)
    lines = [_plain(f"{outline.title}: {outline.verdict}")]
    for section in outline.sections:
        lines.append(_plain(" ".join([f"{section.verdict}: {section.title}.", *section.notes])))
        lines += [_annotation(entry, section) for entry in section.entries]
    return "\n".join(lines)


def _plain(text: str) -> str:
    """The runner obeys `::name` at the start of a line, where our own words stand, and `##[name]` anywhere."""
    return printable(text).replace("##[", "## [")


def _annotation(entry: Entry, section: Section) -> str:
    properties = {}
    if entry.position.file:
        checkout = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
        properties = {"file": label_of(section.root / entry.position.file, checkout), "line": str(entry.position.line)}
    properties["title"] = f"{section.title}: {entry.label} ({entry.word})"
    listing = ",".join(
        f"{key}={_data(text).replace(':', '%3A').replace(',', '%2C')}" for key, text in properties.items()
    )
    lines = [entry.message, *(f"{where}: {value}" for where, value in entry.examples), *entry.steps]
    return f"::{'warning' if entry.level == 'skipped' else entry.level} {listing}::{'%0A'.join(map(_data, lines))}"


def _data(text: str) -> str:
    return _plain(text).replace("%", "%25")
