"""A dataset's deliveries: what its schedule asked for, against the batches that came."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.contract.schedule import Due
from preflight.warehouse.store.batches import StoredBatch
from preflight.warehouse.timeline import Timeline

Series = tuple[tuple[str, str], ...]  # the text placeholders, each with its value


class Expected(NamedTuple):
    """One due delivery. `arrived_at` is None while it is missing."""

    due: Due
    series: Series
    arrived_at: datetime | None

    @property
    def came_late(self) -> bool:
        return self.arrived_at is not None and self.arrived_at > self.due.at


def expected_deliveries(
    timeline: Timeline, given_up: Collection[str], start: datetime, now: datetime
) -> list[Expected]:
    """Those due from `start` to `now`, and always the latest; latest first. `given_up` were discarded whole."""
    contract = timeline.contract
    dues = _dues(contract, start, now)
    if not dues:
        return []
    if contract.period:
        return list(_by_period(timeline, given_up, dues))
    return list(_by_time(timeline.own, given_up, dues))


def period_of(timeline: Timeline, batch: StoredBatch) -> str | None:
    """Its own, which is not the one that orders it after `--again`."""
    period, values = timeline.contract.period, timeline.values_of(batch)
    return values[period.name] if period and values else None


def _dues(contract: Contract, start: datetime, now: datetime) -> list[Due]:
    """The due times to look at, latest first, and then the one before them. A period is due at its first."""
    found: list[Due] = []
    has_latest = False
    for due in contract.delivery.due_by(now, contract.period):
        if contract.period and found and found[-1].period == due.period:
            found[-1] = due
            continue
        found.append(due)
        if has_latest and due.at < start:
            break
        has_latest = has_latest or not due.is_excepted
    return found


def _by_period(timeline: Timeline, given_up: Collection[str], dues: Sequence[Due]) -> Iterator[Expected]:
    name = timeline.contract.period and timeline.contract.period.name
    came: dict[Series, dict[str, list[StoredBatch]]] = defaultdict(lambda: defaultdict(list))
    for batch in timeline.own:
        if values := timeline.values_of(batch):
            series = tuple((key, value) for key, value in values.items() if key != name)
            came[series][values[str(name)]].append(batch)
    arrivals = {
        series: {period: at for period, batches in periods.items() if (at := _arrival(batches, given_up))}
        for series, periods in came.items()
    }
    checked = [due for due in dues[:-1] if not due.is_excepted]
    if not checked:
        return
    if not came:
        yield Expected(checked[0], (), None)
        return
    # The delivery before the latest always tells who sends, or a monthly feed would forget between two.
    oldest = min(checked[-1].period, dues[dues.index(checked[0]) + 1].period)
    firsts = {s: min(came[s]) for s in sorted(came) if max(arrivals[s], default="") >= oldest}
    if not firsts:  # Nobody sends any more, so any one batch will do.
        firsts = {(): min(min(periods) for periods in came.values())}
        arrivals = {(): {period: at for each in arrivals.values() for period, at in each.items()}}
    for due in checked:
        for series, first in firsts.items():
            if due.period >= first:
                yield Expected(due, series, arrivals[series].get(due.period))


def _arrival(batches: Sequence[StoredBatch], given_up: Collection[str]) -> datetime | None:
    """A correction does not make a delivery late, and one that moved it to another period leaves it missing."""
    kept = [batch for batch in batches if batch.batch_id not in given_up]
    return min(batch.loaded_at for batch in kept) if any(batch.is_live for batch in kept) else None


def _by_time(batches: Sequence[StoredBatch], given_up: Collection[str], dues: Sequence[Due]) -> Iterator[Expected]:
    """With no period, a delivery is the first batch since the due time before, unless that came after the next."""
    times = sorted(batch.loaded_at for batch in batches if batch.batch_id not in given_up)
    after: Due | None = None
    for due, before in pairwise(dues):
        if due.is_excepted:
            continue
        if after and (not times or due.at < times[0]):
            return
        index = bisect_right(times, before.at)
        first = times[index] if index < len(times) else None
        yield Expected(due, (), None if first and after and first > after.at else first)
        after = due
