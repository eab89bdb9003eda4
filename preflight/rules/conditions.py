"""The rules on a row that a contract writes in SQL: `expect` and `empty_only_when`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from preflight.rules.base import Context, RowRule, Rule
from preflight.rules.comparison import Names, Setting
from preflight.rules.syntax import Form, Key, Syntax
from preflight.schema.columns import Schema
from preflight.schema.paths import Path
from preflight.sql.dialects.base import Dialect
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.expressions.validation import validate_condition
from preflight.text import shortened, verb


@dataclass(frozen=True)
class Conditional(RowRule):
    sql: str

    @property
    def own_sql(self) -> str:
        return self.sql

    def validate(self, schema: Schema, rules: Sequence[Rule]) -> None:
        validate_condition(self.sql, schema)

    def settings(self, names: Names) -> dict[str, Setting]:
        return {"sql": Setting(names.sql(self.sql), self.sql)}

    def _reads_no_bad_value(self, row: Context) -> list[str]:
        """A bad value is one finding, that of its type."""
        return [f"not {row.cells[name].bad}" for name in self.reads(row.schema)]

    @property
    def _quoted(self) -> str:
        return f"`{shortened(' '.join(self.sql.split()), 120)}`"


class Expect(Conditional):
    name, is_named = "expect", True
    syntax = Syntax(
        "rules",
        "list",
        "SQL conditions on one row.",
        {"name": Key("text", "ends_after_start"), "expect": Key("text", "ended_at >= started_at")},
    )

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        name, sql = form.fields.text("name"), form.fields.text("expect")
        options = {**form.options, "position": form.fields.position_of("expect")}
        return None if name is None or sql is None else cls(name, (), sql.strip(), **options)

    def to_yaml(self) -> dict[str, Any]:
        return {"name": self.subject, "expect": self.sql}

    def describe(self, schema: Schema) -> str:
        return self.sql

    def fails(self, row: Context) -> str:
        is_false = row.dialect.is_false_or_fails(f"({row.expression(self.sql, if_unreadable='false')})")
        return f"({' and '.join([*self._reads_no_bad_value(row), is_false])})"

    def unsure_fields(self, schema: Schema) -> tuple[Path, ...]:
        return expression_of(self.sql, schema).undeclared

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'breaks')} {self._quoted}"


class EmptyOnlyWhen(Conditional):
    name, needs_value = "empty_only_when", True
    syntax = Syntax(
        name, "column", "A SQL condition on the row, under which the value may be empty.", {"value": Key("text", "…")}
    )

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        sql = form.value(str.strip)
        return None if sql is None else cls(*form.named, sql, **form.options)

    def to_yaml(self) -> dict[str, Any]:
        return {"value": self.sql}

    def describe(self, schema: Schema) -> str:
        return f"empty only when {self.sql}"

    def fails(self, row: Context) -> str:
        is_empty = f"{row.value(self.columns[0])} is null"
        has_no_excuse = is_not_true(f"({row.expression(self.sql)})", row.dialect)
        return f"({' and '.join([is_empty, *self._reads_no_bad_value(row), has_no_excuse])})"

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'is')} empty, which is allowed only when {self._quoted}"


def is_not_true(condition: str, dialect: Dialect) -> str:
    """False, null or an error. Only in a `when` does DuckDB stop `b = 0 or a // b > 1` at its first half."""
    return dialect.is_false_or_fails(f"case when {condition} then true else false end")
