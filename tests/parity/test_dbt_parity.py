"""`preflight check` and `dbt build` give the same count for each rule, the same accepted rows and the same verdict.

PREFLIGHT_PARITY_SEED picks other contracts and rows.
"""

import csv
import itertools
import json
import os
import random
from collections import Counter, defaultdict

import duckdb
import pytest
import yaml

import preflight
from preflight.dbt.feed import feeds_for
from preflight.project import dbt_project
from preflight.project.project import find_project
from preflight.schema.types import FAMILIES, parse_type
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name, quote_text
from tests.parity.generated import LONG_FORMS, NOW, SINCE, generate, place_tolerances
from tests.support.dbt import DbtProject, comparable
from tests.support.rows import dialect_of, rows_sql

pytestmark = pytest.mark.engine

SEED = int(os.environ.get("PREFLIGHT_PARITY_SEED", "1"))
CASES = generate(SEED)
STOPPED_AT_STAGE_0 = ("renamed", "retyped")
each_case = pytest.mark.parametrize(
    "case", [c for c in CASES if c.name not in STOPPED_AT_STAGE_0], ids=lambda c: c.name
)


class Both:
    """Every case, judged once by `check` on files and once by dbt on tables."""

    def __init__(self, folder):
        self.project = DbtProject(folder)
        self.options = {"project_dir": folder, "now": NOW, "params": {"since": SINCE}}
        for case in CASES:
            self._write_rows(case)
        self.check()
        turns, chance = defaultdict(lambda: itertools.cycle([False, True])), random.Random(SEED)
        self.within = {c.name: place_tolerances(c, counts_of(self.batches[c.name][0]), turns, chance) for c in CASES}
        self.check()
        preflight.load("lookup", database=folder / "lookup.duckdb", **self.options)
        self.project.compile()
        self.plans = {
            feed.model: feed.plan for feed in feeds_for(find_project(folder).contracts, dbt_project.DbtProject(folder))
        }
        self.built = self.project.dbt("build", "--vars", json.dumps({"since": SINCE, "preflight_now": NOW}))
        assert self.built.statuses, self.built.log
        assert not self.built.having("error"), self.built.errors

    def check(self):
        for case in CASES:
            home = {"files": f"seeds/raw_{case.name}.csv"} if "seed" in case.contract else {}
            home = home or {"files": f"data/{case.name}/*.parquet", "table": f"raw.{case.name}"}
            self.project.contract(case.name, yaml.safe_dump(case.contract | home, allow_unicode=True))
        report = preflight.check(**self.options)
        assert not report.errors
        self.batches = {case.name: [b for b in report.batches if b.contract.dataset == case.name] for case in CASES}

    def audit(self, case):
        return self.project.warehouse.records(f"select * from built.{case.name}__audit order by _batch")

    def _write_rows(self, case):
        def query(dialect, rows):
            return rows_sql(dialect, case.raw, [[row[name] for name in case.raw] for row in rows])

        folder = self.project.folder / ("seeds" if "seed" in case.contract else f"data/{case.name}")
        folder.mkdir(parents=True, exist_ok=True)
        if "seed" in case.contract:
            with (folder / f"raw_{case.name}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([case.raw, *([row[name] for name in case.raw] for row in case.rows)])
            return
        for number, rows in enumerate(case.batches):
            duckdb.sql(f"copy ({query(DUCKDB, rows)}) to {quote_text(str(folder / f'{number}.parquet'))}")
        self.project.warehouse.replace(case.name, query(dialect_of(self.project.warehouse), case.rows))


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return Both(tmp_path_factory.mktemp("parity"))


def counts_of(batch):
    """By label, the rows that break each rule; 1 for a rule on the whole batch, and None for one that was skipped."""
    on_shape = ("missing", "respelled", "alias", "type_changed", "empty", "quarantine_limit")
    findings = [f for f in batch.findings if f.check not in on_shape]
    findings = [f for f in findings if f.check != "extra" or f.action == "quarantine"]
    return {
        "extra" if f.check == "extra" else f.label: None if f.action == "skipped" else f.rows or 1 for f in findings
    }


@each_case
def test_each_rule_has_the_same_count(both, case):
    checks = both.plans[case.name].checks
    in_dbt = [
        {
            c.rule.label: min(row[c.name], 1) if c.is_on_batch and row[c.name] else row[c.name]
            for c in checks
            if row[c.name] != 0
        }
        for row in both.audit(case)
    ]
    assert in_dbt == [counts_of(batch) for batch in both.batches[case.name]]


@each_case
def test_the_verdict_is_the_same(both, case):
    in_dbt = [(row["verdict"], row["rows_total"], row["rows_accepted"], row["rows_held"]) for row in both.audit(case)]
    assert in_dbt == [(batch.verdict, *batch.rows[:3]) for batch in both.batches[case.name]]


@each_case
def test_each_named_test_fails_or_warns_as_its_finding_does(both, case):
    statuses = {"block": "fail", "quarantine": "warn", "warn": "warn", "evolve": "warn", "skipped": "warn"}
    newest = both.batches[case.name][-1]
    actions = {"extra" if f.check == "extra" else f.label: f.action for f in newest.findings}
    actions = {label: action for label, action in actions.items() if label in counts_of(newest)}
    checks = [check for check in both.plans[case.name].checks if check.action != "ignore"]
    in_dbt = {check.rule.label: both.built.statuses[f"{case.name}__{check.name}"] for check in checks}
    assert in_dbt == {label: statuses.get(actions.get(label), "pass") for label in in_dbt}


@each_case
def test_the_same_rows_are_accepted_and_the_rest_are_held(both, case, tmp_path):
    batches, warehouse = both.batches[case.name], both.project.warehouse
    held = warehouse.run(f"select count(*) from built.{case.name}__quarantine")
    assert held == [(sum(batch.rows.held for batch in batches),)]
    assert both.built.statuses[case.name] == ("skipped" if batches[-1].verdict == "block" else "success")
    if batches[-1].verdict == "block":
        return

    columns, path = batches[0].contract.columns, tmp_path / "accepted.parquet"
    preflight.check(case.name, accepted=path, database=both.project.folder / "lookup.duckdb", **both.options)
    names = ", ".join(quote_name(column.name) for column in columns)
    types = [str(column.type) for column in columns]
    in_check = duckdb.sql(f"select {names} from {quote_text(str(path))}").fetchall()
    in_dbt = warehouse.run(f"select {names} from built.{case.name}")
    assert len(in_check) == sum(batch.rows.accepted for batch in batches)
    assert Counter(tuple(map(comparable, row, types)) for row in in_dbt) == Counter(
        tuple(map(comparable, row, types)) for row in in_check
    )


@pytest.mark.parametrize("name", STOPPED_AT_STAGE_0)
def test_a_changed_shape_blocks_both(both, name):
    assert [batch.verdict for batch in both.batches[name]] == ["block"]
    assert (both.built.statuses[f"{name}__shape"], both.built.statuses[name]) == ("fail", "skipped")


def test_the_cases_reach_every_type_check_and_verdict_on_both_sides_of_a_tolerance(both):
    batches = [batch for found in both.batches.values() for batch in found]
    assert {batch.verdict for batch in batches} == {"pass", "warn", "quarantine", "block"}
    as_text = {
        parse_type(c["type"]).family for k in CASES for c in k.contract["columns"] if k.raw.get(c["name"]) == "text"
    }
    assert as_text == set(FAMILIES)
    others = {"type", "expect", "primary_key", "alias_conflict", "overlap", "extra", "row_count", "freshness"}
    assert {f.check for batch in batches for f in batch.findings} >= {*LONG_FORMS, *others, "reconcile", "metric"}

    sides = defaultdict(set)
    for case in CASES:
        for finding in both.batches[case.name][0].findings:
            within = both.within[case.name].get(finding.label)
            if within is not None and not (finding.check == "primary_key" and case.contract.get("write")):
                assert (finding.action == "tolerated") == within, finding
                sides[finding.check].add(within)
    assert sides == dict.fromkeys((*LONG_FORMS, "expect", "primary_key"), {True, False})
