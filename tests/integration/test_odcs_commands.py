import duckdb
import pytest

import preflight

ODCS = """\
apiVersion: v3.1.0
kind: DataContract
id: shop
version: 1.0.0
team: {name: a-team}
servers: [{server: in, type: local, path: "{object}.csv", format: csv}]
slaProperties: [{property: latency, value: 2, unit: d, element: orders.placed}]
schema:
  - name: shops
    properties: [{name: region, logicalType: string}, {name: nr, logicalType: integer}]
  - name: orders
    relationships: [{from: [orders.region, orders.shop], to: [shops.region, shops.nr]}]
    quality:
      - {metric: duplicateValues, arguments: {properties: [id, shop]}, mustBe: 0}
      - {id: recent, type: sql, query: "select count(*) from {object} where placed > current_date", mustBe: 0}
      - {id: by_vendor, type: custom, engine: soda, implementation: anything}
    properties:
      - {name: id, logicalType: integer}
      - {name: shop, logicalType: integer, logicalTypeOptions: {multipleOf: 10}}
      - {name: placed, logicalType: date}
      - name: region
        logicalType: string
        quality:
          - {id: unknown, metric: missingValues, arguments: {missingValues: [null, "?"]}, mustBeLessOrEqualTo: 1}
          - {id: some_gaps, metric: nullValues, mustBeGreaterThan: 50, unit: percent, severity: warning}
          - {id: short, type: sql, query: "select max(length({property})) from ${table}", mustBeLessThan: 3}
"""
ORDERS = "id,shop,placed,region\n1,10,2026-01-02,N\n2,10,,N\n2,10,,N\n3,20,,N\n4,15,,\n5,20,,S\n"
OPTIONS = "--enforce quarantine_limit=100% --now"


def outcomes(report):
    return {f"{f['check']}:{f['subject']}": (f["action"], f["rows"]) for f in report["batches"][-1]["findings"]}


def test_every_kind_of_rule_is_enforced_or_named(project):
    project.write({"contracts/shop.yaml": ODCS, "shops.csv": "region,nr\nN,10\nS,20\n", "orders.csv": ORDERS})
    expected = {
        "unique:id, shop": ("quarantine", 2),
        "references:region, shop": ("quarantine", 1),
        "expect:shop_multiple_of": ("quarantine", 1),
        "expect:unknown": ("tolerated", 1),
        "quality:some_gaps": ("warn", None),
        "quality:by_vendor": ("skipped", None),
    }
    assert outcomes(project.json(f"check {OPTIONS} 2026-01-03")) == expected
    assert outcomes(project.json(f"check {OPTIONS} 2026-01-01")) == expected | {"quality:recent": ("block", None)}
    assert outcomes(project.json(f"check {OPTIONS} 2026-02-01"))["freshness:placed"][0] == "block"

    assert project.run(f"load --database w.duckdb {OPTIONS} 2026-01-03").code == 0
    with duckdb.connect("w.duckdb") as db:
        assert db.sql("select id from raw.orders order by id").fetchall() == [(1,), (5,)]


def test_the_gate_sees_a_change(project):
    project.write({"old.yaml": ODCS, "new.yaml": ODCS.replace("mustBeLessThan: 3", "mustBeLessThan: 2")})
    assert project.run("diff old.yaml old.yaml").code == 0
    assert project.run("diff old.yaml new.yaml").code == 1


@pytest.mark.parametrize(
    ("typed", "value", "verdict"),
    [
        ("logicalType: number", "19.99::decimal(10,2)", "pass"),
        ("logicalType: number", "7::bigint", "pass"),
        ("logicalType: number", "9007199254740993", "block"),
        ("logicalType: number", "'7'", "block"),
        ("logicalType: number, physicalType: double", "7::bigint", "block"),
        ("required: true", "date '2026-01-01'", "pass"),
    ],
)
def test_a_type_that_is_left_open_takes_any_typed_column_that_it_could_mean(project, typed, value, verdict):
    heading = "apiVersion: v3.1.0\nkind: DataContract\nid: x\nversion: 1.0.0\n"
    project.write({"t.yaml": f"{heading}schema: [{{name: t, properties: [{{name: a, {typed}}}]}}]"})
    duckdb.sql(f"select {value} as a").write_parquet("a.parquet")
    assert project.json("load t.yaml a.parquet --database w.duckdb")["verdict"] == verdict


def verdict_under(project, properties, data, quality="[]"):
    heading = "apiVersion: v3.1.0\nkind: DataContract\nid: t\nversion: 1.0.0\n"
    schema = f"schema: [{{name: t, properties: [{properties}], quality: {quality}}}]"
    project.write({"contracts/t.odcs.yaml": heading + schema, "a.csv": data})
    return project.json("check t a.csv")["verdict"]


@pytest.mark.parametrize(
    ("keys", "good", "bad"),
    [
        ("physicalType: VARCHAR2(3 CHAR)", "été", "abcd"),
        ("physicalType: VARCHAR2(3 BYTE)", "ét", "été"),
        ("physicalType: varchar(3) character set utf8mb4 not null", "été", "abcd"),
        ("logicalTypeOptions: {pattern: '[0-9]'}", "a1b", "ab"),
        ("logicalTypeOptions: {pattern: '^[0-9]$'}", "1", "a1b"),
    ],
)
def test_lengths_with_a_unit_and_patterns(project, keys, good, bad):
    column = f"{{name: x, logicalType: string, {keys}}}"
    assert [verdict_under(project, column, f"x\n{value}\n") for value in (good, bad)] == ["pass", "block"]


@pytest.mark.parametrize(
    ("query", "limit", "verdict"),
    [
        ("sum(a) + sum(b) - sum(c)", "mustBe: 0", "pass"),
        ("sum(a) + sum(b) - sum(c)", "mustNotBe: 0", "block"),
        ("sum(a) + sum(b) - sum(c) + 0.000000001", "mustBe: 0", "block"),
        ("count(*) filter (a + b <> c)", "mustBe: 0", "pass"),
        ("sum(a * a * a * a * a)", "mustBe: 0", "block"),
    ],
)
def test_float_noise_decides_no_query(project, query, limit, verdict):
    columns = ", ".join(f"{{name: {name}, logicalType: number}}" for name in "abc")
    quality = f"[{{type: sql, query: 'select {query} from {{object}}', {limit}}}]"
    assert verdict_under(project, columns, "a,b,c\n10.10,20.20,30.30\n", quality) == verdict


@pytest.mark.parametrize("more", ["", ", max_length: 3", ", max_length: 2", ", max_length: {value: 3, tolerance: 1}"])
def test_an_export_states_a_length_where_other_tools_look(project, more):
    columns = f"[{{name: x, type: varchar(3){more}}}, {{name: at, type: timestamp}}]"
    project.contract(f"columns: {columns}\nfreshness: {{column: at, max_age: 90s}}")
    project.run("export t --to odcs --output t.odcs.yaml")
    assert "maxLength" in (project.root / "t.odcs.yaml").read_text()
    assert preflight.read_contract("t.odcs.yaml") == preflight.read_contract("contracts/t.yml")
