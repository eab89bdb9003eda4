from pathlib import Path
from typing import Literal

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.interop.text import Generated, is_odcs
from preflight.project.project import ContractLike, PathLike, find_project
from preflight.text import listed


def export(
    contract: ContractLike, *, to: Literal["odcs", "pydantic", "avro"], project_dir: PathLike | None = None
) -> Generated:
    """The contract in another format: its `text`, and `notes` that name what could not be exported."""
    if to not in ("odcs", "pydantic", "avro"):
        raise PreflightError(f"A contract cannot be exported to {to}. Use odcs, pydantic or avro.")
    found = find_project(project_dir, contract).select(contract)
    if to == "odcs" and (text := _as_it_is(found)):
        return Generated(text, (f"{found[0].position.file} is ODCS already, so it is returned whole and unchanged.",))
    if len(found) > 1:
        names = listed((one.dataset for one in found), most=10)
        raise PreflightError(f"{contract} has {names}. Keep it under contracts/, and name one of them.")
    if to == "odcs":
        from preflight.interop.export.odcs import to_odcs

        return to_odcs(found[0])
    if to == "avro":
        from preflight.interop.export.avro import to_avro

        return to_avro(found[0])
    from preflight.interop.export.pydantic import to_pydantic

    return to_pydantic(found[0])


def _as_it_is(contracts: tuple[Contract, ...]) -> str | None:
    """An ODCS file holds more than we read, such as roles and prices, which a new one would lose."""
    path = contracts[0].path
    if path is None or any(other.path != path for other in contracts) or not Path(path).is_file():
        return None
    text = Path(path).read_text("utf-8-sig", "replace")
    return text if is_odcs(text) else None
