"""How a rule is written in YAML."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from preflight.parsing.fields import Fields
from preflight.schema.columns import Column
from preflight.schema.types import FAMILIES

T = TypeVar("T")


class Key(NamedTuple):
    """One of a rule's own keys. One with an `example` must be given."""

    json_schema: str | Mapping[str, Any]  # or the name of one of the definitions in contract/schema.json
    example: str | None = None


class Syntax(NamedTuple):
    """A rule stands on a column, once at the top of a contract, or in a list there.

    Outside a list, a rule with the key `value` also has a short form: `min: 1` for `min: {value: 1}`.
    """

    key: str
    place: Literal["column", "top", "list"]
    about: str
    keys: Mapping[str, Key]
    families: tuple[str, ...] = FAMILIES  # of the columns that it may stand on
    one_of: tuple[str, ...] = ()  # keys of which at least one must be given

    @property
    def has_short_form(self) -> bool:
        return self.place != "list" and "value" in self.keys


@dataclass(frozen=True)
class Form:
    """One rule as it was written. `options` are the keys that all rules share, as arguments for its class."""

    fields: Fields
    value_key: str  # in the short form, the rule's own key
    options: Mapping[str, Any]
    on: Column | None = None

    @property
    def column(self) -> Column:
        assert self.on is not None
        return self.on

    @property
    def named(self) -> tuple[str, tuple[str, ...]]:
        """The subject and the columns of a rule on a column."""
        return self.column.name, (self.column.name,)

    def value(self, parse: Callable[[str], T]) -> T | None:
        return self.fields.value(self.value_key, parse)
