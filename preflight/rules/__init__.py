"""What each rule means: its YAML, its SQL, its words, and how it changes. A new module here is found by itself."""

import pkgutil
from collections.abc import Collection, Iterator
from importlib import import_module

from preflight.rules.base import RULE_CLASSES, LookupRule, RowRule, Rule, UniqueRule
from preflight.rules.conditions import Conditional
from preflight.rules.syntax import Syntax
from preflight.schema.columns import Column

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

# Findings and dbt's columns come in this order. Any other rule follows, by name.
_ORDER = (
    "type", "required", "empty_only_when", "unique", "allowed", "min", "max", "min_length", "max_length", "pattern",
    "references", "max_shift", "alias_conflict", "overlap", "shift", "primary_key", "expect", "row_count", "freshness",
    "reconcile",
)  # fmt: skip
REGISTRY = sorted(RULE_CLASSES, key=lambda kind: ((*_ORDER, kind.name).index(kind.name), kind.name))
_WRITTEN = [(kind, kind.syntax) for kind in REGISTRY if kind.syntax]
# By YAML key.
ON_COLUMNS: dict[str, tuple[type[Rule], Syntax]] = {s.key: (k, s) for k, s in _WRITTEN if s.place == "column"}
ON_CONTRACTS: dict[str, tuple[type[Rule], Syntax]] = {s.key: (k, s) for k, s in _WRITTEN if s.place != "column"}
# The rules on one value, which a field and an array's items can have.
ON_VALUES = tuple(
    key
    for key, (kind, _) in ON_COLUMNS.items()
    if issubclass(kind, RowRule) and not issubclass(kind, UniqueRule | LookupRule | Conditional)
)
COLUMN_RULES = {key: syntax.families for key, (_, syntax) in ON_COLUMNS.items()}


def implied_rules(column: Column, declared: Collection[str]) -> Iterator[Rule]:
    """Those that follow from a column's type, aliases, unit or deprecation. `declared` are the others' labels."""
    return (rule for kind in REGISTRY if (rule := kind.implied_by(column, declared)))
