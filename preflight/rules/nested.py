"""A rule on one value, applied to a field or to the items of a column that is stored whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from preflight.rules.base import Cell, Context, RowRule
from preflight.rules.comparison import Names, Setting
from preflight.schema.columns import Column, Schema
from preflight.sql.convert.nested import Reading, inside, text_of, with_converted


@dataclass(frozen=True)
class Inside(RowRule):
    """A row breaks it if any of its values for `field` breaks `rule`. `columns` has the column that holds them."""

    rule: RowRule
    field: Column

    @classmethod
    def of(cls, rule: RowRule, field: Column) -> "Inside":
        options: dict[str, Any] = {
            key: getattr(rule, key) for key in ("tolerance", "action", "description", "position")
        }
        return cls(rule.subject, (str(field.within[0]),), rule, field, **options)

    @property
    def check(self) -> str:
        return self.rule.check

    @property
    def is_implied(self) -> bool:
        return self.rule.is_implied

    @property
    def unwrapped(self) -> RowRule:
        return self.rule

    def to_yaml(self) -> dict[str, Any]:
        return self.rule.to_yaml()

    def settings(self, names: Names) -> dict[str, Setting]:
        return self.rule.settings(names)

    def describe(self, schema: Schema) -> str:
        return self.rule.describe(schema.flattened)

    def explain(self, schema: Schema, count: int) -> str:
        return self.rule.explain(schema.flattened, count)

    def remedy(self, schema: Schema, examples: Sequence[str]) -> str:
        return self.rule.remedy(schema.flattened, examples)

    def fails(self, row: Context) -> str:
        return f"({self._of_breaches(row, lambda _: '1')} = 1)"

    def example(self, row: Context) -> str:
        """SQL for the text of one value that breaks the rule."""
        return self._of_breaches(row, lambda json: text_of(row.dialect, json))

    def _of_breaches(self, row: Context, use: Callable[[str], str]) -> str:
        def fails(found: Reading) -> str:
            cells = {self.field.name: Cell(found.value, found.bad)}
            return self.rule.fails(replace(row, schema=row.schema.flattened, cells=cells))

        def result(json: str) -> str:
            return f"case when {with_converted(row.dialect, json, self.field, row.schema, fails)} then {use(json)} end"

        if self.field.name in row.fields:
            return row.fields[self.field.name](result)
        return inside(row.dialect, row.value(self.columns[0]), self.field.within[1:], result)
