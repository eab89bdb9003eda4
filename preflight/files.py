"""Bytes as text, and output files that appear whole or not at all."""

import codecs
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from preflight.errors import PreflightError

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]


def is_remote(location: str) -> bool:
    """Whether it is a URL, even with one slash, as a path's functions leave it; or a table in an Iceberg catalog."""
    return re.match("iceberg:|[a-z][a-z0-9]+:/", location) is not None


def has_secret(url: str) -> bool:
    """Whether it has a password or a signed query, which every report would then show."""
    return (
        is_remote(url)
        and re.search(r"^\w+://[^/]*:.*@|(?i:[?&](sig|x-amz-\w+|x-goog-\w+|signature)=)", url) is not None
    )


def decode(content: bytes) -> str:
    """A whole file as text. A byte that fits no encoding becomes U+FFFD."""
    return content.decode(encoding_of([content]) or "cp1252", errors="replace").removeprefix("\ufeff")


def marked_encoding(head: bytes) -> str | None:
    """The encoding that a byte-order mark announces."""
    return next((encoding for mark, encoding in _BYTE_ORDER_MARKS.items() if head.startswith(mark)), None)


def encoding_of(blocks: Iterable[bytes]) -> str | None:
    """Which of UTF-8, UTF-16, UTF-32 and Windows-1252 a file is in, if any.

    Text that is UTF-8 but for a few bytes is damaged UTF-8. The library would call it Windows-1252.
    """
    rest = iter(blocks)
    head = next(rest, b"")
    if marked := marked_encoding(head):
        return marked
    # Only wide text is full of zero bytes. Given the choice, the library takes short Western text for UTF-16.
    if head[:512].count(0) * 8 > len(head[:512]):
        return _best_of(_WIDE, head[:4096])
    decoder, valid, invalid, sample = codecs.getincrementaldecoder("utf-8")("surrogateescape"), 0, 0, b""
    for block in chain([head], rest, [b""]):
        if not (text := decoder.decode(block, final=not block)).isascii():
            damaged = len(text) - len(text.encode(errors="ignore").decode())
            valid += len(text) - len(text.encode("ascii", errors="ignore")) - damaged
            invalid += damaged
            sample = sample or (text.encode(errors="surrogateescape") if damaged else b"")
    return "utf-8" if valid >= invalid else _best_of(["cp1252"], sample)


def _best_of(encodings: list[str], sample: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # At its default threshold it refuses a column of `£1.50`.
    best = from_bytes(sample, threshold=1, cp_isolation=encodings).best()
    return codecs.lookup(best.encoding).name if best else None


def write_text(path: Path | str, text: str) -> None:
    """Write UTF-8 text. A device or a pipe, such as /dev/stdout, is written to directly."""
    with replacing(Path(path)) as draft:
        draft.write_bytes(text.encode(errors="backslashreplace"))


def write_copy(path: Path | str, original: Path) -> None:
    with replacing(Path(path)) as draft, original.open("rb") as kept, draft.open("wb") as file:
        shutil.copyfileobj(kept, file)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once the block ends well."""
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        target = path.resolve()  # a symbolic link stays one
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".preflight-{os.urandom(6).hex()}.part")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PreflightError(f"{path} cannot be written: {error.strerror}. Name another path.") from error
