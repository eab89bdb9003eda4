"""The rules that compare a row with other rows: `unique`, `primary_key` and `references`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from preflight.rules.base import Context, LookupRule, Rule, UniqueRule
from preflight.rules.comparison import Names, Setting
from preflight.rules.syntax import Form, Key, Syntax
from preflight.rules.values import lacks_value
from preflight.schema.columns import Schema
from preflight.schema.types import COMPARABLE
from preflight.schema.values import parse_flag
from preflight.text import verb

_KEY_FAMILIES = (*COMPARABLE, "binary")
_REFERENCE = r"(model:\w+|\w+(?:@[0-9]+)?)\.(.+)"


class Unique(UniqueRule):
    name = "unique"
    syntax = Syntax(name, "column", "No value comes twice.", {"value": Key("flag")}, _KEY_FAMILIES)

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        return None if form.value(parse_flag) is False else cls(*form.named, **form.options)

    def validate(self, schema: Schema, rules: Sequence[Rule]) -> None:
        for column in map(schema.by_name.__getitem__, self.columns):
            if column.type.family not in (*_KEY_FAMILIES, "other"):
                raise ValueError(f"names {column.name}, which is {column.type} and cannot be a key. Use another.")

    def to_yaml(self) -> dict[str, Any]:
        return {}

    def describe(self, schema: Schema) -> str:
        return self.name.replace("_", " ") + _if_several(self.columns)

    def settings(self, names: Names) -> dict[str, Setting]:
        return {}

    def fails(self, row: Context) -> str:
        return "false"

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'has')} a repeated value"

    def remedy(self, schema: Schema, examples: Sequence[str]) -> str:
        return f"Have the producer fix them. If rows may come again as updates, use `write: merge` ({self.position})."


@dataclass(frozen=True)
class PrimaryKey(Unique):
    """With a `version`, from `merge.order_by`, a key may repeat: only rows that tie on both and differ break it."""

    version: tuple[str, ...] = ()

    name, needs_value = "primary_key", True
    syntax = Syntax(name, "top", "The columns that name one row.", {"value": Key("texts", "[id]")})

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        columns = form.fields.values(form.value_key, str)
        return cls(None, columns, **form.options) if columns else None

    def to_yaml(self) -> dict[str, Any]:
        return {"value": list(self.columns)}

    def fails(self, row: Context) -> str:
        return f"({' or '.join(lacks_value(row.cells[name], row.schema) for name in self.reads(row.schema))})"

    def reads(self, schema: Schema) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.columns, *self.version)))

    def explain(self, schema: Schema, count: int) -> str:
        if not self.version:
            return f"{verb(count, 'has')} a repeated or empty key ({', '.join(self.columns)})"
        key = ", ".join(self.reads(schema))
        return f"{verb(count, 'has')} an empty key or version ({key}), or the same ones as a row that differs"

    def remedy(self, schema: Schema, examples: Sequence[str]) -> str:
        if self.version:
            return "Have the producer fix them, or add a column that tells them apart to `merge.order_by`."
        return (
            f"Have the producer fix them. If rows may come again as updates, use `write: merge` ({self.position}),"
            " with `merge.order_by` if a batch can have several."
        )


class References(LookupRule):
    name = "references"
    syntax = Syntax(
        name,
        "column",
        "dataset.column or model:NAME.COLUMN, which has every value of this one.",
        {"value": Key({"type": "string", "pattern": f"^{_REFERENCE}$"}, "…")},
        COMPARABLE,
    )

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        target = form.value(_reference)
        return cls(*form.named, target[0], (target[1],), **form.options) if target else None

    def to_yaml(self) -> dict[str, Any]:
        return {"value": self._target}

    def describe(self, schema: Schema) -> str:
        return f"{_if_several(self.columns)} found in {self._target}".strip()

    def settings(self, names: Names) -> dict[str, Setting]:
        pairs = frozenset(zip(map(names.column, self.columns), self.other_columns, strict=False))
        return {"target": Setting((self.dataset, pairs), self._target)}

    def fails(self, row: Context) -> str:
        return "false"

    def explain(self, schema: Schema, count: int) -> str:
        return f"{verb(count, 'has')} a value that {self._target} lacks"

    def remedy(self, schema: Schema, examples: Sequence[str]) -> str:
        return f"Load the rows that {self.dataset} lacks first, or have these fixed."

    @property
    def _target(self) -> str:
        return f"{self.dataset}.{', '.join(self.other_columns)}"


def _if_several(columns: Sequence[str]) -> str:
    return f" ({', '.join(columns)})" if len(columns) > 1 else ""


def _reference(text: str) -> tuple[str, str]:
    if found := re.fullmatch(_REFERENCE, text.strip()):
        return found[1], found[2]
    raise ValueError(f"{text} does not name a dataset and its column. Write it like customers.customer_id.")
