"""Time a small batch into a large table, against the same batch into a small one.

Each table is merged twice first, so that its history is as large as it is. Each run is a whole process. It prints a
Markdown table of medians. `--preflight` times another installation, such as an earlier release.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import duckdb
from measure import measure

CONTRACT = """
dataset: accounts
version: 1.0.0
owner: bench
write: {write}
primary_key: [id]
columns:
  - {{name: id, type: integer}}
  - {{name: name, type: text}}
  - {{name: balance, type: "numeric(12,2)"}}
  - {{name: seen_at, type: timestamp}}
"""
BATCH_ROWS = 1000


class Table:
    def __init__(self, folder, program, write, rows):
        self.folder, self.program, self.write, self.rows, self.loads = folder, program, write, rows, 0
        (folder / "contracts").mkdir(parents=True)
        (folder / "contracts" / "accounts.yml").write_text(CONTRACT.format(write=write))
        for _ in range(2 if write == "merge" else 1):
            self.load(f"select range as id from range({rows})")

    def small_batch(self):
        """Under merge its keys are spread over the whole table, so that no block of rows can be passed over."""
        step, first = (self.rows // BATCH_ROWS, 0) if self.write == "merge" else (1, self.rows * (self.loads + 1))
        return self.load(f"select {first} + range * {step} as id from range({BATCH_ROWS})")

    def load(self, ids):
        self.loads += 1
        name = f"{self.loads}.parquet"
        duckdb.sql(
            f"select id, md5(id::varchar) as name, (id % 1000 + {self.loads})::decimal(12,2) as balance,"
            f" timestamp '2026-01-01' + to_seconds(id) as seen_at from ({ids})"
        ).write_parquet(str(self.folder / name))
        measured = measure([*self.program, "load", "accounts", name, "--database", "w.duckdb"], self.folder)
        if measured.code:
            sys.exit(measured.out + measured.errors)
        self.last = measured
        return measured.seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--preflight", help="the path of a `preflight` command (default: this one)")
    chosen = parser.parse_args()
    program = [chosen.preflight] if chosen.preflight else [sys.executable, "-m", "preflight"]
    print(f"| `write` | Into {BATCH_ROWS:,} rows | Into {chosen.rows:,} rows | Ratio | Its last full load |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for write in ("append", "merge"):
            tables = [Table(Path(folder, f"{write}{n}"), program, write, n) for n in (BATCH_ROWS, chosen.rows)]
            full = tables[1].last
            rounds = [[table.small_batch() for table in tables] for _ in range(chosen.repeats)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            last = f"{full.seconds:.1f} s, {full.mebibytes:,.0f} MiB"
            print(f"| {write} | {small:.2f} s | {large:.2f} s | {large / small:.2f} | {last} |", flush=True)


if __name__ == "__main__":
    main()
