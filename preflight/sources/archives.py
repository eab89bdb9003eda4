"""Compressed files and zip archives, unpacked to the scratch folder."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import PurePosixPath
from typing import IO

from preflight.sources.limits import check_unpacked_size
from preflight.sources.source import Source
from preflight.sources.table import SEND_AGAIN, Unreadable, damaged
from preflight.text import listed, shortened

COMPRESSED_SUFFIXES = (".gz", ".zst", ".zstd", ".bz2", ".xz")
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
# The name, the first bytes and the module of each. DuckDB reads some, but takes a cut or corrupt stream for data.
_COMPRESSIONS = (
    ("gzip", rb"\x1f\x8b", "gzip"),
    ("zstd", rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18", _ZSTD),
    ("bzip2", rb"BZh[1-9](1AY&SY|\x17rE8P)", "bz2"),
    ("xz", rb"\xfd7zXZ\x00", "lzma"),
)


def decompressed(source: Source) -> Source:
    packed_size = source.size
    for _ in range(2):  # a web server may compress a .gz once more
        head = source.head(10)
        for name, magic, module in _COMPRESSIONS:
            if re.match(magic, head):
                with import_module(module).open(source.path) as packed:
                    source = _unpacked(source, packed, name, packed_size)
    return source


def zip_members(source: Source, is_data: Callable[[PurePosixPath], bool]) -> list[tuple[str, Source]] | None:
    """The files of a zip archive that are the batch, by name. None if it is no archive, or is a workbook."""
    if source.head(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
        return None
    import zipfile

    with _reporting_damage("zip"), zipfile.ZipFile(source.path) as archive:
        files = [part for part in archive.infolist() if not part.is_dir() and not part.filename.startswith("__MACOSX/")]
        names = [part.filename for part in files]
        if "[Content_Types].xml" in names and any(re.search(r"workbook\w*\.xml$", name) for name in names):
            return None
        if "[Content_Types].xml" in names or "mimetype" in names:
            raise damaged("the file is an office document, but not an .xlsx workbook", "Save it as .xlsx or CSV.")
        pattern = source.options.members
        chosen = [part for part in files if _is_chosen(PurePosixPath(part.filename), pattern, is_data)]
        if not chosen:
            raise Unreadable(
                f"the zip archive has no {f'file like {pattern}' if pattern else 'data file'}: "
                f"it holds {listed(map(shortened, names), most=5) or 'nothing'}",
                "Set `read.members` to a pattern for the files that are the batch.",
            )
        if inner := next((part.filename for part in chosen if part.filename.lower().endswith(".zip")), None):
            remedy = "Unpack it first, or leave that one out with `read.members`."
            raise Unreadable(f"the zip archive holds another, {shortened(inner)}", remedy)
        if any(part.flag_bits & 1 for part in chosen):
            raise damaged("the zip archive has a password", "Unpack it first.")
        if any(part.header_offset < 0 for part in chosen):
            raise EOFError
        check_unpacked_size(sum(part.file_size for part in chosen), source.size)
        members, total = [], 0
        for part in sorted(chosen, key=lambda part: part.filename):
            with archive.open(part) as packed:
                member = decompressed(_unpacked(source, packed, "zip", source.size))
            check_unpacked_size(total := total + member.size, source.size)
            members.append((part.filename, member))
    return members


def _is_chosen(path: PurePosixPath, pattern: str | None, is_data: Callable[[PurePosixPath], bool]) -> bool:
    """A pattern with no slash matches in any folder."""
    return is_data(path) if pattern is None else fnmatchcase(str(path) if "/" in pattern else path.name, pattern)


def _unpacked(source: Source, packed: IO[bytes], name: str, packed_size: int) -> Source:
    copy = source.scratch_file()
    with copy.open("wb") as plain:
        while True:
            with _reporting_damage(name):
                block = packed.read(2**20)
            if not block:
                return replace(source, path=copy)
            plain.write(block)
            check_unpacked_size(plain.tell(), packed_size)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except NotImplementedError as error:
        raise Unreadable(f"the {name} file cannot be unpacked here ({error})", "Unpack it first.") from error
    except Exception as error:  # each library has errors of its own
        if isinstance(error, OSError) and error.errno:  # the disk's fault
            raise
        is_cut = isinstance(error, EOFError) or "not a zip" in str(error)
        cause = "cut short" if is_cut else f"corrupt ({shortened(str(error), 100)})"
        raise Unreadable(f"the {name} file is {cause}", SEND_AGAIN) from error
