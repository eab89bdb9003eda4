"""The rows of `_preflight.paths`: the content that each path had when it was last seen, and that content's batch."""

from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.warehouse.store.tables import PATHS
from preflight.warehouse.targets.base import Target, literal


class Sighting(NamedTuple):
    digest: str
    batch_id: str
    fingerprint: str | None  # of an object, which need not be downloaded while it has this one


def read_paths(db: Target, contract: Contract) -> dict[str, Sighting]:
    """As the contract's own major saw each path; or else, as the newest other one did."""
    found = db.rows(
        f"select path, digest, batch_id, fingerprint from {db.name(PATHS)} where dataset = {literal(contract.dataset)}"
        f" order by major = {contract.version.major}, major"
    )
    return {path: Sighting(*seen) for path, *seen in found}


def record_path(db: Target, contract: Contract, path: str | None, sighting: Sighting) -> None:
    if path is None:
        return
    key = {"dataset": contract.dataset, "major": contract.version.major, "path": path}
    same = " and ".join(f"{name} = {literal(value)}" for name, value in key.items())
    db.execute(f"delete from {db.name(PATHS)} where {same}")
    db.insert_values(PATHS, [key | sighting._asdict()])
