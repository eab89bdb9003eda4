"""A contract's table, kept in step with the contract: columns are added and types widened, and no value changes."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.schema.columns import BATCH_ID, Column
from preflight.schema.types import TEXT, ColumnType
from preflight.sql.convert import convert
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name
from preflight.warehouse.store.tables import COLUMNS, SCHEMA
from preflight.warehouse.store.versions import MergeHistory
from preflight.warehouse.targets.base import Columns, Target, Unstorable, literal


class Recorded(NamedTuple):
    """What the table's own catalog cannot say of a column: a row of `_preflight.columns`."""

    origin: str  # declared, deprecated or evolved
    unit: str | None = None
    replaced_by: str | None = None


class TableSchema:
    """Names are matched without regard to letter case, as DuckDB and a contract's own columns are."""

    def __init__(self, db: Target, contract: Contract) -> None:
        self._db, self._contract = db, contract
        self._table = db.name(contract.table)
        self._is_ours = f"table_name = {literal(table_key(contract))}"
        self._stored = {name.lower(): (name, kind) for name, kind in db.columns(contract.table).items()}
        found = db.rows(f"select column_name, origin, unit, replaced_by from {db.name(COLUMNS)} where {self._is_ours}")
        self._recorded = {name: Recorded(*rest) for name, *rest in found if name in self._stored}

    @property
    def exists(self) -> bool:
        return bool(self._stored)

    def stored(self, name: str) -> tuple[str, ColumnType] | None:
        """A column's name and type in the table."""
        return self._stored.get(name.lower())

    def name_of(self, name: str) -> str:
        """As the table spells it."""
        return self._stored[name.lower()][0]

    @property
    def units(self) -> dict[str, str | None]:
        return {name: known.unit for name, known in self._recorded.items()}

    def written(self, others: Collection[str]) -> dict[str, ColumnType]:
        """The columns that batches write, by their names in lower case: the recorded ones, and these others."""
        declared = {column.name.lower(): _as_stored(column.type) for column in self._contract.columns}
        chosen = (name for name in self._stored if name in self._recorded or name in others)
        return {name: declared.get(name) or self._stored[name][1] for name in chosen}

    def require_fit(self) -> None:
        """Raise, with every remedy, unless adding and widening can make the table what the contract says."""
        contract = self._contract
        if problems := [*self._unfit_names(), *self._differences()]:
            heading = f"{contract.dataset} {contract.version} does not fit {contract.table}, so nothing was changed."
            other_way = "Or give this version a `table:` of its own."
            raise PreflightError("\n".join([heading, *(f"  {line}" for line in (*problems, other_way))]))

    def fit(self, evolved: Columns) -> None:
        """Make or alter the table for the declared columns and these others. Call it in a transaction."""
        self.require_fit()
        wanted = {column.name: _as_stored(column.type) for column in self._contract.columns}
        wanted |= {name: self._evolved_type(name, _as_stored(kind)) for name, kind in evolved.items()}
        wanted[BATCH_ID] = TEXT
        new_names = [name for name in evolved if self.stored(name) is None]
        if not self.exists:
            MergeHistory(self._db, table_key(self._contract)).clear()  # It was that of a table that was dropped.
            self._db.create_table(self._contract.table, wanted)
            self._stored = {name.lower(): (name, kind) for name, kind in wanted.items()}
        added = {name for name in wanted if self.stored(name) is None}
        for name, kind in wanted.items():
            self._add_or_widen(name, kind)
        for (
            old
        ) in self._contract.columns:  # After every change of schema: DuckDB alters no table that was just updated.
            new = old.deprecated and old.deprecated.replaced_by
            known = self._recorded.get(old.name.lower())
            if new and (new in added or known is None or known.replaced_by != new):
                self._backfill(old.name, new)
        self._record(new_names)

    def _unfit_names(self) -> Iterator[str]:
        table, db = self._contract.table, self._db
        if table.database is not None and table.database.lower() != db.catalog.lower():
            yield f"The table is in the database {table.database}, and the warehouse is {db.label}. Load into that one."
        if table.schema.lower() == SCHEMA:
            yield f"The schema {SCHEMA} is preflight's own. Use another."
        for name in (table.schema, table.name, *self._contract.by_name):
            if len(name.encode()) > db.longest_name:
                yield f"{name} is longer than {db.longest_name} bytes. Shorten it; `aliases` can keep a column's name."
        for name in sorted(self._contract.by_name.keys() & set(db.system_columns)):
            yield f"{name} is a system column in {db.label}. Rename yours, with `aliases: [{name}]`."
        if BATCH_ID in map(str.lower, self._contract.by_name):
            yield f"{BATCH_ID} is the column that load adds. Rename yours, with `aliases: [{BATCH_ID}]`."

    def _differences(self) -> Iterator[str]:
        alter = f"alter table {self._contract.table}"
        for column in self._contract.columns:
            name, found = self.stored(column.name) or (column.name, None)
            wanted, known = _as_stored(column.type), self._recorded.get(name.lower())
            if found and not (_is_enough(found, column.type) or _widens(found, wanted) or self._can_type(name, wanted)):
                change = f"{alter} alter column {quote_name(name)} type {self._db.type_name(wanted)} using …"
                yield f"{name} is stored as {found}, and the contract says {column.type}. Convert it: {change}"
            if known and known.unit and column.unit and known.unit != column.unit:
                yield (
                    f"{name} is stored in {known.unit}, and the contract's unit is {column.unit}. Convert the stored"
                    f" values, then: update {COLUMNS} set unit = {literal(column.unit)}"
                    f" where {self._is_ours} and column_name = {literal(name.lower())}"
                )
        declared = set(map(str.lower, self._contract.by_name))
        for key, known in self._recorded.items():
            if known.origin == "declared" and key not in declared:
                name, heir = self._stored[key][0], self._heir_of(key)
                if heir:
                    rename = f"{alter} rename column {quote_name(name)} to {quote_name(heir.name)}"
                    yield f"{name} is in the table, and the contract now calls it {heir.name}. Rename it: {rename}"
                else:
                    yield (
                        f"{name} is in the table, and has left the contract. Put it back as `deprecated`, or drop it:"
                        f" {alter} drop column {quote_name(name)}"
                    )

    def _can_type(self, name: str, wanted: ColumnType) -> bool:
        """Text that `evolve` kept takes the type that is then declared, if a plain cast converts all of it exactly."""
        if self._stored[name.lower()][1] != TEXT or self._recorded.get(name.lower()) != Recorded("evolved"):
            return False
        text = quote_name(name)
        values = self._db.fetch({name: TEXT}, f"(select distinct {text} from {self._table} where {text} is not null) t")
        is_exact = f"coalesce({convert(DUCKDB, text, TEXT, wanted).value} = {DUCKDB.try_cast(text, wanted)}, false)"
        return not self._db.session.rows(f"select 1 from ({values}) where not {is_exact} limit 1")

    def _heir_of(self, key: str) -> Column | None:
        new = (column for column in self._contract.columns if self.stored(column.name) is None)
        return next((column for column in new if key in (alias.name.lower() for alias in column.aliases)), None)

    def _evolved_type(self, name: str, kind: ColumnType) -> ColumnType:
        """A column that no contract declares takes a type that holds all that has come."""
        if len(name.encode()) > self._db.longest_name or name in self._db.system_columns:
            raise Unstorable(
                f"The new column {name} has a name that the warehouse does not allow",
                "Declare it under another name, with `aliases`, then replay the batch.",
            )
        _, found = self.stored(name) or (name, kind)
        if _widens(kind, found):
            return found
        if self._recorded.get(name.lower(), Recorded("own")).origin != "evolved":
            raise Unstorable(
                f"{name} has come as {kind}, and is {found} in {self._contract.table}. `evolve` did not add it, so its"
                " type stays",
                "Declare it, or set `extra_columns: ignore`, then replay the batch.",
            )
        return kind if _widens(found, kind) else TEXT

    def _add_or_widen(self, name: str, kind: ColumnType) -> None:
        stored_name, found = self.stored(name) or (name, None)
        column, type_name = quote_name(stored_name), self._db.type_name(kind)
        declared = self._contract.by_name.get(name)
        if found is None:
            self._db.execute(f"alter table {self._table} add column {column} {type_name}")
        elif _is_enough(found, declared.type if declared else kind):
            return
        else:
            value = _converted(column, found, type_name)
            self._db.execute(f"alter table {self._table} alter column {column} type {type_name} using {value}")
        self._stored[name.lower()] = (stored_name, kind)

    def _backfill(self, old_name: str, new_name: str) -> None:
        (old_name, old_type), (new_name, new_type) = self._stored[old_name.lower()], self._stored[new_name.lower()]
        old, new = quote_name(old_name), quote_name(new_name)
        db, unfilled = self._db, f"{new} is null and {old} is not null"
        if _widens(old_type, new_type):
            value = _converted(old, old_type, db.type_name(new_type))
            db.execute(f"update {self._table} set {new} = {value} where {unfilled}")
            return
        # Each value is converted here, as a batch's would be, since a warehouse's own cast may round.
        values = db.fetch({old_name: old_type}, f"(select distinct {old} from {self._table} where {unfilled}) old")
        pairs = f"select {old} as _old, {convert(DUCKDB, old, old_type, new_type).value} as _new from ({values})"
        if db.session.rows(f"select 1 from ({pairs}) where _new is null limit 1"):
            raise PreflightError(
                f"{new_name} in {self._contract.table} cannot be filled from {old_name}: not all of its values are"
                f" exactly {new_type}. Give {new_name} a wider type, or add and fill that column yourself."
            )
        with db.send({"_old": old_type, "_new": new_type}, pairs) as sent:
            db.execute(f"update {self._table} set {new} = _new from {sent} where {unfilled} and {old} = _old")

    def _record(self, evolved: Iterable[str]) -> None:
        now = {name.lower(): Recorded("evolved") for name in evolved} | self._recorded
        for column in self._contract.columns:
            key, leaving = column.name.lower(), column.deprecated
            unit = column.unit or (now[key].unit if key in now else None)
            now[key] = Recorded("deprecated" if leaving else "declared", unit, leaving.replaced_by if leaving else None)
        if now != self._recorded:
            table = table_key(self._contract)
            rows = [
                {"table_name": table, "column_name": key, "origin": origin, "unit": unit, "replaced_by": replaced_by}
                for key, (origin, unit, replaced_by) in now.items()
            ]
            self._db.execute(f"delete from {self._db.name(COLUMNS)} where {self._is_ours}")
            self._db.insert_values(COLUMNS, rows)
            self._recorded = now


