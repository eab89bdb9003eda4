"""Guesses which new field a missing column became, from its name, its position and its type."""

import re
from collections.abc import Callable

from preflight.contract.model import Contract
from preflight.local.matching import Layout
from preflight.schema.columns import Column, name_key

_MOST_PAIRS = 20_000
_LIKELY = 0.6


def likely_renames(contract: Contract, layout: Layout, fits: Callable[[int, Column], bool | None]) -> dict[str, int]:
    """For each missing column, the extra field. `fits` says whether a field's values suit a column, if it can tell."""
    renames = {column.name: field for field, (column, _) in layout.expired.items() if column in layout.missing}
    if len(layout.missing) * len(layout.extra) > _MOST_PAIRS:
        return renames
    is_lone_pair = len(layout.missing) == len(layout.extra) == 1
    scored = []
    for column in layout.missing:
        place = _expected_place(contract, layout, column)
        for field in layout.extra:
            score = _likeness(column.name, layout.fields[field].name) + 0.35 * (field == place) + 0.3 * is_lone_pair
            fitting = 0.15 if column.type.family == "text" else 0.3  # anything fits text
            if score + fitting >= _LIKELY:
                score += {True: fitting, None: 0, False: -0.5}[fits(field, column)]
                scored.append((-score, field, column.name))
    for score, field, name in sorted(scored):
        if -score >= _LIKELY and name not in renames and field not in renames.values():
            renames[name] = field
    return renames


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
        return 0.7 + 0.3 * len(shorter) / len(longer)
    ratio = SequenceMatcher(None, shorter, longer).ratio()
    return ratio if ratio >= 0.6 else ratio / 2


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[0-9]+", name)}
