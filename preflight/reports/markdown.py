"""Markdown for a pull request's comment or a job's summary."""

import re

from preflight.reports.outline import Annotation, Section, outline_of
from preflight.text import plural, printable, shortened

MOST_CHARACTERS = 60_000  # GitHub refuses a comment of more than 65,536
_LONGEST_TEXT = 2000

# A word that no renderer takes for markup, a link, a mention, an emoji or a formula.
_HARMLESS = re.compile(r"""[("']*(?!www\.)[^\W_]+(?:[-_.,/'=]?[^\W_]+)*+[%)"'.,;:?!]*|[-+=/→…]""", re.IGNORECASE)
_CODE_OR_WORD = re.compile(r"(?<!\S)`([^`]+)`([.,;:)]*)(?!\S)|\S+")


def render(report: object) -> str:
    outline = outline_of(report)
    lines = [f"## {outline.title}: {outline.verdict}"]
    # What fails comes first, so that it is never the part that is cut.
    for section in sorted(
        outline.sections, key=lambda section: not any(e.severity == "error" for e in section.annotations)
    ):
        lines += _section(section)
    room = MOST_CHARACTERS
    for index, line in enumerate(lines):
        if (room := room - len(line) - 1) < 0:
            rest = f"{plural(len(lines) - index, 'more line')} did not fit. `--format json` has everything."
            return "\n".join([*lines[:index], "", rest])
    return "\n".join(lines)


def _section(section: Section) -> list[str]:
    lines = ["", f"### {section.verdict}: {_text(section.title)}"]
    if section.annotations:
        annotations = sorted(section.annotations, key=lambda item: item.severity != "error")
        lines += ["", *(line for item in annotations for line in _bullet(item))]
    return lines + (["", _text(" ".join(section.notes))] if section.notes else [])


def _bullet(item: Annotation) -> list[str]:
    at = f" ({_code(str(item.position))})" if item.position.file else ""
    about = f"{_code(item.subject)}: " if item.subject else ""
    lines = [f"- **{item.action}** {about}{_text(item.message)}{at}"]
    if item.examples:
        lines.append("  - " + ", ".join(f"{where}: {_code(value)}" for where, value in item.examples))
    marks = [f"{number}." for number in range(1, len(item.steps) + 1)] if len(item.steps) > 1 else ["-"]
    return lines + [f"  {mark} {_text(step)}" for mark, step in zip(marks, item.steps, strict=False)]


def _text(text: str) -> str:
    """Any word that could be more than text goes in a code span: a backslash would not stop a mention or a link."""

    def safe(found: re.Match[str]) -> str:
        if found[1]:
            return _code(found[1]) + found[2]
        if _HARMLESS.fullmatch(found[0]):
            return found[0]
        word = found[0].rstrip(".,;:") or found[0]
        return _code(word) + found[0][len(word) :]

    return _CODE_OR_WORD.sub(safe, printable(shortened(text, _LONGEST_TEXT)))


def _code(text: str) -> str:
    text = printable(shortened(text, _LONGEST_TEXT))
    if not text.strip():
        return "(empty)"
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"
