"""A table under a contract: which of its columns are the declared ones, and the SQL that converts them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Protocol

from preflight.contract.model import Contract
from preflight.local.matching import match_columns
from preflight.plan.portable.nested import as_json, read_path
from preflight.schema.columns import BATCH_ID, Column, TableName
from preflight.schema.types import TEXT, WITH_CLOCK, ColumnType
from preflight.sources.table import Field
from preflight.sql.convert import Converted, ValueFormat, convert, is_empty_text
from preflight.sql.convert.temporal import truncated
from preflight.sql.dialects.base import Dialect

_LOADERS_OWN = rf"(?is){BATCH_ID}$|.*__v_text$|_(dlt|airbyte|fivetran)_"
_ANY_DIGITS = ColumnType("numeric", precision=99, scale=49)  # PostgreSQL's bare numeric, of which no type holds all


class Connection(Protocol):
    """Its errors are PreflightErrors."""

    label: str
    dialect: Dialect
    keeps_case: bool  # of a column's name

    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    def name(self, table: TableName) -> str: ...

    def describe(self, table: TableName) -> dict[str, str]:
        """Each column with the engine's name for its type; none if there is no such table."""


class Table:
    """Raises Unreadable where its columns can be matched in two ways."""

    def __init__(self, db: Connection, name: TableName, contract: Contract, today: date) -> None:
        self._dialect, self.contract = db.dialect, contract
        # dbt does not quote all names, and the engine then folds them.
        for spelled in dict.fromkeys((name, name._replace(schema=name.schema.lower(), name=name.name.lower()))):
            if described := db.describe(spelled):
                break
        self.sql = db.name(spelled) if described else "(select 1 as one where 1 = 0) as nothing"
        self.as_stored = contract = _as_stored(contract, described)
        declared = [str(path[0]) for column in contract.columns for path in column.paths]
        as_declared = {} if db.keeps_case else {name.lower(): name for name in declared if name.lower() not in declared}
        fields = [
            Field(as_declared.get(name, name), "typed", db.dialect.column_type(type_name), type_name)
            for name, type_name in described.items()
        ]
        layout = match_columns(contract, fields, today)
        self.layout = layout._replace(extra=[n for n in layout.extra if not re.match(_LOADERS_OWN, fields[n].name)])
        self.batch_id = f"cast({BATCH_ID if BATCH_ID in described else 'null'} as {db.dialect.varchar})"

    def readings(self, columns: Sequence[Column]) -> Iterator[str]:
        """`_value_N` and `_empty_N` for each of the columns' names."""
        for number, column in enumerate(columns, 1):
            fields = {match.name: match.field for match in self.layout.matches.get(column.name, ())}
            stored = self.as_stored.by_name[column.name]
            for position, name in enumerate((stored.comes_as, *(alias.name for alias in column.aliases))):
                if name not in fields:
                    value, empty, reach = "null", "true", "1"
                elif steps := stored.path_of(name)[1:]:
                    top = (
                        as_json(self._dialect, self.raw(fields[name]), self.type(fields[name])),
                        self.is_empty(fields[name]),
                    )
                    value, empty, reach = read_path(self._dialect, *top, steps, column, self.contract)
                else:
                    (value, empty), reach = self._converted(fields[name], column), "0"
                suffix = f"{number}_{position}" if position else number
                yield from [f"{reach} as _reach_{suffix}"] if column.path else []
                yield f"{self._dialect.cast(value, column.type)} as _value_{suffix}, {empty} as _empty_{suffix}"

    def type(self, field: int) -> ColumnType:
        found = self.layout.fields[field].type or TEXT
        return _ANY_DIGITS if found == ColumnType("numeric") else found

    def raw(self, field: int) -> str:
        """An enum or a padded char counts as text."""
        name = self._dialect.quote(self.layout.fields[field].name)
        return f"cast({name} as {self._dialect.varchar})" if self.type(field).family == "text" else name

    def is_empty(self, field: int) -> str:
        raw, is_text = self.raw(field), self.type(field).family == "text"
        return is_empty_text(self._dialect, raw, self.contract.null_values) if is_text else f"({raw} is null)"

    def _converted(self, field: int, column: Column) -> Converted:
        contract, dialect, raw, found = self.contract, self._dialect, self.raw(field), self.type(field)
        written = ValueFormat(contract.read.decimal, column.formats)
        if column.truncate and found.family in WITH_CLOCK:
            return convert(dialect, truncated(dialect, dialect.as_text(raw, found)), TEXT, column.type)
        raw = truncated(dialect, raw) if column.truncate and found.family == "text" else raw
        keeps_blanks = contract.keeps_blanks_in(column)
        return convert(dialect, raw, found, column.type, written, contract.null_values, keep_blanks=keeps_blanks)


def _as_stored(contract: Contract, names: Collection[str]) -> Contract:
    """`load`, and a model that keeps the contract, store a path's value under the column's name."""
    stored = set(map(str.lower, names)) if BATCH_ID in names or contract.model else set()
    flat = [replace(c, path=(), aliases=()) if c.path and c.name.lower() in stored else c for c in contract.columns]
    return replace(contract, columns=tuple(flat)) if any(column.path for column in contract.columns) else contract
