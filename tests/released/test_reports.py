"""The keys and value types of the JSON reports, and the names of checks and changes in them."""

from pathlib import Path
from typing import NamedTuple

import duckdb
import pytest

import preflight


class Nullable(NamedTuple):
    schema: object


class MayBeAbsent(NamedTuple):
    schema: object


POSITION = {"file": str, "line": int}
ROWS = {"total": int, "accepted": int, "held": int, "good_held": int}
FINDING = {
    "check": str, "subject": Nullable(str), "action": str, "rows": Nullable(int), "message": str,
    "remedy": Nullable(str), "position": Nullable(POSITION),
    "examples": [{"row": int, "value": Nullable(str), "line": MayBeAbsent(int)}],
}  # fmt: skip
BATCH = {
    "dataset": str, "version": str, "owner": str, "source": str, "verdict": str, "rows": ROWS, "findings": [FINDING],
    "notes": [str],
}  # fmt: skip
CHECK = {"report_version": int, "verdict": str, "batches": [BATCH], "findings": [FINDING], "errors": [str]}
LOAD = CHECK | {"batches": [BATCH | {"batch_id": str, "already_loaded": bool}]}
HELD_BATCH = {
    "batch_id": str, "dataset": str, "version": str, "source": str, "verdict": str, "owner": str,
    "contact": Nullable(str), "system": Nullable(str), "held_at": str, "rows": int, "rows_total": int,
    "kept_file": bool, "reasons": {"max:amount": int}, "findings": [FINDING], "commands": {},
    "records": [{"row": int, "status": str, "reasons": [str], "record": {"id": str, "amount": str}}],
}  # fmt: skip
QUARANTINE = {"report_version": int, "status": str, "rows": int, "batches": [HELD_BATCH]}
LINT = {
    "report_version": int, "verdict": str, "errors": [str],
    "contracts": [{"dataset": str, "version": str, "findings": [FINDING]}],
}  # fmt: skip
READER = {
    "name": str, "type": Nullable(str), "owner": Nullable(str), "columns": {"amount": str}, "through": [str],
    "position": Nullable(POSITION), "sql": Nullable(str), "calls": Nullable(int), "doubt": Nullable(str),
}  # fmt: skip
IMPACT = {
    "report_version": int, "dataset": str, "version": str, "column": Nullable(str), "readers": [READER],
    "unknown": [READER], "unread": [str], "unnamed": [str], "searched": {"manifest": bool, "queries": Nullable(int)},
}  # fmt: skip
CHANGE = {
    "change": str, "subject": Nullable(str), "needs": str, "breaks": [str], "message": str, "old": Nullable(str),
    "new": Nullable(str), "backward": bool, "forward": bool, "position": POSITION,
}  # fmt: skip
CHANGED_CONTRACT = {
    "dataset": str, "old_version": Nullable(str), "new_version": Nullable(str), "verdict": str, "needs": Nullable(str),
    "backward": bool, "forward": bool, "changes": [CHANGE], "consumers": [str], "readers": [READER],
    "problems": [str], "remedies": [[str]],
}  # fmt: skip
DIFF = {"report_version": int, "verdict": str, "contracts": [CHANGED_CONTRACT], "errors": [str], "notes": [str]}
POLICIES = ["as written", "permissive", "row-level", "batch-level", "strict, row-level", "strict, batch-level"]
RULE = {
    "check": str, "subject": Nullable(str), "batches_found": int, "batches_skipped": int,
    "worst_source": Nullable(str), "worst_rows": Nullable(int), "worst_total": Nullable(int),
    "tolerance": Nullable(str), "passing_tolerance": Nullable(str), "message": Nullable(str),
}  # fmt: skip
BACKTEST = {
    "report_version": int, "dataset": str, "version": str, "rows": int, "rules": [RULE],
    "policies": [{"policy": str, "batches_blocked": int, "rows_held": int, "good_rows_held": int, "enforce": [str]}],
    "batches": [{"source": str, "policies": dict.fromkeys(POLICIES, {"verdict": str, "rows": ROWS})}],
}  # fmt: skip


def assert_conforms(value, schema, path="report"):
    """Keys that the schema lacks are allowed."""
    if isinstance(schema, Nullable | MayBeAbsent):
        if value is not None:
            assert_conforms(value, schema.schema, path)
        return
    assert type(value) is (schema if isinstance(schema, type) else type(schema)), f"{path} is {value!r}"
    if isinstance(schema, list):
        for item in value:
            assert_conforms(item, schema[0], f"{path}[]")
    elif isinstance(schema, dict):
        for key, inner in schema.items():
            assert key in value or isinstance(inner, MayBeAbsent), f"{path} lacks {key}"
            assert_conforms(value.get(key), inner, f"{path}.{key}")


def labels(findings):
    return {":".join(filter(None, (finding["check"], finding["subject"]))) for finding in findings}


