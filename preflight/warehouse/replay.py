"""Validates a batch's held rows again under today's contract, and loads those that now pass."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from preflight.contract.model import Contract, Footer
from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.local.result import Result
from preflight.local.run import Run
from preflight.local.scan import Partial
from preflight.plan.report import BatchReport, Rows
from preflight.plan.verdict import verdict_of
from preflight.schema.enforcement import parse_overrides
from preflight.warehouse.accepted import blocked_as_unstorable, require_count, warned_of_history, write_accepted
from preflight.warehouse.adoption import settled_timeline
from preflight.warehouse.edits import EditedRows, edited_records, with_edits
from preflight.warehouse.history import Held, count_held
from preflight.warehouse.notes import next_steps, overtaken_note, released_note, taken_out_notes
from preflight.warehouse.outcomes import (
    Outcomes,
    blocked_if_footer_was_wrong,
    blocked_if_still_ambiguous,
    blocked_if_unproven,
    is_over_limit_by_overtaken_rows,
    outcomes_of,
    overtaken_rows,
    reasons_then,
    stored_rows,
)
from preflight.warehouse.store.batches import Details, StoredBatch, read_details, update_batch
from preflight.warehouse.store.events import record_event
from preflight.warehouse.store.kept_files import has_copy, restored
from preflight.warehouse.store.quarantine import (
    Selection,
    drop_misread,
    hold,
    keep_edits,
    overtake_snapshots,
    set_status,
    settle,
    supersede,
)
from preflight.warehouse.store.records import (
    fields_of,
    formats_of,
    reading_of,
    rebuild_batch,
    splitting_of,
    texts_table,
)
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.succession import (
    DUPLICATE,
    Sent,
    Succession,
    still_to_replace,
    succession,
    twin_of,
    with_repeats,
)
from preflight.warehouse.table_schema import TableSchema
from preflight.warehouse.targets.base import Unstorable, explained
from preflight.warehouse.timeline import Timeline


@dataclass
class Replayer:
    """`new_run` is given the clock and the parameters that were stored with a batch."""

    warehouse: Warehouse
    contract: Contract
    new_run: Callable[[datetime, Mapping[str, object]], Run]
    rows: Collection[int] = ()
    accept_shift: bool = False
    reasons: Collection[str] = ()
    edits: Mapping[str, EditedRows] | None = None  # by batch id

    def replay(self, batch_id: str) -> BatchReport | None:
        """None where another run has seen to its rows in the meantime."""
        db, contract = self.warehouse.db, self.contract
        with db.session.scope(), self.warehouse.locked(contract):
            timeline = settled_timeline(self.warehouse, contract)
            batch, standing = timeline.by_id[batch_id], timeline.snapshot
            options = self._narrowed(batch)
            held = options and count_held(db, Selection([batch], options.rows)).get(batch_id)
            if not (options and held):
                return None
            if standing and standing.place > batch.place:
                with db.transaction():
                    set_status(db, Selection([batch], options.rows), "superseded")
                    record_event(db, "supersession", batch.dataset, batch_id, owner=contract.owner)
                notes = (overtaken_note(held.rows, f"the later snapshot {standing.source}"),)
                return BatchReport(contract, batch.source, "pass", Rows(), notes=notes, batch_id=batch_id)
            TableSchema(db, contract).require_fit()
            with db.session.progress(batch.source), explained(batch.source, is_sensitive=bool(contract.sensitive)):
                return _Replay(options, timeline, batch).run(held)

    def _narrowed(self, batch: StoredBatch) -> "Replayer | None":
        """With the `rows` that the reasons and the edited file pick; None if they pick none that is held.

        A blocked batch waits as a whole, so an edited file replays all of it.
        """
        if not self.reasons and self.edits is None:
            return self
        db = self.warehouse.db
        source = Selection([batch], self.rows, reasons=self.reasons).source(db)
        rows = {row for (row,) in db.rows(f"select row_number from {source}")}
        chosen = rows if self.edits is None else rows & self.edits.get(batch.batch_id, {}).keys()
        if not chosen:
            return None
        chosen = rows if batch.is_blocked else chosen
        is_all = len(chosen) == db.value(f"select count(*) from {Selection([batch]).source(db)}")
        return replace(self, rows=() if is_all else chosen)


class _Replay:
    """Of one batch."""

    def __init__(self, options: Replayer, timeline: Timeline, batch: StoredBatch) -> None:
        self._options, self._timeline = options, timeline
        self._warehouse, self._db, self._contract = options.warehouse, options.warehouse.db, options.contract
        self._details: Details = read_details(self._db, [batch])[batch.batch_id]
        is_folder = self._details.reading.get("is_folder", False)
        self._sent = Sent(batch.source, batch.path, batch.digest, timeline.values_of(batch), is_folder)
        self._after = self._succession(batch)
        self._batch = replace(batch, position=min(each.position for each in (batch, *self._after.replaced)))
        self._delivery = timeline.delivery(self._sent.values or {}, self._batch.place, self._after.excluded)
        self._edits = self._edited_records()

    def _edited_records(self) -> str | None:
        """A table of row numbers and records, if any cell was edited."""
        rows = (self._options.edits or {}).get(self._batch.batch_id)
        edited = edited_records(self._db, self._batch, fields_of(self._details.reading), rows) if rows else None
        return texts_table(self._db.session, 2, ([str(n), text] for n, text in edited.items())) if edited else None

    def run(self, held: Held) -> BatchReport:
        is_from_file = held.has_file or (not self._edits and self._was_misread())
        old = None if is_from_file else stored_rows(self._db, self._batch)
        old = with_edits(old, self._edits) if old and self._edits else old
        result = self._validate(old, reasons_then(self._db.session, old) if old else held.reasons)
        try:
            return self._commit(result, old)
        except Unstorable as error:
            return self._commit(blocked_as_unstorable(result, error), old)

    def _succession(self, batch: StoredBatch) -> Succession:
        """A blocked batch has yet to take the place of what it corrects."""
        if not batch.is_blocked:
            return Succession()
        earlier = [other for other in self._timeline.own if other.sequence < batch.sequence]
        after = succession(self._timeline, self._sent, earlier, still_to_replace(batch, earlier))
        if self._options.rows and (after.replaced or self._contract.write == "replace"):
            raise PreflightError(
                f"Batch {batch.batch_id} takes the place of earlier rows, so it is released as a whole. Leave out"
                " --row and --reason; to keep some rows out, discard them first."
            )
        return after

    def _was_misread(self) -> bool:
        """Whether to go back to a blocked batch's file. Once rows are picked by number, the numbers must stay."""
        db, batch = self._db, self._batch
        has_footer = isinstance(self._contract.read.footer, Footer)  # which only the file has
        if not batch.is_blocked or (self._details.reading["read"] == splitting_of(self._contract) and not has_footer):
            return False
        is_untouched = count_held(db, Selection([batch]))[batch.batch_id].rows == batch.rows_total
        return is_untouched and not self._options.rows and has_copy(db, batch)

    def _validate(self, old: str | None, reasons: Collection[str]) -> Result:
        """Of the `old` rows, or else of the kept file. `reasons` are what held them."""
        db, contract, batch, reading = self._db, self._contract, self._batch, self._details.reading
        if contract.write == "replace" and not batch.is_blocked:
            contract = replace(contract, write="append")  # These rows join their snapshot, whose keys count.
        run = self._options.new_run(batch.loaded_at, reading["params"])
        if old is None:
            copy = restored(db, batch, is_folder=self._sent.is_folder)
            validate = partial(run.validate, batch=copy, delivery=self._delivery)
        else:
            # Where every row is at hand, its formats are found afresh, as those of a new file would be.
            is_whole = not batch.rows_accepted and not batch.rows_discarded
            formats = {} if is_whole else formats_of(reading)
            some = Partial(batch.rows_total - batch.rows_discarded, formats, reading.get("exempt", 0))
            table = rebuild_batch(db.session, reading, old)
            validate = partial(
                run.validate_table, label=batch.source, table=table, delivery=self._delivery, partial=some
            )
        result = validate(contract)
        if is_over_limit_by_overtaken_rows(db.session, result, batch, self._overtaken):
            result = validate(contract.enforced(parse_overrides("quarantine_limit=100%")))
        result = replace(result, report=replace(result.report, contract=self._contract))
        result = blocked_if_unproven(result, reasons, accept_shift=self._options.accept_shift)
        if batch.is_blocked and batch.rows_discarded:
            result = blocked_if_still_ambiguous(result, self._details.findings)
        if old:
            result = blocked_if_footer_was_wrong(result, self._details.findings)
        return with_repeats(result, self._sent, self._after, self._twin(), self._warehouse.commands)

    def _twin(self) -> StoredBatch | None:
        """Content that was loaded with `--again` has no `duplicate` finding, and is given none now."""
        if not self._batch.is_blocked or all(finding.check != DUPLICATE for finding in self._details.findings):
            return None
        return twin_of(self._timeline, self._sent, [b for b in self._timeline.own if b not in self._after.replaced])

    def _overtaken(self, result: Result) -> str:
        return overtaken_rows(self._warehouse, result, self._delivery)

    def _commit(self, result: Result, old: str | None) -> BatchReport:
        db, batch = self._db, self._batch
        if result.table is None or (old is None and result.report.verdict == "block"):
            # The copy stays as it is, for a `read:` that does better.
            with db.transaction():
                update_batch(db, batch, findings=result.report.findings)
                return self._recorded(replace(result.report, batch_id=batch.batch_id))
        outcomes = outcomes_of(db.session, result, old, self._options.rows, self._overtaken(result))
        with db.transaction():
            return self._recorded(self._store(batch if old else self._unpack(result), result, outcomes))

    def _recorded(self, report: BatchReport) -> BatchReport:
        dataset, owner, findings = self._batch.dataset, self._contract.owner, report.findings
        record_event(
            self._db, "replay", dataset, report.batch_id, owner=owner, verdict=report.verdict, findings=findings
        )
        return report

    def _unpack(self, result: Result) -> StoredBatch:
        """A kept file that can now be read becomes held rows, as those of any blocked batch are."""
        db, batch, total = self._db, self._batch, result.report.rows.total
        drop_misread(db, batch)
        set_status(db, Selection([batch]), "released")
        hold(db, self._contract, batch, result.blocked_by(Finding("unreadable", None, "block", "")).held_sql())
        reading = reading_of(result, self._details.reading["params"], is_folder=self._sent.is_folder)
        update_batch(db, batch, rows_total=total, rows_held=total, reading=reading)
        return replace(batch, rows_total=total, rows_held=total)

    def _store(self, batch: StoredBatch, result: Result, outcomes: Outcomes) -> BatchReport:
        db, is_blocked = self._db, result.report.verdict == "block"
        notes = [overtaken_note(outcomes.superseded, "later rows with the same key")] if outcomes.superseded else []
        if not is_blocked and (outcomes.passing or batch.is_blocked):
            result = self._release(batch, result, outcomes, notes)
        report = result.report
        self._settle(batch, outcomes)
        left = batch.rows_held - outcomes.released
        good = min(report.rows.good_held, outcomes.held)
        if batch.is_blocked:
            update_batch(db, batch, findings=report.findings, profile=result.profile or self._details.profile)
        if not is_blocked:
            first = () if batch.is_blocked else self._details.findings
            findings = _brought_up_to_date(first, report.findings)
            update_batch(
                db,
                batch,
                verdict=verdict_of(findings, left),
                findings=findings,
                rows_accepted=batch.rows_accepted + outcomes.released,
                rows_held=left,
                rows_good_held=good,
                starts_baseline=batch.starts_baseline or self._options.accept_shift,
            )
        if outcomes.unproven:
            notes.append(f"{outcomes.unproven:,} stay held because the rule that held them could not run this time.")
        notes += next_steps(self._warehouse, batch)[:1] if outcomes.held else []
        rows = Rows(outcomes.released + outcomes.held, outcomes.released, outcomes.held, good)
        verdict = verdict_of(report.findings, outcomes.held)
        return replace(report, verdict=verdict, rows=rows, notes=tuple(notes), batch_id=batch.batch_id)

    def _settle(self, batch: StoredBatch, outcomes: Outcomes) -> None:
        """An edit that does not pass is not kept: its row stays as it came, with the reasons for that."""
        settled = outcomes.sql
        if self._edits:
            leaving = f"select _row from ({settled}) where status <> 'held'"
            keep_edits(self._db, batch, f"select c0::bigint, c1 from {self._edits} where c0::bigint in ({leaving})")
            settled = f"from ({settled}) where status <> 'held' or _row not in (select c0::bigint from {self._edits})"
        settle(self._db, batch, settled)

    def _release(self, batch: StoredBatch, result: Result, outcomes: Outcomes, notes: list[str]) -> Result:
        db, contract, replaced = self._db, self._contract, self._after.replaced
        counts, columns = write_accepted(db, self._timeline, result, batch, replaced, outcomes.passing_sql)
        require_count(batch.source, "released", counts.rows, outcomes.passing)
        update_batch(db, batch, merged_columns=columns, position=batch.position)
        supersede(db, replaced, batch.batch_id)
        if contract.write == "replace":
            others = [old for old in self._timeline.own if old not in replaced and old.batch_id != batch.batch_id]
            overtake_snapshots(db, [*others, replace(batch, verdict=result.report.verdict)])
        notes += [released_note(contract, outcomes.released)] if outcomes.released else []
        notes += [*(f"It supersedes batch {old.batch_id}." for old in replaced), *taken_out_notes(contract, counts)]
        return warned_of_history(result, counts)


def _brought_up_to_date(first: tuple[Finding, ...], now: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """What was said of the rows that loaded at first stays; what holds rows is said as it is today."""
    skipped = {finding.label for finding in now if finding.action == "skipped"}
    kept = [finding for finding in first if finding.action != "quarantine" or finding.label in skipped]
    said = {finding.label for finding in kept}
    return (*(f for f in now if f.action == "quarantine" or f.label not in said), *kept)
