"""A draft contract, and its text. What is only suggested stands in comments that work once the # is gone."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from preflight.contract.consistency import rule_problems
from preflight.contract.parse import parse_contract
from preflight.errors import PreflightError
from preflight.interop.export.native import Keys, given
from preflight.interop.text import Generated, inline
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import parse_yaml, read_yaml
from preflight.parsing.problems import Problem
from preflight.project.reading import DEFAULTS
from preflight.text import printable

NO_OWNER = "your-team"
# The one suggestion that is in force, since it holds no row: it names a column that goes empty under the same header.
WATCHED = {"tolerance": "5%", "action": "warn"}


@dataclass
class DraftColumn:
    """`remark` explains the type."""

    keys: Keys
    suggestions: Keys = field(default_factory=dict)
    remark: str | None = None


@dataclass
class Draft:
    """`origin` ends the sentence "Drafted from …". `notes` name what could not be translated, or needs a look."""

    dataset: str
    origin: str
    columns: list[DraftColumn] = field(default_factory=list)
    keys: Keys = field(default_factory=dict)
    suggestions: Keys = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def written(self, owner: str | None, folder: Path) -> Generated:
        """A line that the parser would refuse, such as SQL of another dialect, is kept as a comment with the reason."""
        lines = self._lines(owner or self.keys.get("owner") or _default_owner(folder) or NO_OWNER)
        notes = list(self.notes)
        for line, message in _refused(lines).items():
            if lines[line - 1].startswith(("  - name:", "    type:", "columns:")):
                raise PreflightError(f"No contract can be drafted from {self.origin}: {message}")
            lines[line - 1] = re.sub("^ *", r"\g<0># ", lines[line - 1], count=1)
            notes.append(f"Not translated: {message}")
        heading = [f"Drafted from {self.origin}. To adopt a suggestion, remove its #.", *notes]
        return Generated("\n".join([*map(_comment, heading), *lines]) + "\n", tuple(notes))

    def refusal(self) -> str | None:
        """The first reason for which the parser would refuse it."""
        return next(iter(_refused(self._lines(NO_OWNER)).values()), None)

    def _lines(self, owner: str) -> list[str]:
        keys: Keys = {"dataset": self.dataset, "version": "1.0.0", "owner": owner}
        keys = keys | given(self.keys) | keys
        rules, lines = keys.pop("rules", []), list[str]()
        for key, value in keys.items():
            is_blank = (key, value) == ("owner", NO_OWNER)
            lines.append(_entry(key, value, "who answers for this data?" if is_blank else None))
        lines += (f"# {_entry(key, value)}" for key, value in self.suggestions.items())
        if "enforcement" not in keys:
            lines.append(f"# {_entry('enforcement', 'warn', 'a trial: reports everything, and holds nothing')}")
        lines += ["", "columns:", *(line for column in self.columns for line in _column_lines(column))]
        if rules:
            lines += ["", "rules:", *(f"  - {inline(rule)}" for rule in rules)]
        return lines


def dataset_name(text: str) -> str:
    """A file's, table's or class's name as a dataset's."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)
    return re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")


def short_form(value: Any, **options: Any) -> Any:
    """A rule as it is best written: its value alone, unless it has options."""
    return {"value": value} | given(options) if given(options) else value


def _refused(lines: list[str]) -> dict[int, str]:
    problems: list[Problem] = []
    contract = parse_contract(parse_yaml("\n".join(lines), "the draft", problems), [], problems)
    return {problem.position.line: problem.message for problem in (*problems, *rule_problems(contract))}


def _default_owner(folder: Path) -> str | None:
    for path in (folder / name for name in DEFAULTS if (folder / name).is_file()):
        return Fields(read_yaml(path, path.name, []), path.name, None, []).text("owner")
    return None


def _column_lines(column: DraftColumn) -> list[str]:
    entries = _block(given(column.keys), column.remark)
    entries += (
        _entry(key, value, "or true, if it is never empty") if value == WATCHED else f"# {_entry(key, value)}"
        for key, value in column.suggestions.items()
    )
    return [f"  - {entries[0]}", *(f"    {entry}" for entry in entries[1:])]


def _block(keys: Keys, remark: str | None = None) -> list[str]:
    """A field or an array's items take one line, unless they hold more."""
    lines = []
    for key, value in keys.items():
        if key == "fields":
            lines.append("fields:")
            for first, *rest in (_block(each) if _holds_more(each) else [inline(each)] for each in value):
                lines += [f"  - {first}", *(f"    {line}" for line in rest)]
        elif key == "items" and _holds_more(value):
            lines += ["items:", *(f"  {line}" for line in _block(value))]
        else:
            lines.append(_entry(key, value, remark if key == "type" else None))
    return lines


def _holds_more(keys: Keys) -> bool:
    return "fields" in keys or "items" in keys


def _entry(key: str, value: Any, remark: str | None = None) -> str:
    return f"{key}: {inline(value)}" + (f"  {_comment(remark)}" if remark else "")


def _comment(text: str) -> str:
    return f"# {printable(text)}"
