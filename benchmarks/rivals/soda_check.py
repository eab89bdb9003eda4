"""Soda, on Parquet through a view, its faster way, and on CSV through a table, so that it is parsed once."""

import json
import sys

import duckdb
from soda_core.contracts import verify_contract_locally
from soda_duckdb import DuckDBDataSource

data, rules = sys.argv[1:]
cursor = duckdb.connect().cursor()
cursor.execute("set enable_progress_bar = false")
if data.endswith(".parquet"):
    cursor.read_parquet(data).create_view("trips")
else:
    cursor.execute("create table trips as from read_csv(?)", [data])
source = DuckDBDataSource.from_existing_cursor(cursor, name="duckdb")
(result,) = verify_contract_locally(data_sources=[source], contract_file_path=rules).contract_verification_results
print(json.dumps({found.check.name: found.threshold_value for found in result.check_results}))
