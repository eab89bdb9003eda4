"""Works out what a SOURCE of `infer` names, and drafts a contract from it."""

import glob
import os
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from preflight.contract.model import ReadOptions
from preflight.errors import PreflightError
from preflight.interop.infer.draft import Draft, dataset_name
from preflight.interop.infer.from_data import draft_of_files, fill_from_sample
from preflight.interop.infer.from_dbt import Described, built_table, described, draft_of_node
from preflight.interop.infer.from_pydantic import draft_of_model, import_model
from preflight.interop.infer.reading import add_files
from preflight.interop.infer.sample import Sample
from preflight.project.dbt_project import DbtProject
from preflight.schema.columns import TableName
from preflight.sources import as_batch, is_data_file
from preflight.sql.quoting import quote_text
from preflight.sql.session import Session
from preflight.text import closest, listed, plural
from preflight.warehouse import NoWarehouse, Warehouse
from preflight.warehouse.tables import raw_table

OpenWarehouse = Callable[[], AbstractContextManager[Warehouse]]

_PREFIXES = ("table", "model", "seed", "source")
_FROM_LOADERS = r"_dlt_.*|_airbyte_.*|_fivetran_.*|.*__v_text"


def data_files(sources: Sequence[object]) -> list[Path]:
    """The files that the sources name, patterns and folders written out; none if the one source is something else."""
    files: list[Path] = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            return []
        path = Path(source)
        found = [path] if path.is_file() else sorted(map(Path, glob.glob(os.fspath(source), recursive=True)))
        if path.is_dir():
            found = sorted(filter(is_data_file, path.iterdir()))
        if not found and (len(sources) > 1 or is_data_file(path) or not isinstance(source, str)):
            raise PreflightError(f"{source} is not there. Give data files, or one table, dbt model or Pydantic model.")
        files += found
    return [] if len(files) == 1 and files[0].suffix in (".sql", ".yml", ".yaml", ".py") else files


def draft_of(
    sources: Sequence[object], session: Session, root: Path, warehouse: OpenWarehouse, read: ReadOptions
) -> Draft:
    sample = Sample(session)
    if files := data_files(sources):
        add_files(sample, [as_batch(file, session) for file in files], read)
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
    dbt = DbtProject(root) if kind != "table" and (root / "dbt_project.yml").is_file() else None
    if dbt and (node := _node_named(dbt, kind, name)):
        return _draft_of_node(dbt, node, sample, warehouse)
    hint = dbt and closest(name, [node.name for node in described(dbt)])
    unknown = f"{text} names no file, and nothing in a dbt project here." + (f" Did you mean {hint}?" if hint else "")
    if kind not in ("", "table") or "/" in name or Path(name).is_file():
        raise PreflightError(f"{unknown} For a Pydantic model, write module:Class.")
    try:
        table = add_table(sample, warehouse, name)
    except NoWarehouse as error:
        raise PreflightError(f"{unknown} For a table: {error}") from None
    draft = Draft(dataset_name(table.name) or "data", f"the table {table} ({plural(sample.rows, 'row')})")
    draft.keys["table"] = str(table)
    fill_from_sample(draft, sample)
    draft.columns = [column for column in draft.columns if not re.fullmatch(_FROM_LOADERS, column.keys["name"])]
    return draft


def add_table(sample: Sample, warehouse: OpenWarehouse, name: str | TableName) -> TableName:
    """A name with no schema is looked for in all of them."""
    with warehouse() as opened:
        if isinstance(name, str) and "." in name:
            *database, schema, last = name.split(".")
            name = TableName(schema, last, ".".join(database) or None)
        elif isinstance(name, str):
            name = _only_table(opened, name)
        sample.add(raw_table(opened, name), str(name))
    return name


def _only_table(warehouse: Warehouse, name: str) -> TableName:
    found = warehouse.db.rows(
        "select table_schema, table_name from information_schema.tables"
        f" where table_catalog = {quote_text(warehouse.db.catalog)} and lower(table_name) = {quote_text(name.lower())}"
    )
    tables = sorted(TableName(*row) for row in found)
    if len(tables) != 1:
        has = listed(map(str, tables)) or f"no table {name}"
        raise PreflightError(f"{name} is no file, and {warehouse.db.label} has {has}. Name one as SCHEMA.TABLE.")
    return tables[0]


def _node_named(dbt: DbtProject, kind: str, name: str) -> Described | None:
    nodes = [node for node in described(dbt) if kind in ("", node.kind)]
    if Path(name).suffix in (".yml", ".yaml") and Path(name).is_file():
        inside = [node for node in nodes if node.file == dbt.relative(Path(name).absolute())]
        if len(inside) > 1:
            raise PreflightError(f"{name} describes {listed((n.name for n in inside), most=10)}. Name one of them.")
        return inside[0] if inside else None
    name = Path(name).stem if Path(name).is_file() else name
    if node := next((node for node in nodes if name in (node.name, str(node.table or node.name))), None):
        return node
    tables = [node for node in nodes if node.parent and node.entry["name"] == name]
    if len(tables) > 1:
        raise PreflightError(f"{name} could be {listed((n.name for n in tables), 'or', most=10)}. Name one of them.")
    return tables[0] if tables else None


def _draft_of_node(dbt: DbtProject, node: Described, sample: Sample, warehouse: OpenWarehouse) -> Draft:
    """The YAML need not list every column, nor any type, so the rows are read too where they can be."""
    found = Draft("", "")
    try:
        if node.kind == "seed" and node.name in dbt.nodes:
            sample.add_file(as_batch(dbt.nodes[node.name], sample.session))
        else:
            add_table(sample, warehouse, node.table or built_table(dbt, node) or str(node.entry["name"]))
        fill_from_sample(found, sample, exact=node.kind == "model")
    except PreflightError as error:
        if not node.entry.get("columns"):
            raise PreflightError(f"No YAML lists the columns of {node.name}, so build it first. {error}") from None
        found.notes.append("Its table could not be read, so only the columns that the YAML lists are here.")
    found.columns = [column for column in found.columns if not re.fullmatch(_FROM_LOADERS, column.keys["name"])]
    draft = draft_of_node(dbt, node, found.columns)
    draft.keys, draft.notes = draft.keys | found.keys, draft.notes + found.notes
    return draft
