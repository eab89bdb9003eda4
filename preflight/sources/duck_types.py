"""DuckDB's types in a contract's terms."""

from typing import Any

from preflight.schema.types import ColumnType

# An unsigned integer counts as the narrowest signed one that holds all of it.
_INTEGER_BITS = {
    "tinyint": 8, "smallint": 16, "integer": 32, "bigint": 64, "hugeint": 128,
    "utinyint": 16, "usmallint": 32, "uinteger": 64, "ubigint": 128, "uhugeint": 256,
}  # fmt: skip
_FLOAT_BITS = {"float": 32, "double": 64}
_FAMILIES = {
    "varchar": "text", "enum": "text", "boolean": "boolean", "uuid": "uuid", "blob": "binary", "null": "null",
    "date": "date", "time": "time", "time_ns": "time", "time with time zone": "time",
    "timestamp": "timestamp", "timestamp_s": "timestamp", "timestamp_ms": "timestamp", "timestamp_ns": "timestamp",
    "timestamp with time zone": "timestamptz", "timestamptz_ns": "timestamptz",
    "list": "array", "array": "array", "struct": "struct", "map": "struct",
}  # fmt: skip


def contract_type(duck_type: Any) -> ColumnType:
    """`duck_type` is one of a DuckDB relation's `types`."""
    name = duck_type.id.strip('"')
    if name in _INTEGER_BITS:
        return ColumnType("integer", _INTEGER_BITS[name])
    if name in _FLOAT_BITS:
        return ColumnType("float", _FLOAT_BITS[name])
    if name == "decimal":
        digits = dict(duck_type.children)
        return ColumnType("numeric", precision=digits["precision"], scale=digits["scale"])
    if str(duck_type) == "JSON":
        return ColumnType("json")
    return ColumnType(_FAMILIES.get(name, "other"))
