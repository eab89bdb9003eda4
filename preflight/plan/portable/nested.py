"""Nested values in a table. Their keys are in no catalog, so each batch's rows say which are missing or new."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from preflight.contract.model import Contract
from preflight.plan.checks import Check
from preflight.rules.base import Context, RowRule
from preflight.rules.comparison import Names, Setting
from preflight.schema.columns import Column, Schema
from preflight.schema.paths import Path
from preflight.schema.types import ColumnType
from preflight.sql.convert import convert
from preflight.sql.convert.nested import inside, obstacle, reach, undeclared, with_converted
from preflight.sql.dialects.base import Dialect
from preflight.text import verb


class PathReading(NamedTuple):
    """`_value_N`, `_empty_N` and `_reach_N` for one path of a column."""

    value: str
    empty: str
    reach: str


def as_json(dialect: Dialect, raw: str, found: ColumnType) -> str:
    """A table's column, for a path to start at. It is null where it is not JSON."""
    if found.family == "text" and "json_in_text" in dialect.functions:  # its parser would round
        return dialect.call("json_in_text", raw)
    return raw if found.family == "json" else convert(dialect, raw, found, ColumnType("json")).value


def read_path(dialect: Dialect, json: str, is_empty: str, steps: Path, column: Column, schema: Schema) -> PathReading:
    """From the column at the path's top: as `json`, which is null where it is not JSON, and whether it `is_empty`."""

    def at_end(part: str) -> str:
        def converted(end: str) -> str:
            return with_converted(dialect, end, column, schema, lambda found: getattr(found, part))

        return inside(dialect, json, steps, converted)

    is_open = inside(dialect, json, (), lambda top: f"({top} is not null and {obstacle(dialect, top, steps)} is null)")
    empty = f"case when {is_empty} then true else coalesce({at_end('empty')}, {is_open}, false) end"
    return PathReading(at_end("value"), empty, inside(dialect, json, (), lambda top: reach(dialect, top, steps)))


@dataclass(frozen=True)
class _OnKeys(RowRule):
    """What `check` reports as a finding on the schema."""

    column: Column

    def to_yaml(self) -> dict[str, Any]:
        return {}

    def settings(self, names: Names) -> dict[str, Setting]:
        return {}

    def _inside(self, row: Context, steps: Path, use: Callable[[str], str]) -> str:
        return inside(row.dialect, row.value(self.columns[0]), steps, use)

    def _numbered(self, row: Context, prefix: str) -> list[str]:
        number = list(row.schema.by_name).index(self.column.name) + 1
        return [f"{prefix}_{number}{f'_{place}' if place else ''}" for place, _ in enumerate(self.column.paths)]


class Missing(_OnKeys):
    """Every row of a batch that lacks a path or a field. What `load` wrote has been matched already."""

    @property
    def check(self) -> str:
        return "missing"

    def describe(self, schema: Schema) -> str:
        return f"some object has the key of {self.column.comes_as}"

    def fails(self, row: Context) -> str:
        if steps := self.column.within[1:]:
            found = self._inside(row, (), lambda json: reach(row.dialect, json, steps))
            lacks = f"max({found}) over ({row.batch}) = {2 * len(steps) - 1}"
        else:
            lacks = " and ".join(
                f"mod(max({each}) over ({row.batch}), 2) = 1" for each in self._numbered(row, "_reach")
            )
        return f"({lacks} and _batch_id is null)"

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'is')} in a batch where no object has the key of {self.column.comes_as}"

    def remedy(self, schema: Schema, examples: Any) -> str:
        return f"If it has a new name, or may be left out, change the contract at {self.position}."


class UnderAlias(_OnKeys):
    @property
    def check(self) -> str:
        return "alias"

    def describe(self, schema: Schema) -> str:
        return f"comes as {self.column.comes_as}"

    def fails(self, row: Context) -> str:
        return f"not ({' and '.join(self._numbered(row, '_empty')[1:])})"

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'has')} it under an alias"

    def remedy(self, schema: Schema, examples: Any) -> str:
        return f"Settle on one name with {schema.owner}."


@dataclass(frozen=True)
class NewField(_OnKeys):
    """A struct has a key that is not declared. `is_filled` picks those with a value, or those with none."""

    is_filled: bool | None = None

    @property
    def check(self) -> str:
        return "extra"

    def describe(self, schema: Schema) -> str:
        return "no undeclared field"

    def fails(self, row: Context) -> str:
        def counts(json: str) -> str:
            is_empty = f"""{row.dialect.call("json_written", json)} in ('null', '""')"""
            return "1" if self.is_filled is None else f"case when {'not ' * self.is_filled}{is_empty} then 1 end"

        keys = [str(field.key) for field in self.column.fields]
        return f"({self._inside(row, self.column.within[1:], lambda x: undeclared(row.dialect, x, keys, counts))} = 1)"

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'has')} a field that is not in the contract"

    def remedy(self, schema: Schema, examples: Any) -> str:
        return f"To expect it, add it to the `fields` at {self.position}."


def checks_on_keys(contract: Contract) -> Iterator[Check]:
    """A user's own model has each path as a column already."""
    for column in (*contract.columns, *contract.inner.values()):
        name, at = column.name, column.position
        top, has_path = (str(column.within[0]) if column.within else name,), bool(column.path) and not contract.model
        if (column.key is not None or (has_path and any(p[1:] for p in column.paths))) and not column.may_be_absent:
            yield Check(Missing(name, top, column, position=at), contract.missing_action(column))
        if has_path and column.aliases:
            yield Check(UnderAlias(name, top, column, position=at), "warn")
        if column.fields and (action := contract.extra_action(column)) == "quarantine":
            yield Check(NewField(f"{name}.*", top, column, True, position=at), action)
            yield Check(NewField(f"{name}.* (empty)", top, column, False, position=at), "warn")
        elif column.fields and action != "ignore":
            yield Check(NewField(f"{name}.*", top, column, position=at), action)
