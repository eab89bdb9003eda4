"""Where the marks of a chart go. The templates draw them as SVG."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from preflight.rules.baselines import figure

WIDTH, HEIGHT = 520, 190
LEFT, RIGHT, TOP, BOTTOM = 58, WIDTH - 8, 12, HEIGHT - 26
_WIDEST_BAR = 34
_LOG_FROM = 20  # times between the least and the most, past which a plain axis would flatten the lower values


class Tick(NamedTuple):
    y: float
    label: str


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    kind: str
    title: str


class Dot(NamedTuple):
    x: float
    y: float
    flagged: bool
    title: str


class Chart(NamedTuple):
    title: str
    note: str
    ticks: Sequence[Tick]
    ends: tuple[str, str]  # the names of the first and the last batch
    bars: Sequence[Bar] = ()
    dots: Sequence[Dot] = ()


def rows_chart(batches: Sequence[tuple[str, int, int]]) -> Chart:
    """Each batch is its name, its accepted rows and its held rows, oldest first."""
    y, ticks = _plain_axis(max(4, *(accepted + held for _, accepted, held in batches)), whole=True)
    width = min(_WIDEST_BAR, 0.72 * (RIGHT - LEFT) / len(batches))
    bars = []
    for index, (name, accepted, held) in enumerate(batches):
        x, base = _x(index, len(batches)) - width / 2, float(BOTTOM)
        for kind, rows in (("accepted", accepted), ("held", held)):
            if rows:
                height = max(2, BOTTOM - y(rows))  # one held row in a million must still show
                base -= height
                bars.append(Bar(x, base, width, height, kind, f"{name}: {accepted:,} accepted, {held:,} held"))
    return Chart("Rows in each batch", "", ticks, (batches[0][0], batches[-1][0]), bars=bars)


def median_chart(column: str, unit: str | None, batches: Sequence[tuple[str, float, bool]]) -> Chart:
    """Each batch is its name, its median, which is above zero, and whether it was flagged as a shift."""
    least, most = min(median for _, median, _ in batches), max(median for _, median, _ in batches)
    is_log = most > _LOG_FROM * least
    y, ticks = _log_axis(least, most) if is_log else _plain_axis(most)
    dots = [
        Dot(_x(index, len(batches)), y(median), flagged, f"{name}: {figure(median)} {unit or ''}".strip())
        for index, (name, median, flagged) in enumerate(batches)
    ]
    note = ", ".join(filter(None, [unit, "log scale" if is_log else None]))
    return Chart(f"Median of {column}", note, ticks, (batches[0][0], batches[-1][0]), dots=dots)


def _x(index: int, count: int) -> float:
    return LEFT + (RIGHT - LEFT) * (index + 0.5) / count


def _y(share: float) -> float:
    return BOTTOM - (BOTTOM - TOP) * share


def _plain_axis(most: float, whole: bool = False) -> tuple[Callable[[float], float], list[Tick]]:
    power = 10.0 ** max(-300, math.floor(math.log10(most) - math.log10(4)))
    step = next(size * power for size in (1, 2, 5 if whole else 2.5, 5, 10, 20) if size * power >= most / 4)
    steps = math.ceil(most / step)
    return lambda value: _y(value / step / steps), [Tick(_y(n / steps), _short(n * step)) for n in range(steps + 1)]


def _log_axis(least: float, most: float) -> tuple[Callable[[float], float], list[Tick]]:
    low, high = math.floor(math.log10(least)), math.ceil(math.log10(most))
    powers = range(low, high + 1, math.ceil((high - low) / 5))
    ticks = [Tick(_y((power - low) / (high - low)), _short(float(f"1e{power}"))) for power in powers]
    return lambda value: _y((math.log10(value) - low) / (high - low)), ticks


def _short(value: float) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size <= value < 1000 * size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"
