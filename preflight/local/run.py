"""Validates batches one after another. A later dataset can look in what an earlier one brought."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache

import duckdb

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.local.batch_rules import BatchRules, History, empty_batch, finding, skipped
from preflight.local.decide import decide, tests_with
from preflight.local.delivery import Delivery, values_of
from preflight.local.history import Past, Stored, weekday_of
from preflight.local.keys import KeyRules
from preflight.local.related import Related, Seen
from preflight.local.result import Result
from preflight.local.row_findings import row_findings
from preflight.local.scan import IS_DELETE, Partial, Scan, scan
from preflight.local.schema_findings import observed, schema_findings
from preflight.local.task import Task, param_sql
from preflight.plan.checks import Check, CheckPlan, plan_for
from preflight.plan.redaction import is_header_certain, quoting_nothing, redact
from preflight.plan.report import BatchReport, Rows
from preflight.rules.base import LookupRule, MetricRule, RowRule, UniqueRule
from preflight.rules.quality import Query, Unenforced
from preflight.schema.paths import show_path
from preflight.sources import read
from preflight.sources.avro_schema import AvroField, schema_in
from preflight.sources.batch import Batch
from preflight.sources.table import RawTable, Unreadable
from preflight.sql.convert.nested import is_present
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name
from preflight.sql.session import Session

# Text of so many bytes keeps its converted values for the write, since to parse it again takes as long as the check.
KEPT_WHOLE = range(4 * 2**20, 256 * 2**20)


@dataclass(frozen=True)
class Run:
    """What the batches of one command share. `baseline` is known good data, oldest first, for where history lacks.

    `writes_rows` says that the accepted rows will be asked for. With `accept_shift`, no batch is compared with history.
    """

    session: Session
    related: Related
    now: datetime
    params: Mapping[str, object]
    baseline: Sequence[Batch] = ()
    writes_rows: bool = False
    accept_shift: bool = False
    _baselines: dict[str, list[Past]] = field(default_factory=dict)

    @property
    def stored(self) -> Stored | None:
        return self.related.stored

    def delivery_of(self, contract: Contract, batch: Batch) -> Delivery:
        """For a batch that is only checked. One that is loaded already must not clash with its own rows."""
        values = values_of(contract, batch, self.related.root, self.params)
        return self.stored.place(contract, batch.digest, values) if self.stored else Delivery(values)

    def read(self, contract: Contract, batch: Batch, delivery: Delivery) -> RawTable:
        columns = [contract.by_name[name] for name in contract.placeholders if name in contract.by_name]
        columns = [column for column in columns if not column.path]
        return read(
            batch, contract, self.session, {c.name: delivery.text_for(contract, c.name, c.type) for c in columns}
        )

    def validate(self, contract: Contract, batch: Batch, delivery: Delivery) -> Result:
        """Call it outside any transaction."""
        try:
            if schema := schema_in(batch, contract):
                return self._validate_schema(contract, batch.label, schema)
            task = self._task(contract, batch.label, delivery)
            table = self.read(contract, batch, delivery)
        except Unreadable as error:
            return unreadable(contract, batch.label, error)
        if self.writes_rows and table.size in KEPT_WHOLE and any(field.kind != "typed" for field in table.fields):
            task = replace(task, keep=list(contract.by_name))
        return self._validate(task, batch.label, table, None)

    def validate_table(
        self,
        contract: Contract,
        label: str,
        table: RawTable,
        delivery: Delivery,
        partial: Partial | None = None,
    ) -> Result:
        """For rows that are at hand already."""
        return self._validate(self._task(contract, label, delivery), label, table, partial)

    def remember(self, batch: Batch, result: Result, delivery: Delivery, loaded_as: str | None = None) -> None:
        """Keep what later datasets of the run will look at, in a table that outlives the batch's scope."""
        report = result.report
        if not (wanted := self.related.wanted_from(report.contract)):
            return
        table, columns = f"memory.main.{self.session.new_name('seen')}", []
        if result.scan:
            bitmap = result.scan.bitmap
            columns = [name for name in wanted if name in bitmap.kept]
            held = bitmap.is_among(tests_with(result.on_rows, "quarantine"))
            held = f"({held} or {bitmap.kept[IS_DELETE]})" if IS_DELETE in bitmap.kept else held
            values = "".join(f", {bitmap.kept[name]} as {quote_name(name)}" for name in columns)
            self.session.execute(
                f"create table {table} as select not {held} as _accepted{values} from {bitmap.numbered}"
            )
        is_blocked, replaced = report.verdict == "block", delivery.exclude_batches
        ids = [loaded_as] if loaded_as else replaced
        seen = Seen(
            report.contract.major_name,
            batch,
            table,
            columns,
            is_blocked,
            delivery.start(report.contract),
            ids,
            bool(loaded_as),
        )
        self.related.add(seen, () if is_blocked else replaced)

    def _validate_schema(self, contract: Contract, label: str, schema: AvroField) -> Result:
        from preflight.local.schema_check import check_schema

        if self.writes_rows:
            raise PreflightError(f"{label} is a schema, which has no rows to write. Give it to a plain `check`.")
        return Result(check_schema(contract, label, schema, self.now.date()))

    def _task(self, contract: Contract, label: str, delivery: Delivery) -> Task:
        plan = plan_for(contract, self.related.target)
        if not (self.stored or self.baseline):  # nothing could compare or keep what an implied rule measures
            plan = replace(plan, checks=tuple(c for c in plan.checks if not (c.is_on_batch and c.rule.is_implied)))
        keep = sorted({*self.related.wanted_from(contract), *_read_after_the_scan(plan)})
        return Task(self.session, plan, self.now, param_sql(plan, self.params, delivery, label), keep, delivery)

    def _validate(self, task: Task, label: str, table: RawTable, partial: Partial | None) -> Result:
        try:
            return self._decide(task, label, scan(task, table, partial), partial.total if partial else 0)
        except Unreadable as error:
            return unreadable(task.contract, label, error)
        except duckdb.OutOfMemoryException:
            raise PreflightError(f"{label} ran out of memory. Raise --memory-limit, or lower --threads.") from None

    def _decide(self, task: Task, label: str, found: Scan, total: int) -> Result:
        contract, bitmap = task.contract, found.bitmap
        total = max(total, bitmap.total)
        skips = [*not_run(task.plan, found.unusable), *KeyRules(task, found, self.related, total).mark()]
        skips += _without_evidence(task, found) if total and bitmap.total == total else ()
        on_schema = list(schema_findings(contract, observed(self.session, found)))
        on_rows = row_findings(task, found, on_schema, total, has_table=self.stored is not None)
        if contract.sensitive:  # Held rows take their reasons from these.
            has_header = is_header_certain(contract, on_schema)
            on_rows = {test: redact(each, has_header=has_header) for test, each in on_rows.items()}
        findings = [Finding(n.check, None, "warn", n.message, remedy=n.remedy) for n in found.table.notices]
        findings += [*(f for f in on_schema if f.action != "quarantine"), *found.findings, *skips, *on_rows.values()]
        if contract.read.footer:
            from preflight.local.footer import footer_findings

            findings += footer_findings(self.session, contract, found)
        findings += [] if total else [empty_batch(task.plan)]
        on_batch = BatchRules(task, bitmap, self.related, None if self.accept_shift else self._history(task))
        if bitmap.total == total:  # part of a batch says nothing of the whole, which was validated when it came
            checks = [c for c in task.plan.checks if c.is_on_batch and not lacking(c, contract, found.unusable)]
            findings += [_never_runs(check) for check in checks if check.skipped]
            findings += on_batch.findings([check for check in checks if not check.skipped])
        verdict, rows, ordered = decide(task, findings, on_rows, bitmap, total)
        return Result(BatchReport(contract, label, verdict, rows, ordered), found, on_rows, on_batch.profile)

    def _history(self, task: Task) -> History:
        """The warehouse's good batches; and the baseline, for a metric of which they know too little."""

        @cache
        def stored() -> Sequence[Past]:
            return self.stored.history(task.contract, task.delivery) if self.stored else ()

        def earlier(key: str, needed: int) -> Sequence[Past]:
            found = [past for past in stored() if key in past.profile]
            is_enough = sum(not past.is_later for past in found) >= needed
            return found if is_enough else [*found, *(past for past in self._baseline(task) if key in past.profile)]

        return earlier

    def _baseline(self, task: Task) -> list[Past]:
        name = task.contract.major_name
        if name not in self._baselines:
            self._baselines[name] = [self._as_past(task, batch) for batch in reversed(self.baseline)]
        return self._baselines[name]

    def _as_past(self, task: Task, batch: Batch) -> Past:
        own = values_of(task.contract, batch, self.related.root, {})
        try:
            found = scan(task, self.read(task.contract, batch, Delivery(own or task.delivery.values)))
        except Unreadable as error:
            raise PreflightError(
                f"--baseline {batch.label}: {error.message}. Give a file that is known good."
            ) from None
        drifting = [c for c in task.plan.checks if isinstance(c.rule, MetricRule) and c.rule.drift]
        on_batch = BatchRules(task, found.bitmap, self.related, None)
        list(on_batch.findings([check for check in drifting if not lacking(check, task.contract, found.unusable)]))
        return Past(on_batch.profile, weekday_of(task.contract, own))


