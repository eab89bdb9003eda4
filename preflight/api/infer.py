import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from preflight.errors import PreflightError
from preflight.files import write_text
from preflight.interop.infer.dbt_drafts import DbtDrafts, OpenWarehouse
from preflight.interop.infer.draft import Draft
from preflight.interop.infer.reading import given_options
from preflight.interop.infer.sample import Sample
from preflight.interop.infer.sources import add_table, data_files, draft_of
from preflight.interop.infer.update import update_contract
from preflight.interop.text import Generated
from preflight.project.project import ContractLike, PathLike, Project, find_project
from preflight.sources import as_batch
from preflight.sql.session import Session
from preflight.text import listed
from preflight.warehouse import WarehouseOptions


def infer(
    *sources: object,
    update: ContractLike | None = None,
    dataset: str | None = None,
    owner: str | None = None,
    gate: str | None = None,
    folder: PathLike | None = None,
    database: PathLike | None = None,
    target: str | None = None,
    profiles_dir: PathLike | None = None,
    project_dir: PathLike | None = None,
    read: Mapping[str, Any] | None = None,
) -> Generated:
    """A draft contract: its `text`, and `notes` on what needs a look.

    `sources` are data files, or one of: a table's name, a dbt node's name, a Pydantic model or `module:Class`, dicts,
    or a pandas, Polars or Arrow table. With `update`, that contract's file takes the data's schema, and `text` is the
    diff; `dataset` then picks one from an ODCS file that has several. `read` has keys of a draft's `read`, for what
    cannot be guessed from the files.

    With `folder`, each draft is written there as DATASET.yml, and `text` names the files. `sources` may then be
    several of `source:NAME`, each of which stands for all the tables of that dbt source. `gate` sets `dbt.gate`.
    """
    if not sources:
        raise PreflightError("There is nothing to draft from. Give a file, a table, a dbt model or a Pydantic model.")
    if dataset is not None and not re.fullmatch("[A-Za-z0-9_]+", dataset):
        raise PreflightError(
            f"--dataset {dataset} may have only letters, digits and underscores. Write it like orders."
        )
    if read and update is not None:
        raise PreflightError("--update reads files as its contract says. Put the keys of --read under `read` there.")
    if gate not in (None, "table", "tests"):
        raise PreflightError(f"gate cannot be {gate} in a draft. Use table or tests.")
    if update is not None and (gate or folder is not None):
        raise PreflightError("update changes the contract's own file, and no setting. Leave out gate and folder.")
    project = find_project(project_dir, update)
    with Session() as session:
        warehouse = partial(WarehouseOptions(database, target, profiles_dir).open, session, project, "copy")
        if update is not None:
            return _update(sources, update, dataset, project, session, warehouse)
        are_sources = all(isinstance(source, str) and source.startswith("source:") for source in sources)
        if are_sources and folder is not None and not (dataset or read):
            names = [str(source).removeprefix("source:") for source in sources]
            drafts, notes = DbtDrafts(project, session, warehouse).draft_sources(names)
        elif are_sources and len(sources) > 1:
            raise PreflightError("Several sources make several drafts. Give --output FOLDER/, and no --dataset.")
        else:
            drafts, notes = [draft_of(sources, session, project, warehouse, given_options(read or {}))], []
    for draft in drafts:
        draft.dataset = dataset or draft.dataset
        if gate:  # a draft's own gate is the only one that changes no row
            draft.keys["dbt"] = {"gate": gate} | draft.keys.get("dbt", {})
    if folder is None:
        return drafts[0].written(owner, project.folder)
    return _write_all(drafts, notes, Path(folder), owner, project)


def _write_all(drafts: list[Draft], notes: list[str], folder: Path, owner: str | None, project: Project) -> Generated:
    """No file is overwritten, and none is written unless all can be drafted."""
    if folder.exists() and not folder.is_dir():
        raise PreflightError(f"{folder} is a file. Give a folder for the drafts.")
    texts = {folder / f"{draft.dataset}.yml": draft.written(owner, project.folder) for draft in drafts}
    if there := [str(path) for path in texts if os.path.lexists(path)]:
        raise PreflightError(
            f"The drafts would overwrite {listed(there, most=5)}. Remove them, or give another folder."
        )
    for path, generated in texts.items():
        write_text(path, generated.text)
        notes += (f"{path.stem}: {note}" for note in generated.notes)
    return Generated("".join(f"Wrote {path}\n" for path in texts), tuple(notes))


def _update(
    sources: tuple[object, ...],
    wanted: ContractLike,
    dataset: str | None,
    project: Project,
    session: Session,
    warehouse: OpenWarehouse,
) -> Generated:
    found = project.select(wanted)
    chosen = [contract for contract in found if dataset in (None, contract.dataset)]
    if len(chosen) != 1:
        raise PreflightError(f"{wanted} has {listed((c.dataset for c in found), most=10)}. Pick one with --dataset.")
    sample = Sample(session)
    for source in data_files(sources, session) or sources:
        if isinstance(source, type) or (isinstance(source, str) and ":" in source.removeprefix("table:")):
            raise PreflightError(
                "--update takes a batch: files or a table. Draft anew, and compare with `preflight diff`."
            )
        if isinstance(source, str) and not os.path.isfile(source):
            add_table(sample, warehouse, source.removeprefix("table:"))
        else:
            sample.add_file(as_batch(source, session), chosen[0])
    return update_contract(chosen[0], sample, project.root)
