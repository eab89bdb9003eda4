"""Every rule in the registry runs in each executor, is translated for each engine, diffs and exports."""

from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime

import duckdb
import pytest

import preflight
from preflight.evolution.diff.changes import changes_between
from preflight.plan.checks import plan_for
from preflight.plan.portable import portable
from preflight.plan.portable.audit import audit_sql
from preflight.plan.portable.rows import checked_sql
from preflight.plan.portable.steps import Rules
from preflight.rules import REGISTRY
from preflight.schema.types import TEXT, TIMESTAMP
from preflight.sql.convert import convert
from preflight.sql.dialects import all_dialects
from preflight.sql.dialects.base import Dialect
from preflight.sql.dialects.duckdb import DUCKDB

NOW = datetime(2026, 1, 22, tzinfo=UTC)
ROWS = {"n": ["1", "1", "9", None], "m": ["1", "1", "x", "2"], "s": ["a", "b", "ccc", None], "d": ["2026-01-01"] * 4}
COLUMNS = {"n": "type: integer", "m": "type: integer", "s": "type: text", "d": "type: date"}
# For each rule: the column that it is on, or None; a form that ROWS break; other forms, which vary each setting.
EXAMPLES = {
    "type": ("m", ""),
    "required": ("n", "required: true"),
    "empty_only_when": ("n", "empty_only_when: s = 'z'", "empty_only_when: s = 'y'"),
    "unique": ("n", "unique: true"),
    "allowed": ("n", "allowed: [1]", "allowed: [2]"),
    "min": ("n", "min: 2", "min: 3", "min: {value: 2, exclusive: true}"),
    "max": ("n", "max: 2", "max: 3", "max: {value: 2, exclusive: true}"),
    "min_length": ("s", "min_length: 2", "min_length: 3"),
    "max_length": ("s", "max_length: 2", "max_length: 1"),
    "pattern": ("s", "pattern: '[ab]'", "pattern: a"),
    "references": ("m", "references: t.n", "references: u.n", "references: t.m"),
    "max_shift": ("n", "max_shift: 2x", "max_shift: 3x"),
    "alias_conflict": ("n", "aliases: [old]"),
    "overlap": ("n", "deprecated: {replaced_by: m}"),
    "shift": ("n", "unit: USD"),
    "primary_key": (None, "primary_key: [n]"),
    "expect": (None, "rules: [{name: r, expect: n < 5}]", "rules: [{name: r, expect: n < 6}]"),
    "row_count": (None, "row_count: {min: 5}", "row_count: {min: 6}", "row_count: {min: 5, max: 9, max_change: 9%}"),
    "freshness": (None, "freshness: {column: d, max_age: 2d}", "freshness: {column: d, max_age: 3d}"),
    "metric": (
        None,
        "metrics: [{name: r, value: avg(n), max: 2}]",
        "metrics: [{name: r, value: count(distinct n), max: 2}]",
        "metrics: [{name: r, value: avg(n), min: 1, max: 3, max_change: 5%}]",
    ),
    "reconcile": (
        None,
        "reconcile: [{name: r, value: sum(n), with: t, other: sum(m)}]",
        "reconcile: [{name: r, value: max(n), with: u, other: sum(m)}]",
        "reconcile: [{name: r, value: sum(n), with: t, other: max(m), by: [d], within: 1}]",
    ),
}
ODCS = """
apiVersion: v3.1.0
kind: DataContract
id: t
version: 1.0.0
status: active
team: {name: a-team}
schema:
  - name: t
    properties: [{name: n, logicalType: integer}]
    quality: [%s]
"""
ONLY_IN_ODCS = {
    "quality": [
        "{name: q, type: sql, query: 'select sum(n) from {object}', mustBe: 1}",
        "{name: q, type: sql, query: 'select max(n) from {object}', mustBe: 2}",
    ],
    "unenforced": [f"{{name: q, type: custom, engine: {engine}, implementation: x}}" for engine in ("soda", "dqx")],
}  # fmt: skip
NEED_HISTORY = ("max_shift", "shift")
each_rule = pytest.mark.parametrize("kind", REGISTRY, ids=lambda kind: kind.name)


def contracts_with(kind, project):
    """One for each of the rule's forms, each with that rule."""
    for number, form in enumerate(ONLY_IN_ODCS.get(kind.name) or EXAMPLES[kind.name][1:]):
        if kind.name in ONLY_IN_ODCS:
            project.write({f"{number}.yml": ODCS % form})
        else:
            on = EXAMPLES[kind.name][0]
            columns = ", ".join(f"{{name: {c}, {keys}, {form if c == on else ''}}}" for c, keys in COLUMNS.items())
            text = f"dataset: t\nversion: 1.0.0\nowner: a-team\ncolumns: [{columns}]\n{'' if on else form}"
            project.write({f"{number}.yml": text})
        contract = preflight.read_contract(project.root / f"{number}.yml")
        yield contract, next(r for r in contract.rules if type(r) is kind and (kind.name != "type" or r.subject == "m"))


def rows_for(kind):
    return ROWS | ({"old": ["1", "2", None, None]} if kind.name == "alias_conflict" else {})


