"""The versions of a merged table's rows, from a batch, the table or its history, all in one form for the session.

A candidate has `key_hash`, `batch_id`, `origin` (new, table or history), `is_delete`, `record` if it is from history,
and the table's columns as `c0`, `c1` and so on, since theirs could be any names.
"""

import json
from collections.abc import Collection, Mapping, Sequence

from preflight.contract.model import Contract
from preflight.local.result import VARIANT_SUFFIX
from preflight.schema.columns import BATCH_ID, TableName
from preflight.schema.types import TEXT, ColumnType
from preflight.sql.convert import convert
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name, quote_text
from preflight.warehouse.store.tables import DELETES
from preflight.warehouse.store.versions import MergeHistory, key_hash
from preflight.warehouse.table_schema import TableSchema, table_key
from preflight.warehouse.targets.base import Target, literal, literals


class Candidates:
    """Columns go by their names in lower case. `others` are those that batches wrote, beyond the recorded ones."""

    def __init__(self, db: Target, contract: Contract, schema: TableSchema, others: Collection[str]) -> None:
        self._db, self._table, self._name_of = db, contract.table, schema.name_of
        self.history = MergeHistory(db, table_key(contract))
        self.types = schema.written(others)
        self.cells = {name: f"c{number}" for number, name in enumerate(self.types)}
        self.key = {name: self.types[name] for name in sorted(map(str.lower, contract.primary_key))}
        self.version = [name.lower() for name in contract.merge.order_by]
        self._heirs = {
            old.deprecated.replaced_by.lower(): old.name.lower()
            for old in contract.columns
            if old.deprecated and old.deprecated.replaced_by
        }

    def new(self, batch_id: str, values: Mapping[str, str], rows: str, is_delete: str = "false") -> str:
        """`values` has SQL over the FROM item `rows` for each column that the batch has."""
        return self._select("new", values, rows, literal(batch_id), is_delete)

    def stored_by(self, batch_ids: Collection[str]) -> str:
        batch_id = quote_name(self._name_of(BATCH_ID))
        return self._stored(f"{self._db.name(self._table)} where {batch_id} in ({literals(batch_ids)})")

    def stored_for(self, candidates: str) -> str:
        """The table's rows that have the key of one of these."""
        key = {self._name_of(name): kind for name, kind in self.key.items()}
        cells = (f"{self.cells[name]} as {quote_name(self._name_of(name))}" for name in self.key)
        among = f"select {', '.join(cells)} from ({candidates})"
        with self._db.matching(self._table, key, among) as source:
            return self._stored(f"{source} as stored", f"semi join ({among}) using ({', '.join(map(quote_name, key))})")

    def kept(self, table: TableName, hashes: str) -> str:
        """The VERSIONS or DELETES of the keys in a SELECT of `key_hash`."""
        structure = quote_text(json.dumps(dict.fromkeys(self.types, "varchar")))
        values = {name: f"struct_extract_at(texts, {number})" for number, name in enumerate(self.types, 1)}
        for new, old in self._heirs.items():
            filled = filled_from(DUCKDB.cast(values[old], self.types[old]), self.types[old], self.types[new])
            values[new] = f"coalesce({values[new]}, ({filled})::varchar)"
        rows = f"(select *, from_json(record, {structure}) as texts from ({self.history.read(table, hashes)}))"
        return self._select("history", values, rows, "batch_id", str(table == DELETES))

    def record(self, names: Sequence[str]) -> str:
        """SQL for what history keeps of a candidate."""
        pairs = (f"{quote_text(name)}, {self.cells[name]}::varchar" for name in names)
        return f"json_object({', '.join(pairs)})::varchar"

    def columns_of(self, merged_columns: Collection[str] | None) -> list[str]:
        """The columns that a batch's rows have a say in. One that history does not cover counts as having all."""
        had = set(self.types if merged_columns is None else merged_columns)
        had |= {new for new, old in self._heirs.items() if old in had}
        return [name for name in self.types if name in had or name.removesuffix(VARIANT_SUFFIX) in had]

    def _stored(self, source: str, join: str = "") -> str:
        names, batch_id = {name: self._name_of(name) for name in self.types}, self._name_of(BATCH_ID)
        fetched = self._db.fetch({names[name]: kind for name, kind in self.types.items()} | {batch_id: TEXT}, source)
        values = {name: quote_name(stored) for name, stored in names.items()}
        return self._select("table", values, f"({fetched}) {join}", f"coalesce({quote_name(batch_id)}, '')", "false")

    def _select(self, origin: str, values: Mapping[str, str], rows: str, batch_id: str, is_delete: str) -> str:
        typed = [DUCKDB.cast(values.get(name, "null"), kind) for name, kind in self.types.items()]
        is_kept, cells = origin == "history", ", ".join(self.cells.values())
        hashed = "kept_hash" if is_kept else key_hash([(self.cells[name], kind) for name, kind in self.key.items()])
        inner = ", ".join(["key_hash, record" if is_kept else "null, null::varchar", batch_id, is_delete, *typed])
        return f"""select {hashed} as key_hash, batch_id, '{origin}' as origin, is_delete, record, {cells}
            from (select {inner} from {rows}) t(kept_hash, record, batch_id, is_delete, {cells})"""


def filled_from(old: str, old_type: ColumnType, new_type: ColumnType) -> str:
    """SQL for the value of a column that replaces a deprecated one."""
    return old if old_type == new_type else convert(DUCKDB, old, old_type, new_type).value
