"""The values that one or more batches have in each column, which is all that a draft is made from."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count

import duckdb

from preflight.contract.model import Contract, ReadOptions
from preflight.errors import PreflightError
from preflight.local.matching import Layout
from preflight.local.projection import Projection
from preflight.schema.columns import TableName, name_key
from preflight.schema.types import TEXT, WITH_CLOCK, ColumnType
from preflight.schema.values import Version
from preflight.sources import read
from preflight.sources.batch import Batch
from preflight.sources.table import Field, RawTable, Unreadable
from preflight.sql.convert import PLAIN, ValueFormat, convert
from preflight.sql.convert.temporal import TOO_FINE, truncated
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.session import Session, reason_of
from preflight.text import plural

BLANK = Contract("sample", Version(1, 0, 0), "", (), TableName("raw", "sample"))
JSON_KINDS = {'"': "string", "[": "array", "{": "struct"}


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
    is_truncated: bool = False  # its times had digits past the microsecond, which `table` lacks
    stored_as: str | None = None  # where a contract cannot declare its own name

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
    read: ReadOptions = ReadOptions()
    _batches: int = 0
    _twins: set[str] = field(default_factory=set)  # names that only case tells from another column's
    _parts: dict[str, list[_Part]] = field(default_factory=dict)

    def add_file(self, source: Batch, contract: Contract | None = None) -> None:
        with explained(source.label, has_contract=contract is not None):
            self.add(read(source, contract, self.session), source.label)

    def add(self, table: RawTable, label: str) -> None:
        self.add_kept(*self.kept(table), label)

    def add_kept(self, table: RawTable, kept: str, label: str) -> None:
        if not table.fields:
            raise PreflightError(f"{label} has no columns. Give a batch with at least one record.")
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
                {JSON_KINDS.get(start, "bare") for (start,) in starts},
                is_sparse=bool(keyed) and keyed[own.name] * 2 <= rows,
            )
            self._parts.setdefault(known.pop(name_key(own.name), own.name), []).append(part)
        firsts: dict[str, int] = {}
        for index, own in enumerate(table.fields):
            if (first := firsts.setdefault(own.name.lower(), index)) != index:
                both = f"select count(*) from {kept} where c{first} is not null and c{index} is not null"
                # JSON records, or the parts of a batch, may just write one name in two ways.
                if (own.kind != "json" and not table.parts) or self.session.value(both):
                    self._twins.add(own.name)
        self.rows += rows
        self._batches += 1

    def columns(self) -> list[Values]:
        """Those that a contract can declare, in the order in which they first came."""
        usable: dict[str, Values] = {}
        for name, parts in self._parts.items():
            if name in self._twins and name.lower() in usable:
                taken = {*usable, *map(str.lower, self._parts)}
                own = next(new for number in count(2) if (new := f"{name}_{number}").lower() not in taken)
                self.notes.append(f"Only case tells {name} from another column, so it is stored as {own}.")
                usable[own.lower()] = replace(self._values(name, parts), stored_as=own)
            elif not name.strip() or name.lower() in usable:
                self.notes.append(f"The column {name or 'with no name'} is left out, since it has no name of its own.")
            elif name.lower() != "_batch_id":
                usable[name.lower()] = self._values(name, parts)
        return list(usable.values())

    def kept(self, table: RawTable) -> tuple[RawTable, str]:
        """The table as it could be read, and the name of a copy of its rows."""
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
        values = Values(self.session, name, table, found, declared, kinds, may_be_absent, is_untyped)
        is_time = len(declared) == len(parts) and all(each.family in WITH_CLOCK for each in declared)
        if is_time and self.session.value(f"select bool_or({DUCKDB.search('x::varchar', TOO_FINE)}) from {table}"):
            coarse = truncated(DUCKDB, "x::varchar")
            rows = f"select {DUCKDB.cast(coarse, found)} as x, n from {table}"
            return replace(values, table=self.session.keep("values", rows), is_truncated=True)
        if is_typed and parts[0].field.sql_type == "TIMESTAMPTZ_NS":  # few of DuckDB's functions take it
            rows = f"select {DUCKDB.cast('x', found)} as x, n from {table}"
            return replace(values, table=self.session.keep("values", rows))
        return values


@contextmanager
def explained(label: str, *, has_contract: bool = False) -> Iterator[None]:
    """A file that cannot be read stops a draft. With no contract yet, a key under `read` has to be an option."""
    try:
        yield
    except Unreadable as error:
        key = None if has_contract else re.search(r"`read(?:\.|: \{)(\w+)", error.remedy)
        option = f" To draft a contract, give it as `preflight infer FILE --read {key[1]}=VALUE`." if key else ""
        raise PreflightError(f"{label}: {error.message}. {error.remedy}{option}") from None
