"""python benchmarks/shift_accuracy.py FILE...: how often `shift` cries wolf, and how often it misses a new unit.

Each FILE is a Parquet file of NYC taxi trip records. The files are one feed, which is cut into daily batches by pickup
date. Each day is judged against the days before it: as it is, and with each column multiplied by each planted factor.
"""

import sys
from collections import Counter
from decimal import Decimal

from preflight.contract.model import Column, Contract, TableName
from preflight.contract.rules import Shift
from preflight.local.shift import profile, shift_findings
from preflight.schema.types import ColumnType
from preflight.schema.values import Version
from preflight.sql.quoting import quote_text
from preflight.sql.session import Session
from preflight.sql.shift import ENOUGH_VALUES

COLUMNS = (
    "trip_distance", "fare_amount", "extra", "mta_tax", "tip_amount", "tolls_amount", "improvement_surcharge",
    "total_amount", "congestion_surcharge",
)  # fmt: skip
FACTORS = (10, 100, 1000, 0.1, 0.01, 0.001)


def contracts():
    columns = tuple(Column(name, ColumnType("float"), unit="any") for name in COLUMNS)
    limits = tuple(Shift("max_shift", name, (name,), Decimal(5)) for name in COLUMNS)
    head = ("trips", Version(1, 0, 0), "trips-team", columns, TableName("raw", "trips"))
    return {"shift": Contract(*head), "max_shift": Contract(*head, limits)}


def daily_profiles(paths):
    """For each day, in order, its profile under each factor; 1 is the day as it came."""
    with Session() as session:
        selects = [
            f"select columns('pep_pickup_datetime')::date as day, {', '.join(COLUMNS)} from {quote_text(path)}"
            for path in paths
        ]
        trips = session.keep("trips", " union all ".join(selects))
        for (day,) in session.rows(f"select distinct day from {trips} order by day"):
            with session.scope():
                batch = session.keep("day", f"from {trips} where day = '{day}'")
                yield {f: profile(session, batch, {name: f"{name} * {f}" for name in COLUMNS}) for f in (1, *FACTORS)}


def flagged(check, contract, batch, history):
    findings = shift_findings(contract, batch, history)
    return {finding.subject for finding in findings if finding.check == check and finding.action != "skipped"}


def measure(check, contract, days):
    history, judged, alarms, missed = [], Counter(), Counter(), Counter()
    for day in days:
        false = flagged(check, contract, day[1], history)
        alarms.update(false)
        able = {n for n in COLUMNS if day[1][n]["count"] >= ENOUGH_VALUES}
        able = {n for n in able if any(old[n]["count"] >= ENOUGH_VALUES for old in history)}
        judged.update(able)
        for factor in FACTORS:
            missed.update((name, factor) for name in able - flagged(check, contract, day[factor], history))
        if not false:
            history.insert(0, day[1])
    print(f"\n{check}: {len(days)} daily batches, {judged.total()} columns of batches with enough values and history")
    print(f"  false alarms: {alarms.total()}", dict(alarms) or "")
    for factor in FACTORS:
        misses = {name: count for (name, planted), count in missed.items() if planted == factor}
        print(f"  x{factor:<6} caught {judged.total() - sum(misses.values())} of {judged.total()}", misses or "")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    profiles = list(daily_profiles(sys.argv[1:]))
    for name, judging in contracts().items():
        measure(name, judging, profiles)
