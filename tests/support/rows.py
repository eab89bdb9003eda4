"""Typed rows as SQL. Apart from `dbt.py`, which imports no internal module so that tests/released can use it."""

from preflight.schema.types import parse_type
from preflight.sql.dialects import all_dialects
from preflight.sql.quoting import quote_name, quote_text


def dialect_of(warehouse):
    return next(dialect for dialect in all_dialects() if dialect.name == warehouse.engine)


def rows_sql(dialect, columns, rows):
    """A query of `rows`, whose values are text or None, with `columns` as a mapping of names to types."""

    def typed(text, column_type):
        if column_type.family == "binary":
            return dialect.text_as_bytes(text)
        is_parsed = column_type.family == "json" and dialect.name == "trino"  # its cast would make a JSON string
        return f"json_parse({text})" if is_parsed else dialect.cast(text, column_type)

    listed = rows or [[None] * len(columns)]
    values = ", ".join(f"({', '.join('null' if v is None else quote_text(v) for v in row)})" for row in listed)
    names = [f"c{number}" for number in range(len(columns))]
    select = ", ".join(
        f"{typed(f'cast({source} as varchar)', parse_type(type_name))} as {quote_name(name)}"
        for source, (name, type_name) in zip(names, columns.items(), strict=True)
    )
    return f"select {select} from (values {values}) as v ({', '.join(names)}) where {bool(rows)}"
