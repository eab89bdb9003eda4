"""dbt's tests and constraints as a draft's rules. Each one that has no equal is named."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from preflight.interop.export.native import Keys, given
from preflight.interop.infer.draft import Draft, DraftColumn, short_form
from preflight.project.dbt_project import mappings
from preflight.rules import COLUMN_RULES
from preflight.schema.types import parse_type

_FLAGS = {"not_null": "required", "unique": "unique"}


def config_of(entry: dict[str, Any], key: str, default: Any) -> Any:
    """A setting, which dbt takes under `config` or beside it."""
    config = entry.get("config")
    found = config[key] if isinstance(config, dict) and key in config else entry.get(key, default)
    return found if not isinstance(default, dict) or isinstance(found, dict) else default


def translate_tests(draft: Draft, column: DraftColumn | None, entry: dict[str, Any]) -> None:
    for name, test in _tests(entry):
        named = str(test.get("column_name", "")).lower()
        target = column or next((c for c in draft.columns if c.keys["name"].lower() == named), None)
        try:
            if config_of(test, "enabled", True) is not False:
                _translate(draft, target, name.removeprefix("dbt_utils."), test)
        except (ValueError, LookupError, TypeError) as error:
            reason = f", since {error}" if isinstance(error, ValueError) else ""
            draft.notes.append(
                f"Not translated: the test {name} of {target.keys['name'] if target else draft.dataset}{reason}."
            )


def _tests(entry: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each test or constraint, with its arguments beside its settings."""
    yield from ((str(constraint.get("type")), constraint) for constraint in mappings(entry.get("constraints")))
    for test in entry.get("data_tests") or entry.get("tests") or ():
        if not isinstance(test, dict):
            yield str(test), {}
        elif test:
            name, body = (test["test_name"], test) if "test_name" in test else next(iter(test.items()))
            body = body if isinstance(body, dict) else {}
            yield str(name), body | config_of(body, "arguments", {})


def _translate(draft: Draft, column: DraftColumn | None, name: str, test: dict[str, Any]) -> None:
    if config_of(test, "where", None):
        raise ValueError("it has a `where`")
    if re.search(r"\{[{%]", str(test)):
        raise ValueError("it uses Jinja")
    options = _options(test)
    if name == "primary_key":
        draft.keys["primary_key"] = [column.keys["name"]] if column else [_declared(draft, c) for c in test["columns"]]
    elif name in ("check", "expression_is_true"):
        subject = f'"{column.keys["name"]}" ' if column and name != "check" else ""
        rules = draft.keys.setdefault("rules", [])
        rules.append(
            {"name": str(test.get("name") or f"rule_{len(rules) + 1}"), "expect": subject + test["expression"]}
            | given(options)
        )
    elif column is None:
        raise LookupError(name)
    else:
        for check, (value, more) in _column_rules(name, test).items():
            if parse_type(column.keys["type"]).family not in COLUMN_RULES[check]:
                raise ValueError(f"the column is {column.keys['type']}")
            column.keys.setdefault(check, short_form(value, **more, **options))


def _column_rules(name: str, test: dict[str, Any]) -> dict[str, tuple[Any, Keys]]:
    if name in _FLAGS:
        return {_FLAGS[name]: (True, {})}
    if name == "accepted_values":
        return {"allowed": ([_value(value) for value in test["values"] if value is not None], {})}
    if name in ("relationships", "foreign_key"):
        other = re.findall(r"""["'](\w+)["']""", test["to"])[-1]
        return {"references": (f"{other}.{test.get('field') or test['to_columns'][0]}", {})}
    if name == "accepted_range":
        exclusive = {"exclusive": test.get("inclusive") is False or None}
        bounds = {check: test[f"{check}_value"] for check in ("min", "max") if f"{check}_value" in test}
        if any(isinstance(bound, str) for bound in bounds.values()):
            raise ValueError("its bound is SQL")
        return {check: (_value(bound), exclusive) for check, bound in bounds.items()}
    raise LookupError(name)


def _options(test: dict[str, Any]) -> Keys:
    warns = str(config_of(test, "severity", "")).lower() == "warn"
    threshold = str(config_of(test, "warn_if" if warns else "error_if", "!=0")).replace(" ", "")
    if not (limit := re.fullmatch(r"!=0|>(=?)([0-9]+)", threshold)):
        raise ValueError(f"it fails on {threshold}")
    return {"tolerance": max(int(limit[2] or 0) - len(limit[1] or ""), 0) or None, "action": "warn" if warns else None}


def _declared(draft: Draft, name: str) -> str:
    return str({column.keys["name"].lower(): column.keys["name"] for column in draft.columns}[name.lower()])


def _value(value: Any) -> Any:
    return value if isinstance(value, int) else Decimal(repr(value)) if isinstance(value, float) else str(value)
