"""Time `dbt build` on DuckDB with each gate of the trips contract, against the same rules as ordinary dbt tests.

The ordinary project tests the source, and for the table gate also copies it. It holds no row back and converts nothing.
The incremental gate gets one new batch, of a hundredth of the rows, after 10 and after 100 such batches.
It prints a Markdown table of medians, and exits 1 if a build fails or the counts of any rule differ.
"""

import argparse
import json
import os
import re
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
from preflight.contract.parse_dbt import GATES
from preflight.rules.conditions import Conditional
from preflight.rules.keys import Unique
from preflight.rules.values import Allowed, Bound, Pattern, Required
from preflight.sql.quoting import quote_text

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


def write_project(folder, rows, files):
    profile = {"bench": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "w.duckdb", "threads": 2}}}}
    shared = {"dbt_project.yml": "name: bench\nprofile: bench\n", "profiles.yml": yaml.dump(profile)}
    for name, text in (shared | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with duckdb.connect(folder / "fresh.duckdb") as connection:
        connection.execute(f"create schema raw; create table raw.trips as {rows}")


def ordinary(folder, data, rules, *, copies):
    tests = []
    for rule in rules:
        macro, arguments, config = ordinary_test(rule)
        tests.append({macro: {"name": name_of(rule), "arguments": arguments, "config": config | {"severity": "warn"}}})
    files = {
        "models/raw.yml": yaml.dump({"sources": [{"name": "raw", "tables": [{"name": "trips", "data_tests": tests}]}]}),
        "macros/is_true.sql": IS_TRUE,
    }
    copy = {"models/trips.sql": "{{ config(materialized='table') }} select * from {{ source('raw', 'trips') }}"}
    write_project(folder, f"from {data}", files | (copy if copies else {}))


def compiled(folder, rows, **keys):
    contract = yaml.safe_load((HERE / "trips.yml").read_text()) | keys
    contract["columns"] += [{"name": "day", "type": "date"}] if "batch_by" in keys else []
    write_project(folder, rows, {"contracts/trips.yml": yaml.dump(contract)})
    preflight.init(project_dir=folder)
    preflight.compile(project_dir=folder)


def with_history(folder, data, batch_size, batches):
    """A warehouse in which so many batches are published, and one more has arrived."""
    day = f"(file_row_number // {batch_size})::integer"
    rows = (
        f"select * exclude file_row_number, date '2026-01-01' + {day} as day from {data[:-1]}, file_row_number = true)"
    )
    compiled(folder, f"{rows} where {day} < {batches}", batch_by="day", dbt={"gate": "incremental"})
    build(folder)
    with duckdb.connect(folder / "w.duckdb") as connection:
        connection.execute(f"insert into raw.trips {rows} where {day} = {batches}")
    shutil.copy(folder / "w.duckdb", folder / "fresh.duckdb")


def build(folder):
    """One build, from the same warehouse each time."""
    shutil.copy(folder / "fresh.duckdb", folder / "w.duckdb")
    measured = measure([DBT, "build", "--profiles-dir", folder], folder)
    if measured.code:
        sys.exit(f"dbt build failed in the {folder.name} project:\n{measured.out[-3000:]}{measured.errors}")
    return measured


def counts(folder, measured, rules):
    """The rows that break each rule. The tests gate has no test for each, so its counts are in the log."""
    results = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    failures = {result["unique_id"].split(".")[2].removeprefix("trips__"): result["failures"] for result in results}
    for check, subject, count in re.findall(r"breaks (\w+):(\w+).*?: ([0-9,]+) of ", measured.out):
        failures.setdefault(f"{check}_{subject}", int(count.replace(",", "")))
    return {name_of(rule): failures.get(name_of(rule), 0) for rule in rules}


def set_up(gate, root, rows, rules):
    """What the gate is compared with, and the gate: each as its title and its folder."""
    base, own, file = root / f"{gate}_base", root / gate, root / f"{gate}.parquet"
    made = rows + rows // 100 * (gate == "incremental")
    subprocess.run([sys.executable, HERE / "make_trips.py", str(made), file], check=True)
    data = f"read_parquet({quote_text(str(file))})"
    if gate == "incremental":
        with_history(base, data, rows // 100, 10)
        with_history(own, data, rows // 100, 100)
        return {"`incremental`: a new batch after 10": base, "`incremental`: a new batch after 100": own}
    ordinary(base, data, rules, copies=gate == "table")
    # With no quarantine, a broken rule would fail the build. So all of them warn, as the ordinary tests do.
    warning = dict.fromkeys(("broken_rules", "bad_values"), "warn")
    compiled(own, f"from {data}", dbt={"gate": gate}, enforcement=warning if gate == "tests" else {})
    return {"Ordinary dbt tests" + (", and a copy as a table" if gate == "table" else " alone"): base, f"`{gate}`": own}


def compare(projects, rules, repeats):
    """The table's lines. An untimed round fills dbt's parse cache. The projects then take turns, to share any drift."""
    runs = {title: [] for title in projects}
    for _ in range(1 + repeats):
        for title, folder in projects.items():
            runs[title].append(build(folder))
        expected, found = (counts(folder, runs[title][-1], rules) for title, folder in projects.items())
        if wrong := [f"  {rule}: {found[rule]}, not {n}" for rule, n in expected.items() if found[rule] != n]:
            sys.exit("\n".join(["preflight disagrees with the ordinary tests:", *wrong]))
    seconds = [statistics.median(run.seconds for run in own[1:]) for own in runs.values()]
    for (title, own), taken in zip(runs.items(), seconds, strict=True):
        mebibytes = statistics.median(run.mebibytes for run in own[1:])
        yield f"| {title} | {taken:.1f} | {taken / seconds[0]:.2f} | {mebibytes:,.0f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gate", action="append", choices=GATES, help="default: each of them")
    parser.add_argument("--rows", type=int, default=5_000_000, help="default: 5,000,000")
    parser.add_argument("--repeats", type=int, default=3, help="timed builds of each project (default: 3)")
    chosen = parser.parse_args()
    if chosen.rows < 100_000 or chosen.repeats < 1:
        parser.error("--rows must be 100,000 or more, and --repeats 1 or more.")
    rules = preflight.read_contract(HERE / "trips.yml").declared_rules
    versions = ", ".join(f"{package} {version(package)}" for package in ("dbt-core", "dbt-duckdb", "duckdb"))
    print(f"{os.cpu_count()} cores, {versions}. {chosen.rows:,} rows, {len(rules)} rules, medians of {chosen.repeats}.")
    print("\n| Project | Seconds | Ratio | Peak MiB |\n|---|--:|--:|--:|")
    for gate in chosen.gate or GATES:
        with tempfile.TemporaryDirectory(prefix="preflight-bench-") as name:
            projects = set_up(gate, Path(name), chosen.rows, rules)
            # The two incremental projects get different batches, so their counts are not compared.
            print("\n".join(compare(projects, () if gate == "incremental" else rules, chosen.repeats)), flush=True)


if __name__ == "__main__":
    main()
