"""Stores a validated batch, in one transaction: accepted rows, held rows, and the batch's own record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from preflight.findings import Finding
from preflight.local.result import Result
from preflight.local.run import Run
from preflight.warehouse.accepted import require_count, warned_of_history, write_accepted
from preflight.warehouse.arrival import Arrival
from preflight.warehouse.merge import Counts
from preflight.warehouse.notes import stored_notes, taken_out_notes
from preflight.warehouse.store.batches import Details, StoredBatch, add_batch, update_batch
from preflight.warehouse.store.events import record_event
from preflight.warehouse.store.kept_files import keep_copy, keep_file, may_be_misread
from preflight.warehouse.store.paths import Sighting, record_path
from preflight.warehouse.store.quarantine import hold, overtake_snapshots, supersede
from preflight.warehouse.store.records import reading_of
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.succession import Succession
from preflight.warehouse.timeline import Timeline


@dataclass
class Storer:
    """`batch` has its place, and no rows yet. `known` is the stored batch with the same content, if there is one."""

    warehouse: Warehouse
    run: Run
    timeline: Timeline
    arrival: Arrival
    batch: StoredBatch
    known: StoredBatch | None

    def store(self, result: Result, after: Succession) -> Result:
        """Returns the result with its last findings, its notes and its batch's id."""
        db, contract, batch = self.warehouse.db, self.timeline.contract, self.batch
        is_blocked = result.report.verdict == "block"
        if self.known and is_blocked:
            return self._still_blocked(result, self.known)
        superseded, counts = [*after.abandoned, *(() if is_blocked else after.replaced)], Counts()
        with db.transaction():
            if not is_blocked:
                result, batch, counts = self._write(result, after.replaced)
            batch = self._record(result, batch)
            supersede(db, superseded, batch.batch_id, batch.loaded_at)
            if contract.write == "replace" and not is_blocked:
                overtake_snapshots(db, [*(old for old in self.timeline.own if old not in superseded), batch])
            record_path(
                db, contract, self.arrival.path, Sighting(batch.digest, batch.batch_id, self.arrival.source.fingerprint)
            )
            self.arrival.require_unchanged()
        notes = (*taken_out_notes(contract, counts), *stored_notes(self.warehouse, batch, superseded, after.replaced))
        return replace(result, report=replace(result.report, notes=notes, batch_id=batch.batch_id))

    def _still_blocked(self, result: Result, known: StoredBatch) -> Result:
        """Its rows are held already, and must not be held twice."""
        self.arrival.require_unchanged()
        if known.is_blocked:
            replaces = known.replaces if self.batch.replaces in (None, known.batch_id) else self.batch.replaces
            update_batch(self.warehouse.db, known, findings=result.report.findings, replaces=replaces)
        notes = ("It is blocked, so the table is as it was.",)
        return replace(result, report=replace(result.report, notes=notes, batch_id=known.batch_id, already_loaded=True))

    def _write(self, result: Result, replaced: Sequence[StoredBatch]) -> tuple[Result, StoredBatch, Counts]:
        contract, batch, standing = self.timeline.contract, self.batch, self.timeline.snapshot
        if standing and standing not in replaced and standing.place > batch.place:
            message = f"{contract.table} holds the later snapshot of {standing.period}, so this one was not written"
            remedy = f"To go back to it, run `{self.warehouse.commands.again(contract, batch.source)}`."
            return result.warned_by(Finding("outdated", None, "warn", message, remedy=remedy)), batch, Counts()
        counts, columns = write_accepted(self.warehouse.db, self.timeline, result, batch, replaced)
        require_count(batch.source, "accepted", counts.rows, result.report.rows.accepted)
        return warned_of_history(result, counts), replace(batch, merged_columns=columns), counts

    def _record(self, result: Result, batch: StoredBatch) -> StoredBatch:
        """Store the batch's held rows and its own record."""
        db, contract, source, report = self.warehouse.db, self.timeline.contract, self.arrival.source, result.report
        batch = replace(
            batch,
            verdict=report.verdict,
            rows_total=report.rows.total,
            rows_accepted=report.rows.accepted,
            rows_held=report.rows.held,
            rows_good_held=report.rows.good_held,
            starts_baseline=self.run.accept_shift and report.verdict != "block",
        )
        if result.table is None:
            keep_file(db, contract, batch, source, report.findings)
        else:
            held = hold(db, contract, batch, result.held_sql())
            require_count(source.label, "held", held, report.rows.held)
            if batch.is_blocked and held and may_be_misread(source):
                keep_copy(db, batch, source)
        reading = reading_of(result, self.run.params, is_folder=source.is_folder)
        add_batch(db, batch, Details(report.findings, result.profile, reading))
        record_event(
            db,
            "load",
            batch.dataset,
            batch.batch_id,
            owner=contract.owner,
            verdict=batch.verdict,
            findings=report.findings,
            at=batch.loaded_at,
        )
        return batch
