"""Merges rows into a table, so that it holds what applying all of its live batches in order would give.

Each key that is touched is worked out in the run's session, from its candidates: the new rows, the table's row, the
remembered deletes and, only where a correction or a late row calls for them, its earlier versions. The highest wins. A
column that the winner's batch lacked comes from the next candidate that has it, back to the last delete.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.schema.columns import BATCH_ID
from preflight.schema.types import TEXT
from preflight.sql.quoting import quote_name
from preflight.warehouse.candidates import Candidates
from preflight.warehouse.store.batches import StoredBatch
from preflight.warehouse.store.tables import DELETES, VERSIONS
from preflight.warehouse.table_schema import TableSchema
from preflight.warehouse.targets.base import Target, literals


class Counts(NamedTuple):
    """Of the rows that were written; and of those of the replaced batches, whose keys did not come again."""

    rows: int = 0
    taken_out: int = 0
    restored: int = 0
    unrestored: int = 0  # of `taken_out`, those that may have had an earlier state, of which no history was kept


class _Found(NamedTuple):
    """Names of the session's tables."""

    stored: str  # the table's rows of the keys that are touched
    corrected: str  # the `key_hash` of each version that is withdrawn or has moved
    redone: str  # those, and the keys of late rows
    ranked: str  # the candidates that count, with their `rank`


