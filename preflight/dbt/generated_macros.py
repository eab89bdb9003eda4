"""Prints the macro file that is generated from the dialects: conversions, type names and stage 0's default actions.

Which columns a table has, and their types, is known only when dbt runs, so conversions are templates for the macro
`_read` to pick from. A model has only those that its own `format`, `decimal` or `null_values` change.
"""

import re
from collections.abc import Mapping, Sequence

from preflight.contract.model import Contract
from preflight.dbt import jinja
from preflight.schema.columns import Column
from preflight.schema.enforcement import Enforcement
from preflight.schema.types import FAMILIES, NAMED_TYPES, NUMBERS, TEXT, ColumnType
from preflight.sql.convert import PLAIN, ValueFormat, convert, from_text, is_empty_text, widened
from preflight.sql.convert.temporal import truncated
from preflight.sql.dialects import all_dialects
from preflight.sql.dialects.base import Dialect

MACRO_FILE = "macros/engines/generated.sql"
STAGE_ZERO_KEYS = ("missing_columns", "extra_columns", "respelled_columns", "changed_types")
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
    """What reads text where the package's templates do not: by `conversion_name`, `empty` and `truncated`."""
    null_values = contract.read.null_values
    own = {"empty": is_empty_text(dialect, RAW, null_values)} if null_values else {}
    if any(column.truncate for column in columns):
        own["truncated"] = truncated(dialect, RAW)
    for column in columns:
        value_format = ValueFormat(contract.read.decimal, column.formats)
        value = convert(dialect, RAW, TEXT, column.type, value_format, null_values).value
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
    heading = (
        "{# Written by `python -m preflight.dbt.generated_macros`, from the code that `check` runs. Do not edit. #}"
    )
    actions = {key: getattr(Enforcement(), key) for key in STAGE_ZERO_KEYS}
    macros = [_macro("_default_actions", jinja.data(actions)), _macro("_declared_types", _types(NAMED_TYPES))]
    found: dict[str, ColumnType] = {}
    for dialect in all_dialects():
        entries = (
            f"    {jinja.string(name)}: {{\n{_lines(entry)}    }},\n" for name, entry in shipped(dialect).items()
        )
        macros.append(_macro(f"{dialect.name}___found_types", _types(dialect.found_types)))
        macros.append(_macro(f"{dialect.name}___conversions", f"{{\n{''.join(entries)}  }}"))
        found |= dialect.found_types
    return "\n".join([heading, *macros, _macro("_known_types", _types(found))])


def _types(types: Mapping[str, ColumnType]) -> str:
    sized = {name: {"family": kind.family} | ({"bits": kind.bits} if kind.bits else {}) for name, kind in types.items()}
    return jinja.data(sized)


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
