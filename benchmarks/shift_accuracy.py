"""python benchmarks/shift_accuracy.py FILE...: how often `shift` cries wolf, and how often it misses a new unit.

Each FILE is a Parquet file of NYC taxi trip records. The files are one feed, which is cut into daily batches by pickup
date. Each day is compared with the days before it: as it is, and with each column multiplied by each planted factor.
"""

import sys
from collections import Counter
from decimal import Decimal

from preflight.contract.model import Contract
from preflight.local.history import median_figures
from preflight.rules.baselines import RECENT_BATCHES
from preflight.rules.shift import ENOUGH_VALUES, MaxShift
from preflight.schema.columns import Column, TableName
from preflight.schema.types import ColumnType
from preflight.schema.values import Version
from preflight.sql.quoting import quote_text
from preflight.sql.session import Session, ask

COLUMNS = (
    "trip_distance", "fare_amount", "extra", "mta_tax", "tip_amount", "tolls_amount", "improvement_surcharge",
    "total_amount", "congestion_surcharge",
)  # fmt: skip
FACTORS = (10, 100, 1000, 0.1, 0.01, 0.001)


def contracts():
    columns = tuple(Column(name, ColumnType("float"), unit="any") for name in COLUMNS)
    limits = tuple(MaxShift(name, (name,), Decimal(5)) for name in COLUMNS)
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
                yield {
                    f: {
                        name: median_figures(session, batch, f"nullif(abs({name} * {f})::double, 0)")
                        for name in COLUMNS
                    }
                    for f in (1, *FACTORS)
                }


def flagged(check, contract, batch, history):
    def has_moved(rule):
        recent = [old[rule.subject] for old in history if rule.value_of(old[rule.subject])][:RECENT_BATCHES]
        now = batch[rule.subject]
        return recent and rule.value_of(now) and ask(f"select {rule.has_moved_from(now, recent)}")

    return {rule.subject for rule in contract.rules if rule.check == check and has_moved(rule)}


def measure(check, contract, days):
    history, compared, alarms, missed = [], Counter(), Counter(), Counter()
    for day in days:
        false = flagged(check, contract, day[1], history)
        alarms.update(false)
        able = {n for n in COLUMNS if day[1][n]["count"] >= ENOUGH_VALUES}
        able = {n for n in able if any(old[n]["count"] >= ENOUGH_VALUES for old in history)}
        compared.update(able)
        for factor in FACTORS:
            missed.update((name, factor) for name in able - flagged(check, contract, day[factor], history))
        if not false:
            history.insert(0, day[1])
    print(f"\n{check}: {len(days)} daily batches, {compared.total()} columns of batches with enough values and history")
    print(f"  false alarms: {alarms.total()}", dict(alarms) or "")
    for factor in FACTORS:
        misses = {name: count for (name, planted), count in missed.items() if planted == factor}
        print(f"  x{factor:<6} caught {compared.total() - sum(misses.values())} of {compared.total()}", misses or "")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    profiles = list(daily_profiles(sys.argv[1:]))
    for name, contract in contracts().items():
        measure(name, contract, profiles)
