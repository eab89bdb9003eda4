"""The few primitives that differ between engines. Conversions and rules are written once, on top of these."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal

from preflight.schema.types import ColumnType
from preflight.schema.values import Value, show_value
from preflight.sql.quoting import quote_text

SPACES = " \t\r\n\u00a0"
TIMESTAMP = ColumnType("timestamp")


class Dialect(ABC):
    """Arguments and results are SQL, except for regexes and types. No result depends on the session's time zone."""

    name: str
    type_names: Mapping[str, str]  # where the engine has another name for a family, `float32` or `float64`

    def type_name(self, column_type: ColumnType) -> str:
        """The type in which such a column is stored."""
        family, bits = column_type.family, column_type.stored_bits
        if family == "integer":
            return {16: "smallint", 32: "integer", 64: "bigint"}.get(bits, family)
        name = self.type_names.get(f"float{bits}" if family == "float" else family, family)
        return "{}({},{})".format(name, *column_type.stored_digits) if family == "numeric" else name

    def try_cast(self, sql: str, column_type: ColumnType) -> str:
        """For a number, or text that is known to be well spelled: null where it is out of range or no real day."""
        return f"try_cast({sql} as {self.type_name(column_type)})"

    @abstractmethod
    def matches(self, text: str, regex: str) -> str:
        """Whether the whole text matches."""

    def group(self, text: str, regex: str, number: int) -> str:
        """A group of the first match, which must exist."""
        return f"regexp_extract({text}, {self.text(regex)}, {number})"

    @abstractmethod
    def without(self, text: str, regex: str) -> str:
        """The text with every match removed."""

    @abstractmethod
    def trimmed(self, text: str) -> str:
        """The text without SPACES at its ends."""

    @abstractmethod
    def is_finite(self, sql: str) -> str: ...

    @abstractmethod
    def timestamp_from_iso(self, text: str) -> str:
        """Upper-case ISO 8601, with or without an offset, as a timestamp in UTC; null where it is no real day."""

    @abstractmethod
    def zoned(self, timestamp: str) -> str:
        """A timestamp in UTC as a timestamptz."""

    @abstractmethod
    def unzoned(self, timestamptz: str) -> str:
        """A timestamptz as a timestamp in UTC."""

    @abstractmethod
    def as_text(self, sql: str, found: ColumnType) -> str:
        """A typed value in its plain spelling, with every digit; null where it has none."""

    @abstractmethod
    def text_as_bytes(self, text: str) -> str: ...

    @abstractmethod
    def text_as_json(self, text: str) -> str:
        """Null where the text is not JSON."""

    @abstractmethod
    def is_false_or_fails(self, condition: str) -> str: ...

    def once(self, sql: str, use: Callable[[str], str]) -> str:
        """`use` of a value that it names several times, for an engine that would work it out each time."""
        return use(sql)

    def is_finite_moment(self, sql: str) -> str:
        return self.is_finite(sql)

    def exact_number(self, sql: str, found: ColumnType) -> str:
        """An integer or a numeric; null where the engine lets one be NaN."""
        return sql

    def is_blank(self, text: str) -> str:
        return f"{self.trimmed(text)} = ''"

    def text(self, text: str) -> str:
        return quote_text(text)

    def cast(self, sql: str, column_type: ColumnType) -> str:
        return f"cast({sql} as {self.type_name(column_type)})"

    def literal(self, value: Value, column_type: ColumnType) -> str:
        """A value that the type can hold exactly, or, for a float, the nearest one."""
        if isinstance(value, bool) or (isinstance(value, Decimal) and column_type.family == "integer"):
            return show_value(value)
        if column_type.family == "text":
            return self.text(str(value))
        if isinstance(value, datetime):
            timestamp = self.cast(self.text(str(value)), TIMESTAMP)
            return self.zoned(timestamp) if column_type.family == "timestamptz" else timestamp
        plain = value.isoformat() if isinstance(value, date | time) else show_value(value)
        return self.cast(self.text(plain), column_type)
