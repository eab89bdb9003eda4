"""Validates a batch's held rows again under today's contract, and loads those that now pass."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from preflight.contract.model import Contract, Footer
from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.local.delivery import Delivery
from preflight.local.result import Result
from preflight.local.run import Run
from preflight.local.scan import Partial
from preflight.plan.report import BatchReport, Rows
from preflight.plan.verdict import verdict_of
from preflight.schema.enforcement import parse_overrides
from preflight.warehouse import identity as arrivals
from preflight.warehouse.accepted import blocked_as_unstorable, require_count, write_accepted
from preflight.warehouse.history import Held, count_held
from preflight.warehouse.identity import Succession
from preflight.warehouse.notes import next_steps, overtaken_note, released_note, taken_out_notes
from preflight.warehouse.outcomes import (
    Outcomes,
    blocked_if_unproven,
    is_over_limit_by_overtaken_rows,
    outcomes_of,
    reasons_then,
    stored_rows,
)
from preflight.warehouse.store.batches import Details, StoredBatch, read_details, update_batch
from preflight.warehouse.store.kept_files import has_copy, restored
from preflight.warehouse.store.quarantine import (
    Selection,
    drop_misread,
    hold,
    overtake_snapshots,
    set_status,
    settle,
    supersede,
)
from preflight.warehouse.store.records import fields_of, formats_of, reading_of, rebuild, splitting_of
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.table_schema import TableSchema
from preflight.warehouse.targets.base import Unstorable, explained


@dataclass
class Replayer:
    """`new_run` is given the clock and the parameters that were stored with a batch."""

    warehouse: Warehouse
    contract: Contract
    new_run: Callable[[datetime, Mapping[str, object]], Run]
    rows: Collection[int] = ()
    accept_shift: bool = False

    def replay(self, batch_id: str) -> BatchReport | None:
        """None where another run has seen to its rows in the meantime."""
        db, contract = self.warehouse.db, self.contract
        with db.session.scope(), self.warehouse.locked(contract):
            batches = arrivals.lineage(contract, self.warehouse.batches(contract.dataset))
            batch = next(each for each in batches if each.batch_id == batch_id)
            held = count_held(db, Selection([batch], self.rows)).get(batch_id)
            if not held:
                return None
            current = arrivals.current_snapshot(batches) if contract.write == "replace" else None
            if current and current.sequence > batch.sequence:
                set_status(db, Selection([batch], self.rows), "superseded")
                notes = (overtaken_note(held.rows, f"the later snapshot {current.source}"),)
                return BatchReport(contract, batch.source, "pass", Rows(), notes=notes, batch_id=batch_id)
            TableSchema(db, contract).require_fit()
            with db.session.progress(batch.source), explained(batch.source):
                return self._replay(batch, held, [each for each in batches if each.sequence < batch.sequence])

    def _replay(self, batch: StoredBatch, held: Held, earlier: list[StoredBatch]) -> BatchReport:
        db = self.warehouse.db
        details = read_details(db, [batch])[batch.batch_id]
        after = self._succession(batch, earlier)
        old = None if held.has_file or self._was_misread(batch, details) else stored_rows(db, batch)
        result = self._validate(batch, details, old, after, reasons_then(db.session, old) if old else held.reasons)
        try:
            return self._commit(batch, details, result, old, after, earlier)
        except Unstorable as error:
            return self._commit(batch, details, blocked_as_unstorable(result, error), old, after, earlier)

    def _was_misread(self, batch: StoredBatch, details: Details) -> bool:
        """Whether to go back to a blocked batch's file. Once rows are picked by number, the numbers must stay."""
        has_footer = isinstance(self.contract.read.footer, Footer)  # which only the file has
        if batch.verdict != "block" or (details.reading["read"] == splitting_of(self.contract) and not has_footer):
            return False
        is_untouched = count_held(self.warehouse.db, Selection([batch]))[batch.batch_id].rows == batch.rows_total
        return is_untouched and not self.rows and has_copy(self.warehouse.db, batch)

    def _validate(
        self, batch: StoredBatch, details: Details, old: str | None, after: Succession, reasons: Collection[str]
    ) -> Result:
        """Of the `old` rows, or else of the kept file. `reasons` are what held them."""
        db, contract = self.warehouse.db, self.contract
        if contract.write == "replace" and batch.verdict != "block":
            contract = replace(contract, write="append")  # These rows join their snapshot, whose keys count.
        run = self.new_run(batch.loaded_at, details.reading["params"])
        delivery = Delivery({}, [replaced.batch_id for replaced in after.replaced])
        if old is None:
            validate = partial(run.validate, batch=restored(db, batch), delivery=delivery)
        else:
            # Where every row is at hand, its formats are found afresh, as those of a new file would be.
            is_whole = not batch.rows_accepted and not batch.rows_discarded
            some = Partial(
                batch.rows_total - batch.rows_discarded,
                {} if is_whole else formats_of(details.reading),
                details.reading.get("exempt", 0),
            )
            table = rebuild(db.session, fields_of(details.reading), old)
            validate = partial(run.validate_table, label=batch.source, table=table, delivery=delivery, partial=some)
        result = validate(contract)
        if is_over_limit_by_overtaken_rows(self.warehouse, result, batch):
            result = validate(contract.enforced(parse_overrides("quarantine_limit=100%")))
        result = replace(result, report=replace(result.report, contract=self.contract))
        if self.accept_shift:
            reasons = {reason for reason in reasons if not reason.startswith("max_shift:")}
        result = blocked_if_unproven(result, reasons)
        if old and isinstance(contract.read.footer, Footer):  # Held rows cannot answer for a footer that was wrong.
            wrong = next((f for f in details.findings if (f.check, f.action) == ("footer", "block")), None)
            result = result.blocked_by(wrong) if wrong else result
        return result.blocked_by(after.resent) if after.resent else result

    def _commit(
        self,
        batch: StoredBatch,
        details: Details,
        result: Result,
        old: str | None,
        after: Succession,
        earlier: list[StoredBatch],
    ) -> BatchReport:
        db = self.warehouse.db
        if result.table is None or (old is None and result.report.verdict == "block"):
            # The copy stays as it is, for a `read:` that does better.
            update_batch(db, batch, findings=result.report.findings)
            return replace(result.report, batch_id=batch.batch_id)
        outcomes = outcomes_of(self.warehouse, result, batch, old, self.rows)
        with db.transaction():
            if old is None:
                batch = self._unpack(batch, result, details)
            return self._store(batch, details, result, outcomes, after.replaced, earlier)

    def _succession(self, batch: StoredBatch, earlier: list[StoredBatch]) -> Succession:
        """A blocked batch has yet to take the place of what it corrects."""
        if batch.verdict != "block":
            return Succession()
        named = arrivals.still_to_replace(batch, earlier)
        after = arrivals.succession(self.contract, batch.source, batch.path, earlier, named, self.warehouse.commands)
        if self.rows and (after.replaced or self.contract.write == "replace"):
            raise PreflightError(
                f"Batch {batch.batch_id} takes the place of earlier rows, so it is released as a whole. Leave out"
                " --row; to keep some rows out, discard them first."
            )
        return after

    def _unpack(self, batch: StoredBatch, result: Result, details: Details) -> StoredBatch:
        """A kept file that can now be read becomes held rows, as those of any blocked batch are."""
        db, total = self.warehouse.db, result.report.rows.total
        drop_misread(db, batch)
        set_status(db, Selection([batch]), "released")
        hold(db, self.contract, batch, result.blocked_by(Finding("unreadable", None, "block", "")).held_sql())
        update_batch(
            db, batch, rows_total=total, rows_held=total, reading=reading_of(result, details.reading["params"])
        )
        return replace(batch, rows_total=total, rows_held=total)

    def _store(
        self,
        batch: StoredBatch,
        details: Details,
        result: Result,
        outcomes: Outcomes,
        replaced: list[StoredBatch],
        earlier: list[StoredBatch],
    ) -> BatchReport:
        db, report = self.warehouse.db, result.report
        was_blocked, is_blocked = batch.verdict == "block", report.verdict == "block"
        notes = [overtaken_note(outcomes.superseded, "later rows with the same key")] if outcomes.superseded else []
        if not is_blocked and (outcomes.released or was_blocked):
            old_ids = [old.batch_id for old in replaced]
            written, taken_out = write_accepted(
                db, result, outcomes.accepted_sql, batch.batch_id, replaced=old_ids, is_whole=was_blocked
            )
            require_count(batch.source, "released", written, outcomes.released)
            supersede(db, replaced, batch.batch_id)
            overtake_snapshots(db, self.contract, earlier)
            notes += [released_note(self.contract, written)] if written else []
            notes += [f"It supersedes batch {old_id}." for old_id in old_ids]
            notes += taken_out_notes(self.contract, taken_out)
        settle(db, batch, outcomes.sql)
        left = batch.rows_held - outcomes.released
        good = min(report.rows.good_held, outcomes.held)
        if was_blocked:
            update_batch(db, batch, findings=report.findings, profile=result.profile)
        if not is_blocked:
            findings = report.findings if was_blocked else _brought_up_to_date(details.findings, report.findings)
            update_batch(
                db,
                batch,
                verdict=verdict_of(findings, left),
                findings=findings,
                rows_accepted=batch.rows_accepted + outcomes.released,
                rows_held=left,
                rows_good_held=good,
                starts_baseline=batch.starts_baseline or self.accept_shift,
            )
        if outcomes.unproven:
            notes.append(f"{outcomes.unproven:,} stay held because the rule that held them could not run this time.")
        notes += next_steps(self.warehouse, batch)[:1] if outcomes.held else []
        rows = Rows(outcomes.released + outcomes.held, outcomes.released, outcomes.held, good)
        verdict = verdict_of(report.findings, outcomes.held)
        return replace(report, verdict=verdict, rows=rows, notes=tuple(notes), batch_id=batch.batch_id)


def _brought_up_to_date(first: tuple[Finding, ...], now: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """What was said of the rows that loaded at first stays; what holds rows is said as it is today."""
    skipped = {finding.label for finding in now if finding.action == "skipped"}
    kept = [finding for finding in first if finding.action != "quarantine" or finding.label in skipped]
    said = {finding.label for finding in kept}
    return (*(f for f in now if f.action == "quarantine" or f.label not in said), *kept)
