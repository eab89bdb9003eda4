"""Where batches come from. Each format's reader returns the same thing: names, types and raw rows."""

import os
import shutil
from pathlib import Path

from preflight.sources.batch import Batch
from preflight.sources.formats import is_data_file, read
from preflight.sql.session import Session

__all__ = ["as_batch", "is_data_file", "read"]


def as_batch(data: object, session: Session) -> Batch:
    """A path, dicts, or a pandas, Polars or Arrow table, as a file. Data in memory is copied to the scratch folder."""
    if isinstance(data, Batch):
        return data
    if isinstance(data, str | os.PathLike):
        label = os.fsdecode(data)
        return _drained(label, session) if Path(label).is_fifo() else Batch(label, Path(label))
    from preflight.sources.frames import spilled

    return spilled(data, session)


def _drained(pipe: str, session: Session) -> Batch:
    """A pipe, such as /dev/stdin, can be read only once."""
    copy = session.scratch / session.new_name("pipe")
    with open(pipe, "rb") as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return Batch(pipe, copy)
