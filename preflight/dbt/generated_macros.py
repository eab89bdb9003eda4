"""Prints the generated macros: the dialects' conversions and type names, and the audit's steps.

Which columns a table has, and their types, is known only when dbt runs, so conversions are templates for the macro
`_read` to pick from. A model has only those that its own `format`, `decimal` or `null_values` change.
"""

import inspect
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from preflight.contract.model import Contract
from preflight.dbt import jinja, self_test
from preflight.plan.portable.nested import as_json, read_path
from preflight.plan.portable.steps import TEMPLATES, Counted, Rules, Text
from preflight.schema.columns import Column
from preflight.schema.enforcement import Enforcement
from preflight.schema.types import FAMILIES, NAMED_TYPES, NUMBERS, TEXT, TIMESTAMP, ColumnType
from preflight.sql.convert import PLAIN, ValueFormat, convert, from_text, is_empty_text, widened
from preflight.sql.convert.temporal import truncated
from preflight.sql.dialects import all_dialects
from preflight.sql.dialects.base import Dialect

MACRO_FILE, STEPS_FILE = "macros/engines/generated.sql", "macros/feeds/audit.sql"
_HEADING = "{# Written by `python -m preflight.dbt.generated_macros`, from the code that `check` runs. Do not edit. #}"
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
        if kind == "float32" and not dialect.has(raw_type):
            continue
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
    """What reads text where the package's templates do not: by `conversion_name`, `empty` and `truncated`.

    A path has one for each part of its reading, on the JSON at its top.
    """
    null_values = contract.read.null_values
    own = {"empty": is_empty_text(dialect, RAW, null_values)} if null_values else {}
    if null_values and any(map(contract.keeps_blanks_in, columns)):
        own["listed as null"] = is_empty_text(dialect, RAW, null_values, keep_blanks=True)
    if any(column.truncate for column in columns):
        own["truncated"] = truncated(dialect, RAW)
    for column in columns:
        value_format = ValueFormat(contract.read.decimal, column.formats)
        value = convert(dialect, RAW, TEXT, column.type, value_format, null_values).value
        if value != convert(dialect, RAW, TEXT, column.type).value:
            plain = from_text(dialect, RAW, column.type, PLAIN)
            value = value.replace(own["empty"], "«empty»") if null_values else value
            own[conversion_name(column)] = value if plain == RAW else value.replace(plain, "«plain»")
    for column in columns:
        for place, path in ((place, path) for place, path in enumerate(column.paths) if path[1:]):
            reading = read_path(dialect, RAW, "«empty»", path[1:], column, contract)
            own["text as json"] = as_json(dialect, RAW, TEXT)
            own |= {f"{part} {place} of {column.name}": sql for part, sql in reading._asdict().items()}
    return own


def conversion_name(column: Column) -> str:
    return " ".join([str(column.type), *column.formats])


def shipped(dialect: Dialect) -> dict[str, Templates]:
    named = {shipped_name(wanted): wanted for wanted in NAMED_TYPES.values() if wanted.family != "numeric"}
    entries = {name: templates(dialect, wanted) for name, wanted in named.items() if dialect.has(wanted)}
    for scale in (_SCALE, 0):
        wanted = ColumnType("numeric", precision=_PRECISION, scale=scale)
        entries[shipped_name(wanted)] = {kind: _marked(sql, scale) for kind, sql in templates(dialect, wanted).items()}
    entries["as text"] = {kind: dialect.as_text(RAW, found) for kind, found in _KINDS.items()}
    return entries | {"empty": {"text": is_empty_text(dialect, RAW)}}


def macro_file() -> str:
    actions = {key: getattr(Enforcement(), key) for key in STAGE_ZERO_KEYS}
    macros = [_macro("_default_actions", jinja.data(actions)), _macro("_declared_types", _types(NAMED_TYPES))]
    found: dict[str, ColumnType] = {}
    for dialect in all_dialects():
        entries = (
            f"    {jinja.string(name)}: {{\n{_lines(entry)}    }},\n" for name, entry in shipped(dialect).items()
        )
        macros.append(_macro(f"{dialect.name}___found_types", _types(dialect.found_types)))
        macros.append(_macro(f"{dialect.name}___conversions", f"{{\n{''.join(entries)}  }}"))
        macros.append(_macro(f"{dialect.name}___engine", jinja.string(dialect.name)))
        macros.append(_macro(f"{dialect.name}___dialect", jinja.data(_for_macros(dialect))))
        found = {**dialect.found_types, **found} if dialect.has_self_test else {**found, **dialect.found_types}
    return "\n".join([_HEADING, *macros, _macro("_known_types", _types(found))])


def _for_macros(dialect: Dialect) -> dict[str, object]:
    functions = ("contains:tt", "join_texts", "stored_record", "text_to_join")
    return {
        "varchar": dialect.varchar,
        "timestamp": dialect.type_name(TIMESTAMP),
        "stand_ins": dialect.stand_ins,
        "has_self_test": dialect.has_self_test,
        **{name: dialect.call(name, "«first»", "«second»") for name in functions},
    }


class _RulesInJinja(Rules):
    """Writes a loop over the macro's `rules` wherever a step asks for each of them."""

    def __init__(self) -> None:
        self._rule = Counted(*(f"{{{{ rule.{field} }}}}" for field in Counted._fields))

    def each(self, text: Text, **wanted: Collection[str]) -> str:
        tests = " and ".join(f"rule.{key} in {list(values)}" for key, values in wanted.items())
        return f"{{% for rule in rules{f' if {tests}' if tests else ''} %}}{text(self._rule)}{{% endfor %}}"

    def joined(self, separator: str, *parts: str | tuple[Text, dict[str, list[str]]]) -> str:
        def added(sql: str) -> str:
            return f"{{% set text %}}{sql}{{% endset %}}{{% do texts.append(text) %}}"

        def added_for_each(text: Text, wanted: dict[str, list[str]]) -> str:
            return self.each(lambda rule: added(text(rule)), **wanted)

        lines = [added(part) if isinstance(part, str) else added_for_each(*part) for part in parts]
        return "\n    {#- #}".join(
            ["{% set texts = [] %}", *lines, f"{{{{ preflight._joined(texts, '{separator}') }}}}"]
        )


def steps_file() -> str:
    macros = []
    for template in TEMPLATES:
        names = list(inspect.signature(template).parameters)
        sql = template(_RulesInJinja(), *(f"{{{{ {name} }}}}" for name in names[1:]))
        start = f"{{# {template.__doc__} #}}\n{{% macro _{template.__name__}({', '.join(names)}) -%}}"
        macros.append(f"{start}\n{sql}\n{{%- endmacro %}}\n")
    return "\n".join([_HEADING, *macros])


def answers_file() -> str:
    return f"{_HEADING}\n{self_test.macros()}"


def _types(types: Mapping[str, ColumnType]) -> str:
    sized = {name: {"family": kind.family} | ({"bits": kind.bits} if kind.bits else {}) for name, kind in types.items()}
    return jinja.data(sized)


def _marked(sql: str, scale: int) -> str:
    sql = re.sub(rf"\b1e{38 - _SCALE}\b", "1e«widest»", re.sub(rf"\b1e{_PRECISION - scale}\b", "1e«whole»", sql))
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
    Path(MACRO_FILE).write_text(macro_file(), "utf-8", newline="\n")
    Path(self_test.MACRO_FILE).write_text(answers_file(), "utf-8", newline="\n")
    Path(STEPS_FILE).write_text(steps_file(), "utf-8", newline="\n")
