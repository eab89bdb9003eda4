"""Each difference between two contracts gets its name and its compatibility."""

from dataclasses import fields, replace
from datetime import date
from decimal import Decimal

import pytest

from preflight.contract.model import (
    ChangePolicy,
    Consumer,
    Contract,
    DbtOptions,
    MergeOptions,
    ReadOptions,
)
from preflight.contract.schedule import DeliveryOptions
from preflight.evolution.diff.change import version_needed
from preflight.evolution.diff.changes import changes_between
from preflight.rules.values import Required
from preflight.schema.columns import Alias, Column, Deprecation
from preflight.schema.enforcement import Enforcement
from preflight.schema.types import ColumnType
from preflight.schema.values import Tolerance, Version
from tests.support.contracts import contract_of

TODAY = date(2027, 1, 1)
ID = "{name: id, type: integer}"


def told(old, new):
    """Each change's label, then `b` if it is backward compatible and `f` if forward."""
    changes = changes_between(contract_of(old), contract_of(new), TODAY)
    return sorted(f"{c.label} {'b' * c.backward}{'f' * c.forward}".strip() for c in changes)


def with_column(keys, top=""):
    column = "" if keys is None else f", {{{keys if 'name:' in keys[:5] else 'name: a, ' + keys}}}"
    return f"columns: [{ID}{column}]\n{top}"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("type: string", "type: text", []),
        ("type: int, allowed: [1, 2]", "type: int, allowed: [2.0, 1]", []),
        ("type: int, min: 1", "type: int, min: {value: 1.0, tolerance: 0%, action: quarantine}", []),
        ("type: int, description: Two  words", "type: int, description: Two words", []),
        (None, "type: int, min: 1", ["column_added:a f"]),
        (None, "type: int, may_be_absent: true", ["column_added:a bf"]),
        (None, "type: int, required: true", ["required_column_added:a f"]),
        (None, "type: int, empty_only_when: id = 1", ["required_column_added:a f"]),
        ("type: int, min: 1, required: true", None, ["column_removed:a b"]),
        ("type: int, may_be_absent: true", None, ["column_removed:a bf"]),
        ("type: int, min: 1", "name: b, type: int, min: 1", ["column_renamed:a"]),
        ("type: int", "name: b, type: int, aliases: [a]", ["column_renamed:a b"]),
        ("type: int", "name: A, type: int", ["column_renamed:a bf"]),
        ("type: int", "name: b, type: text", ["column_added:b f", "column_removed:a b"]),
        ("type: int32", "type: int64", ["type_widened:a b"]),
        ("type: int64", "type: int32", ["type_changed:a f"]),
        ("type: int, min: 1", "type: numeric, min: 1", ["type_widened:a b"]),
        ("type: int", "type: float", ["type_changed:a"]),
        ("type: varchar(5)", "type: varchar(9)", ["type_widened:a b"]),
        ("type: text", "type: varchar(9)", ["type_changed:a f"]),
        ("type: date, min: 2020-01-01", "type: timestamp, min: 2020-01-01", ["type_widened:a b"]),
        ("type: timestamp", "type: timestamptz", ["type_changed:a bf"]),
        ("type: int, min: 1", "type: date, min: 2020-01-01", ["rule_changed:a", "type_changed:a"]),
        ("type: int, unit: USD", "type: int, unit: cents", ["unit_changed:a"]),
        ("type: int, unit: USD", "type: int", ["unit_changed:a"]),
        ("type: int", "type: int, unit: USD", ["metadata_changed:a bf"]),
        ("type: int, min: 1", "type: int, min: 0", ["rule_loosened:a b"]),
        ("type: int, max: 1", "type: int, max: 0", ["rule_tightened:a f"]),
        ("type: float, min: 1", "type: float, min: {value: 1, exclusive: true}", ["rule_tightened:a f"]),
        ("type: float, max: {value: 1, exclusive: true}", "type: float, max: 1", ["rule_loosened:a b"]),
        ("type: text, min_length: 2", "type: text, min_length: 3", ["rule_tightened:a f"]),
        ("type: text, max_length: 2", "type: text, max_length: 3", ["rule_loosened:a b"]),
        ("type: int, max_shift: 5x", "type: int, max_shift: 2x", ["rule_tightened:a f"]),
        ("type: text, allowed: [S, M]", "type: text, allowed: [S, L]", ["rule_loosened:a b", "rule_tightened:a f"]),
        ("type: text, pattern: x", "type: text, pattern: y", ["rule_changed:a"]),
        ("type: int, references: u.id", "type: int, references: v.id", ["rule_changed:a"]),
        ("type: int, required: true", "type: int, empty_only_when: id = 1", ["rule_loosened:a b"]),
        ("type: int, empty_only_when: id = 1", "type: int, required: true", ["rule_tightened:a f"]),
        ("type: int, required: true", "type: int, required: {tolerance: 1%}", ["rule_loosened:a b"]),
        ("type: int, required: {tolerance: 5}", "type: int, required: {tolerance: 1%}", ["rule_changed:a"]),
        ("type: int, unique: {tolerance: 1%}", "type: int, unique: {tolerance: <1%}", ["rule_tightened:a f"]),
        ("type: int, unique: true", "type: int, unique: {action: warn}", ["rule_loosened:a b"]),
        ("type: int", "type: int, unique: {action: warn}", ["rule_tightened:a bf"]),
        ("type: int", "type: int, may_be_absent: true", ["rule_loosened:a b"]),
        ("type: int", "type: int, aliases: [b]", ["alias_added:a b"]),
        ("type: int, aliases: [b]", "type: int", ["alias_removed:a f"]),
        ("type: int, aliases: [b]", "type: int, aliases: [{name: b, until: 2020-01-01}]", ["alias_removed:a f"]),
        ("type: int, aliases: [b]", "type: int, aliases: [{name: b, until: 2030-01-01}]", ["deprecation_added:a bf"]),
        ("type: int", "type: int, deprecated: {replaced_by: id}", ["deprecation_added:a f"]),
        ("type: int, deprecated: {replaced_by: id}", "type: int", ["metadata_changed:a bf", "rule_loosened:a b"]),
        ("type: date, format: '%d.%m.%Y'", "type: date, format: '%m.%d.%Y'", ["reading_changed:a"]),
    ],
)
def test_a_change_to_a_column(old, new, expected):
    assert told(with_column(old), with_column(new)) == expected


