"""pandera on Polars, collecting every failure."""

import json
import sys
from pathlib import Path

import pandera.polars as pa
import polars as pl

TYPES = {"text": pl.String, "int32": pl.Int32, "double": pl.Float64, "timestamp": pl.Datetime("us")}
CHECKS = {
    "min": pa.Check.ge,
    "max": pa.Check.le,
    "allowed": pa.Check.isin,
    "pattern": lambda pattern, **named: pa.Check.str_matches(f"^{pattern}$", **named),
}
BUILT_IN = {"not_nullable": "required", "field_uniqueness": "unique"}


def column(declared):
    checks = [make(declared[key], error=key) for key, make in CHECKS.items() if key in declared]
    nullable, unique = not declared.get("required"), declared.get("unique", False)
    return pa.Column(TYPES[declared["type"]], checks, nullable=nullable, unique=unique)


def expectation(rule):
    holds = pl.sql_expr(rule["expect"]).fill_null(True)
    return pa.Check(lambda data: data.lazyframe.select(holds), error=f"expect:{rule['name']}")


data, contract = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
types = {declared["name"]: TYPES[declared["type"]] for declared in contract["columns"]}
frame = pl.read_parquet(data) if data.endswith(".parquet") else pl.read_csv(data, schema=types)
columns = {declared["name"]: column(declared) for declared in contract["columns"]}
schema = pa.DataFrameSchema(columns, checks=[expectation(rule) for rule in contract["rules"]])
counts = {"rows": frame.height}
try:
    schema.validate(frame, lazy=True)
except pa.errors.SchemaErrors as errors:
    for (check, name), cases in errors.failure_cases.group_by("check", "column"):
        label = check if ":" in check else f"{BUILT_IN.get(check, check)}:{name}"
        # Its uniqueness names every row of a repeated value, nulls too; the baseline counts the surplus rows.
        values = cases["failure_case"].drop_nulls()
        counts[label] = values.len() - values.n_unique() if check == "field_uniqueness" else cases.height
print(json.dumps(counts))
