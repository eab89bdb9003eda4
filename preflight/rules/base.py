"""The kinds of rule. An executor knows these, and no rule by name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, NamedTuple, Self

from preflight.parsing.problems import NOWHERE, Position
from preflight.rules.baselines import Drift
from preflight.rules.comparison import Names, Setting, written
from preflight.rules.syntax import Form, Syntax
from preflight.schema.columns import Column, Schema
from preflight.schema.enforcement import Action
from preflight.schema.paths import Path
from preflight.schema.types import ColumnType
from preflight.schema.values import Tolerance, show_value
from preflight.sql.convert import Converted
from preflight.sql.dialects.base import Dialect
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.sandbox import expression_of

RULE_CLASSES: list[type["Rule"]] = []


class Cell(NamedTuple):
    """One declared column of a row, as SQL. `value` is null where it is empty or bad; `bad` is never null.

    `names` are the column's readings under its own name and its aliases, as far as the batch has them.
    """

    value: str
    bad: str = "false"
    names: Sequence[Converted] = ()


@dataclass(frozen=True)
class Context:
    """What a rule's SQL is written against. `now` is the clock, as a timestamp in UTC."""

    dialect: Dialect
    schema: Schema
    cells: Mapping[str, Cell]
    param: Callable[[str], str]
    now: str
    period_start: str | None = None
    # For each field that the executor has taken out of its column already: what stands in for `inside`.
    fields: Mapping[str, Callable[[Callable[[str], str]], str]] = field(default_factory=dict)
    batch: str = ""  # what goes in `over (…)` for the rows of one batch

    def value(self, column: str) -> str:
        return self.cells[column].value

    def type(self, column: str) -> ColumnType:
        return self.schema.by_name[column].type

    def expression(self, sql: str, *, total: bool = False, if_unreadable: str | None = None) -> str:
        """A contract's own SQL in the dialect. Raises ValueError where it cannot be translated."""
        expression = expression_of(sql, self.schema, total=total)
        if self.dialect is DUCKDB:
            return expression.sql(self.schema, self.value, self.param, self.now)
        from preflight.sql.expressions.translate import translate

        return translate(expression, self.schema, self.dialect, self.value, self.param, self.now, if_unreadable)


@dataclass(frozen=True)
class Rule(ABC):
    """`check` and `subject` name it in reports. `columns` are those it reads, apart from any that its SQL names."""

    subject: str | None
    columns: tuple[str, ...]
    tolerance: Tolerance = field(default=Tolerance(), kw_only=True)
    action: Action | None = field(default=None, kw_only=True)
    description: str | None = field(default=None, kw_only=True, compare=False)
    position: Position = field(default=NOWHERE, kw_only=True, compare=False)

    name: ClassVar[str]  # a class that has one is in the registry
    syntax: ClassVar[Syntax | None] = None  # None where a column implies the rule, or only ODCS can write it
    is_named: ClassVar[bool] = False  # whether its subject is a name of its own, and not a column
    needs_value: ClassVar[bool] = False  # whether an empty value can break it
    goes_stale: ClassVar[bool] = False  # whether a batch that kept it comes to break it, as time passes

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            RULE_CLASSES.append(cls)

    @classmethod
    def parse(cls, form: Form) -> Self | None:
        """None where it is switched off or has an error. A class with a `syntax` overrides this."""
        raise TypeError(f"{cls.name} is not written in YAML")

    @classmethod
    def implied_by(cls, column: Column, declared: Collection[str]) -> Self | None:
        return None

    @abstractmethod
    def to_yaml(self) -> dict[str, Any]:
        """Its own keys, as in the long form."""

    @abstractmethod
    def describe(self, schema: Schema) -> str:
        """What it asks for, in a few words: `at most 500 USD`."""

    @abstractmethod
    def settings(self, names: Names) -> dict[str, Setting]:
        """What `diff` compares, apart from the columns, the tolerance and the action."""

    def validate(self, schema: Schema, rules: Sequence["Rule"]) -> None:  # noqa: B027
        """Raise ValueError, with the remedy, if it does not fit the columns or the other `rules`."""

    @property
    def check(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        return self.check if self.subject is None else f"{self.check}:{self.subject}"

    @property
    def title(self) -> str:
        """How a message calls it."""
        return str(self.subject) if self.is_named else " of ".join(filter(None, (self.check, self.subject)))

    @property
    def is_implied(self) -> bool:
        return False

    @property
    def unwrapped(self) -> "Rule":
        """The rule as it was written, which for one on a field is not the rule that runs."""
        return self

    @property
    def own_sql(self) -> str:
        """The contract's SQL that it runs on this dataset's rows, if any."""
        return ""

    def reads(self, schema: Schema) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.columns, *self.names_in_sql(schema, "column"))))

    def names_in_sql(self, schema: Schema, kind: str) -> tuple[str, ...]:
        total = isinstance(self, BatchRule)
        return expression_of(self.own_sql, schema, total=total).names(kind) if self.own_sql else ()

    def varies_by_run(self, schema: Schema) -> bool:
        """Whether it reads a parameter or the clock."""
        return self.goes_stale or bool(self.names_in_sql(schema, "param") or self.names_in_sql(schema, "clock"))

    def terms(self, names: Names) -> dict[str, Setting]:
        columns = Setting(frozenset(map(names.column, self.columns)), written(self.columns))
        return self.settings(names) | {"columns": columns}