def expect(sql, name="r"):
    return f'rules: [{{name: {name}, expect: "{sql}"}}]'


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (expect("id>1 AND a != x"), expect("ID > 1 and a <> 'x' /* why */"), []),
        (expect("a = x"), expect("a = X"), ["rule_changed:r"]),
        (expect("a = 'x y'"), expect("a = 'x  y'"), ["rule_changed:r"]),
        (expect("id > 1"), expect("id > 1", "s"), ["metadata_changed:s bf"]),
        ("", expect("id > 1"), ["rule_tightened:r f"]),
        ("primary_key: [id, a]", "primary_key: [a, id]", []),
        ("primary_key: [id]", "primary_key: [a, id]", ["key_changed"]),
        ("", "primary_key: [id]", ["key_changed f"]),
        ("row_count: {min: 1}", "row_count: {max: 9}", ["rule_loosened b", "rule_tightened f"]),
        ("", "enforcement: {broken_rules: warn}", ["rule_loosened:broken_rules b"]),
        ("", "enforcement: {quarantine_limit: 1%}", ["rule_tightened:quarantine_limit f"]),
        ("", "table: raw.t", []),
        ("", "table: landing.t", ["storage_changed bf"]),
        ("files: [a, b]", "files: [b, a]", []),
        ("", "read: {null_values: [NA]}", ["reading_changed b"]),
        ("primary_key: [a]", "primary_key: [a]\nread: {null_values: [NA]}", ["reading_changed"]),
        ("consumers: [{name: x, columns: [a, id]}, y]", "consumers: [y, {name: x, columns: [id, a]}]", []),
    ],
)
def test_a_change_to_the_dataset(old, new, expected):
    assert told(with_column("type: text", old), with_column("type: text", new)) == expected


def test_a_rename_is_one_change_wherever_the_name_stands():
    body = """
columns: [{name: id, type: int}, {name: amount, type: date, required: true, empty_only_when: amount is null}]
primary_key: [amount]
batch_by: amount
freshness: {column: amount, max_age: 1d}
rules: [{name: r, expect: amount > date '2020-01-01'}]
reconcile: [{name: s, value: count(amount), with: u, other: count(*), by: [amount]}]
consumers: [{name: x, columns: [amount]}]
"""
    assert told(body, body.replace("amount", "total")) == ["column_renamed:amount"]


def test_order_is_no_change():
    assert told(f"columns: [{ID}, {{name: a, type: text}}]", f"columns: [{{type: text, name: a}}, {ID}]") == []


def test_a_new_column_that_captures_a_bare_word_changes_the_rule():
    rule = expect("a = paid")
    new = f"columns: [{ID}, {{name: a, type: text}}, {{name: paid, type: text}}]\n{rule}"
    assert "rule_changed:r" in told(with_column("type: text", rule), new)


@pytest.mark.parametrize(("sql", "is_free"), [("a = id * 100", True), ("a is not null or id > 1", False)])
def test_a_rule_that_an_empty_new_column_passes_comes_with_that_column(sql, is_free):
    assert ("rule_tightened:r f" not in told(with_column(None), with_column("type: int", expect(sql)))) == is_free


def test_requiring_a_key_column_says_nothing_new():
    key = "primary_key: [a]"
    assert told(with_column("type: int", key), with_column("type: int, required: true, unique: true", key)) == []