def in_check(kind, contract, rule, project):
    def csv(factor=1):
        rows = [
            [str(int(n) * factor) if n else "", *(v or "" for v in rest)]
            for n, *rest in zip(*columns.values(), strict=True)
        ]
        return "\n".join(map(",".join, [columns, *rows * (20 if kind.name in NEED_HISTORY else 1)]))

    columns = rows_for(kind)
    project.write({"a.csv": csv(), "good.csv": csv(100)})
    # A dataset that is reconciled with itself needs an earlier batch.
    files = ["a.csv"] * (2 if kind.name == "reconcile" else 1)
    report = preflight.check(contract, files, now=NOW, baseline=["good.csv"])
    return next(finding for finding in report.batches[-1].findings if finding.label == rule.label)


@dataclass
class Direct:
    """Runs the portable SQL with no dbt, on a table of text."""

    dialect: Dialect

    @property
    def now(self):
        return self.dialect.literal(NOW.replace(tzinfo=None), TIMESTAMP)

    def readings(self, contract, columns, name):
        cells = [
            "cast(null as varchar) as _batch_id",
            "false as _shape_warns",
            "0 as _checked_at, '' as _undeclared, '' as _record",
        ]
        for number, column in enumerate(columns, 1):
            cells.append(f"true as _has_{number}")
            for place, raw in enumerate([column.name, *(alias.name for alias in column.aliases)]):
                value, empty = convert(self.dialect, raw, TEXT, column.type)
                ending = f"{number}_{place}" if place else number
                cells.append(f"{value} as _value_{ending}, {empty} as _empty_{ending}")
        return f"select {', '.join(cells)} from raw"

    def stored(self, sql, column_type):
        return sql

    def step(self, template, plan, **sql):
        return template(Rules(plan, self.dialect), **sql)

    def param(self, contract, name):
        raise KeyError(name)

    def untranslatable(self, rule, error):
        raise error


def audit_of(contract, engine):
    plan = portable(plan_for(contract, lambda link, own: own))
    return plan, audit_sql(
        plan, f"({checked_sql(plan, engine.readings(contract, contract.columns, ''), engine)})", engine
    )


def test_every_rule_has_an_example():
    assert {kind.name for kind in REGISTRY} == EXAMPLES.keys() | ONLY_IN_ODCS.keys()


@each_rule
def test_it_runs_in_check_and_says_what_to_do(kind, project):
    contract, rule = next(contracts_with(kind, project))
    finding = in_check(kind, contract, rule, project)
    assert finding.action == ("skipped" if kind.name == "unenforced" else contract.action_for(rule))
    assert finding.message and rule.describe(contract) and (finding.remedy or kind.name in ONLY_IN_ODCS)


@each_rule
def test_the_portable_audit_counts_the_same_or_says_that_it_did_not_run(kind, project):
    contract, rule = next(contracts_with(kind, project))
    rows = rows_for(kind)
    for dialect in all_dialects():
        sql = audit_of(contract, Direct(dialect))[1]
        assert "{{" not in sql and "{%" not in sql
    plan, sql = audit_of(contract, Direct(DUCKDB))
    with duckdb.connect() as db:
        db.execute(f"create table raw as select {', '.join(f'unnest(${name}) as {name}' for name in rows)}", rows)
        audit = dict(zip([column[0] for column in db.execute(sql).description], db.fetchone(), strict=True))
    check = next((check for check in plan.checks if check.rule == rule), None)
    if kind.name == "shift":  # a warning of the local executor's alone
        assert check is None
    elif kind.name in (*NEED_HISTORY, *ONLY_IN_ODCS):
        assert check.skipped and audit[check.name] is None and audit["verdict"] != "pass"
    else:
        assert audit[check.name] == (in_check(kind, contract, rule, project).rows or 1)


@each_rule
def test_diff_sees_it_come_and_go_and_sees_each_of_its_settings(kind, project):
    (contract, rule), *others = contracts_with(kind, project)
    if rule.is_implied:
        column = contract.by_name[rule.subject]
        bare = replace(column, type=TEXT) if kind.name == "type" else type(column)(column.name, column.type)
        without = replace(contract, columns=tuple(bare if c is column else c for c in contract.columns))
    else:
        without = replace(contract, declared_rules=())
        shared = {"action": "warn", "description": "Why.", "tolerance": rule.tolerance._replace(amount=3)}
        others += [
            (replace(contract, declared_rules=(changed := replace(rule, **{k: v}),)), changed)
            for k, v in shared.items()
        ]
        own = {f.name for f in fields(kind) if not f.kw_only} - {"subject", "columns", "of_type", "asked", "version"}
        assert {name for name in own if any(getattr(r, name) != getattr(rule, name) for _, r in others)} == own
    assert changes_between(without, contract) and changes_between(contract, without)
    assert not changes_between(contract, contract)
    for other, changed in others:
        assert changes_between(contract, other), changed


@each_rule
def test_it_survives_odcs_and_is_enforced_or_named_by_pydantic(kind, project):
    for contract, rule in contracts_with(kind, project):
        project.write({"odcs.yml": preflight.export(contract, to="odcs").text})
        assert rule in preflight.read_contract(project.root / "odcs.yml").rules
    contract, rule = next(contracts_with(kind, project))
    if not rule.is_implied:
        model = preflight.export(contract, to="pydantic")
        without = preflight.export(replace(contract, declared_rules=()), to="pydantic")
        assert model.text != without.text
