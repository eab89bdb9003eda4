"""The calendar of a dataset's deliveries, and the incidents of each owner."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.warehouse.deliveries import period_of
from preflight.warehouse.health import Health

DAYS = 30
STATES = {"arrived": "✓", "on time": "✓", "late": "L", "missing": "?", "blocked": "✕"}  # mildest first, with a sign
_NOTES = 8


class Day(NamedTuple):
    """`state` is the worst of its deliveries, and None if it has none."""

    date: date
    state: str | None
    notes: str


class Incidents(NamedTuple):
    blocked: int = 0
    held_rows: int = 0
    late: int = 0


class Owner(NamedTuple):
    name: str
    datasets: Sequence[str]
    batches: int
    incidents: Incidents


def calendar_of(health: Health) -> list[Day]:
    """The 30 days up to that of the latest delivery; none if there was no delivery."""
    marks: dict[date, list[tuple[str, str]]] = defaultdict(list)
    for day, state, what in _deliveries(health):
        if day <= health.now.date() + timedelta(days=DAYS):  # A mistyped year must not move the calendar.
            marks[day].append((state, what))
    if not marks:
        return []
    last, days = max(marks), []
    for back in reversed(range(min(DAYS, last.toordinal()))):
        day = last - timedelta(days=back)
        found = sorted(marks[day], key=lambda mark: -list(STATES).index(mark[0]))
        notes = "; ".join(f"{what}: {state}" for state, what in found[:_NOTES])
        days.append(Day(day, found[0][0] if found else None, notes or f"{day}: no delivery"))
    return days


def incidents_of(health: Health) -> Incidents:
    return Incidents(health.arrived_as("block"), health.arrived_as("quarantine"), health.came_late)


def by_owner(datasets: Iterable[tuple[Contract, int, Incidents]]) -> list[Owner]:
    """From each dataset's count of batches and its incidents. The most incidents come first."""
    owners: dict[str, Owner] = {}
    for contract, batches, incidents in datasets:
        had = owners.get(contract.owner, Owner(contract.owner, (), 0, Incidents()))
        names = list(dict.fromkeys([*had.datasets, contract.dataset]))
        summed = Incidents(*(a + b for a, b in zip(had.incidents, incidents, strict=True)))
        owners[contract.owner] = Owner(contract.owner, names, had.batches + batches, summed)
    return sorted(owners.values(), key=lambda owner: (-sum(owner.incidents), owner.name))


def _deliveries(health: Health) -> Iterator[tuple[date, str, str]]:
    """A period of a day or less stands on its own day, and any other delivery on the day that it was due or came."""
    period, zone = health.contract.period, health.contract.delivery.zone
    daily = period if period and period.grain not in ("year", "month") else None
    for each in health.expected:
        due = each.due.at.astimezone(zone)
        day = daily.start(each.due.period).date() if daily else due.date()
        state = "missing" if each.arrived_at is None else "late" if each.came_late else "on time"
        names = [each.due.period] * bool(period) + [value for _, value in each.series]
        yield day, state, " ".join([*names, f"due {due:%Y-%m-%d %H:%M}"])
    for batch in health.timeline.own:
        if batch.is_live and batch.batch_id not in health.given_up:
            own = period_of(health.timeline, batch)
            day = daily.start(own).date() if daily and own else batch.loaded_at.astimezone(zone).date()
            yield day, "blocked" if batch.is_blocked else "arrived", batch.source
