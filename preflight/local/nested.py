"""Takes a batch's nested values out of their JSON, parsing each column once for all the rules on it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from preflight.contract.model import Contract
from preflight.local.matching import Layout, Match, Spot
from preflight.schema.columns import Column
from preflight.schema.paths import Path, parse_path, show_path
from preflight.schema.types import TEXT, ColumnType
from preflight.sources.json.lines import BLOCKED, cell_at
from preflight.sources.table import Field
from preflight.sql.convert import from_text
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.dialects.duckdb_json import exact, extracted


def with_paths(contract: Contract, layout: Layout, at_hand: Mapping[Path, str]) -> Layout:
    """`layout` matches each path to the field at its top. The result matches it to a field of its own.

    `at_hand` are the values that the reader has taken out already.
    """
    fields, matches = list(layout.fields), dict(layout.matches)
    wanted: dict[int, list[Path]] = defaultdict(list)
    cells = {}
    for column in (column for column in contract.columns if column.path and column.name in matches):
        own = []
        for match in matches[column.name]:
            steps = parse_path(match.name)[1:]
            path = (fields[match.field].name, *steps)
            own.append(Match(len(fields), match.name, match.field) if steps else match)
            if steps and path in at_hand:
                cells[f"c{len(fields)}"] = at_hand[path]
            elif steps:
                wanted[match.field].append(steps)
                found = f"found{match.field}[{len(wanted[match.field])}]"
                cells[f"c{len(fields)}"] = cell_at(f"json{match.field}", steps, found)
            fields += [Field(show_path(path), "json")] if steps else []
        matches[column.name] = own
    layers = [
        {f"text{n}": as_json(layout, n) for n in wanted},
        {f"json{n}": exact(f"text{n}") for n in wanted},
        {f"found{n}": extracted(f"json{n}", own) for n, own in wanted.items()},
        cells,
    ]
    return layout._replace(fields=fields, matches=matches, derived=layers)


def with_spots(contract: Contract, layout: Layout) -> Layout:
    """Adds the values of each column that has fields or items."""
    layers: dict[int, dict[str, str]] = defaultdict(dict)
    spots: dict[str, Spot] = {}

    def add_scope(top: Column, values: str, depth: int) -> None:
        """A scope is a column or an array's items, with all that they hold short of a further array's items."""
        name, parts = f"scope{len(spots)}", list(_scope(top))
        found = extracted("x" if top.within else values, [p.within[len(top.within) or 1 :] for p in parts])
        layers[depth][name] = f"list_transform({values}, lambda x: {found})" if top.within else found
        numbers = {part.name: number for number, part in enumerate(parts, 1)}
        spots.update(
            {p.name: Spot(name, bool(top.within), numbers[p.name], numbers.get(p.holder or "")) for p in parts}
        )
        for part in parts:
            if part.items:
                items = f"flatten(list_transform({spots[part.name].values}, lambda x: json_extract(x, '$[*]')))"
                add_scope(part.items, items, depth + 1)

    for number, column in enumerate(contract.columns):
        if (column.fields or column.items) and column.name in layout.matches:
            texts = (as_json(layout, match.field, opens_strings=True) for match in layout.matches[column.name])
            layers[0][f"whole{number}"] = f"coalesce({', '.join(texts)})"
            layers[1][f"exact{number}"] = exact(f"whole{number}")
            add_scope(column, f"exact{number}", 2)
    return layout._replace(spots=spots, derived=[*layout.derived, *(layers[depth] for depth in sorted(layers))])


def as_json(layout: Layout, field: int, *, opens_strings: bool = False) -> str:
    """A field as JSON text. Text that is not JSON becomes a string."""
    raw, found = f"c{field}", layout.fields[field].type or TEXT
    if layout.fields[field].kind == "json":
        opened = DUCKDB.text_as_json(f"json_extract_string({raw}, '$')")
        whens = (
            f"""when starts_with({raw}, '"') then cast({opened} as varchar) when not starts_with({raw}, '{BLOCKED}')"""
        )
        return f"case {whens} then {raw} end" if opens_strings else raw
    text = f"cast({raw} as varchar)"
    if found.family != "text":
        return text if found.family == "json" else f"cast(to_json({raw}) as varchar)"
    parsed = f"coalesce({from_text(DUCKDB, text, ColumnType('json'))}, to_json({text}))"
    return f"case when not {DUCKDB.is_blank(text)} then cast({parsed} as varchar) end"


def _scope(top: Column) -> Iterator[Column]:
    yield top
    for field in top.fields:
        yield from _scope(field)
