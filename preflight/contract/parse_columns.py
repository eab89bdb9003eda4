"""Reads one entry of `columns`, and the rules written on it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from preflight.contract.parse_dbt import parse_column_dbt
from preflight.contract.parse_rules import column_rules
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Entries, Node, Scalar, plain
from preflight.parsing.problems import Problem
from preflight.rules import ON_COLUMNS, ON_VALUES
from preflight.rules.base import Rule
from preflight.schema.columns import Alias, Column, Deprecation
from preflight.schema.date_formats import parse_format
from preflight.schema.paths import Path, parse_path, show_path, show_step
from preflight.schema.types import TEMPORAL, UNKNOWN_TYPE, WITH_CLOCK, ColumnType, parse_type
from preflight.schema.values import (
    parse_date,
    parse_flag,
)

COLUMN_KEYS = (
    "name", "type", "description", "unit", "format", "truncate", "aliases", "may_be_absent", "deprecated", "meta",
    "sensitive", "dbt", "path", "fields", "items", "nested", *ON_COLUMNS,
)  # fmt: skip
ITEMS_KEYS = ("type", "description", "unit", "format", "truncate", "sensitive", "meta", "fields", "items", *ON_VALUES)
NESTED = ("enforce", "warn")
FIELD_KEYS = ("name", "may_be_absent", *ITEMS_KEYS)


def parse_column(node: Node, problems: list[Problem]) -> tuple[Column, list[Rule]] | None:
    fields = Fields(node, "a column", COLUMN_KEYS, problems)
    fields.need("name", "amount")
    return _parse(fields, fields.value("name", _column_name), (), fields.choice("nested", NESTED) == "warn")


def _parse(fields: Fields, name: str | None, within: Path, only_warns: bool) -> tuple[Column, list[Rule]] | None:
    fields.need("type", "text")
    column_type = fields.value("type", parse_type) or UNKNOWN_TYPE
    if name is None:
        return None
    path = fields.value("path", parse_path) or ()
    if path[1:] and column_type.family == "binary":
        fields.complain("path", "a nested value is read as JSON, which has no bytes. Make the type text.")
    parse_alias = (lambda text: show_path(parse_path(text))) if path else _column_name
    children = _children(fields, column_type, within or (name,), only_warns)
    if fields.get("nested") is not None and not {"fields", "items"} & fields.node.entries.keys():
        fields.complain("nested", "nested is for a column that has fields or items. Remove it.")
    column = Column(
        name,
        column_type,
        description=fields.text("description"),
        unit=fields.text("unit"),
        formats=_formats(fields, column_type),
        truncate=_truncate(fields, column_type),
        aliases=tuple(alias for item in fields.items("aliases") if (alias := _alias(fields, item, parse_alias))),
        may_be_absent=bool(fields.value("may_be_absent", parse_flag)),
        deprecated=parse_deprecation(fields, ("remove_after", "replaced_by")),
        sensitive=bool(fields.value("sensitive", parse_flag)),
        path=path,
        fields=tuple(child for child, _ in children if child.key is not None),
        items=next((child for child, _ in children if child.key is None), None),
        only_warns=only_warns,
        within=within,
        meta=parse_meta(fields),
        dbt=parse_column_dbt(fields),
        position=fields.position,
        key_positions=fields.node.key_positions,
    )
    return column, [*column_rules(fields, column), *(rule for _, rules in children for rule in rules)]


def _children(
    fields: Fields, column_type: ColumnType, place: Path, only_warns: bool
) -> list[tuple[Column, list[Rule]]]:
    """A struct's fields or an array's items, each with the rules on it and below it."""
    for key, family in (("fields", "struct"), ("items", "array")):
        if key in fields.node.entries and column_type.family not in (family, "other"):
            fields.complain(key, f"{key} is for a column of type {family}, not {column_type}. Change one.")
            return []
        if key in fields.node.entries and not fields.items(key):
            fields.complain(key, f"{key} is empty, so it would check nothing. Fill it in, or remove it.")
    nodes = [(node, "a field", FIELD_KEYS) for node in fields.items("fields")]
    nodes += [(node, "items", ITEMS_KEYS)] if (node := fields.get("items")) else []
    found = []
    for node, what, keys in nodes:
        own = _inner_fields(node, what, keys, fields.problems)
        step = own.text("name") if what == "a field" and own.need("name", "city") else None
        if step is not None or what == "items":
            within = (*place, step)
            found.append(_parse(own, f"{within[0]}{''.join(map(show_step, within[1:]))}", within, only_warns))
    return [child for child in found if child]


def _inner_fields(node: Node, what: str, keys: tuple[str, ...], problems: list[Problem]) -> Fields:
    """A key that only a column can have is an error, and is not read."""
    if isinstance(node, Entries):
        refused = [key for key in node.entries if key in COLUMN_KEYS and key not in keys]
        for key in refused:
            remedy = "Remove it." if key == "name" else "Remove it, or make the value a column, with `path`."
            problems.append(Problem(node.key_positions[key], f"{key} is not a key of {what}. {remedy}"))
        kept = {key: value for key, value in node.entries.items() if key not in refused}
        node = Entries(kept, node.position, node.key_positions, node.inline)
    return Fields(node, what, keys, problems)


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


def _alias(fields: Fields, node: Node, parse: Callable[[str], str]) -> Alias | None:
    if isinstance(node, Scalar):
        name = fields.parsed("aliases", node, parse)
        return Alias(name) if name else None
    alias = Fields(node, "an alias", ("name", "until"), fields.problems)
    alias.need("name", "old_name")
    name, until = alias.value("name", parse), alias.value("until", parse_date)
    return Alias(name, until) if name else None
