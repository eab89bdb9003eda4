"""Held records, made a batch again: the same fields, of the same kinds and types, with every digit kept."""

import glob
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from preflight.contract.model import Contract
from preflight.local.result import Result
from preflight.schema.types import ColumnType
from preflight.sources.json.parser import DECODER, json_text
from preflight.sources.table import Field, Part, RawTable
from preflight.sql.convert import ValueFormat
from preflight.sql.quoting import quote_text
from preflight.sql.session import Session

MALFORMED = "_malformed"  # the one member of a record that could not be split
# All up to the next number that is outside a string, and that number.
_TO_NEXT_NUMBER = r'((?:[^"0-9-]|"(?:[^"\\]|\\.)*")*)(-?[0-9][0-9.eE+-]*)'


def reading_of(result: Result, params: Mapping[str, object], *, is_folder: bool) -> dict[str, Any]:
    """What is stored with a batch, as JSON, so that its rows can be read again as they first were."""
    fields = result.table.fields if result.table else ()
    parts = result.table.parts if result.table and result.report.rows.held else ()
    return {
        "fields": [_field_to_json(field) for field in fields],
        "parts": [{"label": part.label, "fields": part.fields, "rows": part.count_rows()} for part in parts],
        "filled": result.table.filled if result.table else (),
        "is_folder": is_folder,
        "is_sensitive": bool(result.report.contract.sensitive),  # for when the contract is gone, or has an error
        "read": splitting_of(result.report.contract),
        "spellings": {name: {"decimal": f.decimal, "formats": f.formats} for name, f in result.formats.items()},
        "params": {name: str(params[name]) for name in result.report.contract.params if name in params},
    } | ({"exempt": result.scan.exempt} if result.scan and result.scan.exempt else {})


def splitting_of(contract: Contract) -> dict[str, Any]:
    """The part of `read:` that turns a file into rows. The rest is applied to the rows, in a replay too."""
    read = contract.read
    # A batch that was stored before these keys existed has none of them, so they are written only where they are set.
    later = {
        "header": read.header,
        "quote": read.quote,
        "escape": read.escape,
        "footer": str(read.footer) if read.footer else None,
        "members": read.members,
    }
    return {key: value for key, value in later.items() if value is not None} | {
        "format": read.format,
        "delimiter": read.delimiter,
        "encoding": read.encoding,
        "skip_rows": read.skip_rows,
        "sheet": list(read.sheet) if isinstance(read.sheet, tuple) else read.sheet,
    }


def formats_of(reading: Mapping[str, Any]) -> dict[str, ValueFormat]:
    return {name: ValueFormat(each["decimal"], tuple(each["formats"])) for name, each in reading["spellings"].items()}


def fields_of(reading: Mapping[str, Any]) -> list[Field]:
    return [
        Field(name=each["name"], kind=each["kind"], type=_type_from_json(each["type"]), sql_type=each["sql_type"])
        for each in reading["fields"]
    ]


def _field_to_json(field: Field) -> dict[str, Any]:
    return {"name": field.name, "kind": field.kind, "type": _type_to_json(field.type), "sql_type": field.sql_type}


def _type_to_json(t: ColumnType | None) -> dict[str, Any] | None:
    return t and {"family": t.family, "bits": t.bits, "precision": t.precision, "scale": t.scale, "length": t.length}


def _type_from_json(t: Mapping[str, Any] | None) -> ColumnType | None:
    if t is None:
        return None
    return ColumnType(t["family"], bits=t["bits"], precision=t["precision"], scale=t["scale"], length=t["length"])


def text_of(member: Any) -> str | None:
    """One value of a decoded record, with every digit."""
    return member if member is None or isinstance(member, str) else json_text(member)


def is_malformed(record: str) -> bool:
    return record.startswith(f'{{"{MALFORMED}"') and len(DECODER.decode(record)) == 1


def texts_table(session: Session, width: int, rows: Iterable[Sequence[str | None]]) -> str:
    """Rows of text as a table of the session, with the columns `c0`, `c1` and so on."""
    path, longest = session.scratch / session.new_name("texts"), 0
    with path.open("w", encoding="ascii") as file:
        for row in rows:
            longest = max(longest, file.write(json.dumps({"texts": row}) + "\n"))
    options = f"format = 'newline_delimited', columns = {{texts: 'varchar[]'}}, maximum_object_size = {longest + 2**24}"
    cells = ", ".join(f"texts[{at + 1}] as c{at}" for at in range(width))
    return session.keep("texts", f"select {cells} from read_json({quote_text(glob.escape(str(path)))}, {options})")


def rebuild_batch(session: Session, reading: Mapping[str, Any], held: str) -> RawTable:
    parts = tuple(Part(p["label"], tuple(p["fields"]), partial(int, p["rows"])) for p in reading.get("parts", ()))
    return replace(rebuild(session, fields_of(reading), held), parts=parts, filled=tuple(reading.get("filled", ())))


def rebuild(session: Session, fields: Sequence[Field], held: str) -> RawTable:
    """`held` is a SELECT of `_row`, `record` and `reasons`. A record has one member for each field, in order."""
    held = f"select *, list_contains(reasons, 'malformed') as is_malformed from ({held})"
    mark = os.urandom(8).hex()
    document = "'[' || record || ',0]'"  # With a number at the very end, no match can start inside a string.
    if any(field.kind != "text" for field in fields):
        # DuckDB's JSON parser rounds numbers, so each goes through it as a marked string.
        document = f"""regexp_replace({document}, {quote_text(_TO_NEXT_NUMBER)}, '\\1"{mark}\\2"', 'g')"""
    cells = [f"{_cell(session, field, at + 1, mark)} as c{at}" for at, field in enumerate(fields)]
    table = session.keep(
        "replayed",
        f"""select {", ".join([*cells, "_row", "case when is_malformed then record end as _malformed"])} from (
            select *, json_extract(document, '$[0].*') as members, json_extract_string(document, '$[0].*') as texts
            from (select *, case when not is_malformed then {document} end as document from ({held}))
        ) order by _row""",
    )
    size = session.value(f"select coalesce(sum(strlen(record)), 0) from ({held})")
    return RawTable(tuple(fields), None, f"select * from {table}", "'{}'", has_malformed=True, size=size)


def _cell(session: Session, field: Field, position: int, mark: str) -> str:
    member, text = f"nullif(members[{position}]::varchar, 'null')", f"texts[{position}]"
    as_written = f"""regexp_replace({member}, '"{mark}([^"]*)"', '\\1', 'g')"""
    family = field.type.family if field.type else None
    if field.kind == "text":
        return text
    if field.kind == "json" or family == "json":
        return as_written if field.kind == "json" else f"{as_written}::json"
    if family == "null":
        return "null"
    sql_type = session.db.sqltype(field.sql_type)
    if family in ("array", "struct"):
        return f"cast(replace({member}, '{mark}', '')::json as {sql_type})"
    return f"cast(replace({text}, '{mark}', '') as {sql_type})"
