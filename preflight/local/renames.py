"""Finds which new field a missing column became. Its name or its values must say so: its position alone does not."""

import re
from collections.abc import Callable

from preflight.contract.model import Contract
from preflight.local.matching import Absence, Layout
from preflight.rules.base import Cell, Context, RowRule
from preflight.schema.columns import Column, name_key
from preflight.sql.dialects.duckdb import DUCKDB

_MOST_PAIRS = 20_000
_ALIKE = 0.75
_OF_KEYS = {"id", "key", "no", "nr", "number", "uuid"}


def likely_renames(contract: Contract, layout: Layout, fits: Callable[[int, Column], bool | None]) -> dict[str, int]:
    """For each missing column, the extra field. `fits` says whether a field's values are `suitable`, if it can."""
    layout = layout._replace(
        missing=[c for c in layout.missing if not (c.path or c.within)], extra=layout.extra_columns
    )
    renames = {column.name: field for field, (column, _) in layout.expired.items() if column in layout.missing}
    former = {name_key(name): field for field in layout.extra for name in layout.fields[field].former_names}
    renames |= {column.name: former[key] for column in layout.missing if (key := name_key(column.name)) in former}
    if len(layout.missing) * len(layout.extra) > _MOST_PAIRS:
        return renames
    is_lone_pair = len(layout.missing) == len(layout.extra) == 1
    scored = []
    for column in layout.missing:
        place, old = _expected_place(contract, layout, column), _words(column.name)
        is_picky = column.type.family not in ("text", "json", "binary") or bool(_rules_on_text(contract, column))
        for field in layout.extra:
            name = layout.fields[field].name
            likeness, new = _likeness(column.name, name), _words(name)
            could_tell = (is_picky or (old & new) - _OF_KEYS) and bool(old & _OF_KEYS) == bool(new & _OF_KEYS)
            if likeness >= _ALIKE or (could_tell and (field == place or is_lone_pair)):
                suits = fits(field, column)
                if suits or (suits is None and likeness >= _ALIKE):
                    scored.append((-likeness - 0.35 * (field == place) - 0.3 * bool(suits), field, column.name))
                elif likeness >= _ALIKE and field == place:  # renamed and retyped at once
                    scored.append((0.0, field, column.name))
    for _, field, name in sorted(scored):
        if name not in renames and field not in renames.values():
            renames[name] = field
    return renames


def likely_key(absence: Absence, *, is_lone: bool) -> str | None:
    """The undeclared key that a missing one became. `is_lone` says that no other field is missing there."""
    best = max(absence.others[:1000], key=lambda other: _likeness(absence.key, other), default=None)
    return best if best and (_likeness(absence.key, best) >= _ALIKE or (is_lone and not absence.others[1:])) else None


def suitable(contract: Contract, column: Column, value: str) -> str:
    """SQL for whether a converted value could be the column's. Anything fits text, but for a pattern or a list."""
    row = Context(DUCKDB, contract, {column.name: Cell(value)}, str, "null")
    return " and ".join([f"{value} is not null", *(f"not ({r.fails(row)})" for r in _rules_on_text(contract, column))])


def _rules_on_text(contract: Contract, column: Column) -> list[RowRule]:
    rules = (rule for rule in contract.rules if rule.check in ("pattern", "allowed") and column.type.family == "text")
    return [rule for rule in rules if isinstance(rule, RowRule) and rule.columns == (column.name,)]


def _expected_place(contract: Contract, layout: Layout, missing: Column) -> int:
    """Where the column would stand, going by the nearest column before it that the batch has."""
    place = 0
    for column in contract.columns:
        if column is missing:
            break
        if matches := layout.matches.get(column.name):
            place = matches[0].field + 1
        elif not column.may_be_absent:
            place += 1
    return place


def _likeness(old: str, new: str) -> float:
    from difflib import SequenceMatcher

    shorter, longer = sorted((name_key(old)[:100], name_key(new)[:100]), key=len)
    fewer, more = sorted((_words(old), _words(new)), key=len)
    if (fewer and fewer <= more) or (len(shorter) >= 3 and longer.startswith(shorter)):
        return _ALIKE + (1 - _ALIKE) * len(shorter) / len(longer)
    letters = iter(longer)
    is_abbreviation = len(shorter) >= 3 and shorter[0] == longer[0] and all(letter in letters for letter in shorter)
    is_abbreviation = is_abbreviation and len(fewer) == len(more) and len(shorter) * 3 > len(longer)
    return max(SequenceMatcher(None, shorter, longer).ratio(), _ALIKE * is_abbreviation)


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[0-9]+", name)}