class RowRule(Rule):
    """A rule that each row keeps or breaks."""

    needs_its_columns: ClassVar[bool] = False  # whether it applies only to a batch that has all of its columns

    @abstractmethod
    def fails(self, row: Context) -> str:
        """True for a row that breaks the rule by itself, and otherwise false or null."""

    @abstractmethod
    def explain(self, schema: Schema, count: int) -> str:
        """What is wrong, to follow "3 rows": `are above 500`."""

    def unsure_fields(self, schema: Schema) -> tuple[Path, ...]:
        """The undeclared fields that it reads. It is skipped if no row has one of them, and no row breaks it."""
        return ()

    def remedy(self, schema: Schema, examples: Sequence[str]) -> str:
        return f"Have them fixed; or, if they are right, change the rule at {self.position}."


class UniqueRule(RowRule):
    """No two rows have the same values in `columns`. Every row of a repeated value breaks it."""


@dataclass(frozen=True)
class LinkRule(Rule):
    """A rule that looks in another dataset: `orders`, or `orders@1`. `other_columns` are matched with `columns`."""

    dataset: str
    other_columns: tuple[str, ...]

    @property
    def dbt_model(self) -> str | None:
        """The dbt model that it looks in, where that has no contract."""
        return self.dataset.removeprefix("model:") if self.dataset.startswith("model:") else None

    @property
    def other_sql(self) -> str:
        return ""

    def reads_other(self, other: Schema) -> tuple[str, ...]:
        named = expression_of(self.other_sql, other, total=True).names("column") if self.other_sql else ()
        return tuple(dict.fromkeys((*self.other_columns, *named)))


class LookupRule(LinkRule, RowRule):
    """The values in `columns` are found in the other dataset."""


class BatchRule(Rule):
    """A rule on the batch as a whole."""


class Median(NamedTuple):
    """The exact median of an expression's values that are not null, where there are at least `least` of them."""

    of: str
    least: int


class MetricRule(BatchRule):
    """A rule on aggregates of the batch. Its `drift`, if any, compares the metric `value` with earlier batches."""

    @abstractmethod
    def metrics(self, batch: Context) -> Mapping[str, str] | Median:
        """SQL aggregates, by name. A Median is the metric `value`."""

    @abstractmethod
    def fails(self, metrics: Mapping[str, str], batch: Context) -> str:
        """A condition on the metrics; null where the rule cannot run."""

    def warns(self, metrics: Mapping[str, str], batch: Context) -> str | None:
        """A condition under which a batch that keeps the rule still gets a warning."""
        return None

    def explain(self, schema: Schema, metrics: Mapping[str, Any], as_of: datetime, *, fails: bool) -> tuple[str, str]:
        """The message and the remedy for a batch that `fails`, or else `warns`."""
        value = metrics["value"]
        shown = f"{value:.12g}" if isinstance(value, float) else show_value(value)
        remedy = f"Ask what changed; or, if the batch is right, change the rule at {self.position}."
        return f"{self.title} is {shown}, which breaks: {self.describe(schema)}", remedy

    def found(self, metrics: Mapping[str, str], batch: Context) -> str:
        """SQL for the text that says what was measured, where no Python runs."""
        return f"'it is ' || cast({metrics['value']} as {batch.dialect.varchar})"

    def for_part_of_a_batch(self, schema: Schema) -> "MetricRule":
        """What can be asked of a batch that is still growing. It is the rule itself where nothing has to wait."""
        return self

    @property
    def has_limits(self) -> bool:
        """Whether it can be broken with no earlier batch to compare with."""
        return True

    @property
    def why_skipped(self) -> str | None:
        """Why `fails` may be null; None if it never is."""
        return None

    @property
    def drift(self) -> Drift | None:
        return None

    @property
    def profile_key(self) -> str:
        """Its name in a batch's stored profile."""
        return self.label


def is_filled(values: Sequence[str]) -> str:
    """Only a whole key is compared with other rows, or looked up in another dataset."""
    return f"({' and '.join(f'{value} is not null' for value in values)})"


def is_repeated(values: Sequence[str], within: Sequence[str] = ()) -> str:
    return f"({is_filled(values)} and count(*) over (partition by {', '.join([*within, *values])}) > 1)"


def is_tied(key: Sequence[str], values: Sequence[str], within: Sequence[str] = ()) -> str:
    """Whether another row has the same key and other `values`."""
    same_key = ", ".join([*within, *key])
    counts = (f"count(*) over (partition by {columns})" for columns in (same_key, ", ".join([same_key, *values])))
    return f"({is_filled(key)} and {' > '.join(counts)})"
