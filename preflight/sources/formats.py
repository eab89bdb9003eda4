"""Which reader a file needs: what the contract declares, else what its first bytes and its name say."""

import re
from dataclasses import replace
from pathlib import Path

from preflight.contract.model import Contract, ReadOptions
from preflight.errors import PreflightError
from preflight.sources.batch import Batch
from preflight.sources.encoding import as_utf8, head_of
from preflight.sources.limits import check_unpacked_size
from preflight.sources.no_table import refuse_markup
from preflight.sources.reading import Reading
from preflight.sources.table import SEND_AGAIN, RawTable, Unreadable
from preflight.sql.session import Session
from preflight.text import shortened

_SUFFIXES = {
    ".csv": "csv", ".tsv": "csv", ".psv": "csv", ".tab": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json",
    ".parquet": "parquet", ".pq": "parquet", ".xlsx": "xlsx", ".xlsm": "xlsx",
}  # fmt: skip
_NAMES = {"csv": "CSV", "json": "JSON", "parquet": "Parquet", "xlsx": "Excel"}
_NOT_READ = {
    rb"\x28\xb5\x2f\xfd": "compressed with zstd",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2",
    rb"\xfd7zXZ\x00": "compressed with xz",
    rb"7z\xbc\xaf": "a 7-Zip archive",
    rb"(?s:.{257})ustar[\x00 ][0 ]": "a tar archive",
    rb"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password",
    rb"%PDF-": "a PDF document",
    rb"Obj\x01": "an Avro file",
    rb"ARROW1\x00": "an Arrow file",
    rb"PARE\x00|PARE[\x01-\x1f](?s:.)\x00\x00": "an encrypted Parquet file",
    rb"SQLite format 3\x00": "a SQLite database",
}
_JSON = r'\{\s*("[^\n]*"\s*:|\})|\[\s*(\{|\]\s*$)'


def is_data_file(path: Path) -> bool:
    """Whether the name is that of a batch. Hidden files, Excel's lock files and a README are not."""
    name = path.name.lower().removesuffix(".gz")
    return Path(name).suffix in (*_SUFFIXES, ".txt") and not name.startswith((".", "~$", "readme.", "license."))


def read(source: Batch, contract: Contract | None, session: Session) -> RawTable:
    """Raises Unreadable for a file that is damaged or can be read two ways."""
    options = contract.read if contract and not source.in_memory else ReadOptions()
    try:
        return _read(Reading(source.path, session, contract, options), _suffix_format(source))
    except OSError as error:
        if error.filename != str(source.path):
            raise PreflightError(
                f"{source.label} could not be read: {error.strerror}. Check its disk, and the room in TMPDIR."
            ) from error
        raise PreflightError(f"{source.label} cannot be opened: {error.strerror}. Check the path.") from error


def _suffix_format(source: Batch) -> str | None:
    suffixes = (Path(name.lower().removesuffix(".gz")).suffix for name in (source.path.name, source.label))
    return next((_SUFFIXES[suffix] for suffix in suffixes if suffix in _SUFFIXES), None)


def _read(reading: Reading, by_suffix: str | None) -> RawTable:
    start = _first_bytes(reading.path)
    for _ in range(2):  # a web server may compress a .gz once more
        if start.startswith(b"\x1f\x8b"):
            reading = _unpacked(reading)
            start = _first_bytes(reading.path)
    expected = reading.options.format or by_suffix
    if found := _binary_format(start):
        if reading.options.format not in (None, found):
            raise _other_format(found, reading.options.format or "")
        if expected not in (None, found):
            reading = reading.noting(
                f"the file was read as {_NAMES[found]}, which is not what its name says",
                f"To expect that, set `read: {{format: {found}}}`.",
            )
        if found == "parquet":
            from preflight.sources.parquet import read_parquet

            return read_parquet(reading)
        from preflight.sources.excel import read_excel

        return read_excel(reading)
    if expected in ("parquet", "xlsx"):
        refuse_markup(start.decode(errors="replace").lstrip("\ufeff \t\r\n"))
        raise Unreadable(
            f"the file does not start as {_NAMES[expected]} does: it is damaged, or in another format",
            f"{SEND_AGAIN} If it is in another format, set `read.format`.",
        )
    return _read_text(as_utf8(reading), expected)


def _read_text(reading: Reading, expected: str | None) -> RawTable:
    start = head_of(reading.path).lstrip()
    refuse_markup(start)
    looks_like_json = re.match(_JSON, start[:2000]) is not None
    if expected == "csv" and looks_like_json and not reading.options.format and not reading.options.skip_rows:
        raise _other_format("json", "csv", f": it starts with {shortened(start.splitlines()[0])}")
    if expected == "json" or (expected is None and looks_like_json):
        from preflight.sources.json_lines import read_json

        return read_json(reading)
    from preflight.sources.delimited import read_delimited

    return read_delimited(reading)


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2048)


def _binary_format(start: bytes) -> str | None:
    if not start:
        raise Unreadable("the file is empty: it has no bytes", SEND_AGAIN)
    if start.startswith(b"PAR1") and (len(start) == 4 or re.search(rb"[\x00\x15]", start[:64])):
        return "parquet"
    if start.startswith(b"PK\x03\x04"):
        return "xlsx"
    if not start[:64].decode("latin-1").replace("\n", "").replace("\r", "").isprintable() or b"\0" in start:
        for magic, kind in _NOT_READ.items():
            if re.match(magic, start):
                remedy = "Ask for CSV, JSON, Parquet or .xlsx, plain or compressed with gzip."
                raise Unreadable(f"the file is {kind}, which preflight does not read", remedy)
    return None


def _other_format(found: str, expected: str, detail: str = "") -> Unreadable:
    return Unreadable(
        f"the file holds {_NAMES[found]}, not {_NAMES[expected]}{detail}",
        f"If that is the data, set `read: {{format: {found}}}`. If not, ask for it to be sent again.",
    )


def _unpacked(reading: Reading) -> Reading:
    """DuckDB reads gzip too, but takes a corrupt stream for data: it never checks the checksum."""
    import gzip
    import zlib

    copy, packed_size = reading.scratch_file(), reading.size
    try:
        with gzip.open(reading.path) as packed, copy.open("wb") as plain:
            while block := packed.read(2**20):
                plain.write(block)
                check_unpacked_size(plain.tell(), packed_size)
    except EOFError:
        raise Unreadable("the gzip file is cut short", SEND_AGAIN) from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise Unreadable(f"the gzip file is corrupt ({error})", SEND_AGAIN) from None
    return replace(reading, path=copy)