def unreadable(contract: Contract, label: str, error: Unreadable) -> Result:
    blocking = Finding(error.check, error.subject, "block", error.message, remedy=error.remedy)
    if contract.sensitive and error.unquoted:
        blocking = quoting_nothing(contract, replace(blocking, message=error.unquoted))
    return Result(BatchReport(contract, label, "block", Rows(), (blocking,)))


def _read_after_the_scan(plan: CheckPlan) -> Iterator[str]:
    contract = plan.contract
    for check in plan.checks:
        if isinstance(check.rule, Query):
            yield from contract.by_name
        elif check.is_on_batch or isinstance(check.rule, UniqueRule | LookupRule):
            yield from check.rule.reads(contract)
        if isinstance(check.rule, LookupRule) and contract.is_named(check.rule.dataset):
            yield from check.rule.other_columns


def lacking(check: Check, contract: Contract, unusable: Mapping[str, str]) -> str | None:
    """Why the rule cannot read one of its columns."""
    names = (*check.rule.reads(contract), *check.rule.unwrapped.columns) if unusable else ()
    return next((f"{name} {unusable[name]}" for name in names if name in unusable), None)


def not_run(plan: CheckPlan, unusable: Mapping[str, str]) -> Iterator[Finding]:
    """What a column only implies is not listed: the finding on the column says it all."""
    for check in plan.checks:
        if why := lacking(check, plan.contract, unusable):
            yield from [] if check.rule.is_implied else [skipped(check.rule, why)]
        elif check.skipped and not check.is_on_batch:
            yield _never_runs(check)


def _without_evidence(task: Task, found: Scan) -> Iterator[Finding]:
    """The search for a field stops at the first row that has it."""
    row, rows = task.context(found.projection.cells), found.projection.over(found.table.rows or found.table.numbered)
    for rule in (check.rule for check in found.checks if check.rule not in found.bitmap.counts):
        for path in rule.unsure_fields(task.contract) if isinstance(rule, RowRule) else ():
            if not task.session.rows(f"select 1 from {rows} where {is_present(DUCKDB, path, row.value)} = 1 limit 1"):
                yield skipped(rule, f"no record has {show_path(path)}")
                break


def _never_runs(check: Check) -> Finding:
    assert check.skipped
    is_sentence = isinstance(check.rule, Unenforced)
    return finding(check.rule, "skipped", check.skipped) if is_sentence else skipped(check.rule, check.skipped)
