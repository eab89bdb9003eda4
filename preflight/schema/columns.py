"""Columns and tables, and the part of a contract that rules and their SQL can see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, Protocol

from preflight.parsing.problems import NOWHERE, Position
from preflight.schema.enforcement import Enforcement
from preflight.schema.types import ColumnType

BATCH_ID = "_batch_id"  # the column that `load` adds
_SEPARATORS = dict.fromkeys(map(ord, "_-./"))


class Alias(NamedTuple):
    name: str
    until: date | None = None

    def has_expired(self, today: date) -> bool:
        return self.until is not None and today > self.until


class Deprecation(NamedTuple):
    remove_after: date | None = None
    replaced_by: str | None = None

    def has_passed(self, today: date) -> bool:
        return self.remove_after is not None and today > self.remove_after


class TableName(NamedTuple):
    schema: str
    name: str
    database: str | None = None

    def __str__(self) -> str:
        return ".".join(part for part in (self.database, self.schema, self.name) if part)


class Source(NamedTuple):
    """A source that a dbt project declares, and one of its tables."""

    name: str
    table: str

    def __str__(self) -> str:
        return f"{self.name}.{self.table}"


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    description: str | None = None
    unit: str | None = None
    formats: tuple[str, ...] = ()
    aliases: tuple[Alias, ...] = ()
    may_be_absent: bool = False
    deprecated: Deprecation | None = None
    truncate: bool = False  # digits past the microsecond are dropped
    sensitive: bool = False  # it holds personal data
    meta: Any = field(default=None, hash=False)
    dbt: Mapping[str, Any] = field(default_factory=dict, hash=False)  # dbt's own `config` and `data_tests`
    position: Position = field(default=NOWHERE, compare=False)
    key_positions: Mapping[str, Position] = field(default_factory=dict, compare=False, repr=False)
    takes_families: tuple[str, ...] = field(default=(), compare=False)  # where ODCS leaves the type open

    def takes(self, found: ColumnType) -> bool:
        """Whether a typed source's column has the type that is asked for."""
        return self.type.is_met_by(found) or found.family in self.takes_families

    def position_of(self, key: str) -> Position:
        return self.key_positions.get(key, self.position)


class Schema(Protocol):
    """A contract, as its rules see it."""

    @property
    def dataset(self) -> str: ...
    @property
    def owner(self) -> str: ...
    @property
    def table(self) -> TableName: ...
    @property
    def by_name(self) -> Mapping[str, Column]: ...
    @property
    def column_types(self) -> tuple[tuple[str, ColumnType], ...]: ...
    @property
    def params(self) -> Mapping[str, ColumnType]: ...
    @property
    def null_values(self) -> tuple[str, ...]: ...
    @property
    def enforcement(self) -> Enforcement: ...


def name_key(name: str) -> str:
    """What stays of a column's name when it is respelled: no letter case, spaces or `_ - . /`."""
    return "".join(name.casefold().translate(_SEPARATORS).split()) or name
