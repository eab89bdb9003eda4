"""Avro container files. fastavro's own logical types round a decimal, or stop at a bad value, so ours stand in.

A column in which a value does not fit the schema's type is read as JSON, value by value, and so is a union.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from datetime import date, time
from decimal import Decimal
from functools import lru_cache, partial
from typing import IO, Any
from uuid import UUID

from preflight.errors import import_extra
from preflight.sources.avro_schema import MISFIT, AvroField, columns_of, is_record, sql_type_of
from preflight.sources.limits import check_unpacked_size
from preflight.sources.scans import raw_table
from preflight.sources.source import Source
from preflight.sources.table import SEND_AGAIN, Field, RawTable, Unreadable
from preflight.sql.quoting import quote_text
from preflight.text import shortened

_DIGITS = {"millis": 3, "micros": 6, "nanos": 9}
_ESCAPED = {code: f"\\x{code:02X}" for code in range(256) if not 32 <= code < 127 or chr(code) in "\\'\""}
_UUID = re.compile("[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_OURS = "preflight"


def recognises(head: bytes) -> bool:
    return head.startswith(b"Obj\x01")


def read(source: Source) -> RawTable:
    copy, longest, has_malformed = source.scratch_file(), 0, False
    with source.path.open("rb") as file, copy.open("w", encoding="ascii") as lines:
        records = _Records(file, source.size)
        for record in records:
            has_malformed |= "_malformed" in record
            longest = max(longest, lines.write(json.dumps(record) + "\n"))
    columns = columns_of(records.schema)
    names = source.distinct_names([column.name for column in columns])
    fields = [
        _field(name, column)._replace(former_names=column.aliases) for name, column in zip(names, columns, strict=True)
    ]
    types = {f"c{position}": column.sql_type or "JSON" for position, column in enumerate(columns)}
    types |= {"_malformed": "VARCHAR"} if has_malformed else {}
    cells = ", ".join(f"{name}::varchar as {name}" if kind == "JSON" else name for name, kind in types.items())
    scan = (
        f"read_json({quote_text(str(copy))}, format = 'newline_delimited', compression = 'uncompressed',"
        f" hive_partitioning = false, maximum_object_size = {max(2 * longest, 2**22)},"
        f" columns = {{{', '.join(f'{name}: {quote_text(kind)}' for name, kind in types.items())}}})"
    )
    return raw_table(source, fields, f"select {cells} from {scan}", has_malformed=has_malformed)


def _field(name: str, column: AvroField) -> Field:
    if column.sql_type is None:
        return Field(name, "json")
    return Field(name) if column.type.family == "json" else Field(name, "typed", column.type, column.sql_type)


class _Records:
    """Each record as JSON values that DuckDB casts exactly, under the keys `c0`, `c1` and so on."""

    schema: Any  # known once the header is read

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size = file, size

    def __iter__(self) -> Iterator[dict[str, Any]]:
        fastavro = import_extra("fastavro", "avro", "Reading Avro")
        try:
            yield from self._decoded(fastavro)
        except (Unreadable, MemoryError):
            raise
        except Exception as error:  # each codec has errors of its own
            if isinstance(error, OSError) and error.errno:  # the disk's fault
                raise
            is_cut = self._file.tell() >= self._size and re.search("EOF|ended|header|sync", repr(error))
            cause = "cut short" if is_cut else f"corrupt, or cannot be decoded here ({shortened(str(error), 100)})"
            raise Unreadable(f"the Avro file is {cause}", SEND_AGAIN) from error

    def _decoded(self, fastavro: Any) -> Iterator[dict[str, Any]]:
        for base in ("int", "long", "float", "double", "bytes", "fixed", "string"):
            fastavro.read.LOGICAL_READERS[f"{base}-{_OURS}"] = lambda value, schema, _: schema[_OURS](value)
        blocks = fastavro.block_reader(self._file)
        self.schema = fastavro.parse_schema(json.loads(blocks.metadata["avro.schema"]))
        ours = fastavro.parse_schema(_with_our_types(self.schema))
        if not (keys := [f"c{position}" for position, _ in enumerate(columns_of(self.schema))]):
            raise ValueError("its records have no fields")
        unpacked, has_fields = 0, is_record(self.schema)
        for block in blocks:
            data, size = block.bytes_, block.bytes_.getbuffer().nbytes
            check_unpacked_size(unpacked := unpacked + max(size, block.num_records), self._size)
            for _ in range(block.num_records):
                start = data.tell()
                try:
                    record = fastavro.schemaless_reader(data, ours)
                    yield dict(zip(keys, record.values() if has_fields else [record], strict=True))
                except UnicodeDecodeError:
                    data.seek(start)
                    record = fastavro.schemaless_reader(data, ours, handle_unicode_errors="backslashreplace")
                    yield {"_malformed": json.dumps(record, ensure_ascii=False)}
            if data.tell() != size:
                raise ValueError("a block holds more than the records that it counts")


def _with_our_types(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_with_our_types(branch) for branch in schema]
    if isinstance(schema, str):
        return _with_our_types({"type": schema}) if schema in ("float", "double", "bytes") else schema
    own = {key: value for key, value in schema.items() if key in ("type", "name", "size", "symbols")}
    own |= {key: _with_our_types(schema[key]) for key in ("items", "values") if key in schema}
    if "fields" in schema:
        own["fields"] = [{"name": field["name"], "type": _with_our_types(field["type"])} for field in schema["fields"]]
    if convert := _CONVERTERS.get((sql_type_of(schema) or "")[:4]):
        own |= {"logicalType": _OURS, _OURS: partial(convert, schema)}
    return own


def _misfit(schema: dict[str, Any], value: object) -> object:
    schema[MISFIT] = True
    return value


def _decimal(schema: dict[str, Any], value: bytes) -> object:
    unscaled = int.from_bytes(value, signed=True)
    digits = str(Decimal(unscaled))
    text = format(Decimal(f"{digits}e-{schema.get('scale', 0)}"), "f")
    return text if len(digits) - (unscaled < 0) <= schema["precision"] else _misfit(schema, text)


@lru_cache(2**14)
def _day(days: int) -> str | None:
    ordinal = days + date(1970, 1, 1).toordinal()
    return date.fromordinal(ordinal).isoformat() if 1 <= ordinal <= date.max.toordinal() else None


def _time(schema: dict[str, Any], count: int) -> object:
    """A time of day, or a timestamp."""
    kind, _, unit = schema["logicalType"].rpartition("-")
    seconds, fraction = divmod(count, 10 ** _DIGITS[unit])
    days, seconds = divmod(seconds, 86_400)
    clock = (
        f"{time(seconds // 3600, seconds // 60 % 60, seconds % 60).isoformat()}.{str(fraction).zfill(_DIGITS[unit])}"
    )
    if kind == "time" and not days:
        return clock
    if kind != "time" and (day := _day(days)) and abs(count) < 9 * 10**18:  # DuckDB's nanoseconds end before a long's
        return f"{day} {clock}Z" if kind == "timestamp" else f"{day} {clock}"
    return _misfit(schema, f"{count} {unit}")


def _uuid(schema: dict[str, Any], value: str | bytes) -> object:
    if isinstance(value, bytes):
        return str(UUID(bytes=value)) if len(value) == 16 else _misfit(schema, f"0x{value.hex()}")
    return value if _UUID.fullmatch(value) else _misfit(schema, value)


# By the first letters of the DuckDB type.
_CONVERTERS: dict[str, Callable[[dict[str, Any], Any], object]] = {
    "DECI": _decimal,
    "DATE": lambda schema, days: _day(days) or _misfit(schema, f"day {days}"),
    "TIME": _time,
    "UUID": _uuid,
    "BLOB": lambda _, value: value.decode("latin-1").translate(_ESCAPED),
    "SMAL": lambda schema, value: value if -(2**15) <= value < 2**15 else _misfit(schema, value),
    **dict.fromkeys(("FLOA", "DOUB"), lambda _, value: value if math.isfinite(value) else str(value)),
}
