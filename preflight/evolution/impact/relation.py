"""What column lineage knows about a table or a query's result."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Origins = frozenset[str]  # the dataset's columns that something is computed from
NONE: Origins = frozenset()


def joined(origins: Iterable[Origins]) -> Origins:
    return NONE.union(*origins)


class Relation(NamedTuple):
    """Names are in lower case."""

    columns: tuple[tuple[str, Origins], ...] = ()
    rest: Origins | None = None  # the origins of any column that is not listed; None if all are listed
    rows: Origins = NONE  # what decides which rows there are: filters, joins and grouping

    @property
    def values(self) -> Origins:
        return joined(origins for _, origins in self.columns) | (self.rest or NONE)

    def find(self, name: str) -> Origins | None:
        found = [origins for own, origins in self.columns if own == name]
        return joined(found) if found else None

    def renamed(self, names: Sequence[str]) -> "Relation":
        """As under `alias(a, b)`, which goes by position."""
        if not names:
            return self
        if self.rest is not None or len(names) > len(self.columns):
            return self.blurred()
        given = tuple((name.lower(), origins) for name, (_, origins) in zip(names, self.columns, strict=False))
        return self._replace(columns=given + self.columns[len(names) :])

    def blurred(self) -> "Relation":
        """After something that lineage cannot follow: any column may come from any."""
        return Relation((), self.values, self.rows)

    def stacked_on(self, other: "Relation", by_name: bool) -> "Relation":
        rows = self.rows | other.rows
        if by_name:
            is_closed = self.rest is None and other.rest is None
            rest = None if is_closed else (self.rest or NONE) | (other.rest or NONE)
            return Relation(self.columns + other.columns, rest, rows)
        if self.rest is None and other.rest is None and len(self.columns) == len(other.columns):
            pairs = zip(self.columns, other.columns, strict=True)
            return Relation(tuple((name, own | more) for (name, own), (_, more) in pairs), None, rows)
        columns = tuple((name, own | other.values) for name, own in self.columns)
        return Relation(columns, None if self.rest is None else self.rest | other.values, rows)


UNKNOWN = Relation(rest=NONE)


class Catalog:
    """The tables that hold some of the dataset. A part of a name that either side leaves out matches any.

    A function that reads the dataset is in it as the table of its result.
    """

    def __init__(self) -> None:
        self.tables: dict[str, list[tuple[str, str, Relation]]] = {}
        self.functions: set[str] = set()

    def add(self, database: str | None, schema: str | None, name: str, relation: Relation) -> None:
        self.tables.setdefault(name.lower(), []).append(((database or "").lower(), (schema or "").lower(), relation))

    def find(self, database: str, schema: str, name: str) -> Relation:
        asked = (database.lower(), schema.lower())
        matches = [
            relation
            for *own, relation in self.tables.get(name.lower(), [])
            if all(not part or not given or part == given for part, given in zip(own, asked, strict=True))
        ]
        found, *others = list(dict.fromkeys(matches)) or [UNKNOWN]
        for other in others:
            found = found.stacked_on(other, by_name=True)
        return found

    def is_named_in(self, sql: str) -> bool:
        """A statement that mentions none of these names cannot read their tables, so it need not be parsed."""
        return bool(mentioned_in(sql, self.tables))

    def read_in(self, text: str) -> list[str]:
        """The tables that loose text names where SQL reads one: after `from` or `join`, or after a schema."""
        places = r"""(?i)(?:\b(?:from|join|update|using|table|copy|on)\s+|\.)["`\[]?(?=(\w+))"""
        return mentioned_in(" ".join(re.findall(places, text)), self.tables)


def mentioned_in(sql: str, names: Iterable[str]) -> list[str]:
    text = sql.lower()
    words = set(re.findall(r"\w+", text))
    return [name for name in names if name.lower() in (words if name.isidentifier() else text)]
