"""dbt's tests and constraints as a draft's rules. Each one that has no equal is kept as it is, or named."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from preflight.interop.export.native import Keys, given
from preflight.interop.infer.draft import Draft, DraftColumn, short_form
from preflight.project.dbt_project import mappings
from preflight.rules import COLUMN_RULES
from preflight.schema.types import parse_type

_FLAGS = {"not_null": "required", "unique": "unique"}
# What a rule has no place for. A model's test with one of these is kept as it is.
_OWN_SETTINGS = {"tags", "meta", "store_failures", "store_failures_as", "limit", "fail_calc", "schema", "alias"}


def config_of(entry: dict[str, Any], key: str, default: Any) -> Any:
    """A setting, which dbt takes under `config` or beside it."""
    config = entry.get("config")
    found = config[key] if isinstance(config, dict) and key in config else entry.get(key, default)
    return found if not isinstance(default, dict) or isinstance(found, dict) else default


class Translator(NamedTuple):
    """`referenced` names the dataset of a `ref(…)` or `source(…)`. `keeps` where the node's own YAML is to go."""

    draft: Draft
    referenced: Callable[[str], str]
    keeps: bool

    def translate(self, column: DraftColumn | None, entry: dict[str, Any]) -> None:
        """The tests and constraints of a column's entry, or of the node's."""
        draft = self.draft
        for name, test, written in _tests(entry):
            named = str(test.get("column_name", "")).strip('"').lower()
            target = column or next((c for c in draft.columns if c.keys["name"].lower() == named), None)
            is_kept = self.keeps and written is not None
            try:
                if is_kept and (own := _OWN_SETTINGS & {*test, *config_of(test, "config", {})}):
                    raise ValueError(f"it sets {min(own)}")
                if config_of(test, "enabled", True) is not False:
                    self._translate(target, name.removeprefix("dbt_utils."), test)
                elif is_kept:
                    raise ValueError("it is disabled")
            except (ValueError, LookupError, TypeError) as error:
                reason = f", since {str(error).rstrip('.')}" if isinstance(error, ValueError) else ""
                what = f"the test {name} of {target.keys['name'] if target else draft.dataset}{reason}."
                draft.notes.append(f"Kept under dbt: {what}" if is_kept else f"Not translated: {what}")
                if is_kept:
                    (column or draft).keys.setdefault("dbt", {}).setdefault("data_tests", []).append(written)

    def _translate(self, column: DraftColumn | None, name: str, test: dict[str, Any]) -> None:
        draft = self.draft
        if config_of(test, "where", None):
            raise ValueError("it has a `where`")
        if re.search(r"\{[{%]", str(test)):
            raise ValueError("it uses Jinja")
        options = _options(test)
        if name == "primary_key":
            names = [column.keys["name"]] if column else [_declared(draft, c) for c in test["columns"]]
            draft.keys["primary_key"] = names
        elif name in ("check", "expression_is_true"):
            subject = f'"{column.keys["name"]}" ' if column and name != "check" else ""
            rules = draft.keys.get("rules", [])
            rule = {"name": str(test.get("name") or f"rule_{len(rules) + 1}"), "expect": subject + test["expression"]}
            _require_valid(Draft("t", "", [_bare(c) for c in draft.columns], {"rules": [rule]}))
            draft.keys["rules"] = [*rules, rule | given(options)]
        elif column is None:
            raise LookupError(name)
        else:
            found = _column_rules(name, test, self.referenced)
            keys = {check: short_form(value, **more, **options) for check, (value, more) in found.items()}
            for check, value in keys.items():
                if parse_type(column.keys["type"]).family not in COLUMN_RULES[check]:
                    raise ValueError(f"the column is {column.keys['type']}")
                if column.keys.get(check, value) != value:
                    raise ValueError(f"the column has another {check}")
            _require_valid(Draft("t", "", [DraftColumn(_bare(column).keys | keys)]))
            column.keys |= keys


def _bare(column: DraftColumn) -> DraftColumn:
    return DraftColumn({key: column.keys[key] for key in ("name", "type")})


def _require_valid(trial: Draft) -> None:
    if reason := trial.refusal():
        raise ValueError(reason)


def _tests(entry: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], Any]]:
    """Each test or constraint: its name, its arguments beside its settings, and a test as it is written."""
    yield from ((str(constraint.get("type")), constraint, None) for constraint in mappings(entry.get("constraints")))
    for test in entry.get("data_tests") or entry.get("tests") or ():
        if not isinstance(test, dict):
            yield str(test), {}, test
        elif test:
            name, body = (test["test_name"], test) if "test_name" in test else next(iter(test.items()))
            body = body if isinstance(body, dict) else {}
            yield str(name), body | config_of(body, "arguments", {}), test


def _column_rules(name: str, test: dict[str, Any], referenced: Callable[[str], str]) -> dict[str, tuple[Any, Keys]]:
    if name in _FLAGS:
        return {_FLAGS[name]: (True, {})}
    if name == "accepted_values":
        if test.get("quote") is False and any(re.search("['(]", str(value)) for value in test["values"]):
            raise ValueError("its values are SQL")
        return {"allowed": ([_value(value) for value in test["values"] if value is not None], {})}
    if name in ("relationships", "foreign_key"):
        field = str(test.get("field") or test["to_columns"][0]).strip('"')
        if not re.fullmatch(r"[\w ]+", field):
            raise ValueError("its field is SQL")
        return {"references": (f"{referenced(test['to'])}.{field}", {})}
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
