"""Which reader a file needs: what the contract declares, else what its first bytes and its name say."""

import re
from importlib import import_module
from pathlib import PurePath
from typing import Protocol, cast

from preflight.contract.formats import FORMAT_OF_SUFFIX, FORMATS
from preflight.contract.model import Contract, ReadOptions
from preflight.errors import PreflightError
from preflight.sources.archives import COMPRESSED_SUFFIXES, decompressed, zip_members
from preflight.sources.batch import Batch
from preflight.sources.encoding import as_utf8, head_of
from preflight.sources.source import Source
from preflight.sources.table import SEND_AGAIN, RawTable, Unreadable, damaged
from preflight.sql.session import Session
from preflight.text import listed, shortened

_NOT_READ = {
    rb"7z\xbc\xaf": "a 7-Zip archive",
    rb"(?s:.{257})ustar[\x00 ][0 ]": "a tar archive",
    rb"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password",
    rb"%PDF-": "a PDF document",
    rb"ARROW1\x00": "an Arrow file",
    rb"PARE\x00|PARE[\x01-\x1f](?s:.)\x00\x00": "an encrypted Parquet file",
    rb"SQLite format 3\x00": "a SQLite database",
}
_OPENS_AS_MARKUP = (
    r"(?i)<(!doctype\s|!--|\?xml\s|(html|head|body|title|h1|div|meta|script|table|error)(\s[^<>]*)?>\s*[^,;|\s])"
)


class Format(Protocol):
    """A module that reads one format. `FORMATS` names it, and it is imported only when a file may need it."""

    def recognises(self, head: bytes) -> bool:
        """Whether a file that starts so is in this format. Text comes as UTF-8, less its leading blanks."""

    def read(self, source: Source) -> RawTable:
        """Raises Unreadable."""


def reader_of(key: str) -> Format:
    return cast(Format, import_module(f"preflight.sources.{FORMATS[key].reader}"))


def is_data_file(path: PurePath) -> bool:
    """Whether the name is that of a batch. Hidden files, Excel's lock files and a README are not."""
    is_aside = path.name.lower().startswith((".", "~$", "readme.", "license."))
    return _suffix(path.name) in (*FORMAT_OF_SUFFIX, ".txt", ".zip") and not is_aside


def _suffix(name: str) -> str:
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in COMPRESSED_SUFFIXES else path.suffix


def read(batch: Batch, contract: Contract | None, session: Session) -> RawTable:
    """Raises Unreadable for a file that is damaged or can be read two ways."""
    options = contract.read if contract and not batch.in_memory else ReadOptions()
    try:
        source = decompressed(Source(batch.fetch(), session, contract.columns if contract else (), options))
        if members := zip_members(source, is_data_file):
            from preflight.sources.parts import read_parts

            return read_parts(members, lambda name, member: _read(member, name), session)
        return _read(source, batch.path.name, batch.label)
    except OSError as error:
        if error.filename != str(batch.path):
            raise PreflightError(
                f"{batch.label} could not be read: {error.strerror}. Check its disk, and the room in TMPDIR."
            ) from error
        raise PreflightError(f"{batch.label} cannot be opened: {error.strerror}. Check the path.") from error


def _read(source: Source, *names: str) -> RawTable:
    by_suffix = next(filter(None, (FORMAT_OF_SUFFIX.get(_suffix(name)) for name in names)), None)
    if any(name.lower().endswith(".avsc") for name in names):
        raise damaged("the file is an Avro schema, which has no rows", "Give it alone, to `check` or `infer`.")
    declared = source.options.format
    expected = declared or by_suffix
    if found := _binary_format(source.head()):
        if declared not in (None, found):
            raise _other_format(found, str(declared))
        if expected not in (None, found):
            source = source.with_notice(
                f"the file was read as {FORMATS[found].title}, which is not what its name says",
                f"To expect that, set `read: {{format: {found}}}`.",
            )
        return reader_of(found).read(source)
    if expected and not FORMATS[expected].is_text:
        _refuse_markup(head_of(source.path).lstrip())
        raise Unreadable(
            f"the file does not start as {FORMATS[expected].title} does: it is damaged, or in another format",
            f"{SEND_AGAIN} If it is in another format, set `read.format`.",
        )
    source = as_utf8(source)
    start = head_of(source.path).lstrip()
    controls = re.findall(r"[\x00\x02-\x08\x0e-\x19]", start[:1024])  # \x01 is Hive's delimiter
    if len(controls) > len(start[:1024]) / 16 + 1 and not source.options.delimiter:
        raise damaged("the file is not text: it is damaged, or in a format that preflight does not read")
    _refuse_markup(start)
    found = _recognised(start[:2000].encode(errors="surrogateescape"), is_text=True)
    if found and expected == "csv" and not declared and not source.options.skip_rows:
        raise _other_format(found, "csv", f": it starts with {shortened(start.splitlines()[0])}")
    return reader_of(expected or found or "csv").read(source)


def _recognised(head: bytes, *, is_text: bool) -> str | None:
    keys = (key for key, names in FORMATS.items() if names.is_text == is_text)
    return next((key for key in keys if reader_of(key).recognises(head)), None)


def _binary_format(head: bytes) -> str | None:
    if not head:
        raise damaged("the file is empty: it has no bytes")
    if not re.search(rb"[\x00-\x08\x0e-\x1f]|\A%PDF-", head):
        return None
    found = _recognised(head, is_text=False)
    if not found and (kind := next((kind for magic, kind in _NOT_READ.items() if re.match(magic, head)), None)):
        titles = listed((names.title for names in FORMATS.values()), "or")
        raise Unreadable(f"the file is {kind}, which preflight does not read", f"Ask for {titles}.")
    return found


def _other_format(found: str, expected: str, detail: str = "") -> Unreadable:
    return Unreadable(
        f"the file holds {FORMATS[found].title}, not {FORMATS[expected].title}{detail}",
        f"If that is the data, set `read: {{format: {found}}}`. If not, ask for it to be sent again.",
    )


def _refuse_markup(start: str) -> None:
    if start.startswith("<") and re.match(_OPENS_AS_MARKUP, start):
        raise markup_error(start)


def markup_error(text: str) -> Unreadable:
    title = re.search(r"(?i)<(?:title|h1|message)>([^<]{1,200})<", text)
    titled = f' ("{shortened(" ".join(title[1].split()))}")' if title else ""
    is_html = not text.startswith("<?xml") or re.search(r"(?i)<html", text)
    kind = "an HTML page" if is_html and not text.lower().startswith("<error") else "an XML document"
    remedy = "The download probably failed. Fetch the file again."
    if re.search(r"(?i)<(table|workbook)\b", text):  # many systems export these under the name .xls
        remedy += " If it shows the data, save it as .xlsx or CSV."
    return Unreadable(f"the file is {kind}{titled}, not data", remedy)
