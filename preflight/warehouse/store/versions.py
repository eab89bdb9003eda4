"""A merged table's history: the accepted versions of its rows that it does not hold, and its deletes.

Both are found by a hash of the key. A record is a JSON object with the text of each value, which loses no digit. That
of a delete has only the `order_by` columns.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from preflight.schema.columns import TableName
from preflight.schema.types import TEXT, ColumnType, parse_type
from preflight.warehouse.store.tables import BATCHES, DELETES, MERGES, VERSIONS
from preflight.warehouse.targets.base import Columns, Target, literal, literals

_COLUMNS = {"key_hash": ColumnType("uuid"), "batch_id": TEXT, "record": TEXT}


def key_hash(cells: Sequence[tuple[str, ColumnType]]) -> str:
    """SQL for the hash of a key, from its cells in the order of their names. Widening a type does not change it."""
    return f"cast(md5(to_json([{', '.join(_key_text(cell, kind) for cell, kind in cells)}])) as uuid)"


def _key_text(cell: str, kind: ColumnType) -> str:
    if kind.family == "numeric":
        return rf"regexp_replace(regexp_replace({cell}::varchar, '^(-?)\.', '\10.'), '\.0*$|(\..*?)0+$', '\1')"
    return f"({cell} + 0)::varchar" if kind.family == "float" else f"{cell}::varchar"  # -0.0 is 0.0


class MergeHistory:
    """`table` is a contract's, as the store names it. Selects have `key_hash`, `batch_id` and `record`."""

    def __init__(self, db: Target, table: str) -> None:
        self._db, self._table, self._is_ours = db, table, f"table_name = {literal(table)}"

    def fit(self, key: Columns, columns: Columns, units: Mapping[str, str | None]) -> bool:
        """Drop what has lost its meaning, as when stored values were converted. Returns whether the versions stay."""
        db = self._db
        new_key = {name: "numeric" if kind.family == "integer" else kind.family for name, kind in key.items()}
        new = {name: {"type": str(kind), "unit": units.get(name)} for name, kind in columns.items()}
        found = db.rows(f"select key::text, columns::text from {db.name(MERGES)} where {self._is_ours}")
        old_key, old = map(json.loads, found[0]) if found else (None, {})
        if (old_key, old) == (new_key, new):
            return True
        stays = old_key == new_key and all(name in new and _means_the_same(old[name], new[name]) for name in old)
        if not stays:
            self.clear(with_deletes=old_key != new_key)
        db.execute(f"delete from {db.name(MERGES)} where {self._is_ours}")
        db.insert_values(MERGES, [{"table_name": self._table, "key": new_key, "columns": new}])
        return stays

    def clear(self, *, with_deletes: bool = True) -> None:
        db = self._db
        if not db.execute(f"delete from {db.name(MERGES)} where {self._is_ours}"):
            return
        for table in (VERSIONS, DELETES) if with_deletes else (VERSIONS,):
            db.execute(f"delete from {db.name(table)} where {self._is_ours}")
        db.execute(f"update {db.name(BATCHES)} set merged_columns = null where {self._is_ours}")

    def has_deletes(self) -> bool:
        return bool(self._db.rows(f"select 1 from {self._db.name(DELETES)} where {self._is_ours} limit 1"))

    def keys_of(self, batch_ids: Collection[str]) -> str:
        """A SELECT of `key_hash` alone, for these batches' versions and deletes."""
        db, hashes = self._db, {"key_hash": _COLUMNS["key_hash"]}
        return " union ".join(
            db.fetch(hashes, f"{db.name(table)} where batch_id in ({literals(batch_ids)})")
            for table in (VERSIONS, DELETES)
        )

    def read(self, table: TableName, hashes: str) -> str:
        """A SELECT of the VERSIONS or DELETES whose key is among those of a SELECT of `key_hash`."""
        with self._db.matching(table, _COLUMNS, hashes) as source:
            found = self._db.fetch(_COLUMNS, f"{source} as kept where {self._is_ours}")
        return f"select key_hash, batch_id, record::varchar as record from ({found}) where key_hash in ({hashes})"

    def add(self, table: TableName, select: str) -> None:
        columns = {"table_name": TEXT, **_COLUMNS, "kept_at": TEXT}
        self._db.insert(table, columns, f"select {literal(self._table)}, *, now() from ({select})")

    def remove(self, select: str) -> None:
        """Versions that are back in the table."""
        with self._db.send(_COLUMNS, select) as sent:
            self._db.execute(
                f"delete from {self._db.name(VERSIONS)} as kept using {sent} as sent"
                " where kept.key_hash = sent.key_hash and kept.batch_id = sent.batch_id"
                " and kept.record::text = sent.record"
            )

    def forget(self, batch_ids: Collection[str]) -> None:
        for table in (VERSIONS, DELETES) if batch_ids else ():
            self._db.execute(f"delete from {self._db.name(table)} where batch_id in ({literals(batch_ids)})")


def _means_the_same(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    fits = old["type"] == new["type"] or parse_type(new["type"]).holds_all_of(parse_type(old["type"]))
    return fits and old["unit"] in (None, new["unit"])
