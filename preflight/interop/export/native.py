"""A contract as the keys of the native format, less every default. Each rule is in its long form."""

from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from preflight.contract.model import Contract, Footer
from preflight.rules import COLUMN_RULES
from preflight.rules.base import Rule
from preflight.schema.columns import Column, Deprecation, TableName
from preflight.schema.values import Tolerance, yaml_value

Keys = dict[str, Any]


def given(keys: Mapping[str, Any]) -> Keys:
    return {key: value for key, value in keys.items() if value is not None and value != [] and value != {}}


def contract_keys(contract: Contract) -> Keys:
    """All but `columns`."""
    keys = {
        "dataset": contract.dataset,
        "version": str(contract.version),
        **{key: getattr(contract, key) for key in ("owner", "contact", "system", "description")},
        "files": list(contract.files),
        "read": changed(contract.read),
        "table": None if contract.table == TableName("raw", contract.dataset) else str(contract.table),
        "source": contract.source and str(contract.source),
        **{key: getattr(contract, key) for key in ("seed", "model", "from_model", "where")},
        "batch_by": {"column": contract.batch_by, "grain": contract.batch_grain}
        if contract.batch_grain
        else contract.batch_by,
        "dbt": changed(contract.dbt),
        "write": None if contract.write == "append" else contract.write,
        "on_resend": None if contract.on_resend == "block" else contract.on_resend,
        "merge": changed(contract.merge),
        "delivery": changed(contract.delivery),
        "keep": contract.keep and "{}{}".format(*span_of(contract.keep)),
        "params": {name: str(kind) for name, kind in contract.declared_params.items()},
        "enforcement": changed(contract.enforcement),
        "consumers": [changed(consumer) for consumer in contract.consumers],
        "change_policy": changed(contract.change_policy),
        "deprecated": _deprecation(contract.deprecated),
    }
    keys = given(keys) | ({} if contract.meta is None else {"meta": contract.meta})
    for rule in contract.declared_rules:
        if rule.syntax and rule.syntax.place == "list":
            keys.setdefault(rule.syntax.key, []).append(_form(rule))
        elif rule.syntax and rule.syntax.place == "top":
            keys[rule.syntax.key] = _form(rule)
    return keys


def column_keys(contract: Contract) -> list[Keys]:
    columns = {column.name: _column(column) for column in contract.flattened.columns}
    for rule in contract.declared_rules:
        if rule.check in COLUMN_RULES:
            columns[rule.columns[0]][rule.check] = _form(rule)
    for part in contract.inner.values():
        holder = columns[str(part.holder)]
        if part.key is None:
            holder["items"] = columns[part.name]
        else:
            holder.setdefault("fields", []).append(columns[part.name])
    return [columns[name] for name in contract.by_name]


def _column(column: Column) -> Keys:
    keys = {
        "name": column.key if column.within else column.name,
        "path": column.comes_as if column.path else None,
        "type": str(column.type),
        "nested": "warn" if column.only_warns and not column.within else None,
        "description": column.description,
        "unit": column.unit,
        "format": list(column.formats),
        "truncate": column.truncate or None,
        "aliases": [changed(alias) if alias.until else alias.name for alias in column.aliases],
        "may_be_absent": column.may_be_absent or None,
        "sensitive": column.sensitive or None,
        "deprecated": _deprecation(column.deprecated),
        "dbt": {key: _plain(value) for key, value in column.dbt.items()},
    }
    return given(keys) | ({} if column.meta is None else {"meta": column.meta})


def _form(rule: Rule) -> Keys:
    options = {"tolerance": _plain(rule.tolerance) if rule.tolerance else None, "action": rule.action}
    return given(rule.to_yaml() | options | {"description": rule.description})


def span_of(age: timedelta) -> tuple[Decimal, str]:
    """A span in the largest unit that holds it whole."""
    seconds = Decimal(str(age.total_seconds()))
    size, unit = next(
        (s, u) for s, u in ((86400, "d"), (3600, "h"), (60, "min"), (1, "s")) if s == 1 or not seconds % s
    )
    return seconds / size, unit


def _deprecation(deprecated: Deprecation | None) -> Keys | bool | None:
    return None if deprecated is None else changed(deprecated) or True


def changed(options: NamedTuple) -> Keys:
    defaults = options._field_defaults
    return {key.removesuffix("_"): _plain(v) for key, v in options._asdict().items() if v != defaults.get(key)}


def _plain(value: Any) -> Any:
    if isinstance(value, Tolerance):
        return yaml_value(value)
    if isinstance(value, timedelta):
        amount, unit = span_of(value)
        return f"{int(amount)}{unit}" if amount < 1_000_000 else f"{value.days}d {value.seconds}s"
    if isinstance(value, Footer):
        return given({key: _plain(part) for key, part in vars(value).items()})
    if isinstance(value, date):
        return value.isoformat()
    return list(value) if isinstance(value, tuple) else value
