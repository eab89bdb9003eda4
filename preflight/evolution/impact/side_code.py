"""The code that a manifest holds beside its nodes' own SQL: hooks, settings, freshness queries and fixtures."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Node = dict[str, Any]

# The settings of dbt and its adapters whose values are columns of the node's own table, or SQL on them.
_COLUMN_SETTINGS = (
    *("unique_key", "updated_at", "check_cols", "event_time", "incremental_predicates", "predicates"),
    *("merge_update_columns", "merge_exclude_columns", "indexes", "partition_by", "partitioned_by", "cluster_by"),
    *("sort", "dist", "fail_calc"),
)
_WORDS_OF_SETTINGS = ("type", "data_type", "granularity", "name")  # their values are not columns


class SideCode(NamedTuple):
    type: str
    label: str
    code: str


def side_code(node: Node) -> Iterator[SideCode]:
    """Each as a statement, in which `{{ this }}` is the node's table."""
    config = node.get("config") or {}
    for key in ("pre-hook", "post-hook"):
        for hook in config.get(key) or ():
            code = str(hook.get("sql") if isinstance(hook, dict) else hook)
            if not re.match(r"\s*\{\{\s*preflight\._", code):
                yield SideCode("hook", key, code)
    if header := config.get("sql_header"):
        yield SideCode("hook", "sql_header", str(header))
    if node["resource_type"] == "source":
        if field := node.get("loaded_at_field"):
            where = (node.get("freshness") or {}).get("filter") or "true"
            yield SideCode("source", "freshness", f"select max({field}) from {{{{ this }}}} where {where}")
        if query := node.get("loaded_at_query"):
            yield SideCode("source", "freshness", str(query))
    for owner in (node, *(node.get("columns") or {}).values()):
        for constraint in owner.get("constraints") or ():
            if constraint.get("type") == "foreign_key" and (target := constraint.get("expression")):
                table, _, columns = str(target).partition("(")
                yield SideCode("constraint", "foreign key", f"select {columns.strip(') ') or '*'} from {table}")


def settings_text(node: Node) -> str:
    """The names and SQL in the settings that are about the node's own columns."""
    config = node.get("config") or {}
    return " ".join(text for key in _COLUMN_SETTINGS for text in _texts(config.get(key)))


def fixtures(unit_test: Node) -> Iterator[tuple[str, str]]:
    """Each input of a unit test, with text that has the columns of its rows. dbt refuses a column that is gone."""
    for given in unit_test.get("given") or ():
        rows = given.get("rows") or ()
        yield str(given.get("input")), rows if isinstance(rows, str) else " ".join(key for row in rows for key in row)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in _WORDS_OF_SETTINGS]
    if isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
    elif isinstance(value, str):
        yield value
