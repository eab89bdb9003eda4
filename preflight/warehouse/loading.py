"""Validates each file and stores it, in one transaction: accepted rows, held rows, and the batch's own record."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from preflight.contract.model import Contract
from preflight.local.history import unflagged
from preflight.local.result import Result
from preflight.local.run import Run
from preflight.plan.report import BatchReport
from preflight.sources.batch import Batch
from preflight.warehouse import identity as arrivals
from preflight.warehouse.accepted import blocked_as_unstorable, require_count, write_accepted
from preflight.warehouse.identity import RESENT, Arrival, Succession
from preflight.warehouse.notes import known_notes, stored_notes, taken_out_notes
from preflight.warehouse.store.batches import Details, StoredBatch, add_batch, read_details, update_batch
from preflight.warehouse.store.kept_files import keep_copy, keep_file, may_be_misread
from preflight.warehouse.store.quarantine import hold, overtake_snapshots, supersede
from preflight.warehouse.store.records import reading_of
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.table_schema import TableSchema, table_key
from preflight.warehouse.targets.base import Unstorable


@dataclass
class Loader:
    """Loads one dataset's files, in order. `replaces` is what the user gave to `--replaces`."""

    warehouse: Warehouse
    run: Run
    contract: Contract
    root: Path
    replaces: str | None = None

    def load(self, sources: Sequence[Batch]) -> Iterator[BatchReport]:
        """An error ends it, since a later file must not get ahead of an earlier one."""
        db, session = self.warehouse.db, self.run.session
        TableSchema(db, self.contract).require_fit()
        waiting = [Arrival(source, self.root, session.scratch) for source in sources]
        earlier = self._earlier()
        outdated = arrivals.outdated(self.contract, waiting, earlier)
        has_news = False
        for arrival in waiting:
            is_outdated = arrival in outdated
            with session.scope(), session.progress(arrival.source.label), arrival.watched():
                # Most of a pattern's files are known, and to say so takes no lock.
                report = (
                    None if self.replaces or self.run.accept_shift else self._if_known(arrival, earlier, is_outdated)
                )
                if report is None:
                    report, has_news = self._load_locked(arrival, is_outdated), True
                    earlier = self._earlier()
            yield report
        if not has_news:
            with self.warehouse.locked(self.contract), db.transaction():
                if (shape := TableSchema(db, self.contract)).exists:
                    shape.fit({})

    def _earlier(self) -> list[StoredBatch]:
        return arrivals.lineage(self.contract, self.warehouse.batches(self.contract.dataset))

    def _load_locked(self, arrival: Arrival, is_outdated: bool) -> BatchReport:
        with self.warehouse.locked(self.contract):
            earlier = self._earlier()
            known = arrivals.known_batch(self.contract, arrival, earlier, is_outdated=is_outdated)
            named = arrivals.to_replace(self.replaces, known, earlier) if self.replaces else []
            arrivals.require_not_overtaken(self.contract, named, earlier)
            if not named and (report := self._if_known(arrival, earlier, is_outdated)):
                return report
            return self._validate_and_store(arrival, earlier, known, named)

    def _if_known(self, arrival: Arrival, earlier: list[StoredBatch], is_outdated: bool) -> BatchReport | None:
        """The stored report, unless the batch is new, or was blocked for a reason that the user has now answered."""
        batch = arrivals.known_batch(self.contract, arrival, earlier, is_outdated=is_outdated)
        if batch is None:
            return None
        db, source = self.warehouse.db, arrival.source
        details = read_details(db, [batch])[batch.batch_id]
        is_live = batch.superseded_by is None and not batch.rows_discarded
        accepts_shift = is_live and self.run.accept_shift and source.named
        notes = known_notes(self.warehouse, self.contract, batch) if source.named else ()
        if is_live and batch.verdict == "block":
            was_resent = any(finding.check == RESENT for finding in details.findings)
            if accepts_shift or (was_resent and self._succession(arrival, earlier, []).resent is None):
                return None
        elif accepts_shift and unflagged(details.profile, details.findings) != details.profile:
            update_batch(db, batch, starts_baseline=True)
            notes = (*notes, "Later batches are compared with its levels.")
        stored = (batch.verdict, batch.rows, details.findings, notes, batch.batch_id)
        return BatchReport(self.contract, source.label, *stored, already_loaded=True, counts_for_exit=source.named)

    def _succession(self, arrival: Arrival, earlier: list[StoredBatch], named: list[StoredBatch]) -> Succession:
        label, commands = arrival.source.label, self.warehouse.commands
        return arrivals.succession(self.contract, label, arrival.path, earlier, named, commands)

    def _validate_and_store(
        self, arrival: Arrival, earlier: list[StoredBatch], known: StoredBatch | None, named: list[StoredBatch]
    ) -> BatchReport:
        source = arrival.source
        if known and not named:
            named = arrivals.still_to_replace(known, earlier)
        after = self._succession(arrival, earlier, [*named, *([known] if known and known not in named else [])])
        twins = arrivals.held_under_another_major(self.contract, source.digest, earlier)
        after.abandoned += [batch for batch in twins if batch not in (*after.abandoned, *after.replaced)]
        delivery = self.run.delivery_of(self.contract, source)
        delivery = delivery._replace(exclude_batches=[batch.batch_id for batch in after.replaced])
        result = self.run.validate(self.contract, source, delivery)
        if after.resent:
            result = result.blocked_by(after.resent)
        replaces = named[0].batch_id if named else None
        try:
            report = self._commit(arrival, result, known, after, replaces)
        except Unstorable as error:  # Held, so that it does not stand in the way of the next batch.
            result = blocked_as_unstorable(result, error)
            report = self._commit(arrival, result, known, after, replaces)
        self.run.remember(source, result, delivery, report.batch_id)
        return report

    def _commit(
        self, arrival: Arrival, result: Result, known: StoredBatch | None, after: Succession, replaces: str | None
    ) -> BatchReport:
        db, report = self.warehouse.db, result.report
        if known and report.verdict == "block":  # Its rows are held already, and must not be held twice.
            arrival.require_unchanged()
            if known.verdict == "block":
                replaces = known.replaces if replaces == known.batch_id else replaces
                update_batch(db, known, findings=report.findings, replaces=replaces)
            unchanged = ("It is blocked, so the table is as it was.",)
            return replace(report, notes=unchanged, batch_id=known.batch_id, already_loaded=True)
        batch = self._new_batch(arrival, report, replaces)
        superseded = [*after.abandoned, *(after.replaced if report.verdict != "block" else ())]
        with db.transaction():
            taken_out = self._store(result, batch, arrival.source, after)
            supersede(db, superseded, batch.batch_id)
            arrival.require_unchanged()
        notes = stored_notes(self.warehouse, batch, superseded, after.replaced, has_file=result.table is None)
        return replace(report, notes=(*taken_out_notes(self.contract, taken_out), *notes), batch_id=batch.batch_id)

    def _new_batch(self, arrival: Arrival, report: BatchReport, replaces: str | None) -> StoredBatch:
        contract, digest = self.contract, arrival.source.digest
        sequence = self.warehouse.last_sequence(contract.dataset) + 1
        identity = hashlib.sha256(f"{contract.major_name} {digest}".encode()).hexdigest()
        return StoredBatch(
            f"{sequence:06}-{identity[:8]}",
            contract.dataset,
            str(contract.version),
            report.source,
            report.verdict,
            *report.rows,
            loaded_at=self.run.now,
            table_name=table_key(contract),
            path=arrival.path,
            digest=digest,
            sequence=sequence,
            replaces=replaces,
            starts_baseline=self.run.accept_shift and report.verdict != "block",
        )

    def _store(self, result: Result, batch: StoredBatch, source: Batch, after: Succession) -> int:
        """Gives the number of rows that left the table."""
        db, contract, report = self.warehouse.db, self.contract, result.report
        taken_out = 0
        if report.verdict != "block":
            replaced = [old.batch_id for old in after.replaced]
            written, taken_out = write_accepted(db, result, result.accepted_sql(), batch.batch_id, replaced=replaced)
            require_count(source.label, "accepted", written, report.rows.accepted)
            overtake_snapshots(db, contract, self._earlier() if contract.write == "replace" else [])
        if result.table is None:
            keep_file(db, contract, batch, source.path, report.findings)
        else:
            held = hold(db, contract, batch, result.held_sql())
            require_count(source.label, "held", held, report.rows.held)
            if report.verdict == "block" and held and may_be_misread(source):
                keep_copy(db, batch, source.path)
        add_batch(db, batch, Details(report.findings, result.profile, reading_of(result, self.run.params)))
        return taken_out
