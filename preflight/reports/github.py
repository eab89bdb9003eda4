"""GitHub Actions' workflow commands, which put each finding on its line of the contract."""

import os
from pathlib import Path

from preflight.project.reading import label_of
from preflight.reports.outline import Annotation, Section, outline_of
from preflight.text import printable


def render(report: object) -> str:
    outline = outline_of(report)
    lines = [_plain(f"{outline.title}: {outline.verdict}")]
    for section in outline.sections:
        lines.append(_plain(" ".join([f"{section.verdict}: {section.title}.", *section.notes])))
        lines += [_annotation(item, section) for item in section.annotations]
    return "\n".join(lines)


def _plain(text: str) -> str:
    """The runner obeys `::name` at the start of a line, where our own words stand, and `##[name]` anywhere."""
    return printable(text).replace("##[", "## [")


def _annotation(item: Annotation, section: Section) -> str:
    properties = {}
    if item.position.file:
        checkout = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
        properties = {"file": label_of(section.root / item.position.file, checkout), "line": str(item.position.line)}
    properties["title"] = f"{section.title}: {item.label} ({item.action})"
    listing = ",".join(
        f"{key}={_data(text).replace(':', '%3A').replace(',', '%2C')}" for key, text in properties.items()
    )
    lines = [item.message, *(f"{where}: {value}" for where, value in item.examples), *item.steps]
    return f"::{'warning' if item.severity == 'skipped' else item.severity} {listing}::{'%0A'.join(map(_data, lines))}"


def _data(text: str) -> str:
    return _plain(text).replace("%", "%25")
