"""Names for drafts from a dbt project: a source's datasets, and what a `relationships` test points at."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.interop.infer.dbt_nodes import Described
from preflight.interop.infer.draft import dataset_name
from preflight.project.built import LastManifest
from preflight.project.dbt_project import SIGNATURE, DbtProject
from preflight.project.links import links_of
from preflight.project.profile import Profile
from preflight.schema.columns import Source


class Names:
    """`nodes` are those being drafted together, and `contracts` those that the project has."""

    def __init__(
        self, nodes: Sequence[Described], dbt: DbtProject, manifest: LastManifest, contracts: Sequence[Contract]
    ) -> None:
        self.manifest, self.contracts = manifest, contracts
        self.by_source = contracted_sources(dbt, contracts)
        self.by_model = {
            contract.model or contract.seed or contract.dataset: contract.dataset for contract in contracts
        }
        self._links = {(contract.dataset, link.dataset) for contract in contracts for link in links_of(contract)}
        built = [node for node in manifest.nodes("model", "seed", "snapshot") if SIGNATURE not in node["raw_code"]]
        taken = {*dbt.nodes, *dbt.snapshots, *self.by_model, *(contract.dataset for contract in contracts)}
        taken = {name.lower() for name in (*taken, *(node[key] for node in built for key in ("name", "alias")))}
        new = [node for node in nodes if node.source and node.source not in self.by_source]
        counts = Counter(dataset_name(str(node.entry["name"])) for node in new)
        built_in = _built_schemas(dbt) | {node["schema"].lower() for node in built}
        # In a schema that dbt builds in, a model would replace the source's table of its name.
        taken |= {n.table.name.lower() for n in nodes if n.source and n.table and n.table.schema.lower() in built_in}
        for node in new:
            assert node.source
            plain, long = dataset_name(node.source.table), dataset_name(node.name) or "source"
            choices = [*[plain] * (counts[plain] == 1), long, *(f"{long}_{n}" for n in range(2, len(taken) + 3))]
            self.by_source[node.source] = next(name for name in choices if name and name not in taken)
            taken.add(self.by_source[node.source])

    def dataset(self, node: Described) -> str:
        name = str(node.entry["name"])
        if node.source:
            return self.by_source[node.source]
        return name if node.kind == "model" else name.removeprefix("raw_") if name[:4] == "raw_" else f"{name}_checked"

    def referenced(self, node: Described, to: str) -> str:
        """What `references` calls the `ref(…)` or `source(…)` that a test of the node names. Raises ValueError."""
        own, parts = self.dataset(node), re.findall(r"""["']([^"']+)["']""", to)
        if "=" in to or not parts:
            raise ValueError(f"it points at {to}")
        if "source(" in to:
            other = self.by_source.get(Source(parts[0], parts[-1]))
            if other is None:
                raise ValueError(f"{'.'.join(parts)} has no contract")
        else:
            other = own if parts[-1] == node.name else self.by_model.get(parts[-1], f"model:{parts[-1]}")
            if node.source and node.compiled and parts[-1] in self.manifest.names_after(node.compiled["unique_id"]):
                raise ValueError(f"{parts[-1]} is built from this source, and dbt can build no cycle")
        if other != own and node.kind != "model" and self._leads_to(other, own):
            raise ValueError(f"{other} refers back to {own}, and dbt can build no cycle")
        self._links.add((own, other))
        return other

    def _leads_to(self, start: str, end: str) -> bool:
        seen, new = set[str](), {start}
        while new:
            seen |= new
            new = {other for dataset, other in self._links if dataset in new} - seen
        return end in seen


def contracted_sources(dbt: DbtProject, contracts: Sequence[Contract]) -> dict[Source, str]:
    """The dataset of each source's table that has a contract."""
    found = ((c.source or dbt.source_of(c.table), c.dataset) for c in contracts if not c.built_by_dbt)
    return {source: dataset for source, dataset in found if source}


def _built_schemas(dbt: DbtProject) -> set[str]:
    with suppress(PreflightError):
        return {Profile(dbt.root).schema().lower()}
    return set()
