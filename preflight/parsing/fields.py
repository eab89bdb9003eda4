"""Reads the keys of one YAML mapping, noting each problem and carrying on, so that all come at once."""

from collections.abc import Callable, Collection
from typing import TypeVar

from preflight.parsing.nodes import Entries, Items, Node, Scalar
from preflight.parsing.problems import Position, Problem
from preflight.text import closest, shortened, suggest

T = TypeVar("T")
Word = TypeVar("Word", bound=str)

_LIKELY_MEANT = {
    "not_null": "required",
    "enum": "allowed",
    "accepted_values": "allowed",
    "values": "allowed",
    "minimum": "min",
    "maximum": "max",
    "regex": "pattern",
    "data_type": "type",
    "fields": "columns",
    "name": "dataset",
}
_IN_THE_RULE = "It goes inside a rule, as in `min: {value: 1, tolerance: 1%, action: warn}`."
_ADVICE_ON_A_COLUMN = {
    "nullable": "For `nullable: false`, write `required: true`.",
    "primary_key": "It goes at the top, as in `primary_key: [id]`.",
    "tolerance": _IN_THE_RULE,
    "action": _IN_THE_RULE,
}


class Fields:
    def __init__(self, node: Node, what: str, keys: Collection[str] | None, problems: list[Problem]) -> None:
        """`what` names the mapping in messages. `keys` are those it may have; None allows any."""
        self.what = what
        self.problems = problems
        self.position = node.position
        self.is_mapping = isinstance(node, Entries)
        self.node = node if isinstance(node, Entries) else Entries({}, node.position, {})
        self._misspelt: set[str] = set()
        if not self.is_mapping:
            example = f", such as {{{next(iter(keys))}: …}}" if keys else ""
            self.complain(None, f"{what} must be keys with values{example}.")
        elif keys is not None:
            self._refuse_unknown(keys)

    def complain(self, key: str | None, message: str) -> None:
        self.problems.append(Problem(self.position_of(key), message))

    def position_of(self, key: str | None) -> Position:
        return self.node.key_positions.get(key, self.position) if key else self.position

    def get(self, key: str) -> Node | None:
        """The key's node; None where it is absent or left empty."""
        node = self.node.entries.get(key)
        return None if isinstance(node, Scalar) and node.is_null else node

    def need(self, key: str, example: str) -> bool:
        if self.get(key) is None and self.is_mapping and key not in self._misspelt:
            self.complain(key, f"{self.what} has no {key}. Add `{key}: {example}`.")
        return self.get(key) is not None

    def value(self, key: str, parse: Callable[[str], T]) -> T | None:
        node = self.get(key)
        return None if node is None else self.parsed(key, node, parse)

    def text(self, key: str) -> str | None:
        return self.value(key, str)

    def choice(self, key: str, words: Collection[Word]) -> Word | None:
        return self.value(key, lambda text: one_of(text, words))

    def items(self, key: str) -> list[Node]:
        """A list's items; a lone value counts as a list of one."""
        node = self.get(key)
        return [] if node is None else node.items if isinstance(node, Items) else [node]

    def values(self, key: str, parse: Callable[[str], T]) -> tuple[T, ...]:
        return tuple(value for node in self.items(key) if (value := self.parsed(key, node, parse)) is not None)

    def child(self, key: str, keys: Collection[str] | None) -> "Fields":
        """The mapping under a key; an empty one where the key is absent."""
        node = self.get(key)
        return Fields(Entries({}, self.position, {}) if node is None else node, key, keys, self.problems)

    def parsed(self, key: str, node: Node, parse: Callable[[str], T]) -> T | None:
        if not isinstance(node, Scalar):
            message = f"{key} must be one value. If it is text that starts with [ or {{, put it in quotes."
        elif "\0" in node.text:
            message = f"{key} has a NUL character, which SQL cannot hold. Remove it."
        else:
            try:
                return parse(node.text)
            except ValueError as error:
                message = f"{key}: {error}"
        self.problems.append(Problem(node.position, message))
        return None

    def _refuse_unknown(self, keys: Collection[str]) -> None:
        before = ""
        for key, node in self.node.entries.items():
            if key in keys:
                before = key
            elif self.node.inline and isinstance(node, Scalar) and node.is_null and not closest(key, list(keys)):
                if before != "type":  # a cut type has its own message
                    cut = f"the value of {before}" if before else "a value"
                    self.complain(key, f"inside {{…}} a comma cut {cut} before `{key}`. Put the value in quotes.")
            else:
                likely = _LIKELY_MEANT[key] if _LIKELY_MEANT.get(key) in keys else key
                self._misspelt.add(closest(likely, list(keys)) or "")
                advice = _ADVICE_ON_A_COLUMN.get(key) if self.what == "a column" else None
                self.complain(key, f"{shortened(key)} is not a key of {self.what}. {advice or suggest(likely, keys)}")


def one_of(text: str, words: Collection[Word]) -> Word:
    for word in words:
        if word == text.strip().lower():
            return word
    raise ValueError(f"{text} is not known here. {suggest(text, words)}")
