"""A dbt adapter called bigquery, on ZetaSQL, so that dbt runs the package's macros and SQL for BigQuery.

It stands in for dbt-bigquery, which needs the service, and has none of that adapter's own behaviour.
"""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dbt.adapters.base import AdapterPlugin, BaseRelation, Column
from dbt.adapters.contracts.connection import AdapterResponse, Credentials
from dbt.adapters.sql import SQLAdapter, SQLConnectionManager
from dbt_common.exceptions import DbtDatabaseError

from tests.support import zetasql


@dataclass
class Address(Credentials):
    address: str = ""
    type = unique_field = property(lambda self: "bigquery")

    def _connection_keys(self):
        return "database", "schema"


class Connections(SQLConnectionManager):
    TYPE = "bigquery"

    @classmethod
    def open(cls, connection):
        connection.handle, connection.state = zetasql.Connection(connection.credentials.address), "open"
        return connection

    @classmethod
    def get_response(cls, cursor):
        return AdapterResponse("OK")

    @classmethod
    def data_type_code_to_name(cls, type_code):
        return type_code

    @contextmanager
    def exception_handler(self, sql):
        try:
            yield
        except zetasql.Error as error:
            raise DbtDatabaseError(str(error)) from None

    begin = commit = cancel = lambda *_: None


@dataclass(frozen=True, eq=False, repr=False)
class Relation(BaseRelation):
    quote_character: str = "`"


class BigQueryAdapter(SQLAdapter):
    ConnectionManager, Relation, Column = Connections, Relation, Column

    @classmethod
    def date_function(cls):
        return "current_timestamp()"

    def list_schemas(self, database):
        return []

    def list_relations_without_caching(self, schema):
        names = self.execute(f"show tables in {schema.schema}", fetch=True)[1]
        return [Relation.create(schema.database, schema.schema, name, type="table") for (name,) in names]


Plugin = AdapterPlugin(BigQueryAdapter, Address, str(Path(__file__).with_name("project")), project_name="dbt_bigquery")
