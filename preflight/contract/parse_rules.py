"""Reads the rules that stand at the top of a contract, apart from any one column."""

from collections.abc import Iterator

from preflight.contract.parse_columns import long_form, rule_options
from preflight.contract.rules import Conditional, Freshness, Reconcile, RowCount, Rule, Unique
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Node
from preflight.parsing.problems import Problem
from preflight.schema.values import Tolerance, parse_count, parse_margin, parse_span

EXPECT_KEYS = ("name", "expect", "tolerance", "action", "description")
ROW_COUNT_KEYS = ("min", "max", "action", "description")
FRESHNESS_KEYS = ("column", "max_age", "action", "description")
RECONCILE_KEYS = ("name", "value", "with", "other", "by", "within", "action", "description")


def parse_dataset_rules(fields: Fields) -> Iterator[Rule]:
    if fields.get("primary_key") is not None:
        form, key = long_form(fields, "primary_key", ("tolerance", "action", "description"))
        if form.need(key, "[id]") and (columns := form.values(key, str)):
            yield Unique("primary_key", None, columns, **rule_options(form))
    for node in fields.items("rules"):
        yield from _expect(node, fields.problems)
    if fields.get("row_count") is not None:
        yield from _row_count(fields.child("row_count", ROW_COUNT_KEYS))
    if fields.get("freshness") is not None:
        yield from _freshness(fields.child("freshness", FRESHNESS_KEYS))
    for node in fields.items("reconcile"):
        yield from _reconcile(node, fields.problems)


def _expect(node: Node, problems: list[Problem]) -> Iterator[Rule]:
    fields = Fields(node, "a rule", EXPECT_KEYS, problems)
    fields.need("name", "ends_after_start")
    fields.need("expect", "ended_at >= started_at")
    name, sql = fields.text("name"), fields.text("expect")
    options = rule_options(fields) | {"position": fields.position_of("expect")}
    if name is not None and sql is not None:
        yield Conditional("expect", name, (), sql.strip(), **options)


def _row_count(fields: Fields) -> Iterator[Rule]:
    if fields.get("max") is None:
        fields.need("min", "1")
    least, most = fields.value("min", parse_count), fields.value("max", parse_count)
    if least is not None and most is not None and least > most:
        fields.complain("min", f"row_count's min {least} is above its max {most}, so no batch can pass. Swap them.")
    yield RowCount("row_count", None, (), least, most, **rule_options(fields, on_batch=True))


def _freshness(fields: Fields) -> Iterator[Rule]:
    fields.need("column", "updated_at")
    fields.need("max_age", "36h")
    column, max_age = fields.text("column"), fields.value("max_age", parse_span)
    options = rule_options(fields, on_batch=True)
    if column is not None and max_age is not None:
        yield Freshness("freshness", column, (column,), max_age, **options)


def _reconcile(node: Node, problems: list[Problem]) -> Iterator[Rule]:
    fields = Fields(node, "a reconcile rule", RECONCILE_KEYS, problems)
    for key, example in (("name", "matches_provider"), ("value", "sum(amount)"), ("with", "payments")):
        fields.need(key, example)
    name, value, dataset, other = map(fields.text, ("name", "value", "with", "other"))
    within = fields.value("within", parse_margin) or Tolerance()
    by, options = fields.values("by", str), rule_options(fields, on_batch=True)
    if name is not None and value is not None and dataset is not None:
        yield Reconcile("reconcile", name, by, value.strip(), dataset, (other or value).strip(), within, **options)
