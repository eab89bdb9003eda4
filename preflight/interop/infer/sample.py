"""The values that one or more batches have in each column, which is all that a draft is made from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import duckdb

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.local.matching import Layout
from preflight.local.projection import Projection
from preflight.schema.columns import TableName, name_key
from preflight.schema.types import TEXT, ColumnType
from preflight.schema.values import Version
from preflight.sources import read
from preflight.sources.batch import Batch
from preflight.sources.table import Field, RawTable, Unreadable
from preflight.sql.convert import PLAIN, ValueFormat, convert
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.session import Session, reason_of
from preflight.text import plural

BLANK = Contract("sample", Version(1, 0, 0), "", (), TableName("raw", "sample"))
_JSON_KINDS = {'"': "string", "[": "array", "{": "struct"}


@dataclass
class Values:
    """`table` has each filled value `x`, of the type `found`, and how often it comes, `n`.

    `declared` are the types that typed sources declared. `json_kinds` are string, array, struct or bare.
    `is_untyped` marks a column to which typed sources gave only the null type.
    """

    session: Session
    name: str
    table: str
    found: ColumnType
    declared: list[ColumnType]
    json_kinds: set[str]
    may_be_absent: bool
    is_untyped: bool

    def converted(self, wanted: ColumnType, format: ValueFormat = PLAIN, null_values: Sequence[str] = ()) -> str:
        """A subquery of `n` and the value `v`, which is null where it is bad."""
        cell = convert(DUCKDB, "x", self.found, wanted, format, null_values)
        return f"(select {cell.value} as v, n from {self.table} where not {cell.empty})"

    def count(
        self, wanted: ColumnType, format: ValueFormat = PLAIN, null_values: Sequence[str] = ()
    ) -> tuple[int, int]:
        """The rows with a bad value, and all rows with a value."""
        counts = "coalesce(sum(n) filter (v is null), 0), coalesce(sum(n), 0)"
        bad, filled = self.session.rows(f"select {counts} from {self.converted(wanted, format, null_values)}")[0]
        return bad, filled


@dataclass
class _Part:
    """One column of one batch."""

    field: Field
    typed: str
    text: str
    json_kinds: set[str]
    is_sparse: bool


@dataclass
class Sample:
    session: Session
    rows: int = 0
    notes: list[str] = field(default_factory=list)
    _batches: int = 0
    _parts: dict[str, list[_Part]] = field(default_factory=dict)

    def add_file(self, source: Batch, contract: Contract | None = None) -> None:
        try:
            self.add(read(source, contract, self.session), source.label)
        except Unreadable as error:
            raise PreflightError(f"{source.label}: {error.message}. {error.remedy}") from None

    def add(self, table: RawTable, label: str) -> None:
        if not table.fields:
            raise PreflightError(f"{label} has no columns. Give a batch with at least one record.")
        table, kept = self._kept(table)
        if table.has_malformed and (malformed := self.session.value(f"select count(_malformed) from {kept}")):
            self.notes.append(f"{label} has {plural(malformed, 'malformed record')}, which a check will hold.")
            self.session.execute(f"delete from {kept} where _malformed is not null")
        self.notes += (f"{label}: {notice.message}. {notice.remedy or ''}".strip() for notice in table.notices)
        rows = self.session.value(f"select count(*) from {kept}")
        projection = Projection(BLANK, Layout(table.fields, {}, (), (), {}), {})
        keyed = self._keys(table)
        known = {name_key(name): name for name in self._parts if name not in (own.name for own in table.fields)}
        for index, own in enumerate(table.fields):
            filled = f"from {projection.over(f'from {kept}')} where not {projection.is_empty(index)}"
            starts = self.session.rows(f"select distinct c{index}[1] {filled}") if own.kind == "json" else []
            part = _Part(
                own,
                f"select {projection.raw(index)[0]} as x {filled}",
                f"select {projection.as_text(index)} as x {filled}",
                {_JSON_KINDS.get(start, "bare") for (start,) in starts},
                is_sparse=bool(keyed) and keyed[own.name] * 2 <= rows,
            )
            self._parts.setdefault(known.pop(name_key(own.name), own.name), []).append(part)
        self.rows += rows
        self._batches += 1

    def columns(self) -> list[Values]:
        """Those that a contract can declare, in the order in which they first came."""
        usable: dict[str, Values] = {}
        for name, parts in self._parts.items():
            if not name.strip() or name.lower() in usable:
                self.notes.append(f"The column {name or 'with no name'} is left out, since it has no name of its own.")
            elif name.lower() != "_batch_id":
                usable[name.lower()] = self._values(name, parts)
        return list(usable.values())

    def _kept(self, table: RawTable) -> tuple[RawTable, str]:
        while True:
            try:
                return table, self.session.keep("sample", table.rows or table.numbered)
            except duckdb.Error as error:
                if table.recover is None:
                    raise Unreadable(reason_of(error), "Give a batch that can be read whole.") from None
                table = table.recover(error)

    def _keys(self, table: RawTable) -> Counter[str]:
        """For JSON, how many records have each key. A null is no sign that the key may be left out."""
        if not any(own.kind == "json" for own in table.fields):
            return Counter()
        keys = f"select unnest(try(json_keys({table.record}))) as key from ({table.numbered})"
        return Counter(dict(self.session.rows(f"select key, count(*) from ({keys}) group by key")))

    def _values(self, name: str, parts: list[_Part]) -> Values:
        declared = [part.field.type for part in parts if part.field.type and part.field.type.family != "null"]
        is_typed = len(declared) == len(parts) and len({part.field.sql_type for part in parts}) == 1
        every = " union all ".join(part.typed if is_typed else part.text for part in parts)
        table = self.session.keep("values", f"select x, count(*) as n from ({every}) group by x")
        kinds = {kind for part in parts for kind in part.json_kinds}
        may_be_absent = len(parts) < self._batches or any(part.is_sparse for part in parts)
        is_untyped = not declared and all(part.field.type for part in parts)
        found = declared[0] if is_typed else TEXT
        return Values(self.session, name, table, found, declared, kinds, may_be_absent, is_untyped)
