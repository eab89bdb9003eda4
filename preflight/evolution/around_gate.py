"""Finds the dbt models that read a contract's rows as they came, and so get the rows that its gate holds."""

from collections.abc import Iterator

from preflight.contract.model import Contract
from preflight.evolution.impact.manifest import Manifest, holds, is_generated, parents_of
from preflight.findings import Finding
from preflight.parsing.problems import Position


def readers_around(contract: Contract, manifest: Manifest) -> Iterator[Finding]:
    """A `tests` gate, and the tests of the user's own model, stand in front of every reader."""
    if contract.model or contract.dbt.gate == "tests":
        return
    inputs = {key: node for key, node in manifest.nodes.items() if holds(node, contract) and not is_generated(node)}
    if not inputs:
        message = f"the manifest does not have the input of {contract.dataset}, so its readers are not known"
        remedy = "Run `preflight compile` and `dbt parse`, and give the new manifest."
        yield Finding("around_gate", None, "warn", message, remedy=remedy, position=contract.position)
    for node in manifest.nodes.values():
        if node["resource_type"] not in ("model", "snapshot") or is_generated(node):
            continue
        for read in (inputs[key] for key in parents_of(node) if key in inputs):
            call = f"source('{read['source_name']}', " if read["resource_type"] == "source" else "ref("
            message = f"{node['name']} reads {call}'{read['name']}') around the gate of {contract.dataset}"
            remedy = f"Read ref('{contract.dataset}') instead."
            position = Position(node["original_file_path"])
            if node["package_name"] != manifest.project:
                remedy = f"Point the package {node['package_name']} at ref('{contract.dataset}'), or use `gate: tests`."
                position = contract.position
            yield Finding("around_gate", node["name"], "warn", message, remedy=remedy, position=position)
