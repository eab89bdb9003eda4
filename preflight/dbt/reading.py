"""From a raw table to typed cells.

Which columns a table has, and their types, is known only when dbt runs. So each conversion that may be needed is
printed as a template, and the macro `_read` picks one for each column that it finds.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from preflight.contract.model import Column, Contract
from preflight.contract.rules import Overlap
from preflight.contract.types import FAMILIES, MOMENTS, NUMBERS, TEXT, ColumnType
from preflight.dbt import jinja
from preflight.dbt.engines import DIALECTS, each
from preflight.dbt.plan import Plan
from preflight.sql.convert import PLAIN, Converted, Spelling, convert, from_text, is_empty_text, widened
from preflight.sql.dialect import Dialect
from preflight.sql.quoting import quote_name
from preflight.sql.rules import Cell, first_filled

RAW = "\u00abraw\u00bb"  # where the macro puts the column
# The kinds of column that `_read` tells apart, each as its widest member.
_KINDS = {family: ColumnType(family) for family in (*FAMILIES, "other") if family != "text"} | {
    "integer": ColumnType("integer", 128),
    "numeric": ColumnType("numeric", precision=99, scale=49),
    "float32": ColumnType("float", 32),
}


def declared_columns(contract: Contract) -> list[dict[str, Any]]:
    """The columns as stage 0 takes them."""
    return [_declared(column) for column in contract.columns]


def shape_enforcement(contract: Contract) -> dict[str, str]:
    """Stage 0's actions, where they are not its defaults. A seed is text, so it has no types to change."""
    enforcement = contract.enforcement
    actions: dict[str, str] = {
        "missing_columns": enforcement.missing_columns,
        "extra_columns": enforcement.extra_columns if enforcement.extra_columns in ("ignore", "block") else "warn",
        "respelled_columns": enforcement.respelled_columns,
        "changed_types": "ignore" if contract.seed else enforcement.changed_types,
    }
    return {key: action for key, action in actions.items() if action != getattr(type(enforcement)(), key)}


def read_sql(plan: Plan, columns: Sequence[Column], name: str, *, whole: bool) -> str:
    """Jinja that sets `name` to a query with `_value_N` and `_empty_N` for each column's names.

    With `whole`, it also has what the quarantine and the audit need. Without, it has no rows if a column is missing.
    """
    contract = plan.contract
    lines = [f"  {jinja.data(_to_read(column, contract))}," for column in columns]
    conversions = {_conversion_name(column): column for column in columns}
    engines = []
    for dialect in DIALECTS:
        entries = {key: _templates(dialect, column, contract) for key, column in conversions.items()}
        entries["empty"] = {"text": is_empty_text(dialect, RAW, contract.read.null_values)}
        if any(_converts_anything(column, contract) for column in columns):
            entries["as text"] = _by_kind({kind: dialect.as_text(RAW, found) for kind, found in _KINDS.items()})
        listed = "".join(f"    {jinja.string(key)}: {jinja.data(entry)},\n" for key, entry in entries.items())
        engines.append(f"  '{dialect.name}': {{\n{listed}  }},")
    enforcement = f", enforcement={jinja.data(shape_enforcement(contract))}" if whole else ""
    arguments = "\n".join([f"{plan.rows}, [", *lines, "], {", *engines, f"}}{enforcement}"])
    return jinja.statement(f"set {name} = preflight._read({arguments})")


def cells_of(columns: Sequence[Column]) -> dict[str, Cell]:
    """Each column on the rows of `cells_sql`."""
    return {
        column.name: Cell(quote_name(column.name), f"_bad_{number}", _readings(column, number))
        for number, column in enumerate(columns, 1)
    }


def cells_sql(columns: Sequence[Column], rows: str) -> str:
    """Adds each column's value under its own name, and whether it is bad, to what `_read` gives."""
    merged = {column.name: first_filled(_readings(column, number)) for number, column in enumerate(columns, 1)}
    lines = [
        f"    {_filled(column, columns, merged, ())} as {quote_name(column.name)},"
        f" {merged[column.name].bad} as _bad_{number}"
        for number, column in enumerate(columns, 1)
    ]
    return "  select\n" + ",\n".join(["    *", *lines]) + f"\n  from ({jinja.evaluated(rows)}) as readings"


