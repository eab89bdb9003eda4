"""Matches a batch's fields to the contract's columns, by name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.schema.columns import Alias, Column, name_key
from preflight.schema.paths import Path
from preflight.sources.parts import in_part
from preflight.sources.table import Field, Part, Unreadable
from preflight.text import listed


class Match(NamedTuple):
    """The field numbered `field` was read as `name`, which is the column's own name or path, or an alias."""

    field: int
    name: str
    top: int = -1  # for a path: the field that it goes into


class Absence(NamedTuple):
    """The objects at `place` lack `key`. They have the undeclared keys `others`; `rest` are the steps after the key."""

    place: str
    key: str
    others: Sequence[str]
    rest: Path = ()


class Spot(NamedTuple):
    """Where a row has the JSON of a column, a field or items: at `number` in the list `scope`, or in each of many."""

    scope: str
    is_many: bool
    number: int
    holder: int | None  # of a field: the number of its struct

    @property
    def values(self) -> str:
        """SQL for a list of them."""
        each = f"list_transform({self.scope}, lambda x: x[{self.number}])"
        return each if self.is_many else f"[{self.scope}[{self.number}]]"

    def greatest(self, use: Callable[[str], str]) -> str:
        """As `sql.convert.nested.inside` would find it."""
        parts = "_parts" if self.is_many else self.scope
        found = use(f"{parts}[{self.number}]")
        found = f"case when starts_with({parts}[{self.holder}], '{{') then {found} end" if self.holder else found
        return f"list_max(list_transform({self.scope}, lambda _parts: {found}))" if self.is_many else found


class Layout(NamedTuple):
    fields: Sequence[Field]
    matches: Mapping[str, Sequence[Match]]  # for each column that the batch has; its own name first
    missing: Sequence[Column]  # not those that may be absent
    extra: Sequence[int]
    expired: Mapping[int, tuple[Column, Alias]]  # the extra fields that bear an alias whose time has passed
    lacked_by: Mapping[str, Sequence[str]] = {}  # for a missing column that some parts have: the other parts
    absent: Mapping[str, Absence] = {}  # for a path or a field that is missing below the top
    derived: Sequence[Mapping[str, str]] = ()  # layers of SQL by name, which add the fields of nested values
    has_new_key: str = "false"  # a test that a row has a key inside a column which this layout does not know
    spots: Mapping[str, Spot] = {}
    structs: Mapping[int, Column] = {}  # for an extra field that is a key inside a column: the struct that has it

    @property
    def extra_columns(self) -> list[int]:
        """The extra fields that are not inside a column."""
        return [field for field in self.extra if field not in self.structs]

    def over(self, rows: str, *more: Mapping[str, str]) -> str:
        """A SELECT of the rows with every field, and with `more` layers."""
        for layer in filter(None, (*self.derived, *more)):
            rows = f"select *, {', '.join(f'{sql} as {name}' for name, sql in layer.items())} from ({rows})"
        return rows


def match_columns(
    contract: Contract, fields: Sequence[Field], today: date, are_apart: Callable[[int, int], bool] | None = None
) -> Layout:
    """`are_apart` says that no row fills both of two fields. Two such forms of a JSON key are one column.

    A path is matched to the field at its top.
    """
    names = {
        column.name: {
            name: str(column.path_of(name)[0])
            for name in (column.comes_as, *(alias.name for alias in column.aliases if not alias.has_expired(today)))
        }
        for column in contract.columns
    }
    found = _pair(list(dict.fromkeys(top for own in names.values() for top in own.values())), fields)
    matches = {
        column: [Match(found[top], n) for n, top in own.items() if top in found] for column, own in names.items()
    }
    extra = sorted(set(range(len(fields))) - set(found.values()))
    spelled = {name_key(match.name): (own, match) for own in matches.values() for match in own}
    for index in [index for index in extra if fields[index].kind == "json" and name_key(fields[index].name) in spelled]:
        own, first = spelled[name_key(fields[index].name)]
        if are_apart and all(are_apart(index, match.field) for match in own if match.name == first.name):
            own.append(Match(index, first.name))
            extra.remove(index)
    lapsed = {name_key(a.name): (c, a) for c in contract.columns for a in c.aliases if a.has_expired(today)}
    return Layout(
        fields,
        {column: matched for column, matched in matches.items() if matched},
        # Records with no keys at all say nothing about which columns the producer has.
        [c for c in contract.columns if fields and not matches[c.name] and not c.may_be_absent],
        extra,
        {index: lapsed[key] for index in extra if (key := name_key(fields[index].name)) in lapsed},
    )


