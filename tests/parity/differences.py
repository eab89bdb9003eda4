"""Contracts and rows for "Differences from `check`" in docs/dbt-reference.md."""

from tests.parity.generated import Case

LENIENT = {"quarantine_limit": "100%", "changed_types": "warn"}
ODCS = """
{apiVersion: v3.1.0, kind: DataContract, id: odcs, version: 1.0.0, status: active, team: {name: a-team}, schema: [{
  name: odcs, physicalName: RAW.all_held, properties: [{name: n, logicalType: integer}],
  quality: [
    {name: q, type: sql, query: 'select sum(n) from {object}', mustBe: 0},
    {name: other, type: custom, engine: soda, implementation: x}]}]}
"""


def case(name, columns, raw, *batches, **settings):
    contract = {"columns": columns, "enforcement": LENIENT | settings.pop("enforcement", {})} | settings
    return Case(name, contract, raw, [[dict(zip(raw, row, strict=True)) for row in rows] for rows in batches])


def column(name, type_name="integer", **rules):
    return {"name": name, "type": type_name, **rules}


N, TWO, TEXT = {"n": "int64"}, {"n": "int64", "m": "int64"}, {"n": "text"}
TOTALS = {"name": "sums", "value": "sum(n)", "with": "half_held", "action": "warn"}
CASES = [
    case("formats", [column("n", "date")], TEXT, [["22/01/2026"], ["23/01/2026"]]),
    case("stage_0", [column("n", max=0), column("gone")], N, [["1"]]),
    case("half_held", [column("n", max=1)], N, [["1"], ["2"]]),
    case("all_held", [column("n", max=0)], N, [["1"]]),
    case("looks_in_none", [column("n", references="all_held.n")], N, [["1"], ["3"]]),
    case("totals", [column("n")], N, [["3"]], reconcile=[TOTALS]),
    case("overlap", [column("n", deprecated={"replaced_by": "m"}), column("m")], TWO, [["1", None], ["2", "2"]]),
    case("unit", [column("n", unit="USD"), column("m")], TWO, [["5", "1"]] * 30, [["500", "2"]] * 30, batch_by="m"),
    case(
        "blocked_by_repeats",
        [column("n", unique=True), column("m")],
        TWO,
        [["1", "1"]],
        [["1", "2"], ["2", "2"]],
        [["2", "3"], *([str(n), "3"] for n in range(3, 9))],
        batch_by="m",
        enforcement={"quarantine_limit": "20%"},
    ),
    case("evolving", [column("n")], TEXT, [["1"], ["one"]], enforcement={"bad_values": "evolve"}),
    case("as_json", [column("n", "array")], {"n": "json"}, [["[1]"]], enforcement={"changed_types": "block"}),
    case("raising", [column("n")], N, [["1"], [str(2**62)]], rules=[{"name": "r", "expect": "cast(n as integer) > 0"}]),
    case("null_seed", [column("n", "text", required=True)], TEXT, [["null"], ["a"]], seed="raw_null_seed"),
]
