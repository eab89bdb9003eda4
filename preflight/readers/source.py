"""Where a batch comes from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A file. `label` names it in reports; `named` tells a file that the user gave from one that a pattern found.

    A copy of data that was `in_memory` is in a form of our own choosing, so the contract's `read` does not describe it.
    """

    label: str
    path: Path
    named: bool = True
    in_memory: bool = False

    @cached_property
    def digest(self) -> str:
        import hashlib

        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
