"""Where a batch comes from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A file. `label` names it in reports; `named` tells a file that the user gave from one that a pattern found."""

    label: str
    path: Path
    named: bool = True

    @cached_property
    def digest(self) -> str:
        import hashlib

        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
