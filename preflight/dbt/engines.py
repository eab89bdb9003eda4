"""Prints one piece of SQL for every engine."""

from collections.abc import Callable

from preflight.contract.model import Contract
from preflight.dbt import jinja
from preflight.schema.types import TEMPORAL, TEXT, ColumnType
from preflight.sql.convert import convert
from preflight.sql.dialects.base import TIMESTAMP, Dialect
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.dialects.postgres import POSTGRES
from preflight.sql.dialects.trino import TRINO
from preflight.sql.expressions.sandbox import Slot, expression_of
from preflight.sql.expressions.translate import Input, translate
from preflight.sql.quoting import quote_name

DIALECTS = (DUCKDB, TRINO, POSTGRES)
TITLES = {"duckdb": "DuckDB", "postgres": "PostgreSQL", "trino": "Trino"}


def each(sql: Callable[[Dialect], str], separator: str = "") -> str:
    return jinja.by_engine({dialect.name: sql(dialect) for dialect in DIALECTS}, separator)


def type_name(column_type: ColumnType) -> str:
    return each(lambda dialect: dialect.type_name(column_type))


def as_text(sql: str, column_type: ColumnType) -> str:
    """The same text for the same value in every session."""
    if column_type.family == "timestamptz":
        return each(lambda dialect: dialect.as_text(dialect.unzoned(sql), TIMESTAMP))
    if column_type.family in ("integer", "numeric", "date", "boolean", "uuid"):
        return f"cast({sql} as varchar)"
    return sql if column_type.family == "text" else each(lambda dialect: dialect.as_text(sql, column_type))


def now(dialect: Dialect) -> str:
    """The run's clock, as a timestamp in UTC."""
    return dialect.cast(f"'{jinja.evaluated('preflight._now()')}'", TIMESTAMP)


def user_sql(
    sql: str, contract: Contract, dialect: Dialect, column: Callable[[str], str], source: str, *, total: bool = False
) -> str:
    """A contract's own SQL, on the rows of `source`. Raises ValueError where it cannot be carried to the engine."""

    def param(name: str) -> str:
        param_type = contract.params[name]
        text = jinja.evaluated(f"preflight._param({jinja.string(name)}, '{param_type}', {source})")
        if param_type.family == "timestamptz":
            return dialect.zoned(dialect.cast(text, TIMESTAMP))
        return dialect.cast(text, param_type)

    def fill(slot: Slot) -> Input:
        match slot.kind:
            case "column":
                return Input(column(slot.name), contract.by_name[slot.name].type)
            case "param":
                return Input(param(slot.name), contract.params[slot.name])
            case "clock":
                clock_type = ColumnType("date") if slot.name == "date" else TIMESTAMP
                return Input(dialect.cast(now(dialect), clock_type), clock_type)
        return Input(slot.name, TEXT)

    expression = expression_of(sql, contract, total=total)
    if dialect is DUCKDB:
        params = {name: param(name) for name in expression.names("param")}
        return expression.sql(contract, column, params, dialect.zoned(now(dialect)))
    return translate(expression, [fill(slot) for slot in expression.slots], dialect)


def joined(texts: list[str], separator: str) -> str:
    """The texts that are not null, with a separator. Engines limit how many arguments a call may have."""
    if len(texts) > 50:
        return joined([joined(texts[start : start + 50], separator) for start in range(0, len(texts), 50)], separator)
    listed = ",\n".join(f"      {text}" for text in texts)
    return f"nullif(concat_ws('{separator}',\n{listed}), '')" if texts else "cast(null as varchar)"


def comparable(value: str, found: ColumnType, wanted: ColumnType) -> str:
    """Another dataset's value, as this one would store it. Moments must not meet in the session's time zone."""
    if found.family == wanted.family or not {found.family, wanted.family} <= set(TEMPORAL):
        return value
    return each(lambda dialect: convert(dialect, value, found, wanted).value)


def batch_key(contract: Contract) -> str:
    """A row's batch, as text that is never null: engines join on that quickly."""
    if not contract.batch_by:
        return "cast('' as varchar)"
    return f"coalesce({as_text(quote_name(contract.batch_by), contract.by_name[contract.batch_by].type)}, '')"
