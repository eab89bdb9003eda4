"""Which reader a file needs."""

from pathlib import Path

from preflight.contract.model import Contract
from preflight.readers.source import Source
from preflight.readers.table import RawTable, Unreadable
from preflight.sql.session import Session

_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".txt": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json"}
_SUFFIXES |= {".parquet": "parquet", ".xlsx": "xlsx"}


def is_data_file(path: Path) -> bool:
    return Path(path.name.lower().removesuffix(".gz")).suffix in _SUFFIXES


def read(source: Source, contract: Contract | None, session: Session) -> RawTable:
    from preflight.readers import plain

    if not source.path.stat().st_size:
        raise Unreadable("the file is empty: it has no bytes", "Ask for it to be sent again.")
    found = _SUFFIXES.get(source.path.suffix.lower(), "csv")
    reader = {"csv": plain.read_csv, "json": plain.read_json, "parquet": plain.read_parquet}[found]
    return reader(source.path, session)
