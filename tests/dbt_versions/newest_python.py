"""`check` and `load`, run by an interpreter that has only preflight. `make test-dbt-versions` runs this."""

import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

CONTRACT = """{dataset: t, version: 1.0.0, owner: a-team, files: t.csv, enforcement: {quarantine_limit: 50%},
    columns: [{name: id, type: integer, unique: true}, {name: amount, type: numeric, max: 500}]}"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "contracts").mkdir()
    Path(folder, "contracts/t.yml").write_text(CONTRACT)
    Path(folder, "t.csv").write_text("id,amount\n1,2.50\n2,900\n")
    for command, code in (("check", 1), ("load --database w.duckdb", 0), ("check --tables --database w.duckdb", 0)):
        done = subprocess.run([sys.executable, "-W", "error", "-m", "preflight", *command.split()], cwd=folder)
        assert done.returncode == code, command
    with duckdb.connect(Path(folder, "w.duckdb")) as db:
        assert db.sql("select id from raw.t").fetchall() == [(1,)]
        assert db.sql("select row_number from _preflight.quarantine").fetchall() == [(2,)]
print(f"check and load work on Python {sys.version.split()[0]}")
