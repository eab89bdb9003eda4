"""Removes one person from the store: records, merge history, kept copies, and findings that could quote them."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from typing import Any

from preflight.contract.model import Contract
from preflight.plan.redaction import redacted
from preflight.plan.report import REPORT_VERSION
from preflight.schema.types import TEXT, ColumnType
from preflight.sources.json.parser import DECODER, Members, json_text
from preflight.warehouse.history import count_held
from preflight.warehouse.person import Person, column_named
from preflight.warehouse.store.batches import Details, StoredBatch, read_details, update_batch
from preflight.warehouse.store.events import record_event
from preflight.warehouse.store.kept_files import drop_copy, has_copy, restored
from preflight.warehouse.store.quarantine import INTEGER, STATUSES, Selection, count_as_discarded
from preflight.warehouse.store.records import fields_of, is_malformed, texts_table
from preflight.warehouse.store.tables import QUARANTINE, VERSIONS
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.table_schema import table_key
from preflight.warehouse.targets.base import Target, explained, literals


@dataclass(frozen=True)
class HeldCopy:
    batch_id: str
    source: str
    discard: str  # the command


@dataclass
class Erasure:
    """What `quarantine.erase` removed and left. It has no word of the value that was asked for."""

    dataset: str
    column: str
    tables: tuple[str, ...]  # the user's own, which are left alone
    records: int = 0
    versions: int = 0
    files: int = 0
    batches_redacted: int = 0
    still_held: tuple[HeldCopy, ...] = ()  # kept copies that may have the person, and stay

    @property
    def exit_code(self) -> int:
        return int(bool(self.still_held))

    def to_dict(self) -> dict[str, Any]:
        lists = {"tables": list(self.tables), "still_held": list(map(asdict, self.still_held))}
        return {"report_version": REPORT_VERSION, **asdict(self), **lists}


def erase_person(warehouse: Warehouse, contracts: Sequence[Contract], name: str, value: str) -> Erasure:
    """`contracts` are majors of one dataset. All of its batches are searched, in one transaction."""
    db, dataset = warehouse.db, contracts[0].dataset
    people = [Person(warehouse, contract, column, value) for contract, column in column_named(contracts, name).items()]
    done = Erasure(dataset, name, tuple(dict.fromkeys(c.built_by_dbt or str(c.table) for c in contracts)))
    if not warehouse.store_format:
        return done
    with explained("The erasure", is_sensitive=True), ExitStack() as stack:
        stack.enter_context(warehouse.locked(dataset))
        for table in sorted(set(map(table_key, contracts))):
            stack.enter_context(db.locked(f"the table {table}"))
        with db.transaction():
            _erase(warehouse, people, done)
            record_event(db, "erasure", dataset, owner=contracts[-1].owner)
    return done


def _erase(warehouse: Warehouse, people: Sequence[Person], done: Erasure) -> None:
    db, session, batches = warehouse.db, warehouse.db.session, warehouse.batches(done.dataset)
    details = read_details(db, batches)
    person_of = {b: next((p for p in people if b.is_of(p.contract)), people[-1]) for b in batches}
    counts = count_held(db, Selection(batches, statuses=STATUSES))
    found = {
        batch: session.keep("found", person_of[batch].records(details[batch.batch_id].reading, _records(db, batch)))
        for batch in batches
        if batch.batch_id in counts and counts[batch.batch_id].rows
    }
    selects = [select for person in people for select in person.stored_keys()]
    selects += [f"select key_hash from {table} where is_theirs" for table in found.values()]
    hashes = {key for select in selects for (key,) in session.rows(f"select distinct #1::varchar from ({select})")}
    keys = f"select c0::uuid from {texts_table(session, 1, ([key] for key in hashes if key))}"
    with db.send({"key_hash": ColumnType("uuid")}, keys) as sent:
        tables = literals(table_key(person.contract) for person in people)
        done.versions = db.execute(
            f"delete from {db.name(VERSIONS)} where table_name in ({tables})"
            f" and key_hash in (select key_hash from {sent})"
        )
    for person in people:
        with db.send({"key_hash": ColumnType("uuid"), "batch_id": TEXT}, person.shifted_versions()) as sent:
            done.versions += db.execute(
                f"delete from {db.name(VERSIONS)} as kept using {sent} as sent"
                " where kept.key_hash = sent.key_hash and kept.batch_id = sent.batch_id"
            )
    for batch in batches:
        rows = []
        if batch in found:
            matching = f"select distinct _row from {found[batch]} where is_theirs or has_value or key_hash in ({keys})"
            rows = [row for (row,) in session.rows(matching)]
        if rows:
            count_as_discarded(db, Selection([batch], rows, STATUSES))
            done.records += db.execute(f"delete from {Selection([batch], rows, STATUSES).source(db)}")
        done.batches_redacted += _redact(db, person_of[batch], batch, details[batch.batch_id])
        if has_copy(db, batch):
            is_unread = batch not in found and any(hashes)  # It may have another version of one of the keys.
            _erase_copy(warehouse, person_of[batch], batch, done, is_suspect=bool(rows) or is_unread)


def _records(db: Target, batch: StoredBatch) -> str:
    """A SELECT of `_row` and `record`, with both versions of a row that was edited."""
    source = f"{Selection([batch], statuses=STATUSES).source(db)} and row_number is not null"
    rows = db.fetch({"row_number": INTEGER, "record": TEXT, "edited_record": TEXT}, source)
    both = f"select row_number as _row, unnest([record::varchar, edited_record::varchar]) as record from ({rows})"
    return f"from ({both}) where record is not null"


def _erase_copy(warehouse: Warehouse, person: Person, batch: StoredBatch, done: Erasure, *, is_suspect: bool) -> None:
    db = warehouse.db
    if not (is_suspect or person.may_be_in(restored(db, batch).path)):
        return
    if count_held(db, Selection([batch])):
        done.still_held += (HeldCopy(batch.batch_id, batch.source, warehouse.commands.on("discard", batch)),)
    else:
        drop_copy(db, batch)
        done.files += 1


def _redact(db: Target, person: Person, batch: StoredBatch, details: Details) -> bool:
    """An example may be cut short, or be of a row that was accepted, so none stays. Returns whether any was there."""
    hidden = {person.column.name, *person.contract.sensitive}
    profile = {key: figures for key, figures in details.profile.items() if key not in hidden}
    reading, findings = details.reading, redacted(person.contract, details.findings)
    if data := person.data_among(fields_of(reading)):
        reading, findings = _without_names(db, batch, reading, data), redacted(None, details.findings)
    if (findings, profile, reading) == (details.findings, details.profile, details.reading):
        return False
    update_batch(db, batch, findings=findings, profile=profile, reading=reading)
    return True


def _without_names(db: Target, batch: StoredBatch, reading: Mapping[str, Any], data: Sequence[int]) -> dict[str, Any]:
    """Call these fields by their places, in every record and reason of the batch too."""
    fields = [{**f, "name": f"column {at + 1}"} if at in data else f for at, f in enumerate(reading["fields"])]

    def renamed(record: str | None) -> str | None:
        if record is None or is_malformed(record):
            return record
        return json_text(Members((f["name"], v) for f, (_, v) in zip(fields, DECODER.decode(record), strict=True)))

    def unnamed(reasons: str) -> str:
        return json.dumps(list(dict.fromkeys("extra" if r.startswith("extra:") else r for r in json.loads(reasons))))

    selection = Selection([batch], statuses=STATUSES)
    cells = "row_number, reasons::text, record::text, edited_record::text"
    stored = db.rows(f"select {cells} from {selection.source(db)} and row_number is not null")
    rows = ([str(row), unnamed(reasons), *map(renamed, records)] for row, reasons, *records in stored)
    with db.send(dict.fromkeys(("c0", "c1", "c2", "c3"), TEXT), f"from {texts_table(db.session, 4, rows)}") as sent:
        db.execute(
            f"update {db.name(QUARANTINE)} set reasons = c1::json, record = c2::json, edited_record = c3::json"
            f" from {sent} where {selection.condition} and row_number = c0::bigint"
        )
    return {**reading, "fields": fields}
