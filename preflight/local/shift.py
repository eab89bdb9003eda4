"""A batch's profile, and the findings that come of holding it against those of earlier good batches."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Any

from preflight.contract.model import Contract
from preflight.contract.rules import Shift
from preflight.local.stored import Profile
from preflight.plan.report import Finding
from preflight.sql.session import Session
from preflight.sql.shift import ENOUGH_VALUES, RECENT_BATCHES, has_moved, size_sql
from preflight.text import plural

Figures = Mapping[str, Any]  # `count` of non-zero values; where there are any, their `median` and tertiles

# Ten, less what a real level drifts between batches.
_UNIT_FACTOR = Decimal(6)
# About half way to ten, on a scale of ratios.
_CLEAR_FACTOR = Decimal(3)
_BUCKETS_IN_A_DOUBLING = 64


def profile(session: Session, table: str, columns: Mapping[str, str]) -> Profile:
    """`columns` maps each declared name to the SQL name of its converted values in `table`."""
    return {
        name: _figures(session, f"(select {size_sql(values)} as size from {table})") for name, values in columns.items()
    }


def shift_findings(contract: Contract, profile: Profile, history: Sequence[Profile]) -> list[Finding]:
    """`history` is newest first. Where `max_shift` catches a column, `shift` does not say it again."""
    findings: dict[str, list[Finding]] = {}
    rules = [rule for rule in contract.rules if isinstance(rule, Shift) and rule.columns[0] in profile]
    for rule in sorted(rules, key=lambda rule: rule.factor is None):
        name = rule.columns[0]
        said = findings.setdefault(name, [])
        if all(finding.action == "skipped" for finding in said):
            recent = [old[name] for old in history if name in old and old[name]["count"] >= ENOUGH_VALUES]
            if finding := _judge(contract, rule, profile[name], recent[:RECENT_BATCHES]):
                said.append(finding)
    return [finding for said in findings.values() for finding in said]


def flagged_columns(findings: Iterable[Finding]) -> set[str | None]:
    return {f.subject for f in findings if f.check in ("shift", "max_shift") and f.action != "skipped"}


def unflagged(profile: Profile, findings: Iterable[Finding]) -> Profile:
    """What a batch that was not blocked adds to history: its profile, less the columns that shifted."""
    flagged = flagged_columns(findings)
    return {name: figures for name, figures in profile.items() if name not in flagged}


def figure(value: float) -> str:
    """A typical value for display: whole from 100 up, and three digits below."""
    return f"{value:,.0f}" if 100 <= value < 1e18 else f"{value:.3g}"


def _figures(session: Session, sizes: str) -> Figures:
    """A histogram finds the sliver of values that holds the median, so that only those are ever sorted."""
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
    return {"count": count, "median": _midpoint(below, above), "low": low, "high": high}


def _judge(contract: Contract, rule: Shift, now: Figures, recent: Sequence[Figures]) -> Finding | None:
    if now["count"] < ENOUGH_VALUES or not recent:
        return None if rule.factor is None else _skipped(rule, now["count"])
    usual = _median([old["median"] for old in recent])
    if not (has_moved(now["median"], usual, rule.factor) if rule.factor else _changed_unit(now, usual, recent)):
        return None
    name = rule.columns[0]
    unit = contract.by_name[name].unit
    message = f"{name} is {_how_far(now['median'], usual)} than usual"
    message += f" (median {figure(now['median'])}, was {figure(usual)})"
    message += f", past its max_shift of {rule.factor.normalize():f}x" if rule.factor else ""
    message += f"; its unit is {unit}" if unit else ""
    remedy = (
        f"Ask {contract.owner} whether the unit changed. If the level is real, load or replay with `--accept-shift`."
    )
    return Finding(rule.check, name, contract.action_for(rule), message, remedy=remedy, position=rule.position)


def _changed_unit(now: Figures, usual: float, recent: Sequence[Figures]) -> bool:
    """Whether the batch is clear of the usual and the latest level, and looks like a recent batch in another unit.

    Any recent batch will do, since Saturday may look like last Saturday and unlike the days between. A new unit moves
    every value, so the tertiles must move too: a median that tips from one cluster to another leaves one behind.
    """
    grew = now["median"] > usual

    def moved(key: str, level: float, factor: Decimal) -> bool:
        return has_moved(now[key], level, factor) and (now[key] > level) == grew

    return all(moved("median", level, _CLEAR_FACTOR) for level in (usual, recent[0]["median"])) and any(
        moved("median", old["median"], _UNIT_FACTOR) and all(moved(k, old[k], _CLEAR_FACTOR) for k in ("low", "high"))
        for old in recent
    )


def _skipped(rule: Shift, count: int) -> Finding:
    if count < ENOUGH_VALUES:
        why, remedy = f"the batch has {plural(count, 'non-zero value')}, and a median needs {ENOUGH_VALUES}", None
    else:
        why = f"there is no earlier good batch with {ENOUGH_VALUES} non-zero values to compare with"
        remedy = "Each good batch that `preflight load` stores becomes history. For `check`, give `--baseline FILE`."
    message = f"max_shift of {rule.subject} did not run: {why}"
    return Finding(rule.check, rule.subject, "skipped", message, remedy=remedy, position=rule.position)


def _how_far(typical: float, usual: float) -> str:
    times = min(max(typical, usual) / min(typical, usual), 1e300)
    power = 10.0 ** round(math.log10(times))
    if power > 1 and 0.75 <= times / power <= 1.34:
        times = power
    words = figure(float(f"{times:.{2 if times >= 2 else 3}g}"))
    return f"about {words} times {'larger' if typical > usual else 'smaller'}"


def _median(values: Sequence[float]) -> float:
    ordered = sorted(values)
    return _midpoint(ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2])


def _midpoint(below: float, above: float) -> float:
    return below + (above - below) / 2  # their sum could overflow
