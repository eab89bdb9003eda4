"""An open warehouse, and its answers to what a check may ask."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from preflight.contract.model import Contract
from preflight.local.delivery import Delivery
from preflight.local.history import Past, Profile, unflagged
from preflight.schema.columns import BATCH_ID
from preflight.schema.types import NUMBERS, TEXT, ColumnType
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name
from preflight.warehouse.commands import Commands
from preflight.warehouse.store.batches import Details, StoredBatch, read_batches, read_details
from preflight.warehouse.store.tables import BATCHES
from preflight.warehouse.table_schema import table_key
from preflight.warehouse.targets.base import Target, literal, literals

_BATCHES_IN_HISTORY = 100  # Enough to find recent ones that have a column, past small and flagged batches.


@dataclass(frozen=True)
class Warehouse:
    db: Target
    has_store: bool
    commands: Commands

    def batches(self, dataset: str | None = None) -> list[StoredBatch]:
        return read_batches(self.db, dataset) if self.has_store else []

    def last_sequence(self, dataset: str) -> int:
        return int(
            self.db.value(
                f"select coalesce(max(sequence), 0) from {self.db.name(BATCHES)} where dataset = {literal(dataset)}"
            )
        )

    @contextmanager
    def locked(self, contract: Contract | str) -> Iterator[None]:
        """Lock a dataset and then its table, which other datasets may share. A name alone locks only the dataset."""
        if isinstance(contract, str):
            with self.db.locked(f"the dataset {contract}"):
                yield
        else:
            with self.locked(contract.dataset), self.db.locked(f"the table {table_key(contract)}"):
                yield

    def rows(
        self,
        contract: Contract,
        columns: Sequence[str],
        *,
        among: str | None = None,
        exclude_batches: Collection[str] = (),
    ) -> str | None:
        db = self.db
        stored = db.columns(contract.table)
        if not stored:
            return None
        homes = {name: _home(contract, name, stored) for name in columns}
        read = {home: stored[home] for home in homes.values() if home} or {next(iter(stored)): TEXT}
        left_out = exclude_batches
        where = f"where {BATCH_ID} is null or {BATCH_ID} not in ({literals(left_out)})"
        with db.matching(contract.table, read, among) if among else nullcontext(db.name(contract.table)) as source:
            fetched = db.fetch(read, f"{source} as stored {where if left_out and BATCH_ID in stored else ''}")
        cells = [f"{_cell(contract, name, home, stored)} as {quote_name(name)}" for name, home in homes.items()]
        return f"select {', '.join(cells) or 'true'} from ({fetched})"

    def place(self, contract: Contract, digest: str, values: Mapping[str, str]) -> Delivery:
        return Delivery(values, [batch.batch_id for batch in self.batches(contract.dataset) if batch.digest == digest])

    def history(self, contract: Contract, delivery: Delivery) -> Sequence[Past]:
        good: list[StoredBatch] = []
        for batch in reversed(self.batches(contract.dataset)):
            if batch.is_of(contract) and batch.verdict != "block":
                good += (
                    [batch] if batch.superseded_by is None and batch.batch_id not in delivery.exclude_batches else []
                )
                if batch.starts_baseline or len(good) == _BATCHES_IN_HISTORY:
                    break
        details = read_details(self.db, good) if good else {}
        return [Past(_as_history(batch, details[batch.batch_id])) for batch in good]


def _as_history(batch: StoredBatch, details: Details) -> Profile:
    return details.profile if batch.starts_baseline else unflagged(details.profile, details.findings)


def _home(contract: Contract, name: str, stored: Collection[str]) -> str | None:
    """The stored column with this one's values: until `load` has added it, the one that it replaces."""
    replaced = [old.name for old in contract.columns if old.deprecated and old.deprecated.replaced_by == name]
    by_folded = {column.lower(): column for column in stored}
    return next((by_folded[each.lower()] for each in (name, *replaced) if each.lower() in by_folded), None)


def _cell(contract: Contract, name: str, home: str | None, stored: dict[str, ColumnType]) -> str:
    declared = contract.by_name[name].type if name in contract.by_name else None
    if home is None:
        return f"null::{DUCKDB.type_name(declared or TEXT)}"
    families = {stored[home].family, (declared or stored[home]).family}
    if declared is None or len(families) == 1 or families <= set(NUMBERS):
        return quote_name(home)
    return f"try_cast({quote_name(home)} as {DUCKDB.type_name(declared)})"
