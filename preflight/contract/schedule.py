"""`delivery`: when a dataset's deliveries are due, and which period each is for."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from preflight.contract.placeholders import Period, start_of_any
from preflight.schema.values import parse_span

_LONGEST_LAG = timedelta(days=3660)
DAY = Period("day", "day")  # what `except` lists, where a contract has no period


class Due(NamedTuple):
    at: datetime  # in UTC
    period: str  # in ISO form
    is_excepted: bool


class DeliveryOptions(NamedTuple):
    ready: str | None = None  # the file whose presence says that a folder is whole
    due: str | None = None  # a cron expression
    timezone: str = "UTC"
    lag: timedelta = timedelta(0)
    except_: tuple[str, ...] = ()  # periods in ISO form; each covers the shorter ones within it

    @property
    def zone(self) -> tzinfo:
        from zoneinfo import ZoneInfo

        return ZoneInfo(self.timezone)

    def due_by(self, now: datetime, period: Period | None) -> Iterator[Due]:
        """Every due time up to and including `now`, latest first."""
        from cronsim import CronSim

        if self.due is None:
            return
        # Start past any change of the clocks, where the order of local times is not that of real ones.
        start = (now + timedelta(hours=3)).astimezone(self.zone)
        for local in CronSim(self.due, start, reverse=True):
            if (at := local.astimezone(UTC)) <= now:
                text = (period or DAY).text(self._less_lag(local, period or DAY))
                yield Due(at, text, text.startswith(self.except_))

    def _less_lag(self, local: datetime, period: Period) -> datetime:
        """Days go by the calendar. Hourly periods go by real hours, so that none is due that the clocks skipped."""
        if period.type.family == "date":
            return local - self.lag
        days = timedelta(days=self.lag.days)
        earlier = local - days if days else local  # Arithmetic forgets which of a repeated hour it is.
        return (earlier.astimezone(UTC) - (self.lag - days)).astimezone(self.zone)


def parse_cron(text: str) -> str:
    from cronsim import CronSim, CronSimError

    fields, example = text.split(), 'Write minute, hour, day, month and weekday, as in "0 6 * * 1-5".'
    if len(fields) != 5:
        raise ValueError(f"{text} is not a cron expression of five fields. {example}")
    try:
        next(CronSim(text, datetime(2026, 1, 1)))
    except (CronSimError, ValueError) as error:
        raise ValueError(f"{text} is not a cron expression: {str(error).lower()}. {example}") from None
    except StopIteration:
        raise ValueError(f"{text} never comes. {example}") from None
    return " ".join(fields)


def parse_timezone(text: str) -> str:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(text.strip()).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{text} is not a time zone. Write its IANA name, such as Europe/Berlin.") from None


def parse_lag(text: str) -> timedelta:
    lag = timedelta(0) if text.strip() == "0" else parse_span(text)
    if lag > _LONGEST_LAG or lag.microseconds:
        raise ValueError(f"{text} is not a lag in whole seconds, of up to ten years. Write it like 1d.")
    return lag


def parse_exception(text: str) -> str:
    iso = text.strip().replace(" ", "T")
    if start_of_any(iso):
        return iso
    raise ValueError(f"{text} is not a period. Write it like 2026-12-25, 2026-12 or 2026-12-25T06.")
