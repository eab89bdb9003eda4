"""The SQL that converts a raw column, as templates for the macro `_read` to pick from.

Which columns a table has, and their types, is known only when dbt runs. The templates for the plain spelling are the
same for every contract, so the package has them, in the macro file that this module prints. A model carries only
those that its own `format`, `decimal` or `null_values` change.
"""

import re
from collections.abc import Sequence

from preflight.contract.model import Column, Contract
from preflight.dbt import jinja
from preflight.dbt.engines import DIALECTS
from preflight.schema.types import FAMILIES, NAMED_TYPES, NUMBERS, TEXT, ColumnType
from preflight.sql.convert import PLAIN, ValueFormat, convert, from_text, is_empty_text, widened
from preflight.sql.dialects.base import Dialect

MACRO_FILE = "macros/adapters/conversions.sql"
RAW = "«raw»"  # where the macro puts the column
# The kinds of column that `_read` tells apart, each as its widest member.
_KINDS = {family: ColumnType(family) for family in (*FAMILIES, "other") if family != "text"} | {
    "integer": ColumnType("integer", 128),
    "numeric": ColumnType("numeric", precision=99, scale=49),
    "float32": ColumnType("float", 32),
}
# One numeric type stands for all. Its sizes appear nowhere else in its SQL, and become marks that the macro fills.
_PRECISION, _SCALE = 37, 23

Templates = dict[str, str]


def templates(dialect: Dialect, wanted: ColumnType) -> Templates:
    """By the kind of column. Kinds that only go through their text are left to `as text` and `plain`."""
    found = {"type": dialect.type_name(wanted), "text": convert(dialect, RAW, TEXT, wanted).value}
    found["plain"] = from_text(dialect, RAW, wanted, PLAIN)
    for kind, raw_type in _KINDS.items():
        value = convert(dialect, RAW, raw_type, wanted).value
        if value != from_text(dialect, dialect.as_text(RAW, raw_type), wanted):
            found[kind] = value
    if wanted.family in NUMBERS:
        found |= {f"narrow {kind}": widened(dialect, RAW, _KINDS[kind], wanted) for kind in ("integer", "numeric")}
    return found


def shipped_name(wanted: ColumnType) -> str:
    """The type's entry in the macro file."""
    if wanted.family == "numeric":
        return "numeric(p,s)" if wanted.stored_digits[1] else "numeric(p,0)"
    return f"{wanted.family}{wanted.stored_bits}" if wanted.family in NUMBERS else wanted.family


def own_templates(dialect: Dialect, columns: Sequence[Column], contract: Contract) -> Templates:
    """What reads text where the package's templates do not: by `conversion_name`, and `empty`."""
    null_values = contract.read.null_values
    own = {"empty": is_empty_text(dialect, RAW, null_values)} if null_values else {}
    for column in columns:
        spelling = ValueFormat(contract.read.decimal, column.formats)
        value = convert(dialect, RAW, TEXT, column.type, spelling, null_values).value
        if value != convert(dialect, RAW, TEXT, column.type).value:
            plain = from_text(dialect, RAW, column.type, PLAIN)
            value = value.replace(own["empty"], "«empty»") if null_values else value
            own[conversion_name(column)] = value if plain == RAW else value.replace(plain, "«plain»")
    return own


def conversion_name(column: Column) -> str:
    return " ".join([str(column.type), *column.formats])


def shipped(dialect: Dialect) -> dict[str, Templates]:
    named = {shipped_name(wanted): wanted for wanted in NAMED_TYPES.values() if wanted.family != "numeric"}
    entries = {name: templates(dialect, wanted) for name, wanted in named.items()}
    for scale in (_SCALE, 0):
        wanted = ColumnType("numeric", precision=_PRECISION, scale=scale)
        entries[shipped_name(wanted)] = {kind: _marked(sql, scale) for kind, sql in templates(dialect, wanted).items()}
    entries["as text"] = {kind: dialect.as_text(RAW, found) for kind, found in _KINDS.items()}
    return entries | {"empty": {"text": is_empty_text(dialect, RAW)}}


def macro_file() -> str:
    heading = "{# Written by `python -m preflight.dbt.conversions`, from the SQL that `check` runs. Do not edit. #}"
    macros = [_macro("_conversions", "adapter.dispatch('_conversions', 'preflight')()")]
    for dialect in DIALECTS:
        entries = "".join(
            f"    {jinja.string(name)}: {{\n{_lines(entry)}    }},\n" for name, entry in shipped(dialect).items()
        )
        adapter = "default" if dialect.name == "postgres" else dialect.name
        macros.append(_macro(f"{adapter}___conversions", f"{{\n{entries}  }}"))
    return heading + "\n" + "\n".join(macros)


def _marked(sql: str, scale: int) -> str:
    sql = sql.replace(f"< 1e{_PRECISION - scale} ", "< 1e«whole» ").replace(f"< 1e{38 - _SCALE} ", "< 1e«widest» ")
    return re.sub(rf"\b{_SCALE}\b", "«scale»", re.sub(rf"\b{_PRECISION}\b", "«precision»", sql))


def _macro(name: str, result: str) -> str:
    return f"{{% macro {name}() %}}\n  {{{{ return({result}) }}}}\n{{% endmacro %}}\n"


def _lines(entry: Templates) -> str:
    """Kinds with one template share a line."""
    kinds: dict[str, list[str]] = {}
    for kind, sql in entry.items():
        kinds.setdefault(sql, []).append(kind)
    return "".join(f"      {jinja.string('|'.join(names))}: {jinja.string(sql)},\n" for sql, names in kinds.items())


if __name__ == "__main__":
    with open(MACRO_FILE, "w", encoding="utf-8", newline="\n") as file:
        file.write(macro_file())
