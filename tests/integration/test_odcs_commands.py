import duckdb
import pytest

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
