"""Held rows as a table to edit, and the records that the edited table stands for."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import duckdb

from preflight.errors import PreflightError
from preflight.schema.columns import BATCH_ID
from preflight.sources.json.parser import DECODER, Members, json_text
from preflight.sources.table import Field
from preflight.sources.writing import check_output_path, write_rows
from preflight.sql.convert import from_text
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name, quote_text
from preflight.sql.session import Session
from preflight.text import printable
from preflight.warehouse.history import count_held
from preflight.warehouse.store.batches import StoredBatch, read_details
from preflight.warehouse.store.quarantine import Selection
from preflight.warehouse.store.records import MALFORMED, fields_of, is_malformed, text_of, texts_table
from preflight.warehouse.targets.base import Target

ROW = "_row"
_EXPORT_AGAIN = "Edit a file that `preflight quarantine export --editable` wrote."

Cells = Mapping[str, str]  # by heading; an empty cell is ""
EditedRows = Mapping[int, Cells]


def write_editable(db: Target, selection: Selection, path: Path) -> int:
    """One column for each field. A row that could not be split has its text under `_malformed`."""
    check_output_path(path)
    held = count_held(db, selection)
    batches = [batch for batch in selection.batches if batch.batch_id in held and held[batch.batch_id].rows]
    details = read_details(db, batches) if batches else {}
    own = {batch.batch_id: _headings(fields_of(details[batch.batch_id].reading)) for batch in batches}
    spelled: dict[str, str] = {}
    for heading in (BATCH_ID, ROW, *(heading for headings in own.values() for heading in headings)):
        spelled.setdefault(heading.lower(), heading)
    keys = [*spelled, *[MALFORMED] * any("malformed" in each.reasons for each in held.values())]

    def rows() -> Iterator[list[str | None]]:
        for batch in batches:
            for row, record in _records(db, replace(selection, batches=[batch])):
                headings = [MALFORMED] if is_malformed(record) else own[batch.batch_id]
                values = (text_of(value) for _, value in DECODER.decode(record))
                cells = dict(zip(map(str.lower, headings), values, strict=True))
                yield [batch.batch_id, str(row), *map(cells.get, keys[2:])]

    table = texts_table(db.session, len(keys), rows())
    cells = (f"c{at}{'::bigint' * (key == ROW)} as {quote_name(spelled.get(key, key))}" for at, key in enumerate(keys))
    write_rows(db.session, f"select {', '.join(cells)} from {table}", path, for_spreadsheet=True)
    return sum(each.rows for each in held.values())


def read_edits(session: Session, path: Path) -> dict[str, dict[int, Cells]]:
    """By batch id and row number."""
    found: dict[str, dict[int, Cells]] = defaultdict(dict)
    try:
        for number, pairs in enumerate(_rows_of(session, path), 1):
            cells = {heading.lower(): text for heading, text in pairs}
            batch_id, row = cells.pop(BATCH_ID, "").strip(), cells.pop(ROW, "").strip()
            if len(cells) + 2 != len(pairs) or not (batch_id and row.isascii() and row.isdigit() and len(row) < 19):
                what = f"needs a {BATCH_ID} and a {ROW}, and no heading twice"
                raise PreflightError(f"Row {number} of {path} {what}. {_EXPORT_AGAIN}")
            if found[batch_id].setdefault(int(row), cells) != cells:
                raise PreflightError(f"{path} has row {row} of batch {printable(batch_id)} twice. Keep one.")
    except OSError as error:
        raise PreflightError(f"{path} cannot be read: {error.strerror}. {_EXPORT_AGAIN}") from None
    except UnicodeError:
        raise PreflightError(f"{path} is not UTF-8. Save it as CSV UTF-8.") from None
    except (csv.Error, ValueError, duckdb.InvalidInputException):
        raise PreflightError(
            f"{path} is damaged, or is not in the format that its name says. {_EXPORT_AGAIN}"
        ) from None
    return dict(found)


def edited_records(db: Target, batch: StoredBatch, fields: Sequence[Field], rows: EditedRows) -> dict[int, str]:
    """The new record of each row that is still held and has an edited cell."""
    edited, places = {}, {heading.lower(): at for at, heading in enumerate(_headings(fields))}
    places |= {f"'{heading}": at for heading, at in places.items() if f"'{heading}" not in places}  # as escaped
    for row, record in _records(db, Selection([batch], rows)):
        where, cells = f"Row {row} of batch {batch.batch_id}", dict(rows[row])
        raw, old = cells.pop(MALFORMED, ""), [value for _, value in DECODER.decode(record)]
        if any(text and heading not in places for heading, text in cells.items()):
            raise PreflightError(f"{where} has a value in a column that its batch did not have. Keep the headings.")
        if is_malformed(record):
            if raw and not any(cells.values()) and not _is_unchanged(raw, old[0]):
                raise PreflightError(f"{where} could not be split. Fill in its cells; {MALFORMED} is only shown.")
            old = [None] * len(fields)
        texts = {places[heading]: text for heading, text in cells.items() if heading in places}
        members = [json_text(value) for value in old]
        changed = {at: text for at, text in texts.items() if not _is_unchanged(text, text_of(old[at]))}
        for at, text in changed.items():
            was_escaped = (text_of(old[at]) or "").lstrip()[:1] in tuple("=+-@＝＋－＠")
            text = text.removeprefix("'") if was_escaped else text
            if (member := _member(db.session, fields[at], text, old[at])) is None:
                raise PreflightError(
                    f"{where} has an edit that does not fit its field, which came as {fields[at].sql_type}. Fix that"
                    " cell, or have the file sent again."
                )
            members[at] = member
        if changed:
            pairs = (f"{json_text(field.name)}:{member}" for field, member in zip(fields, members, strict=True))
            edited[row] = "{" + ",".join(pairs) + "}"
    return edited


def with_edits(old: str, edits: str) -> str:
    """`old` is a SELECT of stored rows, and `edits` a table of row numbers and the records to take their place."""
    return f"""select _row, status, list_filter(reasons, lambda r: c1 is null or r <> 'malformed') as reasons,
        coalesce(c1, record) as record from ({old}) left join {edits} on c0::bigint = _row"""


def _records(db: Target, selection: Selection) -> list[tuple[int, str]]:
    return db.rows(f"select row_number, record::text from {selection.source(db)} and row_number > 0 order by 1")


def _headings(fields: Sequence[Field]) -> list[str]:
    taken, headings = {BATCH_ID, ROW, MALFORMED}, []
    for field in fields:
        heading = field.name.replace("\0", "") or "unnamed"
        while heading.lower() in taken:
            heading += "_"
        taken.add(heading.lower())
        headings.append(heading)
    return headings


def _is_unchanged(text: str, stored: str | None) -> bool:
    """The export may have escaped it, and an editor may have changed its line ends."""
    text, stored = (each.replace("\r\n", "\n") for each in (text, stored or ""))
    return text == stored or (text == f"'{stored}" and not stored[:1].isalnum())


def _member(session: Session, field: Field, text: str, old: object) -> str | None:
    """An edited cell as JSON; None if a typed field cannot hold it exactly."""
    family = field.type.family if field.type else None
    if not text:
        return "null"
    if field.kind == "text" or (field.kind == "json" and isinstance(old, str)):
        return json_text(text)
    if field.kind == "json" or family in ("json", "array", "struct"):
        try:
            member = json_text(DECODER.decode(text))
        except (ValueError, RecursionError):
            return json_text(text) if field.kind == "json" else None
        fits = f"select try_cast({quote_text(member)}::json as {session.db.sqltype(field.sql_type)}) is not null"
        return member if field.kind == "json" or session.value(fits) else None
    if field.type is None or family == "null" or "\0" in text:
        return None
    value = quote_text(text) if family in ("binary", "other") else from_text(DUCKDB, quote_text(text), field.type)
    typed = session.value(f"select try_cast({value} as {session.db.sqltype(field.sql_type)})::varchar")
    return None if typed is None else json_text(typed)


def _rows_of(session: Session, path: Path) -> Iterator[Sequence[tuple[str, str]]]:
    """Each row's headings and cells."""
    if path.suffix.lower() == ".parquet":
        path.stat()
        found = session.db.read_parquet(str(path.absolute())).select("columns(*)::varchar")
        yield from ([(h, text or "") for h, text in zip(found.columns, row, strict=True)] for row in found.fetchall())
        return
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix.lower() in (".jsonl", ".ndjson"):
            for record in map(DECODER.decode, filter(str.strip, file)):
                if not isinstance(record, Members):
                    raise ValueError
                yield [(heading, text_of(value) or "") for heading, value in record]
            return
        csv.field_size_limit(2**31 - 1)
        first = file.readline()  # A spreadsheet saves with the delimiter of its locale.
        delimiter = next((d for d in ",;\t" if ROW in next(csv.reader([first], delimiter=d), ())), ",")
        file.seek(0)
        rows = csv.reader(file, delimiter=delimiter, strict=True)
        headings = next(rows, [])
        if not {BATCH_ID, ROW} <= set(headings):
            raise PreflightError(f"{path} lacks the column {BATCH_ID} or {ROW}. {_EXPORT_AGAIN}")
        for row in filter(any, rows):
            if len(row) != len(headings):
                raise PreflightError(
                    f"Line {rows.line_num} of {path} has {len(row)} cells, not {len(headings)}. Put a value with"
                    f" {json.dumps(delimiter)} in it in quotes."
                )
            yield list(zip(headings, row, strict=True))
