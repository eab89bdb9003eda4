"""A batch on its way in."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.files import is_remote
from preflight.sources.batch import Batch
from preflight.warehouse.succession import Sent
from preflight.warehouse.targets.base import explained, storable


class Arrival:
    """Made before the file is first read, so that a change to it from then on is noticed.

    `values` are those of the contract's placeholders.
    """

    def __init__(self, source: Batch, root: Path, scratch: Path, values: Mapping[str, str]) -> None:
        self.source, self.values = source, values
        source.watch()
        self.path = storable(source.location) if is_remote(source.location) else _on_disk(source, root, scratch)

    @property
    def sent(self) -> Sent:
        return Sent(self.source.label, self.path, self.source.digest, self.values, self.source.is_folder)

    @contextmanager
    def watched(self, contract: Contract) -> Iterator[None]:
        """Whatever goes wrong with a file that has changed, the change is the cause to report."""
        try:
            with explained(self.source.label, is_sensitive=bool(contract.sensitive)):
                yield
        except Exception:
            self.require_unchanged()
            raise

    def require_unchanged(self) -> None:
        if self.source.has_changed():
            raise PreflightError(
                f"{self.source.label} changed while it was being read, so none of it was stored. Run again once it is"
                " whole. A producer avoids this by writing under another name and then renaming."
            )


def _on_disk(source: Batch, root: Path, scratch: Path) -> str | None:
    """From the root, where it is inside. Data from memory or a pipe has no name that could come again."""
    path = Path(source.location)
    path = path.resolve() if path.name in ("", "..") else path.absolute()
    path = path.parent.resolve() / path.name
    shown = path.relative_to(root.resolve()) if path.is_relative_to(root.resolve()) else path
    return None if path.is_relative_to(scratch.resolve()) else storable(shown.as_posix())
