"""What is measured: for each workload its files, who runs on them, and preflight's targets."""

import itertools
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
WORK = HERE / ".work"
SMALL = 1_000  # rows; the defects repeat in blocks of this size


def printed_counts(out):
    return json.loads(out.splitlines()[-1])


def reported_counts(out):
    """preflight's report as counts. It names both rows of a repeated id, where the others count the second."""
    counts = Counter()
    for batch in json.loads(out)["batches"]:
        counts["rows"] += batch["rows"]["total"]
        for finding in batch["findings"]:
            rows = finding["rows"] or 0
            counts[f"{finding['check']}:{finding['subject']}"] += rows / 2 if finding["check"] == "unique" else rows
    return counts


class Entrant(NamedTuple):
    """`command` is called before each run, and may prepare for it. Its counts must be the baseline's on `data`."""

    name: str
    data: Path
    command: Callable[[], list]
    counts: Callable[[str], dict] = printed_counts
    checks_rules: bool = True


class Workload(NamedTuple):
    """preflight may take `times` as long as `reference`, and `mebibytes` of memory, and must beat each rival."""

    title: str
    reference: Entrant
    preflight: Entrant
    rivals: tuple[Entrant, ...] = ()
    times: float | None = None
    mebibytes: int | None = None


class Bench(ExitStack):
    """Makes each workload when it is asked for. Its data files are kept for the next run."""

    def __init__(self, scale, rivals):
        super().__init__()
        self.scale, self.rivals = scale, rivals
        WORK.mkdir(exist_ok=True)
        (WORK / ".gitignore").write_text("*\n")

    def scaled(self, rows):
        return max(1, round(rows * self.scale / SMALL)) * SMALL

    def check(self, rows, suffix, times, mebibytes):
        count = self.scaled(rows)
        data = trips(count, suffix)
        rivals = tuple(Entrant(rival.name, data, partial(rival.command, data, WORK)) for rival in self.rivals)
        return Workload(f"check, {count:,} rows, {suffix}", baseline(data), checker(data), rivals, times, mebibytes)

    def check_with_no_target(self, suffix, all_bad=False):
        count = self.scaled(3_000_000)
        data = trips(count, suffix, all_bad)
        return Workload(f"check, {count:,} rows, {suffix}{', all bad' * all_bad}", baseline(data), checker(data))

    def check_large(self):
        count = self.scaled(3_000_000)
        reference = checker(trips(count, "parquet"))._replace(name="a tenth of the rows")
        large = checker(trips(10 * count, "parquet"), "--memory-limit", "1GB")
        return Workload(f"check, {10 * count:,} rows, parquet, --memory-limit 1GB", reference, large, times=12)

    def check_many(self):
        whole = trips(200 * SMALL, "csv")
        (WORK / "many").mkdir(exist_ok=True)
        parts = [WORK / "many" / f"{number:03}.csv" for number in range(200)]
        with whole.open() as lines:
            header = next(lines)
            for part in parts:
                part.write_text(header + "".join(itertools.islice(lines, SMALL)))
        many = checker(whole)._replace(command=lambda: preflight("check", *parts))
        return Workload("check, 200 files of 1,000 rows", checker(parts[0])._replace(name="one file"), many, times=20)

    def load_duckdb(self):
        database = WORK / "load.duckdb"

        def remove():
            for path in WORK.glob(f"{database.name}*"):
                path.unlink()
            return database

        self.callback(remove)
        return self._load("DuckDB", self.scaled(3_000_000), "parquet", remove, 2, 1024)

    def load_postgres(self):
        count = self.scaled(1_000_000)
        return self._load("PostgreSQL", count, "csv", lambda: self._postgres.new_database().url, 2.5, 500)

    def _load(self, engine, count, suffix, empty_database, times, mebibytes):
        data = trips(count, suffix)
        bare = Entrant("bare load", data, lambda: python("bare_load.py", data, empty_database()), checks_rules=False)
        ours = checker(data)._replace(command=lambda: preflight("load", data, "--database", empty_database()))
        return Workload(f"load into {engine}, {count:,} rows, {suffix}", bare, ours, times=times, mebibytes=mebibytes)

    @cached_property
    def _postgres(self):
        sys.path.append(str(HERE.parent))
        from tests.support.postgres import NOT_INSTALLED, find_binaries, postgres_server

        if find_binaries() is None:
            sys.exit(f"load-postgres cannot run: {NOT_INSTALLED}")
        return self.enter_context(postgres_server())


WORKLOADS = {
    "parquet": lambda bench: bench.check(3_000_000, "parquet", 1.3, 300),
    "csv": lambda bench: bench.check(3_000_000, "csv", 1.25, 400),
    "small": lambda bench: bench.check(0, "csv", 1.5, 100),
    "large": Bench.check_large,
    "many": Bench.check_many,
    "load-duckdb": Bench.load_duckdb,
    "load-postgres": Bench.load_postgres,
    "jsonl": lambda bench: bench.check_with_no_target("jsonl"),
    "all-bad-parquet": lambda bench: bench.check_with_no_target("parquet", all_bad=True),
    "all-bad-csv": lambda bench: bench.check_with_no_target("csv", all_bad=True),
}


def trips(rows, suffix, all_bad=False):
    path = WORK / f"trips-{rows}{'-bad' * all_bad}.{suffix}"
    if not path.exists():
        unfinished = path.with_name(f"unfinished.{suffix}")
        subprocess.run(python("make_trips.py", str(rows), unfinished, *["--all-bad"] * all_bad), check=True)
        unfinished.rename(path)
    return path


def baseline(data):
    return Entrant("baseline", data, lambda: python("floor.py", data))


def checker(data, *options):
    return Entrant("preflight", data, lambda: preflight("check", data, *options), reported_counts)


def preflight(command, *arguments):
    return [sys.executable, "-m", "preflight", command, HERE / "trips.yml", *arguments, "--format", "json"]


def python(script, *arguments):
    return [sys.executable, HERE / script, *arguments]
