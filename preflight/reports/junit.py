"""JUnit XML: a suite for each batch or contract, and a case for each finding. A case fails only if the command does."""

from collections import Counter
from xml.etree import ElementTree

from preflight.reports.outline import Annotation, Section, outline_of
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
    if not any(item.severity == "error" for item in section.annotations):
        ElementTree.SubElement(suite, "testcase", classname=title, name="verdict")
    seen: Counter[str] = Counter()
    for item in section.annotations:
        seen[item.label] += 1  # CI servers keep only one of two cases with the same name
        name = item.label if seen[item.label] == 1 else f"{item.label} ({seen[item.label]})"
        _fill(ElementTree.SubElement(suite, "testcase", classname=title, name=printable(name)), item)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(printable, [section.verdict, *section.notes]))
    return suite


def _fill(case: ElementTree.Element, item: Annotation) -> None:
    if item.position.file:
        case.attrib |= {"file": printable(item.position.file), "line": str(item.position.line)}
    if item.severity == "error":
        tag = "error" if item.action == "error" else "failure"
        outcome = ElementTree.SubElement(case, tag, message=printable(item.message), type=item.action)
    elif item.severity == "skipped":
        outcome = ElementTree.SubElement(case, "skipped", message=printable(item.message))
    else:
        outcome = ElementTree.SubElement(case, "system-out")
    lines = [f"{item.action}: {item.message}", *(f"{where}: {value}" for where, value in item.examples), *item.steps]
    outcome.text = "\n".join(map(printable, lines))
