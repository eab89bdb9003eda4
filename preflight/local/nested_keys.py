"""Finds the keys inside a batch's objects that are missing, and those that are new."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.local.matching import Absence, Layout, Match, Spot
from preflight.local.nested import as_json
from preflight.schema.columns import Column
from preflight.schema.paths import Path, parse_path, show_path, show_step
from preflight.sources.table import Field
from preflight.sql.convert.nested import undeclared
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.dialects.duckdb_json import extracted
from preflight.sql.session import Session

_HEAD = 2_000  # rows, which nearly always have every declared key
_MOST_EXTRA = 100  # keys of one struct that are named

Keys = Mapping[str, Sequence[str]]  # by the SQL for a row's list of values; left out where none is an object


class _Stop(NamedTuple):
    """The key at `path[depth]`, which the objects among `values` must have."""

    path: Path
    depth: int
    values: str

    @property
    def key(self) -> str:
        return str(self.path[self.depth])


def with_inner_keys(
    session: Session, contract: Contract, layout: Layout, rows: str, *, is_whole: bool, reads_all: bool
) -> Layout:
    """Adds the paths and fields that are missing, if `rows` are the whole batch, and a field for each new key.

    New keys are looked for in the first rows, unless it `reads_all`. The scan must then test `has_new_key`.
    """
    structs = [(c, spot) for name, spot in layout.spots.items() if (c := contract.described(name)).fields]
    routes = {c: [_stops(layout, m) for m in layout.matches.get(c.name, ())] for c in contract.columns if c.path}
    wanted: dict[str, set[str]] = defaultdict(set)
    for struct, spot in structs:
        wanted[spot.values] |= {str(field.key) for field in struct.fields if not field.may_be_absent}
    for stop in (stop for column, own in routes.items() if not column.may_be_absent for route in own for stop in route):
        wanted[stop.values].add(stop.key)
    seeks_extra = contract.enforcement.extra_columns != "ignore"
    whole = {spot.values for _, spot in structs if seeks_extra and reads_all}
    keys = _keys(session, layout.over(f"from ({rows}) limit {_HEAD}"), [v for v in wanted if v not in whole])
    keys |= _keys(session, layout.over(rows), [v for v in wanted if v in whole or wanted[v] - set(keys.get(v, ()))])

    absent = dict(_absent_paths(routes, keys, wanted))
    fields, holders, cells = list(layout.fields), {}, {}
    for struct, spot in ((struct, spot) for struct, spot in structs if spot.values in keys):
        declared = [str(field.key) for field in struct.fields]
        others = [key for key in keys[spot.values] if key not in declared]
        lacking = (field for field in struct.fields if field.key not in keys[spot.values] and not field.may_be_absent)
        absent |= {field.name: Absence(struct.name, str(field.key), others) for field in lacking}
        for step, sql in _extra_cells(spot, declared, others) if seeks_extra else ():
            holders[len(fields)], cells[f"c{len(fields)}"] = struct, sql
            fields.append(Field(struct.name + step, "json"))
    absent = absent if is_whole else {}
    unseen = [
        _has_other_key(c, spot, keys.get(spot.values, ())) for c, spot in structs if seeks_extra and not reads_all
    ]
    return layout._replace(
        fields=fields,
        extra=[*layout.extra, *holders],
        structs=holders,
        missing=list(dict.fromkeys([*layout.missing, *map(contract.described, absent)])),
        absent=absent,
        has_new_key=f"coalesce({', '.join(unseen)}) = 1" if unseen else "false",
        derived=[*layout.derived, cells],
    )


def _has_other_key(struct: Column, spot: Spot, seen: Sequence[str]) -> str:
    known = ", ".join(map(DUCKDB.text, dict.fromkeys([*(str(field.key) for field in struct.fields), *seen])))
    return spot.greatest(lambda json: f"case when not list_has_all([{known}], json_keys({json})) then 1 end")


def _stops(layout: Layout, match: Match) -> list[_Stop]:
    path = parse_path(match.name)
    depths = (depth for depth, step in enumerate(path) if depth and isinstance(step, str))
    return [_Stop(path, depth, extracted(as_json(layout, match.top), [path[1:depth]])) for depth in depths]


def _absent_paths(
    routes: Mapping[Column, Sequence[Sequence[_Stop]]], keys: Keys, declared: Mapping[str, set[str]]
) -> Iterator[tuple[str, Absence]]:
    for column, own in routes.items():
        stops = [next((s for s in route if s.key not in keys.get(s.values, [s.key])), None) for route in own]
        if stops and (stop := stops[0]) and all(stops) and not column.may_be_absent:
            others = [key for key in keys[stop.values] if key not in declared[stop.values]]
            yield (
                column.name,
                Absence(show_path(stop.path[: stop.depth]), stop.key, others, stop.path[stop.depth + 1 :]),
            )


def _extra_cells(spot: Spot, declared: Sequence[str], others: Sequence[str]) -> Iterator[tuple[str, str]]:
    """For each new key, SQL for one of a row's values under it. Past the limit, one field stands for the rest."""

    def filled(json: str) -> str:
        return f"nullif(nullif({DUCKDB.call('json_written', json)}, 'null'), '\"\"')"

    for key in others[:_MOST_EXTRA]:
        yield show_step(key), spot.greatest(lambda json, key=key: filled(f"{extracted(json, [(key,)])}[1]"))  # type: ignore[misc]
    if others[_MOST_EXTRA:]:
        yield ".*", spot.greatest(lambda json: undeclared(DUCKDB, json, [*declared, *others[:_MOST_EXTRA]], filled))


def _keys(session: Session, rows: str, places: Sequence[str]) -> dict[str, Sequence[str]]:
    """In one pass. The keys of a place are in the order of their names."""
    if not places:
        return {}
    lists = ", ".join(places)
    objects = f"from (select unnest(range({len(places)})) as place, unnest([{lists}]) as found from ({rows}))"
    values = f"(select place, unnest(found) as json {objects})"
    distinct = f"select distinct place, json_keys(json) as keys from {values} where starts_with(json, '{{')"
    found = session.rows(f"select place, list_distinct(flatten(list(keys))) from ({distinct}) group by place")
    return {places[number]: sorted(keys) for number, keys in found}
