"""Finds the parts of a contract that are each well formed but do not fit together."""

from collections.abc import Iterable, Iterator

from preflight.contract.model import Contract, Footer
from preflight.contract.placeholders import parse_pattern, start_of_any
from preflight.contract.schedule import DAY
from preflight.parsing.problems import Position, Problem
from preflight.rules import ON_VALUES
from preflight.rules.base import Rule
from preflight.schema.columns import BATCH_ID, Column, name_key
from preflight.schema.types import NUMBERS, ORDERED, TEMPORAL
from preflight.sql.expressions.validation import validate_condition
from preflight.text import suggest


def inconsistencies(contract: Contract) -> Iterator[Problem]:
    yield from _repeated_names(contract)
    for rule in contract.declared_rules:
        if not _is_on_a_field(contract, rule):
            yield from unknown_columns(contract, rule.columns, rule.check, rule.position)
        if len(set(rule.columns)) < len(rule.columns):
            yield Problem(rule.position, f"{rule.check} names a column twice. Keep one.")
    for column in contract.columns:
        yield from _bad_replacement(contract, column)
    yield from _bad_reading(contract)
    yield from _batch_problems(contract)
    if contract.write == "merge" and "primary_key" not in contract.key_positions:
        yield Problem(contract.position_of("write"), "write: merge needs a key. Add `primary_key: [id]`.")
    yield from _pattern_problems(contract)
    yield from _merge_problems(contract)
    yield from _exposed(contract, [contract.batch_by or ""], "batch_by", contract.position_of("batch_by"))
    in_paths = set(map(name_key, contract.placeholders))
    named = [c.name for c in contract.columns if in_paths & {name_key(c.name), *(name_key(a.name) for a in c.aliases)}]
    yield from _exposed(contract, named, "a placeholder", contract.position_of("files"))


def _is_on_a_field(contract: Contract, rule: Rule) -> bool:
    return rule.check in ON_VALUES and any(name in contract.inner for name in rule.columns)


def _exposed(contract: Contract, names: Iterable[str], user: str, position: Position) -> Iterator[Problem]:
    for name in sorted(contract.sensitive.intersection(names)):
        why = "which is sensitive: its values would be stored and shown in reports"
        yield Problem(position, f"{user} names {name}, {why}. Use another column.")


def unknown_columns(contract: Contract, names: Iterable[str], user: str, position: Position) -> Iterator[Problem]:
    for name in names:
        if contract.columns and name not in contract.by_name:
            remedy = "Make it one, with `path`." if name in contract.inner else suggest(name, contract.by_name)
            yield Problem(position, f"{user} names {name}, which is not a column of {contract.dataset}. {remedy}")


def _repeated_names(contract: Contract) -> Iterator[Problem]:
    """Letter case does not tell columns apart, since it does not in DuckDB or Trino. It does tell aliases apart."""
    folded: dict[str, Column] = {}
    for column in contract.flattened.columns:
        if (first := folded.setdefault(column.name if column.within else column.name.lower(), column)) is not column:
            remedy = "Keep one." if first.name == column.name else f"Rename it, and give it the alias {column.name}."
            yield Problem(column.position, f"{column.name} is also declared at line {first.position.line}. {remedy}")
    owners = {column.paths[0]: column for column in contract.columns}
    for column in contract.columns:
        for alias in column.aliases:
            first = owners.setdefault(column.path_of(alias.name), column)
            if first is not column or alias.name == column.comes_as:
                message = f"the alias {alias.name} is already a name of the column {first.name}. Remove one."
                yield Problem(column.position_of("aliases"), message)
    labels = set()
    for rule in contract.declared_rules:
        if rule.is_named and rule.label in labels:
            yield Problem(rule.position, f"two rules are named {rule.subject}. Rename one.")
        labels.add(rule.label)


def _bad_reading(contract: Contract) -> Iterator[Problem]:
    read, position = contract.read, contract.position_of("read")
    if read.delimiter and read.delimiter in (read.quote, read.escape):
        yield Problem(position, f"{read.delimiter} cannot both separate columns and quote or escape. Change one.")
    if isinstance(footer := read.footer, Footer):
        yield from unknown_columns(contract, filter(None, (*footer.totals, footer.count)), "footer", position)
        for column in filter(None, map(contract.by_name.get, footer.totals)):
            if column.type.family not in NUMBERS:
                yield Problem(position, f"footer cannot total {column.name}, which is {column.type}. Name a number.")


