"""What a reader is given: the file as it now stands, and what the contract says about it."""

import glob
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from preflight.contract.model import Contract, ReadOptions
from preflight.schema.columns import name_key
from preflight.sources.table import Notice
from preflight.sql.quoting import quote_text
from preflight.sql.session import Session


@dataclass(frozen=True)
class Source:
    """`path` is the file itself, or a scratch copy once it has been unpacked or decoded."""

    path: Path
    session: Session
    contract: Contract | None
    options: ReadOptions
    notices: tuple[Notice, ...] = ()

    @cached_property
    def families(self) -> Mapping[str, str]:
        """The type family for the `name_key` of each declared name and alias."""
        return {
            name_key(name): column.type.family
            for column in (self.contract.columns if self.contract else ())
            for name in (column.name, *(alias.name for alias in column.aliases))
        }

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def head(self, size: int = 2048) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def with_notice(self, message: str, remedy: str) -> "Source":
        return replace(self, notices=(*self.notices, Notice("spelling", message, remedy)))

    def scratch_file(self) -> Path:
        return self.session.scratch / self.session.new_name("read")

    def path_sql(self) -> str:
        """The path as a literal that DuckDB takes for this one file, and never for a pattern, a URL or a home."""
        text = str(self.path.absolute())
        if not text.isprintable() or ("\\" in self.path.as_posix() and glob.escape(text) != text):
            link = self.scratch_file()
            link.symlink_to(text)
            text = str(link)
        return quote_text(glob.escape(text))
