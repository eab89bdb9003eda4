"""YAML as a tree of text with positions. No scalar is interpreted: `NO`, `010` and `1.10` stay as typed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from preflight.files import decode
from preflight.parsing.problems import ContractError, Position, Problem
from preflight.text import shortened

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 40
MAX_NODES = 500_000  # with YAML aliases written out
_CHARACTERS_IN_A_NODE = 64  # long text counts as many, so that aliases cannot multiply it

_TOO_DEEP = f"nests more than {MAX_DEPTH} levels deep, the limit. Flatten it."
_RETYPE = "The line has a no-break or other special space, as text copied from a web page does. Type a plain one."
_ODD_SPACE = "[\u00a0\u2000-\u200b\u202f\u3000]"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Scalar(NamedTuple):
    text: str
    position: Position
    quoted: bool = False

    @property
    def is_null(self) -> bool:
        return not self.quoted and self.text in ("", "~", "null", "Null", "NULL")


class Items(NamedTuple):
    items: list["Node"]
    position: Position


class Entries(NamedTuple):
    entries: dict[str, "Node"]
    position: Position
    key_positions: dict[str, Position]
    inline: bool = False  # written as {…}, where a comma ends a value


Node = Scalar | Items | Entries


def plain(node: Node) -> Any:
    """The node as dicts, lists and strings."""
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Items):
        return [plain(item) for item in node.items]
    return {key: plain(value) for key, value in node.entries.items()}


def read_yaml(path: Path, label: str, problems: list[Problem]) -> Node:
    """Read one YAML file; `label` names it in positions. Repeated keys go to `problems`; worse faults raise."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ContractError.at(Position(label), f"cannot be read: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise ContractError.at(Position(label), f"is over {MAX_BYTES >> 20} MiB, the limit for a contract. Split it.")
    return parse_yaml(decode(content), label, problems)


def parse_yaml(text: str, label: str, problems: list[Problem]) -> Node:
    try:
        return _Composer(yaml.parse(text, Loader=_LOADER), label, problems).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        if error.context_mark and ("flow" in (error.context or "") or "scanning" in (error.context or "")):
            mark = error.context_mark
        lines = text.splitlines() or [""]
        line = min(mark.line if mark else 0, len(lines) - 1)
        if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may give up first
            raise ContractError.at(Position(label, line + 1), _TOO_DEEP) from error
        # A key whose colon has no plain space after it is found out only on the next line.
        line -= bool(line and re.search(f":{_ODD_SPACE}", lines[line - 1]))
        message = f"is not valid YAML: {error.problem}. {_syntax_remedy(lines[line])}"
        raise ContractError.at(Position(label, line + 1), message) from error
    except (yaml.YAMLError, UnicodeError) as error:
        message = "holds a character that YAML does not allow. Is it a text file? Save it as UTF-8."
        raise ContractError.at(Position(label), message) from error


def _syntax_remedy(line: str) -> str:
    if "\t" in line:
        return "Indent with spaces, not tabs."
    if line.lstrip().startswith("```"):
        return "Remove the ``` lines, which are Markdown's."
    if re.search(_ODD_SPACE, line):
        return _RETYPE
    return "Check the indentation, and put quotes round a value that has any of : # [ ] { } , * % in it."


class _Composer:
    """Builds the tree from parser events, so that depth and alias expansion are bounded as they grow."""

    def __init__(self, events: Iterator[Any], label: str, problems: list[Problem]) -> None:
        self.events = events
        self.label = label
        self.problems = problems
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.size = 0
        self.deepest = 0

    def document(self) -> Node:
        roots = [self._node(next(self.events), 0) for e in self.events if isinstance(e, yaml.DocumentStartEvent)]
        roots = [root for root in roots if not (isinstance(root, Scalar) and root.is_null)]
        if len(roots) > 1:
            raise ContractError.at(roots[1].position, "starts a second YAML document. Give each contract its own file.")
        return roots[0] if roots else Entries({}, Position(self.label), {})

    def _node(self, event: Any, depth: int) -> Node:
        position = Position(self.label, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise ContractError.at(position, f"*{event.anchor} names no anchor. If it is text, put it in quotes.")
            node, size, height = self.anchors[event.anchor]
            self._grow(size, depth + height, position)
            return node
        size_before, deepest_before, self.deepest = self.size, self.deepest, 0
        self._grow(1 + len(getattr(event, "value", "")) // _CHARACTERS_IN_A_NODE, depth, position)
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):  # YAML would drop it from the value
            message = f"YAML takes {shortened(event.tag)} for a tag. If it is text, put the value in quotes."
            self.problems.append(Problem(position, message))
        if isinstance(event, yaml.ScalarEvent):
            node = Scalar(event.value, position, bool(event.style) or event.tag == "tag:yaml.org,2002:str")
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Items(list(self._children(yaml.SequenceEndEvent, depth)), position)
        else:
            node = self._mapping(position, bool(event.flow_style), depth)
        if event.anchor:
            self.anchors[event.anchor] = (node, self.size - size_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return node

    def _grow(self, size: int, depth: int, position: Position) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise ContractError.at(position, _TOO_DEEP)
        if self.size > MAX_NODES:
            message = f"has over {MAX_NODES:,} values with its YAML aliases written out, the limit. Use fewer aliases."
            raise ContractError.at(position, message)

    def _children(self, end: type, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.events), end):
            yield self._node(event, depth + 1)

    def _mapping(self, position: Position, inline: bool, depth: int) -> Entries:
        own = Entries({}, position, {}, inline)
        merged: list[Node] = []
        children = self._children(yaml.MappingEndEvent, depth)
        for key in children:
            value = next(children)
            if not isinstance(key, Scalar):
                message = "has a list or {…} where a key belongs. If it is text, put it in quotes."
                self.problems.append(Problem(key.position, message))
            elif not key.quoted and not key.text.isascii() and re.match(_ODD_SPACE, key.text):
                raise ContractError.at(key.position, f"is not indented with spaces. {_RETYPE}")
            elif key.text == "<<" and not key.quoted:
                merged += value.items if isinstance(value, Items) else [value]
            elif first := own.key_positions.get(key.text):
                self.problems.append(Problem(key.position, f"{key.text} is also given at line {first.line}. Keep one."))
            else:
                own.entries[key.text], own.key_positions[key.text] = value, key.position
        for base in merged:
            if not isinstance(base, Entries):
                raise ContractError.at(base.position, "`<<` merges only mappings.")
            for name, value in base.entries.items():
                own.entries.setdefault(name, value)
                own.key_positions.setdefault(name, base.key_positions[name])
        return own
