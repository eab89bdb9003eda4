"""Dates, timestamps and times from text. A declared format is rewritten as ISO 8601, so engines cannot differ."""

from collections.abc import Sequence

from preflight.schema.date_formats import DIRECTIVES, EPOCHS, MONTHS, regex_of, tokens
from preflight.schema.types import TEXT, TIMESTAMP, ColumnType
from preflight.sql.convert.numbers import number_from_text
from preflight.sql.dialects.base import Dialect

DATE = "(?:[1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])-[0-9]{2}-[0-9]{2}"
TIME = r"(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,6}0*)?)?"
TOO_FINE = "[.,][0-9]{7}"
OFFSET = "Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?"
TIMESTAMP_TEXT = f"{DATE}(?:[ T]{TIME}(?: ?(?:{OFFSET}))?)?"

_INT32, _TIME = ColumnType("integer", 32), ColumnType("time")
_YEARS_1_TO_9999 = "between -62135596800000000 and 253402300799999999"  # in microseconds


def temporal_from_text(dialect: Dialect, text: str, wanted: ColumnType, formats: Sequence[str]) -> str:
    """The first format that fits is read, and then the plain one, unless a format would read that otherwise."""
    patterns = [each for each in formats if each not in EPOCHS]
    branches = [
        (dialect.matches(f"lower({text})", regex_of(f)), _Parts(dialect, text, f).timestamp()) for f in patterns
    ]
    if not any(pattern.startswith("%Y-%d") for pattern in formats):
        iso = f"replace(replace({dialect.without(f'upper({text})', ' ?UTC')}, ' +', '+'), ' -', '-')"
        branches.append((dialect.matches(f"upper({text})", TIMESTAMP_TEXT), f"replace({iso}, ' Z', 'Z')"))
    readings = [f"case when {fits} then {dialect.timestamp_from_iso(iso)} end" for fits, iso in branches]
    for place, name in enumerate(formats):
        readings[place:place] = [_from_epoch(dialect, text, EPOCHS[name])] if name in EPOCHS else []
    return temporal_from_timestamp(dialect, f"coalesce({', '.join(readings)})" if formats else readings[0], wanted)


def _from_epoch(dialect: Dialect, text: str, scale: int) -> str:
    number = number_from_text(dialect, text, ColumnType("numeric", precision=19, scale=scale), None)
    whole = dialect.try_cast(f"{number} * {10**scale}", ColumnType("integer"))
    return dialect.let(whole, lambda x: f"case when {x} {_YEARS_1_TO_9999} then {dialect.call('from_epoch_us', x)} end")


def temporal_from_timestamp(dialect: Dialect, timestamp: str, wanted: ColumnType) -> str:
    if wanted.family == "date":
        return dialect.once(timestamp, lambda x: _day_if_midnight(dialect, x, wanted))
    return dialect.zoned(timestamp) if wanted.family == "timestamptz" else timestamp


def _day_if_midnight(dialect: Dialect, timestamp: str, wanted: ColumnType) -> str:
    day = dialect.cast(timestamp, wanted)
    return f"case when {dialect.cast(day, TIMESTAMP)} = {timestamp} then {day} end"


def truncated(dialect: Dialect, text: str) -> str:
    """The text less any digits past the microsecond."""
    kept, rest = dialect.group(text, "^(.*[.,][0-9]{6})[0-9]", 1), dialect.group(text, "[.,][0-9]{7,}(.*)$", 1)
    return f"(case when {dialect.search(text, TOO_FINE)} then {kept} || {rest} else {text} end)"


def time_from_text(dialect: Dialect, text: str, formats: Sequence[str]) -> str:
    branches = [(dialect.matches(f"lower({text})", regex_of(f)), _Parts(dialect, text, f).time()) for f in formats]
    branches.append((dialect.matches(text, TIME), text))
    return f"case {' '.join(f'when {fits} then {dialect.try_cast(iso, _TIME)}' for fits, iso in branches)} end"


class _Parts:
    """The fields of text that is known to match a format."""

    def __init__(self, dialect: Dialect, text: str, pattern: str) -> None:
        self.dialect = dialect
        directives = [token for token in tokens(pattern) if token in DIRECTIVES]
        regex = f"^{regex_of(pattern)}$"
        self.found = {d: dialect.group(f"lower({text})", regex, n) for n, d in enumerate(directives, 1)}

    def timestamp(self) -> str:
        year = self.found.get("%Y") or "case when {0} < '69' then '20' else '19' end || {0}".format(self.found["%y"])
        day = f"nullif({year}, '0000') || '-' || {self._month()} || '-' || {self._two_digits('%d', '01')}"
        offset = f" || upper({self.found['%z']})" if "%z" in self.found else ""
        has_time = self.found.keys() & {"%H", "%I", "%M", "%S", "%f", "%z"}
        return f"({day} || ' ' || {self.time()}{offset})" if has_time else f"({day})"

    def time(self) -> str:
        fraction = f" || '.' || {self.found['%f']}" if "%f" in self.found else ""
        return f"{self._hour()} || ':' || {self._two_digits('%M')} || ':' || {self._two_digits('%S')}{fraction}"

    def _month(self) -> str:
        if not (name := self.found.get("%b") or self.found.get("%B")):
            return self._two_digits("%m")
        numbers = " ".join(f"when '{month[:3]}' then '{number:02}'" for number, month in enumerate(MONTHS, 1))
        return f"case substr({name}, 1, 3) {numbers} end"

    def _hour(self) -> str:
        if "%I" not in self.found:
            return self._two_digits("%H")
        afternoon = f"case when {self.found['%p']} = 'pm' then 12 else 0 end"
        hour = f"mod({self.dialect.cast(self.found['%I'], _INT32)}, 12) + {afternoon}"
        return f"lpad({self.dialect.cast(hour, TEXT)}, 2, '0')"

    def _two_digits(self, directive: str, default: str = "00") -> str:
        return f"lpad({self.found[directive]}, 2, '0')" if directive in self.found else f"'{default}'"