def _filled(column: Column, columns: Sequence[Column], merged: dict[str, Converted], seen: tuple[str, ...]) -> str:
    """Rows from before a column existed take its value from the one that it replaces."""
    own = merged[column.name]
    for old in columns:
        if old.deprecated and old.deprecated.replaced_by == column.name and old.name not in seen:
            value = _carried(_filled(old, columns, merged, (*seen, column.name)), old.type, column.type)
            return f"case when {own.empty} then {value} else {own.value} end"
    return own.value


def _carried(value: str, old: ColumnType, new: ColumnType) -> str:
    return value if old == new else each(lambda dialect: dialect.cast(convert(dialect, value, old, new).value, new))


def _readings(column: Column, number: int) -> list[Converted]:
    suffixes = ["", *(f"_{position}" for position, _ in enumerate(column.aliases, 1))]
    return [Converted(f"_value_{number}{suffix}", f"_empty_{number}{suffix}") for suffix in suffixes]


def _declared(column: Column) -> dict[str, Any]:
    aliases = [{"name": name, "until": str(until)} if until else name for name, until in column.aliases]
    optional = {"aliases": aliases, "may_be_absent": column.may_be_absent, "takes": list(column.takes_families)}
    return {"name": column.name, "type": str(column.type)} | {key: value for key, value in optional.items() if value}


def _to_read(column: Column, contract: Contract) -> dict[str, Any]:
    """The overlap check must know whether the table has each of its two columns."""
    in_overlap = any(isinstance(rule, Overlap) and column.name in rule.columns for rule in contract.rules)
    return _declared(column) | {"conversion": _conversion_name(column)} | ({"in_overlap": True} if in_overlap else {})


def _conversion_name(column: Column) -> str:
    return " ".join([str(column.type), *column.formats, *column.takes_families])


def _converts_anything(column: Column, contract: Contract) -> bool:
    return bool(contract.seed or column.takes_families) or contract.enforcement.changed_types == "warn"


def _templates(dialect: Dialect, column: Column, contract: Contract) -> dict[str, str]:
    """By the kind of column. Kinds that only go through their text are left to `as text` and `plain`."""
    wanted, spelling = column.type, Spelling(contract.read.decimal, column.formats)
    templates = {kind: convert(dialect, RAW, _KINDS[kind], wanted).value for kind in _harmless_kinds(wanted)}
    if wanted.family in NUMBERS:
        templates |= {f"narrow {kind}": widened(dialect, RAW, _KINDS[kind], wanted) for kind in ("integer", "numeric")}
    if _converts_anything(column, contract) or wanted.family == "text":
        templates["text"] = convert(dialect, RAW, TEXT, wanted, spelling, contract.read.null_values).value
    if _converts_anything(column, contract):
        for kind, found in _KINDS.items():
            value = convert(dialect, RAW, found, wanted).value
            if value != from_text(dialect, dialect.as_text(RAW, found), wanted):
                templates[kind] = value
        templates["plain"] = from_text(dialect, RAW, wanted, PLAIN)
    return {"type": dialect.type_name(wanted)} | _by_kind(templates)


def _harmless_kinds(wanted: ColumnType) -> Iterator[str]:
    """The kinds that stage 0 lets through even where a changed type blocks."""
    match wanted.family:
        case "integer" | "numeric":
            yield from () if wanted.bits or wanted.precision else (wanted.family,)
        case "float":
            yield from ("float32", "float") if wanted.stored_bits == 64 else ("float32",)
        case "timestamp" | "timestamptz":
            yield from MOMENTS
        case "text":
            yield from ("uuid", "json")
        case "array" | "struct":
            yield from (wanted.family, "json")
        case family:
            yield family


def _by_kind(templates: dict[str, str]) -> dict[str, str]:
    """Kinds with one template share an entry."""
    kinds: dict[str, list[str]] = {}
    for kind, template in templates.items():
        kinds.setdefault(template, []).append(kind)
    return {"|".join(names): template for template, names in kinds.items()}
