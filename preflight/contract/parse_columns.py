"""Reads one entry of `columns`, and the rules written on it."""

from functools import partial
from typing import Any

from preflight.contract.parse_dbt import parse_column_dbt
from preflight.contract.parse_rules import column_rules
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Node, Scalar, plain
from preflight.parsing.problems import Problem
from preflight.rules import ON_COLUMNS
from preflight.rules.base import Rule
from preflight.schema.columns import Alias, Column, Deprecation
from preflight.schema.date_formats import parse_format
from preflight.schema.types import TEMPORAL, UNKNOWN_TYPE, WITH_CLOCK, ColumnType, parse_type
from preflight.schema.values import (
    parse_date,
    parse_flag,
)

COLUMN_KEYS = (
    "name", "type", "description", "unit", "format", "truncate", "aliases", "may_be_absent", "deprecated", "meta",
    "sensitive", "dbt", *ON_COLUMNS,
)  # fmt: skip


def parse_column(node: Node, problems: list[Problem]) -> tuple[Column, list[Rule]] | None:
    fields = Fields(node, "a column", COLUMN_KEYS, problems)
    fields.need("name", "amount")
    fields.need("type", "text")
    name, column_type = fields.value("name", _column_name), fields.value("type", parse_type) or UNKNOWN_TYPE
    if name is None:
        return None
    column = Column(
        name,
        column_type,
        description=fields.text("description"),
        unit=fields.text("unit"),
        formats=_formats(fields, column_type),
        truncate=_truncate(fields, column_type),
        aliases=tuple(alias for item in fields.items("aliases") if (alias := _alias(fields, item))),
        may_be_absent=bool(fields.value("may_be_absent", parse_flag)),
        deprecated=parse_deprecation(fields, ("remove_after", "replaced_by")),
        sensitive=bool(fields.value("sensitive", parse_flag)),
        meta=parse_meta(fields),
        dbt=parse_column_dbt(fields),
        position=node.position,
        key_positions=fields.node.key_positions,
    )
    return column, list(column_rules(fields, column))


def parse_meta(fields: Fields) -> Any:
    node = fields.get("meta")
    return None if node is None else plain(node)


def parse_deprecation(fields: Fields, keys: tuple[str, ...]) -> Deprecation | None:
    node = fields.get("deprecated")
    if node is None or isinstance(node, Scalar):
        return Deprecation() if fields.value("deprecated", parse_flag) else None
    deprecated = fields.child("deprecated", keys)
    return Deprecation(deprecated.value("remove_after", parse_date), deprecated.text("replaced_by"))


def _column_name(text: str) -> str:
    if not text.strip():
        raise ValueError("a column's name cannot be blank.")
    if text.lower() == "_batch_id":
        raise ValueError("preflight load adds _batch_id itself. Leave it out of the contract.")
    return text


def _formats(fields: Fields, column_type: ColumnType) -> tuple[str, ...]:
    if column_type.family in (*TEMPORAL, "time"):
        return fields.values("format", partial(parse_format, family=column_type.family))
    if fields.get("format") is not None and column_type != UNKNOWN_TYPE:
        fields.complain("format", f"format is for dates and times, not {column_type}. For text, use pattern.")
    return ()


def _truncate(fields: Fields, column_type: ColumnType) -> bool:
    truncate = bool(fields.value("truncate", parse_flag))
    if truncate and column_type.family not in WITH_CLOCK and column_type != UNKNOWN_TYPE:
        fields.complain("truncate", f"truncate is for times and timestamps, not {column_type}. Remove it.")
    return truncate


def _alias(fields: Fields, node: Node) -> Alias | None:
    if isinstance(node, Scalar):
        name = fields.parsed("aliases", node, _column_name)
        return Alias(name) if name else None
    alias = Fields(node, "an alias", ("name", "until"), fields.problems)
    alias.need("name", "old_name")
    name, until = alias.value("name", _column_name), alias.value("until", parse_date)
    return Alias(name, until) if name else None
