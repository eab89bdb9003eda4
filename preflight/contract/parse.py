"""Turns a YAML tree into a Contract, collecting every problem on the way."""

import re
from collections.abc import Sequence
from datetime import timedelta

from preflight.contract.consistency import inconsistencies
from preflight.contract.model import (
    MAX_COLUMNS,
    Consumer,
    Contract,
    Grain,
    MergeOptions,
    OnResend,
    Write,
)
from preflight.contract.parse_columns import parse_column, parse_deprecation, parse_meta
from preflight.contract.parse_rules import contract_rules
from preflight.contract.parse_settings import DEFAULTS_KEYS, parse_settings
from preflight.contract.placeholders import parse_pattern
from preflight.contract.schedule import DeliveryOptions, parse_cron, parse_exception, parse_lag, parse_timezone
from preflight.files import has_secret
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Entries, Node
from preflight.parsing.problems import Problem
from preflight.rules import ON_CONTRACTS
from preflight.schema.columns import Source, TableName
from preflight.schema.types import COMPARABLE, UNKNOWN_TYPE, ColumnType, parse_type
from preflight.schema.values import Version, parse_version

CONTRACT_KEYS = (
    "dataset", "version", "description", "files", "table", "seed", "model", "write", "on_resend", "batch_by",
    "source", "from_model", "where",
    "merge", "delivery", "columns", "params", "consumers", "deprecated", "meta", *ON_CONTRACTS, *DEFAULTS_KEYS,
)  # fmt: skip
DELIVERY_KEYS = ("ready", "due", "timezone", "lag", "except")
WRITES: tuple[Write, ...] = ("append", "merge", "replace")
GRAINS: tuple[Grain, ...] = ("hour", "day", "month")
ON_RESENDS: tuple[OnResend, ...] = ("block", "replace", "append")


def parse_contract(node: Node, defaults: Sequence[Node], problems: list[Problem]) -> Contract:
    """`defaults` run from outer to inner. Where `problems` gains any, the result only serves to find more."""
    fields = Fields(node, "a contract", CONTRACT_KEYS, problems)
    levels = [*(Fields(level, "_defaults.yml", DEFAULTS_KEYS, problems) for level in defaults), fields]
    settings = parse_settings(levels)
    fields.need("dataset", "orders")
    fields.need("version", "1.0.0")
    if "owner" not in settings:
        fields.need("owner", "your-team")
    dataset = fields.value("dataset", _identifier) or "unnamed"
    parsed = [column for item in _column_nodes(fields) if (column := parse_column(item, problems))]
    homes = [key for key in ("table", "source", "seed", "model", "from_model") if fields.get(key) is not None]
    if len(homes := homes[1:] if homes[:2] == ["table", "source"] else homes) > 1:  # `load` writes what dbt reads
        fields.complain(homes[1], f"{homes[0]} and {homes[1]} both say where the rows are. Keep one.")
    batch_by, grain = _batch_by(fields)
    contract = Contract(
        dataset=dataset,
        version=fields.value("version", parse_version) or Version(0, 0, 0),
        columns=tuple(column for column, _ in parsed),
        declared_rules=(*(rule for _, rules in parsed for rule in rules), *contract_rules(fields)),
        description=fields.text("description"),
        files=fields.values("files", _file_pattern),
        table=fields.value("table", parse_table_name) or TableName("raw", dataset),
        seed=fields.value("seed", _identifier),
        model=fields.value("model", _identifier),
        write=fields.choice("write", WRITES) or "append",
        on_resend=fields.choice("on_resend", ON_RESENDS) or "block",
        source=fields.value("source", _source),
        from_model=fields.value("from_model", _identifier),
        where=fields.value("where", str.strip),
        batch_by=batch_by,
        batch_grain=grain,
        merge=_merge(fields.child("merge", MergeOptions._fields)),
        delivery=_delivery(fields.child("delivery", DELIVERY_KEYS)),
        declared_params=_params(fields.child("params", None)),
        consumers=tuple(c for item in fields.items("consumers") if (c := _consumer(item, problems))),
        deprecated=parse_deprecation(fields, ("remove_after",)),
        meta=parse_meta(fields),
        position=fields.position_of("dataset"),
        key_positions={key: at for level in levels for key, at in level.node.key_positions.items()},
        **({"owner": ""} | settings),
    )
    problems += inconsistencies(contract)
    return contract


