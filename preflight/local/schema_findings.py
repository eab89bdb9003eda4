"""The findings on a batch's schema: columns that are missing, new, renamed or retyped."""

import json
import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.local.matching import Absence, Layout, Match
from preflight.local.renames import likely_key, likely_renames, suitable
from preflight.local.scan import Filled, Scan
from preflight.schema.columns import Column, name_key
from preflight.schema.paths import show_step
from preflight.sources.table import Part
from preflight.sql.session import Session
from preflight.text import listed, plural

_SAMPLE = 200


class Observed(NamedTuple):
    """A batch, for stage 0. `counts` has each `Filled` that any row passes. See `likely_renames` for `fits`."""

    layout: Layout
    counts: Mapping[Hashable, int]
    fits: Callable[[int, Column], bool | None]
    parts: Sequence[Part] = ()


def observed(session: Session, scan: Scan) -> Observed:
    return Observed(scan.layout, scan.bitmap.counts, partial(_fits, session, scan), scan.table.parts)


def schema_findings(contract: Contract, scan: Observed) -> Iterator[Finding]:
    layout = scan.layout
    renames = likely_renames(contract, layout, scan.fits) if layout.missing else {}
    for column in layout.missing:
        yield _missing(contract, scan, column, renames.get(column.name))
    for name, matches in layout.matches.items():
        for match in matches:
            yield from _naming(contract, scan, contract.by_name[name], match)
            yield from _retyped(contract, scan, contract.by_name[name], match)
    if contract.enforcement.extra_columns != "ignore":
        replaced = {field: name for name, field in renames.items()}
        yield from (_extra(contract, scan, field, replaced.get(field)) for field in layout.extra)


def _fits(session: Session, scan: Scan, field: int, column: Column) -> bool | None:
    projection = scan.projection
    sample = projection.over(f"from ({scan.table.rows or scan.table.numbered}) limit {_SAMPLE}")
    value = f"({projection.converted(field, column.type)})"
    filled, converted = session.rows(
        f"select count(case when not {projection.is_empty(field)} then 1 end),"
        f" count(case when {suitable(projection.contract, column, value)} then 1 end) from {sample}"
    )[0]
    if not filled or (not converted and column.type.family not in ("integer", "numeric", "float", "text")):
        return None  # a date in another format is still a date
    return bool(converted * 2 > filled)


def _where(scan: Observed, field: int) -> str:
    """The parts that have a field, unless all do."""
    labels = [part.label for part in scan.parts if field in part.fields]
    return f" in {listed(labels, most=3)}" if len(labels) < len(scan.parts) else ""


def _in_yaml(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][\w/]*", name) else json.dumps(name, ensure_ascii=False)


def _missing(contract: Contract, scan: Observed, column: Column, field: int | None) -> Finding:
    action = contract.missing_action(column)
    message = f"{column.name} is missing"
    message += f" from {listed(parts, most=3)}" if (parts := scan.layout.lacked_by.get(column.name)) else ""
    message += ", so it is read as empty" if action == "warn" else ""
    remedy = f"If it may be left out, add `may_be_absent: true` at {column.position}."
    if column.path or column.within:
        details, advice = _nested_hint(scan, column)
        message, remedy = message + details, advice or remedy
    elif field is not None and field in scan.layout.expired:
        alias = scan.layout.expired[field][1]
        message += f". The batch has {alias.name}, an alias that ended on {alias.until}"
        remedy = f"Have the producer send {column.name}, or move `until` at {column.position_of('aliases')}."
    elif field is not None:
        name = scan.layout.fields[field].name
        is_fact = name_key(column.name) in map(name_key, scan.layout.fields[field].former_names)
        message += (
            f". It was renamed to {name}" if is_fact else f". The batch has {name}, which looks like its new name"
        )
        key = f"{_in_yaml(name)} to the aliases" if column.aliases else f"`aliases: [{_in_yaml(name)}]`"
        remedy = f"{'Add' if is_fact else 'If so, add'} {key} at {column.position_of('aliases')}."
    return Finding("missing", column.name, action, message, remedy=remedy, position=column.position)


