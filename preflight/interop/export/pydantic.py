"""A contract as a Pydantic model that refuses the rows that preflight would hold, as far as one row can tell."""

from pathlib import Path
from typing import Any

import jinja2

from preflight.contract.model import Contract
from preflight.interop.export.pydantic_fields import ModelField
from preflight.interop.export.python_text import identifier, py
from preflight.interop.text import Generated
from preflight.plan.checks import CheckPlan
from preflight.rules.base import BatchRule, Cell, Context, LinkRule, RowRule, Rule, UniqueRule
from preflight.rules.implied import AliasConflict, Convertible, Overlap
from preflight.rules.keys import PrimaryKey
from preflight.rules.quality import Unenforced
from preflight.schema.date_formats import MONTHS
from preflight.schema.values import FALSE_WORDS, TRUE_WORDS
from preflight.sql import convert
from preflight.sql.convert import numbers, temporal
from preflight.sql.dialects.base import SPACES
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.quoting import quote_name, quote_text
from preflight.text import listed, printable

_PATTERNS = {
    "INTEGER": numbers.INTEGER,
    "NUMBER": numbers.NUMBER,
    "TIMESTAMP": temporal.TIMESTAMP_TEXT,
    "TIME": temporal.TIME,
    "UUID": convert.UUID,
    "MONTHS": tuple(month[:3] for month in MONTHS),
    "TRUE": TRUE_WORDS,
    "BOOLEAN": TRUE_WORDS + FALSE_WORDS,
}


def to_pydantic(contract: Contract) -> Generated:
    fields: dict[str, ModelField] = {}
    for column in contract.columns:
        taken = {*contract.by_name, *(field.attribute for field in fields.values())} - {column.name}
        fields[column.name] = ModelField(column, identifier(column.name, taken))
    # A bad field that does not hold its row is kept as it came, which a typed model cannot do.
    is_typed = not contract.enforcement.empties_bad_values
    parts = {name: part for field in fields.values() if is_typed for name, part in field.descend().items()}
    in_sql: list[RowRule] = []
    plan = CheckPlan(contract, ())
    left_out: dict[str, list[str]] = {}
    for rule in contract.rules:
        if isinstance(rule.unwrapped, Convertible) or (isinstance(rule, BatchRule) and rule.is_implied):
            continue
        reason = _why_not(rule, contract)
        if isinstance(rule, PrimaryKey) and _refuses(rule, contract) and not plan.exempts_from(rule):
            for name in rule.columns:
                fields[name].take(rule)
        if reason:
            left_out.setdefault(reason, []).append(rule.label)
        elif isinstance(rule, RowRule) and not isinstance(rule, AliasConflict):
            own = (fields | parts).get(rule.unwrapped.columns[0]) if len(rule.columns) == 1 else None
            is_stated = own and not contract.where and own.take(rule.unwrapped)
            in_sql += [] if is_stated else [rule]
    notes = [f"Not exported, since {reason}: {listed(labels)}." for reason, labels in left_out.items()]
    if in_sql:
        notes.append(f"The model needs the duckdb package, to run the SQL of {listed(rule.label for rule in in_sql)}.")
    return Generated(_module(contract, fields, list(parts.values()), in_sql, notes), tuple(notes))


def _refuses(rule: Rule, contract: Contract) -> bool:
    return not rule.tolerance and contract.action_for(rule) != "warn"


def _why_not(rule: Rule, contract: Contract) -> str | None:
    if isinstance(rule, Unenforced):
        return "preflight does not check it either"
    if isinstance(rule, BatchRule | UniqueRule | LinkRule):
        return "one row cannot tell"
    if not _refuses(rule, contract):
        return "a tolerance is measured on a whole batch" if rule.tolerance else "a warning refuses no row"
    if contract.where and isinstance(rule, AliasConflict):
        return "it applies only to the rows inside `where`"
    if rule.names_in_sql(contract, "param") or _read_by_where(contract, "param"):
        return "a parameter belongs to a batch"
    return None


def _read_by_where(contract: Contract, kind: str) -> tuple[str, ...]:
    return expression_of(contract.where, contract).names(kind) if contract.where else ()


def _module(
    contract: Contract, fields: dict[str, ModelField], parts: list[ModelField], in_sql: list[RowRule], notes: list[str]
) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    jinja = jinja2.Environment(
        loader=loader, trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    jinja.filters["py"] = py
    return jinja.get_template("model.py.jinja").render(
        contract=contract,
        name=identifier("".join(word[:1].upper() + word[1:] for word in contract.dataset.split("_"))),
        notes=[printable(note).replace("\\", "\\\\").replace('"', "'") for note in notes],
        fields=fields.values(),
        structs=[field for field in (*reversed(parts), *fields.values()) if field.fields],
        parts=parts,
        paths={n: p for c in contract.columns if c.path for n, p in zip(fields[c.name].names, c.paths, strict=True)},
        needs={need for field in (*fields.values(), *parts) for need in field.needs},
        allowed={
            field.id: field.allowed for field in (*fields.values(), *parts) if field.allowed and not field.is_literal
        },
        patterns=_PATTERNS,
        spaces=SPACES,
        keeps_blanks=[field.id for field in (*fields.values(), *parts) if contract.keeps_blanks_in(field.column)],
        empty=("", *contract.read.null_values),
        formatted_number=contract.read.decimal and numbers.spelled_number(contract.read.decimal),
        empties_bad_values=contract.enforcement.empties_bad_values,
        refuses_alias_conflict=any(isinstance(r, AliasConflict) and not _why_not(r, contract) for r in contract.rules),
        **_sql(contract, fields, in_sql),
    )


def _sql(contract: Contract, fields: dict[str, ModelField], rules: list[RowRule]) -> dict[str, Any]:
    """One SELECT of the conditions that `check` runs. Its parameters are the values as text, and the emptied fields."""
    names = [name for rule in rules for name in (*rule.reads(contract), *_read_by_where(contract, "column"))]
    read = [fields[name] for name in dict.fromkeys(names)]
    cells, values = {}, []
    for number, field in enumerate(read, 1):
        cells[field.column.name] = Cell(f"_{number}", f"list_contains(_bad, {quote_text(field.attribute)})")
        values.append(f"{DUCKDB.cast(f'_texts[{number}]', field.column.type)} as _{number}")

    row = Context(DUCKDB, contract, cells, quote_name, "_now")
    is_exempt = CheckPlan(contract, ()).is_exempt(row) if rules else None
    conditions = ", ".join(f"not {is_exempt} and ({r.fails(row)})" if is_exempt else r.fails(row) for r in rules)
    given = f"select cast($1 as varchar[]) as _texts, cast($2 as varchar[]) as _bad, {DUCKDB.unzoned('now()')} as _now"
    return {
        "sql": f"select {conditions} from (select {', '.join(['*', *values])} from ({given}))",
        "sql_fields": {field.attribute: DUCKDB.type_name(field.column.type) for field in read},
        "sql_rules": {rule.label: list(rule.columns) if isinstance(rule, Overlap) else [] for rule in rules},
    }