def test_check_load_and_replay(shop):
    shop.write({f"in/{name}": Path(name).read_text() for name in ("quarantine.csv", "block.csv")})
    replayable = shop.json("load")
    shop.write({"in/stray.jsonl": '{"n": 1}'})
    checked = shop.json("check")
    assert_conforms(checked, CHECK)
    assert labels(checked["findings"]) == {"unknown_file:in/stray.jsonl"}
    (finding,) = checked["batches"][2]["findings"]
    assert finding["examples"][0].items() >= {"row": 2, "value": "900", "line": 3}.items()
    assert finding["position"].items() >= {"file": "contracts/t.yml", "line": 8}.items()

    for report in (replayable, shop.json("quarantine replay")):
        assert_conforms(report, LOAD)
        assert {batch["verdict"] for batch in report["batches"]} >= {"block", "quarantine"}

    shop.contract("columns: 1", "broken")
    partial = shop.json("check")
    assert_conforms(partial, CHECK)
    assert partial["errors"]


@pytest.mark.parametrize(("command", "status"), [("list", "held"), ("show", "held"), ("discard", "discarded")])
def test_quarantine(shop, command, status):
    shop.write({"contracts/_defaults.yml": "{contact: a@shop.example, system: shop-app}"})
    shop.run("load t quarantine.csv")
    report = shop.json(f"quarantine {command}")
    assert_conforms(report, QUARANTINE)
    (batch,) = report["batches"]
    assert (report["status"], batch["contact"], batch["system"]) == (status, "a@shop.example", "shop-app")
    assert len(batch["records"]) == (command == "show") and batch["findings"]
    if command != "discard":
        assert_conforms(batch["commands"], dict.fromkeys(["show", "export", "replay", "discard"], str))


def test_impact(shop):
    shop.write({"log.csv": "rolname,calls,query\nbi,7,select * from raw.t\nbi,1,select amount from raw.t where (\n"})
    report = shop.json("impact t.amount --query-log log.csv")
    assert_conforms(report, IMPACT)
    found = [(reader["type"], reader["columns"]["amount"]) for reader in report["readers"] + report["unknown"]]
    assert found == [("dashboard", "named"), ("query", "star"), ("query", "unknown")]
    assert (report["readers"][1]["owner"], report["readers"][1]["calls"]) == ("bi", 7)
    assert shop.json("impact t")["unread"] == ["id"]


def test_backtest(shop):
    report = shop.json("backtest t quarantine.csv warn.csv")
    assert_conforms(report, BACKTEST)
    held = {policy["policy"]: policy["rows_held"] for policy in report["policies"]}
    assert [held[name] for name in POLICIES] == [1, 0, 1, 2, 2, 3]
    assert labels(report["rules"]) == {"max:amount", "extra:note"} and len(report["batches"]) == 2


def test_lint_and_its_warnings(project):
    body = """
        columns:
          - {name: id, type: integer, references: nowhere.id, aliases: [{name: key, until: 2026-01-01}]}
          - {name: old, type: text, deprecated: {remove_after: 2026-01-01}}
        consumers: [{name: board, columns: [gone]}]
    """
    project.contract(body)
    project.write({"contracts/t2.yml": Path("contracts/t.yml").read_text().replace("1.0.0", "2.0.0")})
    project.write({"contracts/u.yml": ODCS})
    report = project.json("lint --now 2026-01-22")
    assert_conforms(report, LINT)
    assert {finding["check"] for contract in report["contracts"] for finding in contract["findings"]} >= {
        "alias_expired", "removal_due", "unknown_column", "unknown_dataset", "shared_table", "unenforced",
    }  # fmt: skip

    project.write({"contracts/broken.yml": "dataset: ["})
    report = project.json("lint")
    assert_conforms(report, LINT)
    assert report["errors"]


OLD = """
    primary_key: [id]
    columns:
      - {name: id, type: int32, aliases: [key]}
      - {name: amount, type: integer, unit: USD, min: 0, max: 500}
      - {name: code, type: text, pattern: a+}
      - {name: day, type: date}
      - {name: buyer, type: uuid, description: Who paid.}
      - {name: gone, type: boolean}
    consumers: [{name: board, columns: [amount]}]
"""
NEW = """
    primary_key: [id, code]
    table: raw.other
    files: in/*.csv
    description: New.
    contact: a@shop.example
    columns:
      - {name: id, type: int64}
      - {name: amount, type: integer, unit: cents, min: 1, max: 600, aliases: [total]}
      - {name: code, type: text, pattern: b+, deprecated: true}
      - {name: day, type: integer}
      - {name: payer, type: uuid, description: Who paid.}
      - {name: ratio, type: float}
      - {name: clock, type: time, required: true}
    consumers: [{name: board, columns: [amount]}]
"""


