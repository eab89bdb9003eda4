"""The rules that a contract becomes. `preflight.sql.rules` says what each means in SQL."""

from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from preflight.parsing.problems import NOWHERE, Position
from preflight.schema.enforcement import Action
from preflight.schema.values import Tolerance, Value


@dataclass(frozen=True)
class Rule:
    """`check` and `subject` name it in reports. `columns` are those it reads, apart from any that its SQL names."""

    check: str
    subject: str | None
    columns: tuple[str, ...]
    tolerance: Tolerance = field(default=Tolerance(), kw_only=True)
    action: Action | None = field(default=None, kw_only=True)
    description: str | None = field(default=None, kw_only=True, compare=False)
    position: Position = field(default=NOWHERE, kw_only=True, compare=False)

    @property
    def label(self) -> str:
        return self.check if self.subject is None else f"{self.check}:{self.subject}"


class RowRule(Rule):
    """A rule that each row keeps or breaks."""


class BatchRule(Rule):
    """A rule on the batch as a whole."""


class Convertible(RowRule):
    """`type`: the value converts exactly. Every column has one."""


class AliasConflict(RowRule):
    """`alias_conflict`: a column and its aliases agree where several are filled."""


class Overlap(RowRule):
    """`overlap`: a deprecated column, `columns[0]`, agrees with its replacement, `columns[1]`."""


class Required(RowRule):
    pass


class Unique(RowRule):
    """`unique` or `primary_key`, on one column or several."""

    @property
    def is_key(self) -> bool:
        return self.check == "primary_key"


@dataclass(frozen=True)
class Conditional(RowRule):
    """`expect` or `empty_only_when`: the user's SQL condition."""

    sql: str


@dataclass(frozen=True)
class Allowed(RowRule):
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Bound(RowRule):
    """`min` or `max`."""

    value: Value
    exclusive: bool = False


@dataclass(frozen=True)
class Length(RowRule):
    """`min_length` or `max_length`, in characters. `of_type` marks the one that a `varchar(n)` implies."""

    length: int
    of_type: bool = False


@dataclass(frozen=True)
class Pattern(RowRule):
    pattern: str


@dataclass(frozen=True)
class References(RowRule):
    dataset: str  # `orders`, or `orders@1`
    other_columns: tuple[str, ...]


@dataclass(frozen=True)
class RowCount(BatchRule):
    min: int | None
    max: int | None


@dataclass(frozen=True)
class Freshness(BatchRule):
    max_age: timedelta


@dataclass(frozen=True)
class Shift(BatchRule):
    """`max_shift` with its factor, or, with none, the `shift` warning that a `unit` implies."""

    factor: Decimal | None


@dataclass(frozen=True)
class Reconcile(BatchRule):
    """`columns` are those of `by`, which both datasets have."""

    value: str
    dataset: str
    other: str
    within: Tolerance


@dataclass(frozen=True)
class Query(BatchRule):
    """An ODCS quality query: one number from the batch, held to (operator, operands) pairs."""

    sql: str
    comparisons: tuple[tuple[str, tuple[Decimal, ...]], ...]


@dataclass(frozen=True)
class Unenforced(BatchRule):
    """Something that a contract asks for and preflight cannot check. It is always reported as skipped."""

    reason: str
