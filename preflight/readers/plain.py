"""Clean files."""

import csv
import glob
import json
from pathlib import Path

from preflight.readers.duck_types import contract_type
from preflight.readers.table import Field, RawTable
from preflight.sql.quoting import quote_text
from preflight.sql.session import Session


def _table(fields: list[Field], rows: str, path: Path) -> RawTable:
    pairs = ", ".join(
        f"{quote_text(f.name)}, c{i}{'::json' if f.kind == 'json' else ''}" for i, f in enumerate(fields)
    )
    numbered = f"select *, row_number() over () as _row from ({rows})"
    return RawTable(tuple(fields), rows, numbered, f"json_object({pairs})::varchar", size=path.stat().st_size)


def read_csv(path: Path, session: Session) -> RawTable:
    with path.open(encoding="utf-8-sig", newline="") as file:
        names = next(csv.reader(file))
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(names)))
    rows = f"""select * from read_csv({quote_text(glob.escape(str(path)))}, auto_detect=false, header=true, delim=',',
        quote='"', escape='"', hive_partitioning=false, columns={{{columns}}})"""
    return _table([Field(name) for name in names], rows, path)


def read_json(path: Path, session: Session) -> RawTable:
    with path.open() as file:
        names = list(dict.fromkeys(key for line in file if line.strip() for key in json.loads(line)))
    cells = ", ".join(f"nullif((json -> {quote_text('/' + n)})::varchar, 'null') as c{i}" for i, n in enumerate(names))
    rows = f"select {cells} from read_ndjson_objects({quote_text(glob.escape(str(path)))}, hive_partitioning=false)"
    return _table([Field(name, "json") for name in names], rows, path)


def read_parquet(path: Path, session: Session) -> RawTable:
    scan = f"read_parquet({quote_text(glob.escape(str(path)))}, hive_partitioning=false, can_have_nan=true)"
    found = session.db.sql(f"from {scan}")
    fields = [Field(n, "typed", contract_type(t), str(t)) for n, t in zip(found.columns, found.types, strict=True)]
    return _table(fields, f"select * from {scan} t({', '.join(f'c{i}' for i in range(len(fields)))})", path)
