"""Readers: one module for each format, each giving the same thing: names, types and raw rows."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from preflight.readers.formats import is_data_file, read
from preflight.readers.source import Source

if TYPE_CHECKING:
    from preflight.sql.session import Session

__all__ = ["as_source", "is_data_file", "read"]


def as_source(data: object, session: "Session") -> Source:
    """A path, dicts, or a pandas, Polars or Arrow table, as a file. Data in memory is copied to the scratch folder."""
    if isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike):
        return Source(os.fsdecode(data), Path(data))
    from preflight.readers.memory import spilled

    return spilled(data, session)
