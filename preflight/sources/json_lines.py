"""JSON Lines in which every line has the same keys and no nesting: DuckDB checks and cuts each line as text."""

import json
import re
from functools import partial

from preflight.sources.encoding import head_of, is_sound
from preflight.sources.json_records import read_records
from preflight.sources.json_values import DECODER, SCALAR, Members
from preflight.sources.reading import Reading
from preflight.sources.scans import has_only_short_lines, raw_table, text_scan, when_the_file_fails
from preflight.sources.splitting import Splitter
from preflight.sources.table import Field, RawTable
from preflight.sql.quoting import quote_text

_MOST_KEYS = 150  # past this, the pattern for a line outgrows the memory in which DuckDB matches it quickly
_WORTH_PLANNING = 2**18  # a smaller file is read before DuckDB has compiled that pattern


def read_json(reading: Reading) -> RawTable:
    table = _read_uniform(reading) if reading.size > _WORTH_PLANNING and has_only_short_lines(reading) else None
    return table or read_records(reading)


def _read_uniform(reading: Reading) -> RawTable | None:
    lines = head_of(reading.path).split("\n")[:-1][:200]
    names = _keys_of(lines[0]) if lines else []
    if not 0 < len(names) <= _MOST_KEYS:
        return None
    keys = [json.dumps(name, ensure_ascii=name not in lines[0]) for name in names]
    colon = ": " if lines[0].startswith("{" + keys[0] + ": ") else ":"
    comma = ", " if f", {keys[-1]}{colon}" in lines[0] else ","
    pattern = r"\{" + comma.join(f"{_escaped(key)}{colon}(?:{SCALAR})" for key in keys) + r"\}"
    cut, is_uniform = comma + '"', re.compile(pattern + "\r?").fullmatch
    if not all(is_uniform(line) and line.count(cut) == len(keys) - 1 for line in lines):
        return None
    # Each part is a key, less its first quote, and a value. A string that holds the cut gives a part too many.
    values = [f"substr(parts[{n}], {len(key) + len(colon) + 2 * (n == 1)})" for n, key in enumerate(keys, 1)]
    values[-1] = f"left({values[-1]}, -1)"
    cells = ", ".join(f"nullif({value}, 'null') as c{position}" for position, value in enumerate(values))
    scan = text_scan(reading, ["line"], "\x1f", "\r\n" if lines[0].endswith("\r") else "\n", quote="")
    rows = f"""select {cells} from (
        select line, string_split(line, {quote_text(cut)}) as parts from {scan}
    ) where case when regexp_full_match(line, {quote_text(pattern)}) and len(parts) = {len(keys)} then true
        when line is null then false else error('a line differs from the first') end"""
    return raw_table(
        reading,
        [Field(name, "json") for name in names],
        rows,
        recover=when_the_file_fails(partial(read_records, reading)),
        lines_of=partial(Splitter("\x1f", quoting=False).lines_of, reading.path, 1, len(names)),
    )


def _keys_of(line: str) -> list[str]:
    try:
        record = DECODER.decode(line)
    except (ValueError, RecursionError):
        return []
    names = [name for name, _ in record] if isinstance(record, Members) else []
    return names if len(set(names)) == len(names) and is_sound("".join(names)) else []


def _escaped(text: str) -> str:
    """Literal text for both Python's and DuckDB's regular expressions."""
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)
