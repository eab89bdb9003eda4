"""Reads `dbt`: the gate, the adapters, and the parts of dbt's own YAML that are copied as written."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import yaml

from preflight.contract.model import DbtOptions, Gate
from preflight.parsing.fields import Fields, one_of
from preflight.parsing.nodes import Entries, Items, Node
from preflight.schema.values import parse_count
from preflight.sql.dialects import all_dialects

GATES: tuple[Gate, ...] = ("table", "incremental", "tests")
COLUMN_DBT_KEYS = ("config", "data_tests")


def parse_dbt(fields: Fields) -> dict[str, Any]:
    """The keys of DbtOptions that one contract or `_defaults.yml` gives."""
    own = fields.child("dbt", DbtOptions._fields)
    given = {"gate": own.choice("gate", GATES), "lookback": own.value("lookback", parse_count)}
    options = {key: value for key, value in given.items() if value is not None}
    return options | _adapters(own) | _copied(own, "config", "internal_config")


def parse_column_dbt(fields: Fields) -> dict[str, Any]:
    return {key: value for key, value in _copied(fields.child("dbt", COLUMN_DBT_KEYS), "config").items() if value}


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key; anything else in `over` wins."""
    inner = {k: merged(base[k], v) for k, v in over.items() if isinstance(v, dict) and isinstance(base.get(k), dict)}
    return {**base, **over, **inner}


def _adapters(fields: Fields) -> dict[str, Any]:
    if fields.get("adapters") is None:
        return {}
    if not fields.items("adapters"):
        fields.complain("adapters", "adapters is empty. List one or more, such as [duckdb].")
    known = {name: dialect.name for dialect in all_dialects() for name in (dialect.name, *dialect.other_adapters)}
    listed = fields.values("adapters", partial(one_of, words=list(known)))
    return {"adapters": tuple(sorted({known[name] for name in listed}))}


def _copied(fields: Fields, *configs: str) -> dict[str, Any]:
    copied = {key: _typed(fields.child(key, None).node) for key in configs if fields.get(key) is not None}
    if (tests := fields.get("data_tests")) is not None:
        if not isinstance(tests, Items) or any(isinstance(item, Items) for item in tests.items):
            fields.complain("data_tests", "data_tests must be a list of dbt's tests, such as [not_null].")
        copied["data_tests"] = tuple(map(_typed, fields.items("data_tests")))
    return copied


def _typed(node: Node) -> Any:
    """As dbt would read it: a bare `true`, `3` or `null` is not text."""
    if isinstance(node, Entries):
        return {key: _typed(value) for key, value in node.entries.items()}
    if isinstance(node, Items):
        return [_typed(item) for item in node.items]
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, node.text, (not node.quoted, False))  # type: ignore[no-untyped-call]
    try:
        return yaml.safe_load(node.text) if tag.endswith((":null", ":bool", ":int", ":float")) else node.text
    except ValueError:  # such as 0x_
        return node.text
