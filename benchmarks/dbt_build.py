"""Time `dbt build` on DuckDB with the compiled trips contract, against the same rules as ordinary dbt tests.

The ordinary project tests the source and copies it to a table. It holds no row back and converts nothing.
It prints a Markdown table of medians, and exits 1 if a build fails or the counts of any rule differ.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import duckdb
import yaml
from measure import measure

import preflight
from preflight.rules.conditions import Conditional
from preflight.rules.keys import Unique
from preflight.rules.values import Allowed, Bound, Pattern, Required

HERE = Path(__file__).resolve().parent
DBT = Path(sys.executable).with_name("dbt")
IS_TRUE = "{% test is_true(model, condition) %} select 1 from {{ model }} where not ({{ condition }}) {% endtest %}"
EVERY_ROW = {"fail_calc": "coalesce(sum(n_records), 0)"}  # dbt's own count is of distinct values


def ordinary_test(rule):
    """The test's macro, its arguments and its config."""
    column = {"column_name": rule.subject}
    match rule:
        case Required():
            return "not_null", column, {}
        case Unique():
            return "unique", column, EVERY_ROW
        case Allowed():
            return "accepted_values", column | {"values": list(map(str, rule.values))}, EVERY_ROW
        case Bound():
            condition = f"{rule.subject} {'>=' if rule.check == 'min' else '<='} {rule.value}"
        case Pattern():
            condition = f"regexp_full_match({rule.subject}, '{rule.pattern}')"
        case Conditional():
            condition = rule.sql
    return "is_true", {"condition": condition}, {}


def name_of(rule):
    return f"{rule.check}_{rule.subject}"


def write_project(folder, data, files):
    profile = {"bench": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "w.duckdb", "threads": 2}}}}
    shared = {"dbt_project.yml": "name: bench\nprofile: bench\n", "profiles.yml": yaml.dump(profile)}
    for name, text in (shared | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with duckdb.connect(folder / "fresh.duckdb") as connection:
        connection.execute("create schema raw; create table raw.trips as from read_parquet(?)", [str(data)])


def ordinary(folder, data, rules):
    tests = []
    for rule in rules:
        macro, arguments, config = ordinary_test(rule)
        tests.append({macro: {"name": name_of(rule), "arguments": arguments, "config": config | {"severity": "warn"}}})
    files = {
        "models/raw.yml": yaml.dump({"sources": [{"name": "raw", "tables": [{"name": "trips", "data_tests": tests}]}]}),
        "models/trips.sql": "{{ config(materialized='table') }} select * from {{ source('raw', 'trips') }}",
        "macros/is_true.sql": IS_TRUE,
    }
    write_project(folder, data, files)


def compiled(folder, data):
    write_project(folder, data, {"contracts/trips.yml": (HERE / "trips.yml").read_text()})
    preflight.init(project_dir=folder)
    preflight.compile(project_dir=folder)


def build(folder, rules):
    """One build on a warehouse that has only the raw table, and the rows that break each rule."""
    shutil.copy(folder / "fresh.duckdb", folder / "w.duckdb")
    measured = measure([DBT, "build", "--profiles-dir", folder], folder)
    if measured.code:
        sys.exit(f"dbt build failed in the {folder.name} project:\n{measured.out[-3000:]}{measured.errors}")
    results = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    failures = {result["unique_id"].split(".")[2].removeprefix("trips__"): result["failures"] for result in results}
    return measured, {name_of(rule): failures[name_of(rule)] for rule in rules}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000, help="default: 5,000,000")
    parser.add_argument("--repeats", type=int, default=3, help="timed builds of each project (default: 3)")
    chosen = parser.parse_args()
    if chosen.rows < 1000 or chosen.repeats < 1:
        parser.error("--rows must be 1,000 or more, and --repeats 1 or more.")
    rules = preflight.read_contract(HERE / "trips.yml").declared_rules
    with tempfile.TemporaryDirectory(prefix="preflight-bench-") as name:
        data = Path(name, "trips.parquet")
        subprocess.run([sys.executable, HERE / "make_trips.py", str(chosen.rows), data], check=True)
        projects = {"ordinary dbt tests": Path(name, "ordinary"), "preflight": Path(name, "compiled")}
        ordinary(projects["ordinary dbt tests"], data, rules)
        compiled(projects["preflight"], data)
        # An untimed round fills dbt's parse cache. The projects then take turns, to share any drift.
        rounds = [[build(folder, rules) for folder in projects.values()] for _ in range(1 + chosen.repeats)]

    for (_, expected), (_, found) in rounds:
        if wrong := [
            f"  {rule}: {found[rule]}, not {count}" for rule, count in expected.items() if found[rule] != count
        ]:
            sys.exit("\n".join(["preflight disagrees with the ordinary tests:", *wrong]))
    versions = ", ".join(f"{package} {version(package)}" for package in ("dbt-core", "dbt-duckdb", "duckdb"))
    print(f"{os.cpu_count()} cores, {versions}. {chosen.rows:,} rows, medians of {chosen.repeats}.")
    print(f"The counts of all {len(rules)} rules agree: {sum(expected.values()):,} in all.")
    print("\n| Project | Seconds | Peak MiB |\n|---|--:|--:|")
    for position, title in enumerate(projects):
        runs = [builds[position][0] for builds in rounds[1:]]
        seconds, mebibytes = statistics.median(r.seconds for r in runs), statistics.median(r.mebibytes for r in runs)
        print(f"| {title} | {seconds:.1f} | {mebibytes:.0f} |")


if __name__ == "__main__":
    main()