def rule_problems(contract: Contract) -> Iterator[Problem]:
    """What each rule finds wrong with itself. Those with SQL ask DuckDB."""
    for rule in contract.declared_rules:
        schema = contract.flattened if _is_on_a_field(contract, rule) else contract
        if contract.columns and set(rule.columns) <= schema.by_name.keys():
            try:
                rule.validate(schema, schema.rules)
            except ValueError as error:
                yield Problem(rule.position, f"{f'the rule {rule.subject}' if rule.is_named else rule.check} {error}")
            else:
                if rule.check in ("metric", "freshness", "max_shift", "reconcile") and contract.sensitive:
                    names = rule.columns if rule.check == "reconcile" else rule.reads(contract)
                    yield from _exposed(contract, names, rule.title, rule.position)
    for key, condition in (("merge.delete_when", contract.merge.delete_when), ("where", contract.where)):
        try:
            if condition is not None and contract.columns:
                validate_condition(condition, contract)
        except ValueError as error:
            yield Problem(contract.position_of(key.partition(".")[0]), f"{key} {error}")


def _pattern_problems(contract: Contract) -> Iterator[Problem]:
    patterns, at = [parse_pattern(pattern) for pattern in contract.files], contract.position_of("files")
    if any((pattern.types, pattern.period) != (contract.placeholders, contract.period) for pattern in patterns):
        yield Problem(at, "the patterns have different placeholders. Give each the same names, and the same period.")
    texts = [name for name in contract.placeholders if not contract.period or name != contract.period.name]
    if texts and contract.write == "replace":
        message = f"under write: replace, the batch of each {{{texts[0]}}} would take the place of all the others."
        yield Problem(at, f"{message} Use `write: append` with `on_resend: replace`, or write * for it.")
    if len({name.lower() for name in contract.params}) < len(contract.params):
        yield Problem(at, "two placeholders or parameters differ only in letter case. Rename one.")
    has_folder = any(pattern.is_folder for pattern in patterns)
    if has_folder and contract.on_resend == "append":
        message = "on_resend: append would load a folder's old parts again whenever it gains one."
        yield Problem(contract.position_of("on_resend"), f"{message} Use replace, or match the files one by one.")
    if patterns and contract.delivery.ready and not has_folder:
        message = "delivery.ready is a file in a folder, and no pattern matches folders. End one with /."
        yield Problem(contract.position_of("delivery"), message)
    period = contract.period or DAY
    for text in contract.delivery.except_:
        if (start := start_of_any(text)) and len(whole := period.text(start)) < len(text):
            message = f"delivery.except: {text} is less than one {period.grain}. Write {whole}."
            yield Problem(contract.position_of("delivery"), message)


def _batch_problems(contract: Contract) -> Iterator[Problem]:
    at, column = contract.position_of("batch_by"), contract.batch_column
    if contract.batch_by is not None and not column:
        yield from unknown_columns(contract, [contract.batch_by], "batch_by", at)
    if column and contract.batch_grain and column.type.family not in (*TEMPORAL, "other"):
        yield Problem(at, f"a grain needs a timestamp or a date, and {column.name} is {column.type}. Remove it.")
    if contract.batch_by == BATCH_ID and contract.model:
        yield Problem(at, f"your own model has only the declared columns, and so no {BATCH_ID}. Name one of them.")
    if contract.dbt.gate == "incremental" and not contract.model:
        at = contract.position_of("dbt")
        if contract.batch_by is None:
            example = "batch_by: {column: loaded_at, grain: day}"
            yield Problem(at, f"gate: incremental needs batches. Add to {contract.dataset} a key like `{example}`.")
        if contract.has_merge_options:
            yield Problem(at, "with merge, any batch can change any row, so the gate cannot be incremental. Use table.")


def _merge_problems(contract: Contract) -> Iterator[Problem]:
    at = contract.position_of("merge")
    if contract.has_merge_options and contract.write != "merge":
        yield Problem(at, "merge has an effect only under `write: merge`. Add that, or remove it.")
    yield from unknown_columns(contract, contract.merge.order_by, "merge.order_by", at)
    for column in filter(None, map(contract.by_name.get, contract.merge.order_by)):
        if column.type.family not in (*ORDERED, "text", "other"):
            message = f"{column.name} is {column.type}, which has no order. Use a number, a timestamp or text."
            yield Problem(at, f"merge.order_by: {message}")


def _bad_replacement(contract: Contract, old: Column) -> Iterator[Problem]:
    name = old.deprecated.replaced_by if old.deprecated else None
    if name is None:
        return
    position = old.position_of("deprecated")
    yield from unknown_columns(contract, [name], "replaced_by", position)
    new = contract.by_name.get(name)
    if new is old:
        yield Problem(position, f"{name} cannot replace itself. Name the new column.")
    elif new and old.unit and new.unit and old.unit != new.unit:
        message = (
            f"{name} is in {new.unit} and {old.name} in {old.unit}, so one cannot be filled from the other. "
            "Leave out replaced_by, and tie them with an `expect` rule."
        )
        yield Problem(position, message)
