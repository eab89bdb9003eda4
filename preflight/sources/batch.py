"""Where a batch comes from: a file, or a folder of parts. `objects.py` and `snapshots.py` have the other kinds."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

ICEBERG_METADATA = re.compile(r"(v[0-9]+|[0-9]+-[0-9a-f-]{36})(\.gz)?\.metadata\.json")


@dataclass(frozen=True)
class Batch:
    """`label` names it in reports; `named` tells one that the user gave from one that a pattern found.

    A copy of data that was `in_memory` is in a form of our own choosing, so the contract's `read` does not describe it.
    `marker` is the name of the file that says a folder is ready, which is no part of it.
    `name` is the path or the URL that identifies the batch, where `path` is only a copy. Read that through `fetch`.
    """

    label: str
    path: Path
    named: bool = True
    in_memory: bool = False
    marker: str | None = None
    name: str | None = None
    is_table: ClassVar[bool] = False

    @property
    def location(self) -> str:
        return self.name or str(self.path)

    @property
    def fingerprint(self) -> str | None:
        """What an object store's listing says of it. While that stays the same, so does the content."""
        return None

    def fetch(self) -> Path:
        """The file that has its bytes."""
        return self.path

    def former_names(self) -> Mapping[str, tuple[str, ...]]:
        """For each column, the names that it is known to have had."""
        return {}

    def has_file(self, name: str) -> bool:
        return (self.path / name).is_file()

    def table_at(self, folder: Path) -> str | None:
        """Delta or Iceberg, if this folder above the batch's files is such a table."""
        if os.path.isdir(folder / "_delta_log"):
            return "Delta"
        names = glob.glob("metadata/*.metadata.json", root_dir=folder)
        return "Iceberg" if any(ICEBERG_METADATA.fullmatch(os.path.basename(name)) for name in names) else None

    @cached_property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    @cached_property
    def parts(self) -> tuple["Batch", ...]:
        """A folder's files, in name order, each labelled by its path within the folder."""
        return tuple(Batch(path.relative_to(self.path).as_posix(), path) for path in self._files())

    @cached_property
    def digest(self) -> str:
        """A file's sha256. A folder's depends on its parts' contents alone, so new part names make no new batch."""
        import hashlib

        if self.is_folder:
            digests = sorted(part.digest for part in self.parts)
            return (
                digests[0] if len(digests) == 1 else hashlib.sha256(" ".join(["folder", *digests]).encode()).hexdigest()
            )
        path = self.fetch()
        if "digest" in vars(self):  # a download takes it
            return self.digest
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def set_digest(self, digest: str) -> None:
        """For one whose `fingerprint` was seen with this digest."""
        vars(self)["digest"] = digest

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts) if self.is_folder else self.fetch().stat().st_size

    def watch(self) -> None:
        """Call it before the batch is first read. `has_changed` counts from the first call."""
        self._first_stamp  # noqa: B018

    def has_changed(self) -> bool:
        return self._first_stamp != self._stamp(self._files() if self.is_folder else [self.path])

    @cached_property
    def _first_stamp(self) -> object:
        return self._stamp([part.path for part in self.parts] if self.is_folder else [self.path])

    def _stamp(self, paths: list[Path]) -> object:
        try:
            return [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(os.stat, paths)]
        except OSError:
            return None

    def _files(self) -> list[Path]:
        marker = self.path / self.marker if self.marker else None
        return sorted(path for path in _visible(self.path) if path != marker) if self.path.is_dir() else []


def _visible(folder: Path) -> Iterator[Path]:
    """Writers keep their markers, checksums and unfinished work under names that start with `_` or `.`."""
    for path in folder.iterdir():
        if path.name.startswith(("_", ".")):
            continue
        if path.is_dir():
            yield from _visible(path)
        elif not path.exists() or path.stat().st_size:  # a broken link is reported when it is read
            yield path