def table_key(contract: Contract) -> str:
    return f"{contract.table.schema}.{contract.table.name}"


def _as_stored(kind: ColumnType) -> ColumnType:
    match kind.family:
        case "integer" | "float":
            return ColumnType(kind.family, max(kind.stored_bits, 16))
        case "numeric":
            return ColumnType("numeric", None, *kind.stored_digits)
    return ColumnType({"array": "json", "struct": "json"}.get(kind.family, kind.family))


def _is_enough(found: ColumnType, declared: ColumnType) -> bool:
    """A table that someone else made may have PostgreSQL's unbounded numeric, or a varchar(n)."""
    if found.length:
        return declared.family == "text" and found.holds_all_of(declared)
    return found == _as_stored(declared) or (found == ColumnType("numeric") and declared.family == "numeric")


def _widens(narrow: ColumnType, wide: ColumnType) -> bool:
    loses = narrow == ColumnType("numeric") or (narrow.family, wide.family) == ("timestamptz", "timestamp")
    return wide.holds_all_of(narrow) and not loses


def _converted(value: str, found: ColumnType, type_name: str) -> str:
    """A float goes by its shortest text, as it does when it is read: 0.1 stays 0.1."""
    return f"cast({f'cast({value} as text)' if found.family == 'float' else value} as {type_name})"
