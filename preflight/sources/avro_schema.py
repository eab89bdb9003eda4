"""An Avro schema in a contract's terms, and the files that hold only a schema: `.avsc`, or a registry's reply."""

import json
import re
from typing import Any, NamedTuple

from preflight.contract.model import Contract
from preflight.errors import PreflightError, import_extra
from preflight.schema.types import NAMED_TYPES, ColumnType
from preflight.sources.batch import Batch
from preflight.sql.dialects.duckdb import contract_type
from preflight.sql.quoting import quote_name
from preflight.text import shortened

_SQL_TYPES = {
    "boolean": "BOOLEAN", "int": "INTEGER", "long": "BIGINT", "float": "FLOAT", "double": "DOUBLE", "bytes": "BLOB",
    "fixed": "BLOB", "string": "VARCHAR", "enum": "VARCHAR",
    "int date": "DATE", "int time-millis": "TIME", "long time-micros": "TIME", "string uuid": "UUID",
    "fixed uuid": "UUID", "bytes decimal": "DECIMAL", "fixed decimal": "DECIMAL",
    "long timestamp-millis": "TIMESTAMP WITH TIME ZONE", "long timestamp-micros": "TIMESTAMP WITH TIME ZONE",
    "long timestamp-nanos": "TIMESTAMPTZ_NS", "long local-timestamp-millis": "TIMESTAMP",
    "long local-timestamp-micros": "TIMESTAMP", "long local-timestamp-nanos": "TIMESTAMP_NS",
    "int int16": "SMALLINT",  # Kafka Connect's `connect.type`
}  # fmt: skip
_MOST_DIGITS = 38
_LONGEST_TYPE = 100_000  # named types that use each other can double it at every step
_LARGEST_SCHEMA = 2**22
_REPLY_KEYS = {
    "subject",
    "version",
    "id",
    "guid",
    "schema",
    "schemaType",
    "references",
    "metadata",
    "ruleSet",
    "ts",
    "deleted",
}
MISFIT = "preflight.misfit"  # set on the schema of a type when one of its values does not fit


class AvroField(NamedTuple):
    """A field, or the items of an array. `sql_type` is None where no one type of DuckDB's holds all its values."""

    type: ColumnType
    sql_type: str | None
    fields: tuple["AvroField", ...] = ()
    items: "AvroField | None" = None
    symbols: tuple[str, ...] = ()
    is_nullable: bool = False
    name: str = "value"
    doc: str | None = None
    aliases: tuple[str, ...] = ()
    has_default: bool = False


UNTYPED = AvroField(ColumnType("other"), None)


def sql_type_of(schema: dict[str, Any]) -> str | None:
    """Of a type that has no others inside. A logical type that is not known is ignored, as the standard says."""
    base, logical = schema["type"], schema.get("logicalType") or schema.get("connect.type")
    return _SQL_TYPES.get(f"{base} {logical}") or _SQL_TYPES.get(base)


def columns_of(parsed: Any) -> tuple[AvroField, ...]:
    """The fields of a record. Any other schema is the one column `value`."""
    whole = _described(parsed, {})
    return whole.fields if is_record(parsed) else (whole,)


def is_record(schema: Any) -> bool:
    return isinstance(schema, dict) and schema["type"] == "record"


def schema_in(batch: Batch, contract: Contract | None) -> AvroField | None:
    """The record that a named file describes, if it is an `.avsc` file, or JSON that can only be a schema."""
    is_avsc = batch.label.lower().endswith(".avsc")
    if batch.is_folder or batch.in_memory or not batch.named or not (is_avsc or batch.size < _LARGEST_SCHEMA):
        return None
    try:
        content = batch.fetch().read_bytes()
        found = None if is_avsc or not re.match(rb"(\xef\xbb\xbf)?\s*\{", content) else json.loads(content)
    except (OSError, ValueError, RecursionError):  # the reader will say what is wrong
        return None
    is_reply = found and isinstance(found.get("schema"), str) and found.keys() <= _REPLY_KEYS
    is_schema = is_reply or (found and found.get("type") == "record" and "name" in found and "fields" in found)
    is_declared = contract and ("schema" if is_reply else "fields") in contract.by_name
    return _parsed(batch.label, content) if is_avsc or (is_schema and not is_declared) else None


