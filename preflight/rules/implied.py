"""The rules on rows that a column implies: its type, its aliases, and the column that replaces it."""

import re
from collections.abc import Collection, Sequence
from typing import Any, Self

from preflight.rules.base import Context, RowRule
from preflight.rules.comparison import Names, Setting
from preflight.schema.columns import Column, Schema
from preflight.schema.types import COMPARABLE, NUMBERS, TEMPORAL, WITH_CLOCK, ColumnType
from preflight.sql.convert import convert
from preflight.sql.convert.temporal import TOO_FINE
from preflight.sql.dialects.base import Dialect
from preflight.text import listed, verb

_STAND_INS = {"na", "n/a", "#n/a", "n.a.", "null", "(null)", "<null>", "none", "nil", "nan", "nat", "<na>", "\\n", "-"}
_STAND_INS |= {"--", "?", ".", "unknown", "missing", "undefined"}
_SERIAL = r"([0-9]{5}|[0-9]{10}|[0-9]{13})(\.[0-9]+)?"
_WITH_UNIT = r"-?[$€£¥]\s?-?[0-9][0-9.,]*|-?[0-9][0-9., ]*\s?([$€£¥%]|[A-Z]{3})"


class _Implied(RowRule):
    """It is written, exported and compared as part of its column."""

    @property
    def is_implied(self) -> bool:
        return True

    def to_yaml(self) -> dict[str, Any]:
        return {}

    def settings(self, names: Names) -> dict[str, Setting]:
        return {}

    def remedy(self, schema: Schema, examples: Sequence[str]) -> str:
        return "Have the producer send the same value under both names."


class Convertible(_Implied):
    """The value converts exactly. Every column has one."""

    name = "type"

    @classmethod
    def implied_by(cls, column: Column, declared: Collection[str]) -> Self:
        return cls(column.name, (column.name,), position=column.position)

    def describe(self, schema: Schema) -> str:
        return str(schema.by_name[self.columns[0]].type)

    def fails(self, row: Context) -> str:
        return row.cells[self.columns[0]].bad

    def explain(self, schema: Schema, count: int) -> str:
        is_emptied = schema.enforcement.empties_bad_values and not schema.by_name[self.columns[0]].within
        emptied = f", and {verb(count, 'loses')} that value" if is_emptied else ""
        return f"{verb(count, 'is')} not a valid {self.describe(schema)}{emptied}"

    def remedy(self, schema: Schema, examples: Sequence[str]) -> str:
        """`examples` are the bad values that came as text, or as times that are too fine."""
        family, file = schema.by_name[self.columns[0]].type.family, self.position.file
        if family in WITH_CLOCK and any(re.search(TOO_FINE, value) for value in examples):
            return f"They have digits past the microsecond. To drop those, add `truncate: true` at {self.position}."
        if not examples:
            return f"Have them sent as null or fixed; or, if they are right, change the type at {self.position}."
        if words := sorted({value for value in examples if value.lower() in _STAND_INS}):
            listing = ", ".join(word if word.isalpha() else f"'{word}'" for word in (*schema.null_values, *words))
            return f"If {listed(words, 'or')} means empty, add `read: {{null_values: [{listing}]}}` to {file}."
        if family in TEMPORAL and any(re.fullmatch(_SERIAL, value) for value in examples):
            return (
                "They look like a spreadsheet's day numbers, or Unix times. Ask for them written as 2026-01-22; or,"
                f" for Unix times, add `format: epoch_s` or `epoch_ms` at {self.position}."
            )
        if family in (*TEMPORAL, "time"):
            return f"Have them fixed; or, if that is how they are written, give a `format` at {self.position}."
        if family in NUMBERS and any(re.fullmatch(_WITH_UNIT, value) for value in examples):
            return "Ask for bare numbers, with no currency or unit beside them."
        if family in NUMBERS and any(re.fullmatch(r"[-+]?[0-9.]*,[0-9.,]+", value) for value in examples):
            return f"Have them fixed; or, if that is how they are written, give `read.decimal` in {file}."
        return f"Have them fixed; or, if they are right, change the type at {self.position}."


class AliasConflict(_Implied):
    name = "alias_conflict"

    @classmethod
    def implied_by(cls, column: Column, declared: Collection[str]) -> Self | None:
        return cls(column.name, (column.name,), position=column.position) if column.aliases else None

    def describe(self, schema: Schema) -> str:
        return "the same under each of its names"

    def fails(self, row: Context) -> str:
        cell, kind = row.cells[self.columns[0]], row.type(self.columns[0])
        others = [f"not {n.empty} and {differ(n.value, cell.value, kind, row.dialect)}" for n in cell.names[1:]]
        return f"(not {cell.bad} and ({' or '.join(others)}))" if others else "false"

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'has')} one value under this name and another under its alias"


class Overlap(_Implied):
    """A deprecated column, `columns[0]`, agrees with its replacement, `columns[1]`."""

    name, needs_its_columns = "overlap", True

    @classmethod
    def implied_by(cls, column: Column, declared: Collection[str]) -> Self | None:
        new = column.deprecated and column.deprecated.replaced_by
        return cls(column.name, (column.name, new), position=column.position) if new else None

    def describe(self, schema: Schema) -> str:
        return f"the same as {self.columns[1]}"

    def fails(self, row: Context) -> str:
        old, new = (row.cells[name] for name in self.columns)
        old_type, new_type = map(row.type, self.columns)
        converted = old.value if old_type == new_type else convert(row.dialect, old.value, old_type, new_type).value
        one_is_empty = f"({old.value} is null) <> ({new.value} is null)"
        differs = differ(converted, new.value, new_type, row.dialect)
        return f"(not {old.bad} and not {new.bad} and ({one_is_empty} or {differs}))"

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'differs')} from {self.columns[1]}, which replaces it"


def differ(left: str, right: str, column_type: ColumnType, dialect: Dialect) -> str:
    if column_type.family not in (*COMPARABLE, "binary"):
        left, right = dialect.as_text(left, column_type), dialect.as_text(right, column_type)
    return f"({left} is distinct from {right})"
