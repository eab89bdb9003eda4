"""For the story: a scratch copy of the shop, commands that are shown as they run, and checks."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import duckdb

ROOT = Path(__file__).resolve().parent.parent
REPORT = ROOT / "preflight-report"
# The user's own dbt settings must not point the story at another warehouse.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("DBT_", "PREFLIGHT_"))} | {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
    "DO_NOT_TRACK": "1",
}
DBT_LINES = r"^Done\.|total_amount"


def styled(text, code):
    return f"\033[{code}m{text}\033[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def chapter(title):
    print(styled(f"\n\n{title}\n{'=' * len(title)}", "1"))


def say(text):
    print(f"\n{text}", flush=True)


def expect(happened, what):
    if not happened:
        sys.exit(f"\nThe demo failed. It is not true that {what}.")
    print(styled(f"  ok: {what}", "32"), flush=True)


class Stage:
    """The shop's project, with its feeds in tables that `preflight load` fills, where the checkout has seeds."""

    def __init__(self):
        self.folder = ROOT / "target" / "demo"
        shutil.rmtree(self.folder, ignore_errors=True)
        for name in ("contracts", "macros", "models", "demo/incoming", "demo/trouble"):
            shutil.copytree(ROOT / name, self.folder / name, ignore=shutil.ignore_patterns("preflight"))
        for name in ("dbt_project.yml", "profiles.yml"):
            shutil.copy(ROOT / name, self.folder)
        for contract in (self.folder / "contracts").glob("*.yml"):
            contract.write_text(re.sub(r"(?m)^seed: .*\n", "", contract.read_text()))

    def run(self, command, code=0, show=""):
        """Run a command, print the lines of its output that match `show`, and return all of it."""
        print(styled(f"\n  $ {command}", "36"), flush=True)
        done = subprocess.run(
            shlex.split(command),
            cwd=self.folder,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if done.returncode != code:
            sys.exit(f"{done.stdout}\nThe demo failed. `{command}` exited with {done.returncode}, not {code}.")
        if show is not None:
            lines = re.sub(r"(?m)^\d\d:\d\d:\d\d +", "", re.sub(r"\033\[[0-9;]*m", "", done.stdout)).splitlines()
            print(textwrap.indent("\n".join(line for line in lines if re.search(show, line)), "  "), end="\n\n")
        return done.stdout

    def deliver(self, name):
        """Move a file of demo/trouble to where the feeds arrive, and return its new path."""
        (self.folder / "demo/trouble" / name).rename(self.folder / "demo/incoming" / name)
        return f"demo/incoming/{name}"

    def build(self, code=0):
        return self.run("dbt build", code, show=DBT_LINES)

    def results(self):
        """The status of each node in the last dbt run."""
        results = json.loads((self.folder / "target" / "run_results.json").read_text())["results"]
        return {result["unique_id"]: result["status"] for result in results}

    def add_line(self, path, line, after):
        contract = self.folder / path
        contract.write_text(contract.read_text().replace(f"{after}\n", f"{after}\n    {line}\n"))
        print(f"\n  {path}\n        {after}\n" + styled(f"  +     {line}", "33"))

    def alter(self, sql):
        print(styled(f"\n  sql> {sql}", "36"))
        self.query(sql)

    def query(self, sql):
        with duckdb.connect(self.folder / "warehouse.duckdb") as db:
            return db.execute(sql).fetchall()

    def held(self, dataset):
        held = f"select count(*) from _preflight.quarantine where dataset = '{dataset}' and status = 'held'"
        return self.query(held)[0][0]

    def revenue(self):
        return self.query("select order_date, paid_orders, revenue from daily_revenue order by 1")

    def show_revenue(self):
        days = self.revenue()
        print("  daily_revenue   paid orders         USD")
        print(*(f"  {day}      {orders:>11}  {revenue:>10,}" for day, orders, revenue in days), sep="\n", end="\n\n")
        return days

    def revenue_in(self, pattern):
        """Daily revenue straight from the files, with neither preflight nor dbt. Columns are taken by position."""
        return duckdb.execute(
            "select placed_at::date, count(*), sum(amount::numeric(10, 2))"
            " from read_csv(?, header = false, skip = 1, all_varchar = true) t(id, customer, status, amount, placed_at)"
            " where status = 'paid' group by 1 order by 1",
            [[str(path) for path in self.folder.glob(pattern)]],
        ).fetchall()
