"""The last lines of a batch's report: what was done with it, and the command that comes next."""

from collections.abc import Sequence

from preflight.contract.model import Contract
from preflight.text import listed, plural
from preflight.warehouse.history import count_held
from preflight.warehouse.store.batches import StoredBatch
from preflight.warehouse.store.quarantine import Selection
from preflight.warehouse.stored import Warehouse


def stored_notes(
    warehouse: Warehouse,
    batch: StoredBatch,
    superseded: Sequence[StoredBatch],
    replaced: Sequence[StoredBatch],
    *,
    has_file: bool,
) -> tuple[str, ...]:
    notes = [f"It supersedes {_named(superseded)}."] if superseded else []
    if batch.verdict == "block" and (staying := [old for old in replaced if old.rows_accepted]):
        notes.append(f"The rows of {_named(staying)} stay in the table.")
    if batch.starts_baseline:
        notes.append("Later batches are compared with its levels.")
    if has_file or batch.rows_held:
        notes += next_steps(warehouse, batch, "A copy of the file is" if has_file else None)
    return tuple(notes)


def known_notes(warehouse: Warehouse, contract: Contract, batch: StoredBatch) -> tuple[str, ...]:
    if batch.superseded_by:
        return (f"Batch {batch.superseded_by} superseded it, so it never loads again.",)
    notes = []
    if batch.rows_accepted and not warehouse.db.columns(contract.table):
        notes.append(f"{contract.table} is not there. To load this file again, add --replaces {batch.batch_id}.")
    if batch.verdict in ("quarantine", "block") and count_held(warehouse.db, Selection([batch])):
        notes += ["It was not judged again: a changed contract, --enforce and --param take effect in a replay."]
        notes += next_steps(warehouse, batch)
    return tuple(notes)


def next_steps(warehouse: Warehouse, batch: StoredBatch, what_is: str | None = None) -> list[str]:
    return [
        f"{what_is or 'What was held is'} in quarantine: {warehouse.commands.on('show', batch)}",
        f"Once the contract allows it: {warehouse.commands.on('replay', batch)}",
    ]


def taken_out_notes(contract: Contract, rows: int) -> list[str]:
    """A merge keeps no earlier state of a row, so none can be put back."""
    lacking = f"{plural(rows, 'row')} of the replaced batch, whose keys did not come again, left {contract.table}."
    return [lacking] if rows and contract.write == "merge" else []


def released_note(contract: Contract, rows: int) -> str:
    return f"{plural(rows, 'row was', 'rows were')} released into {contract.table}."


def overtaken_note(rows: int, by: str) -> str:
    return f"{plural(rows, 'held row') if rows else 'The kept file'} gave way to {by}, and became superseded."


def _named(batches: Sequence[StoredBatch]) -> str:
    return f"{'batch' if len(batches) == 1 else 'batches'} {listed((batch.batch_id for batch in batches), most=5)}"
