"""ZetaSQL, the front end of BigQuery's SQL with its reference evaluator, as a small database.

It only evaluates queries. So the tables are kept here, and a few statements make and drop them. It takes a minute to
load, so dbt's processes share this one, through a socket in a temporary folder.
"""

import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from multiprocessing.connection import Client, Listener

PROJECT = "project"
# What BigQuery has. With every feature on, ZetaSQL would take SQL that BigQuery refuses.
FEATURES = """
ANALYTIC_FUNCTIONS NUMERIC_TYPE BIGNUMERIC_TYPE DECIMAL_ALIAS CIVIL_TIME INTERVAL_TYPE SAFE_FUNCTION_CALL
WITH_ON_SUBQUERY SELECT_STAR_EXCEPT_REPLACE ORDER_BY_IN_AGGREGATE NULL_HANDLING_MODIFIER_IN_AGGREGATE IS_DISTINCT
NULLS_FIRST_LAST_IN_ORDER_BY DATE_TIME_CONSTRUCTORS DATE_ARITHMETICS EXTENDED_DATE_TIME_SIGNATURES WEEK_WITH_WEEKDAY
ADDITIONAL_STRING_FUNCTIONS ALIASES_FOR_STRING_AND_DATE_FUNCTIONS ALLOW_REGEXP_EXTRACT_OPTIONALS BARE_ARRAY_ACCESS
JSON_TYPE JSON_ARRAY_FUNCTIONS JSON_VALUE_EXTRACTION_FUNCTIONS JSON_KEYS_FUNCTION JSON_STRICT_NUMBER_PARSING
NAMED_ARGUMENTS
"""
_TABLE = rf"(?:`{PROJECT}`\.)?`?(\w+_[0-9a-f]{{8}})`?\.`?(INFORMATION_SCHEMA\.COLUMNS|\w+)`?"
_TYPE_NAMES = {"DOUBLE": "FLOAT64"}


class Error(Exception):
    pass


class Database:
    def __init__(self):
        from zetasql.core.wasm_client import WasmClient
        from zetasql.wasi import get_wasm_path

        self._client, self._tables, self._lock = WasmClient(get_wasm_path()), {}, threading.Lock()

    def execute(self, sql):
        """The columns, as names and types, and the rows."""
        sql = re.sub(r"(?s)\A\s*/\*.*?\*/", "", sql).strip().removesuffix(";")
        with self._lock:
            if made := re.fullmatch(rf"(?s)create table {_TABLE} as (.*)", sql):
                self._tables[made[1], made[2]] = self._evaluate(made[3])
            elif added := re.fullmatch(rf"(?s)insert into {_TABLE} (.*)", sql):
                self._tables[added[1], added[2]][1].table_data.row.extend(self._evaluate(added[3])[1].table_data.row)
            elif dropped := re.fullmatch(f"drop table if exists {_TABLE}", sql):
                self._tables.pop(dropped.groups(), None)
            elif listed := re.fullmatch(r"show tables in (\w+)", sql):
                return [("name", "STRING")], [(name,) for schema, name in self._tables if schema == listed[1]]
            elif not sql.startswith("create schema"):
                columns, content = self._evaluate(sql)
                rows = [tuple(map(_value, row.cell)) for row in content.table_data.row]
                return [(column.name, _type_name(column.type)) for column in columns], rows
        return [], []

    def _evaluate(self, sql):
        from zetasql.core.exceptions import ServerError
        from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2
        from zetasql.wasi._pb2.zetasql.public import options_pb2, type_pb2

        request = local_service_pb2.EvaluateQueryRequest()
        catalog, language = request.simple_catalog, request.options.language_options
        language.product_mode = options_pb2.PRODUCT_EXTERNAL
        language.enabled_language_features.extend(getattr(options_pb2, f"FEATURE_{name}") for name in FEATURES.split())
        catalog.builtin_function_options.language_options.CopyFrom(language)
        catalog.named_type.add(name="bigint").type.type_kind = type_pb2.TYPE_INT64  # BigQuery has this alias

        def add_table(found):
            if found[2] == "INFORMATION_SCHEMA.COLUMNS":
                return self._information_schema(found[1], sql)
            name = f"{found[1]}__{found[2]}"
            if found.groups() in self._tables and name not in request.table_content:
                columns, content = self._tables[found.groups()]
                catalog.table.add(name=name).column.extend(columns)
                request.table_content[name].CopyFrom(content)
            return name

        request.sql = re.sub(_TABLE, add_table, sql)
        try:
            response = self._client.call_grpc_func(
                "ZetaSqlLocalService_EvaluateQuery", request, local_service_pb2.EvaluateQueryResponse
            )
        except ServerError as error:
            raise Error(str(error)) from None
        return list(response.prepared.columns), response.content

    def _information_schema(self, schema, sql):
        rows = [
            f"('{name}', {column.name!r}, '{_type_name(column.type)}', {position})"
            for (own_schema, name), (columns, _) in self._tables.items()
            for position, column in enumerate(columns, 1)
            if own_schema == schema and name in sql
        ]
        fields = "table_name string, column_name string, data_type string, ordinal_position int64"
        return f"unnest(array<struct<{fields}>>[{', '.join(rows)}])"


def _type_name(proto):
    name = proto.DESCRIPTOR.fields_by_name["type_kind"].enum_type.values_by_number[proto.type_kind].name[5:]
    return f"{name}<>" if name in ("ARRAY", "STRUCT") else _TYPE_NAMES.get(name, name)


def _value(cell):
    if not (filled := cell.ListFields()):
        return None
    ((field, value),) = filled
    match field.name.removesuffix("_value"):
        case "date":
            return date(1970, 1, 1) + timedelta(days=value)
        case "timestamp":
            return value.ToDatetime(UTC)
        case "datetime":
            bits = value.bit_field_datetime_seconds
            day = date(bits >> 26, bits >> 22 & 15, bits >> 17 & 31)
            return datetime.combine(day, _time(bits, value.nanos))
        case "time":
            return _time(value >> 30, value & 2**30 - 1)
        case "numeric" | "bignumeric" as kind:
            return Decimal(f"{int.from_bytes(value, 'little', signed=True)}e-{9 if kind == 'numeric' else 38}")
    return value


def _time(bits, nanoseconds):
    return time(bits >> 12 & 31, bits >> 6 & 63, bits & 63, nanoseconds // 1000)


@contextmanager
def zetasql_server() -> Iterator[str]:
    """Serve a database for the length of the block, and give its address."""
    database = Database()

    def serve(listener):
        while True:
            with listener.accept() as connection:
                try:
                    connection.send(database.execute(connection.recv()))
                except Exception as error:
                    connection.send(repr(error))

    with (
        tempfile.TemporaryDirectory(prefix="preflight-zetasql-") as folder,
        Listener(f"{folder}/socket", backlog=9) as it,
    ):
        threading.Thread(target=serve, args=(it,), daemon=True).start()
        yield it.address


class Connection:
    """As much of a connection, and of its cursor, as dbt and the tests use."""

    def __init__(self, address):
        self._address = address

    def execute(self, sql, bindings=None):
        with Client(self._address) as connection:
            connection.send(sql)
            answer = connection.recv()
        if isinstance(answer, str):
            raise Error(answer)
        self.description, self._rows = answer[0] or None, answer[1]

    def fetchall(self):
        return self._rows

    def cursor(self):
        return self

    def close(self):
        pass