def match_parts(
    contract: Contract,
    fields: Sequence[Field],
    parts: Sequence[Part],
    today: date,
    are_apart: Callable[[int, int], bool],
) -> Layout:
    """Each part is matched on its own, so a column that one part lacks is missing."""
    alike: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for part in parts:
        alike[part.fields].append(part.label)
    matches: dict[str, list[Match]] = defaultdict(list)
    lacked_by: dict[str, list[str]] = defaultdict(list)
    extra: set[int] = set()
    expired: dict[int, tuple[Column, Alias]] = {}
    for own, labels in alike.items():
        with in_part(labels[0]):
            found = _match_part(contract, fields, own, today, are_apart)
        for name, matched in found.matches.items():
            matches[name] += [match._replace(field=own[match.field]) for match in matched]
        for column in found.missing:
            lacked_by[column.name] += labels
        extra |= {own[index] for index in found.extra}
        expired |= {own[index]: alias for index, alias in found.expired.items()}
    for name, matched in matches.items():
        order = [contract.by_name[name].comes_as, *(alias.name for alias in contract.by_name[name].aliases)]
        matches[name] = sorted(dict.fromkeys(matched), key=lambda match: order.index(match.name))
    tops = {(match.field, contract.by_name[n].path_of(match.name)[0]) for n, own in matches.items() for match in own}
    uses = Counter([*extra, *(field for field, _ in tops)])
    if disputed := [fields[index].name for index, count in uses.items() if count > 1]:
        remedy = "Have the producer send the declared names in every part."
        raise Unreadable(f"{disputed[0]} stands for one column in one part and not in another", remedy, "ambiguous")
    missing = [column for column in contract.columns if column.name in lacked_by]
    partly = {name: labels for name, labels in lacked_by.items() if name in matches}
    return Layout(fields, dict(matches), missing, sorted(extra), expired, partly)


def _match_part(
    contract: Contract, fields: Sequence[Field], own: Sequence[int], today: date, are_apart: Callable[[int, int], bool]
) -> Layout:
    return match_columns(contract, [fields[n] for n in own], today, lambda a, b: are_apart(own[a], own[b]))


def _pair(names: Sequence[str], fields: Sequence[Field]) -> dict[str, int]:
    """The closer name wins: exact, then apart from case and padding, then apart from separators too."""
    found: dict[str, int] = {}
    for key in (str, lambda name: name.strip().casefold(), name_key):
        wanted, offered, taken = defaultdict(list), defaultdict(list), set(found.values())
        for name in names:
            if name not in found:
                wanted[key(name)].append(name)
        for index, field in enumerate(fields):
            if index not in taken:
                offered[key(field.name)].append(index)
        for form, indexes in offered.items():
            if not (candidates := wanted.get(form)):
                continue
            if len(indexes) > 1 or len(candidates) > 1:
                raise Unreadable(
                    f"{listed(fields[index].name for index in indexes)} could be read as {listed(candidates, 'or')}"
                    " in more than one way",
                    "Have the producer send the declared name, or list the right one in `aliases`.",
                    "ambiguous",
                    candidates[0],
                )
            found[candidates[0]] = indexes[0]
    return found
