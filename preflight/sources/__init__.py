"""Where batches come from. Each format's reader returns the same thing: names, types and raw rows."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.files import is_remote
from preflight.schema.columns import name_key
from preflight.sources.batch import Batch
from preflight.sources.formats import is_data_file
from preflight.sources.formats import read as read_file
from preflight.sources.objects import Stores
from preflight.sources.snapshots import in_catalog, on_disk
from preflight.sources.table import RawTable
from preflight.sql.session import Session

__all__ = ["as_batch", "as_batches", "is_data_file", "read"]


def read(
    batch: Batch, contract: Contract | None, session: Session, fill: Mapping[str, str | None] | None = None
) -> RawTable:
    """Raises Unreadable. `fill` has the value of each column that the path can give, for a file that lacks it."""
    if not batch.is_folder:
        table = read_file(batch, contract, session)
        if contract and batch.is_table and contract.by_name.keys() - {field.name for field in table.fields}:
            former = batch.former_names()
            table = replace(table, fields=tuple(f._replace(former_names=former.get(f.name, ())) for f in table.fields))
        return _filled(table, contract, fill, batch.label) if contract and fill else table
    from preflight.sources.parts import read_parts

    labelled = ((part.label, part) for part in batch.parts)
    return read_parts(labelled, lambda _, part: read(part, contract, session, fill), session)


def _filled(table: RawTable, contract: Contract, fill: Mapping[str, str | None], label: str) -> RawTable:
    from preflight.sources.parts import with_constants

    found, values = {name_key(field.name) for field in table.fields}, {}
    for name, value in fill.items() if table.fields else ():
        if not found & {name_key(each) for each in (name, *(alias.name for alias in contract.by_name[name].aliases))}:
            if value is None:
                raise PreflightError(
                    f"{label} has no column {name}, and its path does not match `files`. Add --param {name}=VALUE."
                )
            values[name] = value
    return with_constants(table, values)


def as_batches(data: object, session: Session) -> list[Batch]:
    """What the user names: a URL, which may have wildcards, a table in a catalog, or what `as_batch` takes."""
    if isinstance(data, str) and is_remote(data):
        return [in_catalog(data, session)] if data.startswith("iceberg:") else Stores(session).named(data)
    return [as_batch(data, session)]


def as_batch(data: object, session: Session) -> Batch:
    """A path, dicts, or a pandas, Polars or Arrow table, as a file. Data in memory is copied to the scratch folder."""
    if isinstance(data, Batch):
        return data
    if isinstance(data, str | os.PathLike):
        label = os.fsdecode(data)
        return _drained(label, session) if Path(label).is_fifo() else on_disk(label, Path(label), session)
    from preflight.sources.frames import spilled

    return spilled(data, session)


def _drained(pipe: str, session: Session) -> Batch:
    """A pipe, such as /dev/stdin, can be read only once."""
    copy = session.scratch / session.new_name("pipe")
    with open(pipe, "rb") as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return Batch(pipe, copy)