def _column_nodes(fields: Fields) -> list[Node]:
    example = "[{name: id, type: integer}]"
    if not fields.need("columns", example):
        return []
    nodes = fields.items("columns")
    if not nodes or isinstance(fields.get("columns"), Entries):
        fields.complain("columns", f"columns must be a list of one or more, such as {example}.")
        return []
    if len(nodes) > MAX_COLUMNS:
        fields.complain("columns", f"has {len(nodes):,} columns; the limit is {MAX_COLUMNS:,}. Declare fewer.")
        return []
    return nodes


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_]+", text):
        like = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_") or "orders"
        raise ValueError(f"{text} may have only letters, digits and underscores. Write it like {like}.")
    return text


def _file_pattern(text: str) -> str:
    if has_secret(text):
        raise ValueError("the URL has a credential in it. Take that out, and set it in the environment.")
    parse_pattern(text)
    return text


def _merge(fields: Fields) -> MergeOptions:
    return MergeOptions(fields.values("order_by", str), fields.value("delete_when", str.strip))


def _delivery(fields: Fields) -> DeliveryOptions:
    if any(fields.get(key) is not None for key in ("timezone", "lag", "except")):
        fields.need("due", '"0 6 * * *"')
    return DeliveryOptions(
        fields.value("ready", _file_name),
        fields.value("due", parse_cron),
        fields.value("timezone", parse_timezone) or "UTC",
        fields.value("lag", parse_lag) or timedelta(0),
        tuple(sorted(set(fields.values("except", parse_exception)))),
    )


def _file_name(text: str) -> str:
    if text.strip() in ("", ".", "..") or set(text) & set("/*"):
        raise ValueError(f"{text} is not the name of a file in the folder. Write it like _SUCCESS.")
    return text


def parse_table_name(text: str) -> TableName:
    parts = text.strip().split(".")
    if len(parts) > 3 or not all(parts):
        raise ValueError(f"{text} is not a table's name. Write it like raw.orders.")
    name, schema, database = [*reversed(parts), None, None][:3]
    return TableName(schema or "raw", name or "", database)


def _source(text: str) -> Source:
    name, _, table = text.strip().partition(".")
    if not (name and table):
        raise ValueError(f"{text} does not name a dbt source and one of its tables. Write it like crm.account.")
    return Source(name, table)


def _batch_by(fields: Fields) -> tuple[str | None, Grain | None]:
    if not isinstance(fields.get("batch_by"), Entries):
        return fields.text("batch_by"), None
    own = fields.child("batch_by", ("column", "grain"))
    own.need("column", "loaded_at")
    return own.text("column"), own.choice("grain", GRAINS)


def _params(fields: Fields) -> dict[str, ColumnType]:
    params = {}
    for name, node in fields.node.entries.items():
        params[name] = fields.parsed(name, node, _param_type) or UNKNOWN_TYPE
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            fields.complain(name, f"{name} cannot follow a $ in SQL. Use letters, digits and underscores.")
    return params


def _param_type(text: str) -> ColumnType:
    if (found := parse_type(text)).family not in COMPARABLE:
        raise ValueError(f"a parameter cannot be {found}. Use text, a number, a date or the like.")
    return found


def _consumer(node: Node, problems: list[Problem]) -> Consumer | None:
    if not isinstance(node, Entries):
        node = Entries({"name": node}, node.position, {})
    fields = Fields(node, "a consumer", Consumer._fields, problems)
    fields.need("name", "revenue_dashboard")
    name, kind, owner, contact, url, description = map(
        fields.text, ("name", "type", "owner", "contact", "url", "description")
    )
    columns = None if fields.get("columns") is None else fields.values("columns", str)
    return None if name is None else Consumer(name, kind, owner, columns, contact, url, description)
