"""Where each contract stands in the dbt project, and the names of its nodes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from preflight.contract.model import Contract
from preflight.dbt import jinja
from preflight.plan.checks import CheckPlan, plan_for
from preflight.plan.portable import portable
from preflight.project.dbt_project import DbtProject, Source
from preflight.project.links import target_of


@dataclass(eq=False)
class Feed:
    """One contract in dbt. `source` is None for a seed or a model; `declares` is whether its YAML is ours to write."""

    contract: Contract
    source: Source | None
    declares: bool
    is_versioned: bool
    others: Sequence["Feed"] = field(repr=False)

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
    def plan(self) -> CheckPlan:
        contracts = [feed.contract for feed in self.others]
        return portable(plan_for(self.contract, lambda link, contract: target_of(link, contract, contracts)))

    def feed_of(self, contract: Contract) -> "Feed":
        return next(feed for feed in self.others if feed.contract is contract)


def feeds_for(contracts: Iterable[Contract], project: DbtProject) -> list[Feed]:
    ordered = sorted(contracts, key=lambda contract: (contract.dataset, contract.version))
    models = [contract.model or contract.dataset for contract in ordered]
    feeds: list[Feed] = []
    declared: set[str] = set()
    for contract, model in zip(ordered, models, strict=True):
        source, declares = None, False
        if contract.seed:
            declares = not project.described_in("seeds", contract.seed)
        elif not contract.model:
            table = contract.table
            name = re.sub(r"\W", "_", "_".join(filter(None, (table.database, table.schema))))
            source = project.source_of(table)
            source, declares = source or Source(name, table.name), source is None
        home = str(source or contract.seed).lower()
        feeds.append(Feed(contract, source, declares and home not in declared, models.count(model) > 1, feeds))
        declared.add(home)
    return feeds
