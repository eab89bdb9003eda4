"""Held rows as a file to send to their owner, or the kept copy of a file that could not be read."""

from collections.abc import Sequence
from pathlib import Path

from preflight.files import write_copy
from preflight.schema.types import TEXT
from preflight.sources.writing import check_output_path, write_rows
from preflight.warehouse.dbt_tables import DbtGate
from preflight.warehouse.history import count_held
from preflight.warehouse.store.kept_files import restored
from preflight.warehouse.store.quarantine import INTEGER, JSON, Selection
from preflight.warehouse.stored import Warehouse

_COLUMNS = dict.fromkeys(("dataset", "batch_id", "owner", "source"), TEXT) | {
    "row_number": INTEGER,
    "status": TEXT,
    "reasons": JSON,
    "record": JSON,
}


def write_selection(
    warehouse: Warehouse, selection: Selection, gates: Sequence[DbtGate], path: Path, *, is_one_batch: bool
) -> int | None:
    db = warehouse.db
    held = count_held(db, selection)
    if is_one_batch and [(each.has_file, each.rows) for each in held.values()] == [(True, 0)]:
        kept = restored(db, next(batch for batch in selection.batches if batch.batch_id in held))
        write_copy(path, kept.path)
        return None
    check_output_path(path)
    nothing = f"select {', '.join(f'null::varchar as {name}' for name in _COLUMNS)} limit 0"
    gates = [gate for gate in gates if gate.held and gate.entries]
    sources = [*[selection.source(db)] * bool(held), *(gate.rows(db, gate.entries, selection.rows) for gate in gates)]
    as_text = _COLUMNS | {"reasons": TEXT, "record": TEXT}  # as dbt's are
    as_json = "select * replace (reasons::json as reasons, record::json as record)"
    selects = [f"{as_json} from ({db.fetch(as_text, source)})" for source in sources]
    if (
        held
        and warehouse.store_format > 1
        and db.rows(f"select 1 from {sources[0]} and edited_record is not null limit 1")
    ):
        selects[0] = db.fetch(_COLUMNS | {"edited_record": JSON}, sources[0])
    rows = " union all by name ".join(f"({select})" for select in selects) or nothing
    write_rows(db.session, f"from ({rows}) order by dataset, batch_id, row_number", path, for_spreadsheet=True)
    in_dbt = sum(entry.held.rows for gate in gates for entry in gate.entries)
    return in_dbt + sum(each.rows + each.has_file for each in held.values())