def test_diff_and_its_changes(project):
    for folder, body, only_here in (("old", OLD, "removed"), ("new", NEW, "added")):
        project.contract(body)
        project.contract("columns: [{name: id, type: integer}]", only_here)
        Path("contracts").rename(folder)
    project.write({"log.sql": "select amount from raw.t"})
    report = project.json("diff old new --query-log log.sql")
    assert_conforms(report, DIFF)
    (changed,) = [contract for contract in report["contracts"] if contract["dataset"] == "t"]
    assert changed["consumers"] == ["board"] and changed["readers"] and changed["problems"] and changed["remedies"]
    needs = {change["change"]: change["needs"] for contract in report["contracts"] for change in contract["changes"]}
    expected = {
        "major": """contract_removed column_removed column_renamed type_changed key_changed storage_changed rule_changed
            unit_changed type_widened rule_loosened rule_tightened required_column_added alias_removed""",
        "minor": "contract_added column_added alias_added deprecation_added reading_changed",
        "patch": "description_changed metadata_changed",
    }
    assert needs.items() >= {name: level for level, names in expected.items() for name in names.split()}.items()


ODCS = """
kind: DataContract
apiVersion: v3.0.2
id: u
version: 1.0.0
status: active
schema:
  - name: u
    properties: [{name: n, logicalType: integer}]
    quality:
      - {id: total, type: sql, query: "select sum(n) from {object}", mustBe: 0}
      - {id: by_vendor, type: custom, engine: soda, implementation: anything}
"""
EVERY_RULE = """
    files: t.csv
    primary_key: [id]
    columns:
      - {name: id, type: integer}
      - {name: n, type: integer, min: 5, max: 6, unique: true, references: other.n, aliases: [m]}
      - {name: code, type: text, allowed: [a], min_length: 3, max_length: 4, pattern: a, required: true}
      - {name: old, type: text, deprecated: {replaced_by: new}}
      - {name: new, type: text, empty_only_when: id = 0}
      - {name: day, type: date}
      - {name: gone, type: text}
    rules: [{name: rule, expect: id > 1}]
    row_count: {min: 9}
    freshness: {column: day, max_age: 1d}
    reconcile: [{name: total, value: sum(n), with: other}]
    enforcement: {missing_columns: warn}
"""


def test_the_checks_of_rules_and_columns(project):
    project.contract(EVERY_RULE)
    project.contract("files: other.csv\ncolumns: [{name: n, type: integer}]", "other")
    rows = ["ID,n,m,code,old,new,day,more", "1,1,,b,x,,22.01.2020,", "1,1,,bbbbb,,,,", "x,9,,,,,,", "4,5,6,a,,,,", "5"]
    project.write({"other.csv": "n\n0\n", "t.csv": "\n".join(rows) + "\n"})
    assert labels(project.json("check")["batches"][1]["findings"]) >= {
        "missing:gone", "extra:more", "respelled:id", "alias:n", "type:id", "malformed", "required:code",
        "empty_only_when:new", "allowed:code", "min:n", "max:n", "min_length:code", "max_length:code", "pattern:code",
        "unique:n", "primary_key", "expect:rule", "references:n", "alias_conflict:n", "overlap:old", "row_count",
        "freshness:day", "reconcile:total", "spelling:day", "quarantine_limit",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("arguments", "check", "action"),
    [
        ("t typed.parquet", "type_changed", "block"),
        ("t damaged.parquet", "unreadable", "block"),
        ("t ambiguous.csv", "ambiguous", "block"),
        ("t empty.csv", "empty", "warn"),
        ("t small.csv --baseline large.csv", "max_shift", "block"),
        ("t small.csv", "max_shift", "skipped"),
        ("t small.csv --baseline large.csv", "shift", "warn"),
        ("t small.csv", "max", "tolerated"),
        ("t", "no_files", "block"),
        ("u small.csv", "quality", "block"),
    ],
)
def test_the_checks_of_a_delivery(project, arguments, check, action):
    columns = """
      - {name: n, type: integer, max_shift: 5x, max: {value: 0, tolerance: 100%}}
      - {name: m, type: integer, unit: kg, may_be_absent: true}
      - {name: day, type: date, may_be_absent: true}
    """
    project.contract(f"files: in/*.csv\ncolumns:{columns}")
    project.write({"contracts/u.yml": ODCS, "damaged.parquet": "PAR1", "ambiguous.csv": "n,day\n1,01/02/2026\n"})
    project.write({"empty.csv": "n\n", "small.csv": "n,m\n" + "1,1\n" * 30, "large.csv": "n,m\n" + "100,100\n" * 30})
    duckdb.sql("select true as n").write_parquet("typed.parquet")
    (batch,) = project.json(f"check {arguments}")["batches"]
    assert (check, action) in {(finding["check"], finding["action"]) for finding in batch["findings"]}


def test_the_checks_of_a_load(shop, database):
    def blocking(data):
        (batch,) = preflight.load("t", data, database=database, enforce={"extra_columns": "evolve"}).batches
        return {finding.check for finding in batch.findings if finding.action == "block"}

    assert blocking("in/pass.csv") == set()
    shop.write({"in/pass.csv": "id,amount\n1,11\n"})
    assert blocking("in/pass.csv") == {"resent"}
    # xmin is a system column of PostgreSQL.
    assert blocking([{"id": 2, "amount": 1, "xmin": 1}]) == (set() if database == "w.duckdb" else {"unstorable"})