class Merge:
    """`batches` are all of the table's, in order, with the one that is being written. Use it in a transaction."""

    def __init__(self, db: Target, contract: Contract, schema: TableSchema, batches: Sequence[StoredBatch]) -> None:
        self._db, self._session, self._table, self._name_of = db, db.session, contract.table, schema.name_of
        self._has_options = contract.has_merge_options
        self._rows = rows = Candidates(db, contract, schema, {name for b in batches for name in b.merged_columns or ()})
        self.has_history = rows.history.fit(rows.key, rows.types, schema.units)
        self._merged_columns = {b.batch_id: b.merged_columns if self.has_history else None for b in batches}

    def write(
        self, batch_id: str, values: Mapping[str, str], rows: str, is_delete: str, replaced: Collection[str]
    ) -> Counts:
        """`values` has SQL over the FROM item `rows` for each column that the batch has, by its name in lower case."""
        self._merged_columns[batch_id] = self._merged_columns[batch_id] or tuple(values)
        select = self._rows.new(batch_id, values, rows, is_delete)
        own = [name for name in self._rows.types if name in values or name in self._rows.key]
        is_last = batch_id == next(reversed(self._merged_columns))
        if is_last and not (replaced or self._has_options or self._rows.history.has_deletes()):
            return Counts(self._overwrite(select, own))
        new = self._session.keep("new", select)
        found = self._find(new, replaced)
        self._apply(found, own, replaced)
        self._rows.history.forget(replaced)
        count = self._session.value(f"select count(*) from {new}")
        return Counts(count, *self._count_lacking(new, found, replaced)) if replaced else Counts(count)

    def reorder(self, moved: Collection[str]) -> None:
        """Work out again the keys of batches whose order has changed."""
        nothing = self._session.keep("new", self._rows.new("", {}, "(select 1 limit 0)"))
        self._apply(self._find(nothing, (), moved), list(self._rows.types), ())

    def _overwrite(self, select: str, own: Sequence[str]) -> int:
        """The usual case, which needs no ranking: each new row wins, and the row that it overwrites goes to history."""
        rows, cells = self._rows, ", ".join(self._rows.cells[name] for name in own)
        new = self._session.keep("new", f"select batch_id, {cells} from ({select})")
        record = self._record({batch_id: self._columns_of(batch_id) for batch_id in self._merged_columns})
        rows.history.add(VERSIONS, f"select key_hash, batch_id, {record} from ({rows.stored_for(f'from {new}')})")
        self._upsert(new, own)
        return int(self._session.value(f"select count(*) from {new}"))

    def _find(self, new: str, replaced: Collection[str], moved: Collection[str] = ()) -> _Found:
        session, rows, versions = self._session, self._rows, [self._rows.cells[name] for name in self._rows.version]
        keyed, corrected = [f"from {new}"], f"(select key_hash from {new} limit 0)"
        if replaced or moved:
            gone = session.keep("gone", rows.stored_by(replaced))
            keys = f"select key_hash from {gone} union {rows.history.keys_of([*replaced, *moved])}"
            corrected = session.keep("corrected", keys)
            keyed += [f"from {gone}", rows.kept(VERSIONS, f"from {corrected}")]
        stored = session.keep("stored", rows.stored_for(" union all ".join(keyed)))
        order = f"unnest([{literals(self._merged_columns)}]) with ordinality places(batch_id, place)"
        # A row from before the contract had `order_by` has no version, and one of no known batch has no place.
        height = f"row({''.join(f'{cell} is not null, {cell}, ' for cell in versions)}coalesce(place, 0))"
        own, other = (
            f"select key_hash, {height} as h from {t} left join {order} using (batch_id)" for t in (new, stored)
        )
        late = f"select key_hash from ({own}) own join ({other}) other using (key_hash) where own.h < other.h"
        redone = session.keep("redone", f"from {corrected} union {late}")
        candidates = [f"from {new}", f"from {stored}"]
        if self._has_rows(f"from {redone}"):
            candidates.append(rows.kept(VERSIONS, f"from {redone}"))
        if rows.history.has_deletes():
            candidates.append(rows.kept(DELETES, f"select key_hash from {new} union from {redone}"))
        highest = "".join(f"{cell} desc nulls last, " for cell in (*versions, "place"))
        ranked = session.keep(
            "ranked",
            f"""select *, row_number() over (
                partition by key_hash order by {highest} origin = 'new' desc, origin = 'table' desc
            ) as rank
            from ({" union all ".join(candidates)}) left join {order} using (batch_id)
            where not list_contains([{literals(replaced)}], batch_id)""",
        )
        return _Found(stored, corrected, redone, ranked)

    def _apply(self, found: _Found, own: Sequence[str], replaced: Collection[str]) -> None:
        """`own` are the new batch's columns, which are all that can change unless a row goes or comes back."""
        ranked, history = found.ranked, self._rows.history
        present = self._session.rows(f"select batch_id, bool_or(is_delete) from {ranked} group by 1")
        columns = {batch_id: self._columns_of(batch_id) for batch_id, _ in present}
        has_deletes, is_redone = any(is_delete for _, is_delete in present), self._has_rows(f"from {found.redone}")
        written = list(self._rows.types) if is_redone or has_deletes else own
        if is_redone or has_deletes:
            staying = f"from {ranked} where rank = 1 and not is_delete"
            self._delete(f"from {found.stored} anti join ({staying}) using (key_hash)")
        winners = self._winners(found, columns, written, replaced)
        changed = f"from ({winners}) where origin <> 'table' or key_hash in (from {found.redone})"
        self._upsert(self._session.keep("changed", f"{changed} order by {self._key_cells}"), written)
        lower = f"from {ranked} where rank > 1 and origin <> 'history' and not is_delete"
        history.add(VERSIONS, f"select key_hash, batch_id, {self._record(columns)} {lower}")
        if has_deletes:
            deletes = f"from {ranked} where is_delete and origin = 'new'"
            history.add(DELETES, f"select key_hash, batch_id, {self._rows.record(self._rows.version)} {deletes}")
        if is_redone:
            back = f"from {ranked} where rank = 1 and origin = 'history' and not is_delete"
            history.remove(f"select key_hash, batch_id, record {back}")

    def _columns_of(self, batch_id: str) -> list[str]:
        return self._rows.columns_of(self._merged_columns.get(batch_id))

    def _winners(
        self, found: _Found, columns: Mapping[str, Sequence[str]], written: Sequence[str], replaced: Collection[str]
    ) -> str:
        """A SELECT of each key's row. A stored value that no candidate accounts for stays."""
        withdrawn = {name for batch_id in replaced for name in self._columns_of(batch_id)}
        cells, aggregates = [], []
        for name in written:
            cell, lacking = self._rows.cells[name], [batch_id for batch_id, had in columns.items() if name not in had]
            if not lacking:
                cells.append(f"winner.{cell}")
                continue
            has = f"filter (rank < last_delete and batch_id not in ({literals(lacking)}))"
            aggregates += [f"arg_min_null({cell}, rank) {has} as {cell}", f"count(*) {has} > 0 as has_{cell}"]
            stays = "not is_cut" + (f" and key_hash not in (from {found.corrected})" if name in withdrawn else "")
            cells.append(f"case when has_{cell} then latest.{cell} when {stays} then old.{cell} end as {cell}")
        last_delete = "coalesce(min(rank) filter (is_delete) over (partition by key_hash), rank + 1) as last_delete"
        latest = f"""join (
            select key_hash, bool_or(is_delete and origin = 'new') as is_cut, {", ".join(aggregates)}
            from (select *, {last_delete} from {found.ranked}) group by key_hash
        ) latest using (key_hash)
        left join (select distinct on (key_hash) * from {found.stored}) old using (key_hash)"""
        return f"""select key_hash, winner.batch_id, winner.origin, {", ".join(cells)}
            from (from {found.ranked} where rank = 1 and not is_delete) winner {latest if aggregates else ""}"""

    def _record(self, columns: Mapping[str, Sequence[str]]) -> str:
        """SQL for a candidate's record, with the columns that its batch had."""
        groups: dict[tuple[str, ...], list[str]] = {}
        for batch_id, had in columns.items():
            groups.setdefault(tuple(had), []).append(batch_id)
        every = tuple(self._rows.types)
        groups.pop(every, None)
        cases = [f"when batch_id in ({literals(ids)}) then {self._rows.record(had)}" for had, ids in groups.items()]
        return f"case {' '.join(cases)} else {self._rows.record(every)} end" if cases else self._rows.record(every)

    def _delete(self, rows: str) -> None:
        key = {self._rows.cells[name]: kind for name, kind in self._rows.key.items()}
        if self._has_rows(rows):
            with self._db.send(key, f"select {', '.join(key)} {rows}") as sent:
                table = self._db.name(self._table)
                self._db.execute(f"delete from {table} as stored using {sent} as sent where {self._same_key}")

    def _upsert(self, changed: str, written: Sequence[str]) -> None:
        """In place, so that columns of the user's own keep their values."""
        db, rows = self._db, self._rows
        columns = {rows.cells[name]: rows.types[name] for name in written} | {"batch_id": TEXT}
        names = dict(zip(columns, map(self._name_of, (*written, BATCH_ID)), strict=True))
        table, key = db.name(self._table), [rows.cells[name] for name in rows.key]
        changes = ", ".join(f"{quote_name(name)} = sent.{cell}" for cell, name in names.items() if cell not in key)
        with db.send(columns, f"select {', '.join(columns)} from {changed}") as sent:
            updated = db.execute(f"update {table} as stored set {changes} from {sent} as sent where {self._same_key}")
            is_new = f"not exists (select 1 from {table} as stored where {self._same_key})" if updated else "true"
            inserted = ", ".join(map(quote_name, names.values()))
            db.execute(f"insert into {table} ({inserted}) select * from {sent} as sent where {is_new}")

    @property
    def _key_cells(self) -> str:
        return ", ".join(self._rows.cells[name] for name in self._rows.key)

    @property
    def _same_key(self) -> str:
        pairs = (f"stored.{quote_name(self._name_of(name))} = sent.{self._rows.cells[name]}" for name in self._rows.key)
        return " and ".join(pairs)

    def _count_lacking(self, new: str, found: _Found, replaced: Collection[str]) -> tuple[int, int, int]:
        first = next(iter(self._merged_columns))
        uncovered = [batch_id for batch_id in replaced if self._merged_columns[batch_id] is None and batch_id != first]
        staying = f"select key_hash from {found.ranked} where rank = 1 and not is_delete"
        taken_out, restored, unrestored = self._session.rows(
            f"""select count(*) filter (not is_back), count(*) filter (is_back),
                count(*) filter (not is_back and batch_id in ({literals(uncovered)}))
            from (
                select batch_id, key_hash in ({staying}) as is_back
                from {found.stored} anti join {new} using (key_hash) where batch_id in ({literals(replaced)})
            )"""
        )[0]
        return taken_out, restored, unrestored

    def _has_rows(self, select: str) -> bool:
        return bool(self._session.rows(f"select 1 from ({select}) limit 1"))
