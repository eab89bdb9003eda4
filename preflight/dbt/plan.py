"""Where each contract stands in the dbt project, and the names that its rules take there."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.contract.rules import (
    BatchRule,
    Conditional,
    Freshness,
    Query,
    Reconcile,
    References,
    RowRule,
    Rule,
    Shift,
    Unenforced,
)
from preflight.dbt import jinja
from preflight.dbt.engines import TITLES, each
from preflight.parsing.problems import Problem
from preflight.project.dbt_project import DbtProject, Source
from preflight.project.links import target_of
from preflight.schema.enforcement import Action
from preflight.sql.dialects.base import Dialect
from preflight.sql.expressions.sandbox import expression_of

# The audit's own columns, and the endings of the tests that are not a rule's.
_RESERVED = (
    "batch", "batch_id", "is_newest", "verdict", "rows_total", "rows_accepted", "rows_held", "rows_unloaded",
    "broken_rules", "checked_at", "quarantine_limit", "no_rows", "earlier_batches", "extra", "shape", "shape_warnings",
)  # fmt: skip
_LONGEST_NAME = 40  # with its prefixes, within PostgreSQL's 63 bytes


class Check(NamedTuple):
    """A rule in dbt. `name` is its count in the audit; `skipped` says why it cannot run there at all."""

    rule: Rule
    name: str
    action: Action
    skipped: str | None = None

    @property
    def flag(self) -> str:
        """Its mark on each row of the checked model."""
        return f"_breaks_{self.name}"

    @property
    def is_on_batch(self) -> bool:
        return isinstance(self.rule, BatchRule)

    @property
    def may_be_skipped(self) -> bool:
        return bool(self.skipped) or isinstance(self.rule, References | Reconcile | Freshness | Shift)

    @property
    def holds(self) -> bool:
        return self.action in ("quarantine", "block")


@dataclass(eq=False)
class Plan:
    """One contract in dbt. `source` is None for a seed or a model; `declares` is whether its YAML is ours to write."""

    contract: Contract
    source: Source | None
    declares: bool
    is_versioned: bool
    others: Sequence["Plan"] = field(repr=False)
    uncarried: set[tuple[str, Problem]] = field(default_factory=set)  # each with its engine

    @property
    def model(self) -> str:
        """The model that consumers read."""
        return self.contract.model or self.contract.dataset

    @property
    def stem(self) -> str:
        return f"{self.model}_v{self.contract.version.major}" if self.is_versioned else self.model

    @property
    def ref(self) -> str:
        return f"ref('{self.model}', v={self.contract.version.major})" if self.is_versioned else f"ref('{self.model}')"

    @property
    def rows(self) -> str:
        """Jinja for the relation that has the rows as they came."""
        if self.source:
            return f"source({jinja.string(self.source.name)}, {jinja.string(self.source.table)})"
        return f"ref('{self.contract.seed}')" if self.contract.seed else self.ref

    def node(self, part: str) -> str:
        return f"ref('{self.stem}__{part}')"

    @cached_property
    def checks(self) -> list[Check]:
        contract = self.contract
        rules = [rule for rule in contract.rules if not (isinstance(rule, Shift) and rule.factor is None)]
        names = unique_names([f"{rule.check}_{rule.subject or ''}" for rule in rules], _RESERVED)
        checks = [
            Check(rule, name, contract.action_for(rule), self._why_skipped(rule))
            for rule, name in zip(rules, names, strict=True)
        ]
        if contract.enforcement.extra_columns == "quarantine" and not contract.model:
            checks.append(Check(RowRule("extra", None, ()), "extra", "quarantine"))
        return checks

    @property
    def row_checks(self) -> list[Check]:
        """Those that mark rows."""
        return [check for check in self.checks if not check.is_on_batch and not check.skipped]

    def other(self, link: References | Reconcile) -> "Plan | None":
        target = target_of(link, self.contract, [plan.contract for plan in self.others])
        return next((plan for plan in self.others if plan.contract is target), None)

    def varies_by_run(self, rule: Rule) -> bool:
        """Whether it reads a parameter or the clock, and so can be right only for the newest batch."""
        slots = expression_of(rule.sql, self.contract).slots if isinstance(rule, Conditional) else ()
        return any(slot.kind in ("param", "clock") for slot in slots)

    def each(self, rule: Rule, sql: Callable[[Dialect], str], separator: str = "") -> str:
        """A rule's SQL for every engine. One to which it cannot be carried gets an error in its place."""

        def carried(dialect: Dialect) -> str:
            try:
                return sql(dialect)
            except ValueError as error:
                message = f"{rule.label} cannot be carried to {TITLES[dialect.name]}: {error}. Write it another way."
                self.uncarried.add((dialect.name, problem := Problem(rule.position, message)))
                located = f"{problem.position.file}: {message}"
                return jinja.evaluated(f"exceptions.raise_compiler_error({jinja.string(located)}) if execute")

        return each(carried, separator)

    def _why_skipped(self, rule: Rule) -> str | None:
        match rule:
            case Unenforced():
                return rule.reason
            case Query():
                return "A quality query runs in `preflight check` and `load`, not in dbt."
            case References() | Reconcile() if not self.other(rule):
                return f"No contract in this project is named {rule.dataset}."
            case Shift() if not self.contract.batch_by:
                return "It needs earlier batches to compare with. Name the column that tells them apart in batch_by."
        return None


def plans_for(contracts: Iterable[Contract], host: DbtProject) -> list[Plan]:
    ordered = sorted(contracts, key=lambda contract: (contract.dataset, contract.version))
    models = [contract.model or contract.dataset for contract in ordered]
    plans: list[Plan] = []
    declared: set[str] = set()
    for contract, model in zip(ordered, models, strict=True):
        source, declares = None, False
        if contract.seed:
            declares = not host.described_in("seeds", contract.seed)
        elif not contract.model:
            table = contract.table
            name = re.sub(r"\W", "_", "_".join(filter(None, (table.database, table.schema))))
            source = host.source_of(table)
            source, declares = source or Source(name, table.name), source is None
        home = str(source or contract.seed).lower()
        plans.append(Plan(contract, source, declares and home not in declared, models.count(model) > 1, plans))
        declared.add(home)
    return plans


def unique_names(texts: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A plain identifier for each text, no two alike."""
    used, names = set(taken), []
    for text in texts:
        stem = re.sub(r"[^a-z0-9]+", "_", text.lower())[:_LONGEST_NAME].strip("_") or "unnamed"
        name, number = stem, 1
        while name in used or name.removesuffix("_found") in used or f"{name}_found" in used:
            name = f"{stem}_{(number := number + 1)}"
        used.add(name)
        names.append(name)
    return names
