"""What earlier batches tell a later one. A batch's profile is the figures of its metrics, in a form that JSON holds."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.local.delivery import Delivery, period_start
from preflight.rules.baselines import Figures, midpoint
from preflight.sql.session import Session

Profile = Mapping[str, Figures]

_BUCKETS_IN_A_DOUBLING = 64


class Past(NamedTuple):
    """A good batch. `weekday` is None unless its period is a day."""

    profile: Profile
    weekday: int | None = None
    is_later: bool = False  # than the batch that it is compared with


class Stored(Protocol):
    """What a check may ask of a warehouse."""

    def rows(
        self,
        contract: Contract,
        columns: Sequence[str],
        *,
        among: str | None = None,
        exclude_batches: Collection[str] = (),
    ) -> str | None:
        """A SELECT, for the run's session, of these columns of the dataset's table; None where it has no table.

        `among` is a SELECT of some of those columns: rows that match none of its rows may be left out.
        """

    def history(self, contract: Contract, delivery: Delivery) -> Sequence[Past]:
        """The recent good batches that have the delivery's text placeholders, the nearest to it first."""

    def place(self, contract: Contract, digest: str, values: Mapping[str, str]) -> Delivery:
        """Where a batch with this content would stand if it were loaded."""


def weekday_of(contract: Contract, values: Mapping[str, str]) -> int | None:
    start = period_start(contract, values)
    return start.weekday() if start and contract.period and contract.period.grain == "day" else None


def unflagged(profile: Profile, findings: Iterable[Finding]) -> Profile:
    """What a batch that was not blocked adds to history: its profile, less the metrics that moved too far."""
    shifted = {f.subject for f in findings if f.check in ("shift", "max_shift") and f.action != "skipped"}
    return {key: figures for key, figures in profile.items() if key not in shifted and not figures.get("moved")}


def median_figures(session: Session, table: str, size: str) -> Figures:
    """A histogram finds the sliver of values that holds the median, so that only those are ever sorted.

    `size` is SQL for a positive float. `low` and `high` are its tertiles, roughly.
    """
    sizes = f"(select {size} as size from {table})"
    buckets = session.rows(
        f"select min(size), max(size), count(*) from {sizes} where isfinite(size)"
        f" group by floor(log2(size) * {_BUCKETS_IN_A_DOUBLING})::integer order by 1"
    )
    ends = list(accumulate(count for _, _, count in buckets))
    if not ends:
        return {"count": 0}
    count = ends[-1]
    ranks = ((count + 1) // 2, count // 2 + 1)
    first, last = (bisect_left(ends, rank) for rank in ranks)
    least, most, within = buckets[first]
    if first != last:
        below, above = most, buckets[last][0]
    elif least == most:
        below = above = least
    else:
        middle = session.db.execute(
            f"select size from {sizes} where size between ? and ? order by size limit ? offset ?",
            [least, most, ranks[1] - ranks[0] + 1, ranks[0] - (ends[first] - within) - 1],
        ).fetchall()
        below, above = middle[0][0], middle[-1][0]
    low, high = (buckets[bisect_left(ends, count * thirds / 3)][0] for thirds in (1, 2))
    return {"count": count, "median": midpoint(below, above), "low": low, "high": high}
