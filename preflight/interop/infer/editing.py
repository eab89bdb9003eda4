"""Changes a YAML file in place: only the text of what changes is touched, so comments and order stay."""

import re
from typing import Any

import yaml

from preflight.interop.text import block, inline

Place = tuple[str | int, ...]


class CannotEdit(Exception):
    """The place is written in a way that a change to its text would spread, such as through a YAML alias."""


class Editor:
    """A path is the keys and list positions that lead from the root to a node."""

    def __init__(self, text: str) -> None:
        self._mark, self._newline = "\ufeff" * text.startswith("\ufeff"), "\r\n" if "\r\n" in text else "\n"
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n") + "\n"
        self._composed: tuple[str, yaml.Node | None] = ("", None)

    @property
    def result(self) -> str:
        """The text, with the file's own line ends and byte order mark."""
        return self._mark + self.text.replace("\n", self._newline)

    def find(self, path: Place) -> yaml.Node | None:
        if self._composed[0] != self.text:
            self._composed = (self.text, yaml.compose(self.text, Loader=yaml.SafeLoader))
        node = self._composed[1]
        for step in path:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                node = node.value[step]
            elif isinstance(node, yaml.MappingNode):
                node = next((value for key, value in node.value if key.value == step), None)
            else:
                return None
        return node

    def index_of(self, path: Place, key: str, text: str) -> int | None:
        """The position of the list's first mapping whose `key` is this text."""
        items = self.find(path)
        count = len(items.value) if isinstance(items, yaml.SequenceNode) else 0
        return next((i for i in range(count) if getattr(self.find((*path, i, key)), "value", None) == text), None)

    def put(self, path: Place, value: Any) -> None:
        """Give the last key of the path this value, in its place if it is there and else at the end."""
        mapping, key = self._own(path[:-1]), path[-1]
        for key_node, node in mapping.value:
            if key_node.value == key:
                after_key = self.text.index(":", key_node.end_mark.index) + 1
                start = after_key + len(self.text[after_key:]) - len(self.text[after_key:].lstrip(" "))
                on_its_line = node.start_mark.line <= key_node.start_mark.line and start > after_key
                return self._replace(
                    start if on_its_line else after_key,
                    self._end(node, after_key),
                    " " * (not on_its_line) + inline(value),
                )
        if not mapping.value:
            return self._replace(mapping.start_mark.index, mapping.end_mark.index, inline({key: value}))
        return self._extend(mapping, f"{key}: {inline(value)}", mapping.value[0][0].start_mark.column)

    def append(self, path: Place, value: Any, remark: str | None = None) -> None:
        """Add an item to a list, in the style of its last one. A lone value becomes a list, and so does none."""
        node = self.find(path)
        if not isinstance(node, yaml.SequenceNode) or not node.value:
            lone = [] if node is None or not node.value else [yaml.load(yaml.serialize(node), Loader=yaml.BaseLoader)]
            return self.put(path, [*lone, value])
        items = self._own(path)
        if items.flow_style:
            return self._extend(items, inline(value), 0)
        is_block = isinstance(value, dict) and not getattr(items.value[-1], "flow_style", True)
        lines = block([value]).splitlines() if is_block else [f"- {inline(value)}"]
        lines[-1] += f"  # {remark}" if remark else ""
        column = self._dash(items, 0) - self._line_start(self._dash(items, 0))
        return self._extend(items, ("\n" + " " * column).join(lines), column)

    def remove(self, path: Place) -> None:
        """Take out one of a list's several items, or one of a mapping's keys after its first."""
        parent = self._own(path[:-1])
        if isinstance(parent, yaml.SequenceNode):
            index = int(path[-1])
            first = last = self._own(path)
        else:
            index, (first, last) = next((i, pair) for i, pair in enumerate(parent.value) if pair[0].value == path[-1])
        start, end = first.start_mark.index, self._end(last, first.start_mark.index)
        if parent.flow_style:
            if index:
                return self._replace(self.text.rindex(",", 0, start), end, "")
            return self._replace(start, end + len(re.findall(r"^\s*,? *", self.text[end:])[0]), "")
        if isinstance(parent, yaml.SequenceNode):
            start = self._dash(parent, index)
        column = start - self._line_start(start)
        if self.text[start - column : start].strip():
            raise CannotEdit
        return self._replace(start - column, self._after_block(end, column), "")

    def _own(self, path: Place) -> Any:
        """The list or mapping at a path, which must be written there and not reached through an alias."""
        node, parent = self.find(path), self.find(path[:-1])
        if not isinstance(node, yaml.CollectionNode) or parent is None or self.text[node.start_mark.index] == "&":
            raise CannotEdit
        return node

    def _extend(self, node: yaml.CollectionNode, entry: str, column: int) -> None:
        end = self._last_end(node)
        if node.flow_style:
            self._replace(end, end, f", {entry}")
        else:
            end = self._after_block(end, column - isinstance(node, yaml.MappingNode))
            self._replace(end, end, f"{' ' * column}{entry}\n")

    def _last_end(self, node: yaml.CollectionNode) -> int:
        if isinstance(node, yaml.MappingNode):
            return self._end(node.value[-1][1], node.value[-1][0].end_mark.index)
        return self._end(node.value[-1], self._end(node.value[-2], 0) if node.value[1:] else node.start_mark.index)

    def _end(self, node: yaml.Node, after: int) -> int:
        """Where the node's own text ends. An alias has the marks of its anchor, which lie before `after`."""
        if node.start_mark.index < after and (alias := re.compile(r"\*[\w-]+").search(self.text, after)):
            return alias.end()
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            return self._last_end(node)
        return len(self.text[: node.end_mark.index].rstrip())

    def _after_block(self, end: int, column: int) -> int:
        """The start of the next line, past the comments that are indented deeper than `column`."""
        rest = re.compile(rf"[^\n]*\n(?: {{{column + 1},}}#[^\n]*\n)*" if column >= 0 else r"[^\n]*\n")
        return next(rest.finditer(self.text, end)).end()

    def _dash(self, items: yaml.SequenceNode, index: int) -> int:
        after = self._end(items.value[index - 1], 0) if index else self._line_start(items.start_mark.index)
        return next(re.compile(r"^ *-", re.MULTILINE).finditer(self.text, after)).end() - 1

    def _line_start(self, index: int) -> int:
        return self.text.rfind("\n", 0, index) + 1

    def _replace(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
