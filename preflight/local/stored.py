"""What a check may ask of a warehouse."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol

from preflight.contract.model import Contract

Profile = Mapping[str, Mapping[str, Any]]  # for each profiled column, a few figures that JSON can hold


class Stored(Protocol):
    def rows(
        self, contract: Contract, columns: Sequence[str], *, among: str | None = None, without: Collection[str] = ()
    ) -> str | None:
        """A SELECT, for the run's session, of these columns of the dataset's table; None where it has no table.

        `among` is a SELECT of some of those columns: rows that match none of its rows may be left out. Rows of the
        batches whose content has a digest in `without` must be.
        """

    def profiles(self, contract: Contract, without: Collection[str] = ()) -> Sequence[Profile]:
        """Those of the dataset's recent good batches, newest first. `without` is as for `rows`."""
