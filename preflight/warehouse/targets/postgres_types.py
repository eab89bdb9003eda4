"""PostgreSQL's types in a contract's terms."""

import re

from preflight.schema.types import NAMED_TYPES, TEXT, ColumnType
from preflight.sql.dialects.duckdb import DUCKDB

_FROM_SESSION = {
    "varchar": "text",
    "float": "real",
    "double": "double precision",
    "blob": "bytea",
    "json": "jsonb",
}
_SAME_NAME = ("text", "smallint", "bigint", "real", "numeric", "boolean", "date", "uuid", "json")
_TYPES = {name: NAMED_TYPES[name] for name in _SAME_NAME} | {
    "integer": NAMED_TYPES["int32"],
    "double precision": NAMED_TYPES["double"],
    "character varying": TEXT,
    "character": TEXT,
    "citext": TEXT,
    "jsonb": NAMED_TYPES["json"],
    "bytea": NAMED_TYPES["binary"],
    "time without time zone": NAMED_TYPES["time"],
    "timestamp without time zone": NAMED_TYPES["timestamp"],
    "timestamp with time zone": NAMED_TYPES["timestamptz"],
}
_MOST_DIGITS = 38


def postgres_type(column_type: ColumnType) -> str:
    name = DUCKDB.type_name(column_type)
    return _FROM_SESSION.get(name, name)


def parse_postgres_type(name: str) -> ColumnType:
    """`name` is what `format_type` gives. A type that would round what is put in it counts as `other`."""
    if name.endswith("[]"):
        return ColumnType("array")
    if (sized := re.fullmatch(r"numeric\((\d+),(\d+)\)", name)) and int(sized[2]) <= int(sized[1]) <= _MOST_DIGITS:
        return ColumnType("numeric", precision=int(sized[1]), scale=int(sized[2]))
    if sized := re.fullmatch(r"character(?: varying)?\((\d+)\)", name):
        return ColumnType("text", length=int(sized[1]))
    return _TYPES.get(name.replace("(6) with", " with"), ColumnType("other"))
