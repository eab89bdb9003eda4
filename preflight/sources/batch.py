"""Where a batch comes from."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class Batch:
    """A file. `label` names it in reports; `named` tells a file that the user gave from one that a pattern found.

    A copy of data that was `in_memory` is in a form of our own choosing, so the contract's `read` does not describe it.
    """

    label: str
    path: Path
    named: bool = True
    in_memory: bool = False

    def watch(self) -> None:
        """Call it before the file is first read. `has_changed` counts from the first call."""
        self._first_stamp  # noqa: B018

    def has_changed(self) -> bool:
        return self._first_stamp != _stamp(self.path)

    @cached_property
    def _first_stamp(self) -> tuple[int, ...] | None:
        return _stamp(self.path)

    @cached_property
    def digest(self) -> str:
        import hashlib

        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
