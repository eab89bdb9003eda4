"""JUnit XML: a suite for each batch or contract, and a case for each finding. A case fails only if the command does."""

from collections import Counter
from xml.etree import ElementTree

from preflight.reports.outline import Entry, Section, outline_of
from preflight.text import printable

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: object) -> str:
    outline = outline_of(report)
    suites = ElementTree.Element("testsuites", name=outline.title)
    suites.extend([_suite(section) for section in outline.sections])
    for element in (suites, *suites):
        element.attrib |= {name: str(len(list(element.iter(tag)))) for name, tag in _COUNTED.items()}
    ElementTree.indent(suites)
    # ASCII with character references is the same in every terminal's encoding.
    xml = ElementTree.tostring(suites, encoding="unicode").encode("ascii", "xmlcharrefreplace").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}'


def _suite(section: Section) -> ElementTree.Element:
    title = printable(section.title)
    suite = ElementTree.Element("testsuite", name=title)
    if not any(entry.level == "error" for entry in section.entries):
        ElementTree.SubElement(suite, "testcase", classname=title, name="verdict")
    seen: Counter[str] = Counter()
    for entry in section.entries:
        seen[entry.label] += 1  # CI servers keep only one of two cases with the same name
        name = entry.label if seen[entry.label] == 1 else f"{entry.label} ({seen[entry.label]})"
        _fill(ElementTree.SubElement(suite, "testcase", classname=title, name=printable(name)), entry)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(printable, [section.verdict, *section.notes]))
    return suite


def _fill(case: ElementTree.Element, entry: Entry) -> None:
    if entry.position.file:
        case.attrib |= {"file": printable(entry.position.file), "line": str(entry.position.line)}
    if entry.level == "error":
        tag = "error" if entry.word == "error" else "failure"
        outcome = ElementTree.SubElement(case, tag, message=printable(entry.message), type=entry.word)
    elif entry.level == "skipped":
        outcome = ElementTree.SubElement(case, "skipped", message=printable(entry.message))
    else:
        outcome = ElementTree.SubElement(case, "system-out")
    lines = [f"{entry.word}: {entry.message}", *(f"{where}: {value}" for where, value in entry.examples), *entry.steps]
    outcome.text = "\n".join(map(printable, lines))
