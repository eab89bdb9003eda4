"""`preflight.impact`: who reads a dataset, or one of its columns."""

import re
from collections.abc import Sequence

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.evolution.impact import Evidence, ImpactReport, found_readers
from preflight.evolution.impact.readers import declared_readers, of_columns
from preflight.project.project import ContractLike, PathLike, find_project, is_path
from preflight.text import listed, suggest


def impact(
    contract: ContractLike,
    column: str | None = None,
    *,
    manifest: PathLike | None = None,
    query_log: PathLike | Sequence[PathLike] = (),
    project_dir: PathLike | None = None,
) -> ImpactReport:
    """`contract` is a dataset's name, a path or a Contract. `"orders.amount"` names the column too."""
    if isinstance(contract, str) and column is None:
        contract, column = _split(contract)
    project = find_project(project_dir, near=contract)
    chosen, *others = project.select(contract)
    if others:
        names = listed([c.major_name for c in (chosen, *others)], "or", most=10)
        raise PreflightError(f"{contract} holds several datasets. Name one: {names}.")
    if project.problems and not isinstance(contract, Contract) and not is_path(contract):
        project.require_valid()  # a contract that cannot be read may be one of the readers
    column = None if column is None else _declared_name(chosen, column, project.contracts)
    evidence = Evidence.read(manifest, query_log)
    contracts = [chosen, *(other for other in project.contracts if other.major_name != chosen.major_name)]
    found = [*declared_readers(chosen, contracts), *found_readers(chosen, evidence)]
    found = found if column is None else of_columns(found, [column])
    return ImpactReport(
        chosen,
        column,
        readers=tuple(reader for reader in found if not reader.is_unknown),
        unknown=tuple(reader for reader in found if reader.is_unknown),
        searched_manifest=manifest is not None,
        searched_queries=len(evidence.statements),
    )


def _split(text: str) -> tuple[str, str | None]:
    if found := re.fullmatch(r"(.+?\.ya?ml)\.(.+)", text):
        return found[1], found[2]
    found = None if re.search(r"\.ya?ml$|^\w*/", text) else re.fullmatch(r"(\w+(?:@[0-9]+)?)\.(.+)", text)
    return (found[1], found[2]) if found else (text, None)


def _declared_name(contract: Contract, name: str, contracts: Sequence[Contract]) -> str:
    for column in contract.columns:
        if name.lower() in (own.lower() for own in (column.name, *(alias.name for alias in column.aliases))):
            return column.name
    older = [c.major_name for c in contracts if c.dataset == contract.dataset and name in c.by_name]
    remedy = f"Ask about {older[-1]}.{name}." if older else suggest(name, contract.by_name)
    raise PreflightError(f"{name} is not a column of {contract.major_name}. {remedy}")