def _nested_hint(scan: Observed, column: Column) -> tuple[str, str | None]:
    """Where a path or a field stops, and what its new name may be."""
    layout, at = scan.layout, column.position
    tops = [layout.fields[field].name for field in layout.extra_columns]
    absence = layout.absent.get(column.name) or Absence("", str(column.path[0]), tops, column.path[1:])
    is_lone = bool(column.within) and sum(other.place == absence.place for other in layout.absent.values()) == 1
    where = f": no {f'object at {absence.place}' if absence.place else 'record'} has the key {absence.key}"
    if (key := likely_key(absence, is_lone=is_lone)) is None:
        return where + (f", only {listed(absence.others, most=5)}" if absence.others and column.within else ""), None
    name = f"{absence.place}{''.join(map(show_step, (key, *absence.rest)))}".removeprefix(".")
    remedy = f"rename the field at {at}" if column.within else f"add {_in_yaml(name)} to the `aliases` at {at}"
    return f"{where}. The batch has {name}, which looks like its new name", f"If so, {remedy}."


def _naming(contract: Contract, scan: Observed, column: Column, match: Match) -> Iterator[Finding]:
    came_as, action = scan.layout.fields[match.field].name, contract.enforcement.respelled_columns
    if match.name not in (came_as, show_step(came_as)[1:]) and action != "ignore":
        message = f"{match.name} came as {json.dumps(came_as, ensure_ascii=False)}"
        message += "" if action == "block" else ", and is read as the declared name"
        remedy = "Use one spelling in the batch and the contract, or set `respelled_columns: ignore`."
        yield Finding("respelled", column.name, action, message, remedy=remedy, position=column.position)
    is_sole_name = len(scan.layout.matches[column.name]) == 1
    if match.name != column.comes_as and (is_sole_name or Filled(match.field) in scan.counts):
        until = next(alias.until for alias in column.aliases if alias.name == match.name)
        message = f"{column.name} came under its alias {match.name}" + (f", which ends on {until}" if until else "")
        remedy = f"Settle on one name with {contract.owner}."
        yield Finding("alias", column.name, "warn", message, remedy=remedy, position=column.position_of("aliases"))


def _retyped(contract: Contract, scan: Observed, column: Column, match: Match) -> Iterator[Finding]:
    field, at = scan.layout.fields[match.field], column.position_of("type")
    if field.type is None or column.takes(field.type):
        return
    found = field.sql_type.lower() if field.type.family == "other" else field.type
    message = f"{column.name} is {found}{_where(scan, match.field)}, not {column.type}"
    if field.type.family != "null" and column.type.holds_all_of(field.type):
        yield Finding("type_changed", column.name, "warn", f"{message}; every such value fits", position=at)
    elif Filled(match.field) not in scan.counts:
        yield Finding("type_changed", column.name, "warn", f"{message}; it has no values", position=at)
    elif contract.enforcement.changed_types == "warn":
        yield Finding("type_changed", column.name, "warn", f"{message}; each value is converted", position=at)
    else:
        remedy = f"If that is meant, change the type at {at}. To convert value by value, use `changed_types: warn`."
        yield Finding("type_changed", column.name, "block", message, remedy=remedy, position=at)


def _extra(contract: Contract, scan: Observed, field: int, replaces: str | None) -> Finding:
    name, action = scan.layout.fields[field].name, contract.extra_action(scan.layout.structs.get(field))
    rows = scan.counts.get(Filled(field))
    message = f"{name or 'A column with no name'} is not in the contract" + (
        f", and is{where}" if (where := _where(scan, field)) else ""
    )
    message += f"; it probably replaces {replaces}" if replaces else ""
    if action == "quarantine":
        message += f"; {plural(rows, 'row has', 'rows have') if rows else 'no row has'} a value in it"
        action = action if rows else "warn"
    elif action == "evolve":
        message += "; the table gains it"
    remedy = None if replaces else f"To keep new columns, declare them in {contract.position.file}."
    return Finding("extra", name, action, message, rows, remedy, position=contract.position_of("columns"))
