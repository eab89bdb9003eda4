"""Read data as the checker does, and give back what came."""

import json
from typing import NamedTuple

import duckdb
import pytest

from preflight.contract.model import Contract, ReadOptions
from preflight.schema.columns import Column, TableName
from preflight.schema.types import parse_type
from preflight.schema.values import Version
from preflight.sources import as_batch, read
from preflight.sources.table import RawTable, Unreadable
from preflight.sql.session import Session


class Read(NamedTuple):
    table: RawTable
    rows: list  # a tuple of cells as text, or the text of a malformed record
    records: list
    lines: list
    recovered: bool

    @property
    def names(self):
        return [field.name for field in self.table.fields]

    @property
    def notices(self):
        return " ".join(f"{notice.message} {notice.remedy}" for notice in self.table.notices)


def contract_of(columns, **options):
    """`columns` is like "id:integer note", where a column with no type is text."""
    named = (word.partition(":") for word in columns.split())
    declared = tuple(Column(name, parse_type(kind or "text")) for name, _, kind in named)
    return Contract("t", Version(1, 0, 0), "team", declared, TableName("raw", "t"), read=ReadOptions(**options))


class Reader:
    def __init__(self, session: Session, folder):
        self.session, self.folder = session, folder

    def file(self, content, columns=None, name="a.csv", **options):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.data(path, columns, **options)

    def refusal(self, *args, **options):
        with pytest.raises(Unreadable) as raised:
            self.file(*args, **options)
        return f"{raised.value.check}: {raised.value.message}. {raised.value.remedy}"

    def data(self, data, columns=None, **options):
        contract = contract_of(columns, **options) if columns else None
        table = first = read(as_batch(data, self.session), contract, self.session)
        while True:
            try:
                return self.scanned(table)._replace(recovered=table is not first)
            except duckdb.Error as error:
                table = table.recover(error)

    def scanned(self, table):
        cells = "".join(f", c{position}::varchar" for position in range(len(table.fields)))
        malformed = "_malformed" if table.has_malformed else "null"
        found = self.session.rows(f"select _row, {table.record}, {malformed}{cells} from ({table.numbered})")
        numbers = [row[0] for row in found]
        assert numbers == list(range(1, len(found) + 1))
        for row in found[:50]:
            record = json.loads(row[1], parse_int=str, parse_constant=pytest.fail)
            if row[2] is None:
                assert list(record) == [field.name for field in table.fields]
            else:
                assert record == {"_malformed": row[2]}
        rows = [row[3:] if row[2] is None else row[2] for row in found]
        lines = table.lines_of(numbers)
        return Read(table, rows, [row[1] for row in found], [lines.get(number) for number in numbers], False)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with Session() as session:
        yield Reader(session, tmp_path_factory.mktemp("read"))