def _parsed(label: str, content: bytes) -> AvroField:
    fastavro = import_extra("fastavro", "avro", "Reading Avro")
    try:
        schema = json.loads(content)
        if isinstance(schema, dict) and "schema" in schema and "type" not in schema:
            if (kind := schema.get("schemaType") or "AVRO") != "AVRO":
                raise PreflightError(f"{label} is a {kind} schema, and only Avro's are read. Check a sample of rows.")
            schema = json.loads(schema["schema"])
        parsed: Any = fastavro.parse_schema(schema)
        if not is_record(parsed):
            raise ValueError("it is not a record")
        return _described(parsed, {})._replace(name=parsed["name"].rpartition(".")[2], doc=parsed.get("doc"))
    except PreflightError:
        raise
    except fastavro.schema.UnknownType as error:
        raise PreflightError(
            f"{label} uses the type {shortened(str(error))}, which it does not define. Give a schema that defines all"
            " its types: a registry's references are not followed."
        ) from None
    except Exception as error:  # fastavro raises whatever a wrong schema leads to
        reason = shortened(str(error), 160)
        raise PreflightError(f"{label} is not the Avro schema of a record ({reason}). Fix it.") from None


def _described(schema: Any, named: dict[str, AvroField]) -> AvroField:
    if isinstance(schema, list):
        branches = [_described(branch, named) for branch in schema]
        filled = [branch for branch in branches if branch.type.family != "null"] or branches
        one = filled[0] if len(filled) == 1 else UNTYPED
        return one._replace(is_nullable=any(branch.is_nullable for branch in branches))
    if isinstance(schema, str):
        return named[schema] if schema in named else _described({"type": schema}, named)
    if schema["type"] in ("record", "error"):
        named[schema["name"]] = AvroField(NAMED_TYPES["struct"], None)  # as it stands inside itself
        found = _record(tuple(_field(field, named) for field in schema["fields"]))
    elif schema["type"] == "array":
        items = _described(schema["items"], named)
        found = AvroField(NAMED_TYPES["array"], items.sql_type and f"{items.sql_type}[]", items=items)
    elif schema["type"] == "map":
        values = _described(schema["values"], named)
        found = AvroField(NAMED_TYPES["struct"], values.sql_type and f"MAP(VARCHAR, {values.sql_type})")
    else:
        found = _scalar(schema)
    if schema["type"] in ("record", "error", "enum", "fixed"):
        named[schema["name"]] = found
    return found


def _field(field: dict[str, Any], named: dict[str, AvroField]) -> AvroField:
    return _described(field["type"], named)._replace(
        name=field["name"],
        doc=field.get("doc"),
        aliases=tuple(field.get("aliases", ())),
        has_default="default" in field,
    )


def _record(fields: tuple[AvroField, ...]) -> AvroField:
    members = ", ".join(f"{quote_name(field.name)} {field.sql_type}" for field in fields)
    are_distinct = len({field.name.lower() for field in fields}) == len(fields)
    is_typed = are_distinct and all(field.sql_type for field in fields) and 0 < len(members) < _LONGEST_TYPE
    return AvroField(NAMED_TYPES["struct"], f"STRUCT({members})" if is_typed else None, fields)


def _scalar(schema: dict[str, Any]) -> AvroField:
    if (sql_type := sql_type_of(schema)) is None:
        return AvroField(ColumnType("null"), "VARCHAR", is_nullable=True)
    if schema["type"] == "string" and schema.get("sqlType") == "JSON":  # as BigQuery writes it
        return AvroField(NAMED_TYPES["json"], sql_type)
    if sql_type == "DECIMAL":
        sql_type += f"({schema['precision']},{schema.get('scale', 0)})"
    found = contract_type(sql_type)
    if (found.precision or 0) > _MOST_DIGITS:
        return UNTYPED
    return AvroField(found, None if MISFIT in schema else sql_type, symbols=tuple(schema.get("symbols", ())))