@pytest.mark.parametrize(
    ("old", "new", "version"),
    [
        ("type: int", "type: int", "1.2.3"),
        ("type: int", "type: int, description: New", "1.2.4"),
        ("type: int, aliases: [{name: b, until: 2026-12-31}]", "type: int", "1.2.4"),
        ("type: int, aliases: [{name: b, until: 2027-01-01}]", "type: int", "2.0.0"),
        (None, "type: int", "1.3.0"),
        ("type: int32", "type: int64", "1.3.0"),
        ("type: int64", "type: int32", "2.0.0"),
    ],
)
def test_the_version_needed_follows_the_old_policy(old, new, version):
    before = contract_of(with_column(old, "change_policy: {allow: [type_widened]}"))
    changes = changes_between(before, replace(contract_of(with_column(new)), change_policy=before.change_policy), TODAY)
    assert str(version_needed(Version(1, 2, 3), changes)) == version


BASE = contract_of(f"columns: [{ID}, {{name: a, type: integer}}]\nconsumers: [x]")
SHARE, TEXT = Tolerance(Decimal(1), True), ColumnType("text")
OTHER_VALUES = {
    "columns": BASE.columns[:1], "declared_rules": (Required("a", ("a",)),), "declared_params": {"p": TEXT},
    "merge": MergeOptions(("a",)), "delivery": DeliveryOptions("_SUCCESS"),
    "table": BASE.table._replace(schema="s"), "read": ReadOptions(sheet="s"), "write": "replace", "type": TEXT,
    "enforcement": Enforcement(bad_values="warn"), "consumers": (), "change_policy": ChangePolicy(1),
    "deprecated": Deprecation(), "aliases": (Alias("b"),), "may_be_absent": True, "files": ("f",), "formats": ("%Y",),
    "dbt": DbtOptions(config={"tags": ["a"]}),
    "fields": (Column("a.b", TEXT, within=("a", "b")),), "items": Column("a[]", TEXT, within=("a", None)),
    "path": ("b", "c"), "only_warns": True,
    "quarantine_limit": SHARE, "null_values": ("NA",), "allow": ("type_widened",),
}  # fmt: skip


def with_other(name, value):
    """The value with one field changed. A new field gets a word, so that it is tried without being listed."""
    other = {name: OTHER_VALUES.get(name, "other")}
    return value._replace(**other) if isinstance(value, tuple) else replace(value, **other)


def compared(kind):
    return [field.name for field in fields(kind) if field.compare and field.name not in ("version", "within")]


@pytest.mark.parametrize("name", compared(Contract))
def test_every_field_of_a_contract_is_compared(name):
    assert changes_between(BASE, with_other(name, BASE))


@pytest.mark.parametrize("name", compared(Column))
def test_every_field_of_a_column_is_compared(name):
    assert changes_between(BASE, replace(BASE, columns=(BASE.columns[0], with_other(name, BASE.columns[1]))))


def test_every_setting_is_compared():
    others = [replace(BASE, read=with_other(name, BASE.read)) for name in ReadOptions._fields]
    others += [replace(BASE, change_policy=with_other(name, BASE.change_policy)) for name in ChangePolicy._fields]
    others += [replace(BASE, consumers=(Consumer("x")._replace(**{name: "other"}),)) for name in Consumer._fields]
    for name in Enforcement._fields:
        others.append(replace(BASE, enforcement=Enforcement(**{name: OTHER_VALUES.get(name, "ignore")})))
    assert [other for other in others if not changes_between(BASE, other)] == []


CITY = "{name: city, type: text}"


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (
            f"type: struct, fields: [{CITY}]",
            "type: struct, fields: [{name: town, type: text}]",
            ["column_renamed:a.city"],
        ),
        (
            f"type: struct, fields: [{CITY}]",
            "type: struct, fields: [{name: city, type: date}]",
            ["type_changed:a.city"],
        ),
        (
            f"type: struct, fields: [{CITY}]",
            f"type: struct, fields: [{CITY}, {{name: n, type: integer, may_be_absent: true}}]",
            ["column_added:a.n bf"],
        ),
        (f"type: struct, fields: [{CITY}, {ID}]", f"type: struct, fields: [{ID}]", ["column_removed:a.city b"]),
        (f"type: struct, fields: [{CITY}]", None, ["column_removed:a b"]),
        (
            f"type: struct, fields: [{CITY}]",
            f"name: b, aliases: [a], type: struct, fields: [{CITY}]",
            ["column_renamed:a b"],
        ),
        (f"type: struct, fields: [{CITY}]", f"type: struct, nested: warn, fields: [{CITY}]", ["rule_loosened:a b"]),
        ("type: array", "type: array, items: {type: text}", ["rule_tightened:a[] f"]),
        ("type: array, items: {type: int, max: 5}", "type: array, items: {type: int, max: 9}", ["rule_loosened:a[] b"]),
        ("type: text, path: x.y", "type: text, path: x.z", ["rule_tightened:a"]),
        ("type: text", "type: text, path: x.a, aliases: [a]", ["reading_changed:a b"]),
        ("type: text, path: x.y", "name: b, type: text, path: x.y", ["column_renamed:a bf"]),
    ],
)
def test_fields_and_paths_are_compared_as_columns_are(old, new, changes):
    assert told(with_column(old), with_column(new)) == changes
