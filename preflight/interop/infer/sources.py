"""Works out what a SOURCE of `infer` names, and drafts a contract from it."""

import glob
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from preflight.contract.model import ReadOptions
from preflight.errors import PreflightError
from preflight.files import is_remote
from preflight.interop.infer.dbt_drafts import DbtDrafts, OpenWarehouse, find_table
from preflight.interop.infer.draft import Draft, dataset_name
from preflight.interop.infer.from_avro import draft_of_schema
from preflight.interop.infer.from_data import draft_of_files, fill_from_sample
from preflight.interop.infer.from_pydantic import draft_of_model, import_model
from preflight.interop.infer.from_table import fill_from_table
from preflight.interop.infer.reading import add_files
from preflight.interop.infer.sample import Sample
from preflight.project.project import Project
from preflight.sources import as_batch, as_batches, is_data_file
from preflight.sources.avro_schema import schema_in
from preflight.sources.batch import Batch
from preflight.sources.discovery import require_whole_tables
from preflight.sql.session import Session
from preflight.text import closest, listed, plural
from preflight.warehouse import NoWarehouse
from preflight.warehouse.tables import raw_table

_PREFIXES = ("table", "model", "seed", "source")


def data_files(sources: Sequence[object], session: Session) -> list[Batch]:
    """The batches that the sources name, patterns and folders written out; none if the one source is something else."""
    files: list[Batch] = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            return []
        text = os.fsdecode(source)
        names = [text] if is_remote(text) or os.path.exists(text) else sorted(glob.glob(text, recursive=True), key=Path)
        batches = [batch for name in names for batch in as_batches(name, session)]
        require_whole_tables(batches)
        found = [file for batch in batches for file in (_files_in(batch) if batch.is_folder else [batch])]
        if not found and (len(sources) > 1 or is_remote(text) or is_data_file(Path(text)) or text is not source):
            raise PreflightError(f"{source} is not there. Give data files, or one table, dbt model or Pydantic model.")
        files += found
    return [] if len(files) == 1 and files[0].label.endswith((".sql", ".yml", ".yaml", ".py")) else files


def _files_in(folder: Batch) -> list[Batch]:
    own = (part for part in folder.parts if "/" not in part.label and is_data_file(Path(part.label)))
    return [replace(part, label=part.location) for part in own]


def draft_of(
    sources: Sequence[object], session: Session, project: Project, warehouse: OpenWarehouse, read: ReadOptions
) -> Draft:
    sample, root = Sample(session), project.root
    if files := data_files(sources, session):
        if len(files) == 1 and (schema := schema_in(files[0], None)):
            return draft_of_schema(files[0].label, schema)
        add_files(sample, files, read)
        return draft_of_files(files, sample, root)
    if read != ReadOptions():
        raise PreflightError("--read says how files are read, and no file is given. Leave it out.")
    if len(sources) > 1:
        raise PreflightError("Only files can be drafted from together. Give one source.")
    source = sources[0]
    if isinstance(source, type):
        return draft_of_model(source)
    if not isinstance(source, str | os.PathLike):
        sample.add_file(as_batch(source, session))
        fill_from_sample(draft := Draft("data", plural(sample.rows, "row")), sample)
        return draft
    text = os.fspath(source)
    kind, _, name = text.partition(":") if text.startswith(tuple(f"{p}:" for p in _PREFIXES)) else ("", "", text)
    if ":" in name:
        return draft_of_model(import_model(name))
    dbt = DbtDrafts(project, session, warehouse) if kind != "table" and (root / "dbt_project.yml").is_file() else None
    if dbt and (node := dbt.node_named(kind, name)):
        return dbt.draft(node)
    if dbt and kind in ("", "source") and dbt.tables_of(name):
        raise PreflightError(f"{name} is a whole source. Give source:{name} and a folder: --output contracts/{name}/")
    hint = dbt and closest(name, [node.name for node in dbt.nodes])
    unknown = f"{text} names no file, and nothing in a dbt project here." + (f" Did you mean {hint}?" if hint else "")
    if kind not in ("", "table") or "/" in name or Path(name).is_file():
        unknown += " For a source of a package, run `dbt parse` first." if kind == "source" else ""
        raise PreflightError(f"{unknown} For a Pydantic model, write module:Class.")
    draft = Draft("", "")
    try:
        with warehouse() as opened:
            table = find_table(opened, name)
            draft.keys["table"] = str(table)
            changes = fill_from_table(draft, sample, opened, table)
    except NoWarehouse as error:
        raise PreflightError(f"{unknown} For a table: {error}") from None
    draft.dataset, draft.origin = (
        dataset_name(table.name) or "data",
        f"the table {table} ({plural(sample.rows, 'row')})",
    )
    for column in (column for column in draft.columns if column.keys["type"] in ("int16", "int32", "int64")):
        column.keys["type"] = "integer"  # no model reads it yet, so the producer may widen it
    if changes:
        draft.notes.append(f"The model that dbt publishes will change {listed(changes, most=5)}.")
    return draft


def add_table(sample: Sample, warehouse: OpenWarehouse, name: str) -> None:
    with warehouse() as opened:
        table = find_table(opened, name)
        sample.add(raw_table(opened, table), str(table))
