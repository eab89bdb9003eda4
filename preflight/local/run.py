"""Judges batches one after another. A later dataset can look in what an earlier one brought."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import duckdb

from preflight.contract.model import Contract
from preflight.contract.rules import (
    AliasConflict,
    Convertible,
    Freshness,
    Overlap,
    Query,
    Reconcile,
    References,
    RowCount,
    Rule,
    Shift,
    Unenforced,
    Unique,
)
from preflight.errors import PreflightError
from preflight.local import batch_rules, keys
from preflight.local.decide import decide, tests_with
from preflight.local.levels import Levels, profiled_columns
from preflight.local.params import param_sql
from preflight.local.related import Judged, Others, total_columns
from preflight.local.result import Result
from preflight.local.row_findings import row_findings
from preflight.local.scan import Partial, Scan, Task, scan
from preflight.local.schema_findings import shape_findings
from preflight.local.stored import Profile, Stored
from preflight.plan.report import BatchReport, Finding, Rows
from preflight.project.project import Project
from preflight.sources import read
from preflight.sources.batch import Batch
from preflight.sources.table import RawTable, Unreadable
from preflight.sql.convert import ValueFormat
from preflight.sql.expressions.sandbox import columns_read
from preflight.sql.quoting import quote_name
from preflight.sql.session import Session

# Text of so many bytes keeps its converted values in memory, since to parse it again would take as long as the check.
KEPT_WHOLE = range(4 * 2**20, 256 * 2**20)


class Run:
    def __init__(
        self,
        session: Session,
        project: Project,
        now: datetime,
        params: Mapping[str, object],
        stored: Stored | None = None,
        baseline: Sequence[Batch] = (),
        chosen: Sequence[Contract] = (),
        *,
        always_profile: bool = True,
    ) -> None:
        """`chosen` are the contracts of the run. A batch that nothing will store needs no profile without history."""
        self.session, self.project, self.now, self.params = session, project, now, params
        self.others = Others(project, chosen, stored)
        self._levels, self._always_profile = Levels(stored, baseline), always_profile

    def judge(
        self,
        contract: Contract,
        source: Batch,
        *,
        table: RawTable | None = None,
        without: Collection[str] = (),
        partial: Partial | None = None,
        use_history: bool = True,
        to_write: bool = False,
    ) -> Result:
        """Call it outside any transaction. `without` are digests of stored batches whose keys and levels do not count.

        `to_write` says that the accepted rows will be asked for.
        """
        task = Task(self.session, contract, self.now, param_sql(contract, self.params))
        history = self._levels.earlier(task, without) if use_history else []
        wanted = self.others.wanted_from(contract)
        profiles = self._always_profile or bool(history) or any(rule.check == "max_shift" for rule in contract.rules)
        task = replace(task, keep=sorted({*wanted, *_columns_for_batch_rules(contract, profiles)}))
        if partial:
            task = replace(task, total=partial.total, spellings=_spellings(partial.spellings))
        try:
            table = table or read(source, contract, self.session)
            if to_write and table.size in KEPT_WHOLE and any(field.kind != "typed" for field in table.fields):
                task = replace(task, keep=list(contract.by_name))
            found = scan(task, table)
            result = self._judge(task, found, source, history, without)
        except Unreadable as error:
            finding = Finding(error.check, error.subject, "block", error.message, remedy=error.remedy)
            result = Result(BatchReport(contract, source.label, "block", Rows(), (finding,)))
        except duckdb.OutOfMemoryException:
            raise PreflightError(
                f"{source.label} ran out of memory. Raise --memory-limit, or lower --threads."
            ) from None
        if wanted:
            self._remember(result, source, wanted)
        return result

    def forget(self, source: Batch) -> None:
        """Take back a batch that was judged, and then not loaded."""
        self.others.judged[:] = [b._replace(is_blocked=True) if b.source == source else b for b in self.others.judged]

    def _judge(
        self, task: Task, found: Scan, source: Batch, history: Sequence[Profile], without: Collection[str]
    ) -> Result:
        contract, marks = task.contract, found.marks
        total = max(task.total or 0, marks.total)
        findings = [Finding(n.check, None, "warn", n.message, remedy=n.remedy) for n in found.table.notices]
        skipped = [*_not_run(contract, found), *self._across_rows(task, found, without)]
        findings += [*shape_findings(self.session, contract, found), *found.findings, *skipped]
        on_rows = row_findings(task, found, findings, total, has_table=self.others.stored is not None)
        findings += on_rows.values()
        profile: Profile = {}
        if not total:
            findings.append(batch_rules.empty_batch(contract))
        if marks.total == total:  # part of a batch says nothing of the whole, which was judged when it came
            findings += self._on_batch(task, found)
            if columns := profiled_columns(contract, found):
                from preflight.local import shift

                profile = shift.profile(self.session, marks.table, columns)
                findings += shift.shift_findings(contract, profile, history)
        verdict, rows, ordered = decide(contract, findings, on_rows, marks.rows_failing, marks.total, total)
        return Result(BatchReport(contract, source.label, verdict, rows, ordered), found, on_rows, profile)

    def _across_rows(self, task: Task, found: Scan, without: Collection[str]) -> Iterator[Finding]:
        for rule in found.rules:
            if isinstance(rule, Unique):
                keys.mark_repeats(self.session, found.marks, rule)
                keys.mark_stored(found.marks, rule, task.contract, self.others, without)
            elif isinstance(rule, References) and (
                why := keys.mark_unknown(found.marks, rule, task.contract, self.others)
            ):
                yield batch_rules.skipped(rule, why)
        found.marks.add_up()

    def _on_batch(self, task: Task, found: Scan) -> list[Finding]:
        contract, marks = task.contract, found.marks
        findings: list[Finding | None] = []
        rules = [rule for rule in contract.rules if not found.unusable.keys() & _reads(rule, contract)]
        for rule in rules:
            if isinstance(rule, RowCount):
                findings.append(batch_rules.row_count(contract, rule, marks.total))
            elif isinstance(rule, Freshness):
                findings.append(batch_rules.freshness(task, marks, rule))
            elif isinstance(rule, Unenforced):
                findings.append(Finding(rule.check, rule.subject, "skipped", rule.reason, position=rule.position))
            elif isinstance(rule, Reconcile):
                from preflight.local.reconcile import reconcile

                findings.append(reconcile(task, marks, rule, self.others))
        if queries := [rule for rule in rules if isinstance(rule, Query)]:
            from preflight.local.queries import query_findings

            named = ", ".join(f"{column} as {quote_name(name)}" for name, column in marks.kept.items())
            findings += query_findings(
                self.session, contract, queries, f"select {named or 1} from {marks.table}", task.now
            )
        return [finding for finding in findings if finding]

    def _remember(self, result: Result, source: Batch, wanted: Collection[str]) -> None:
        """In a table that outlives the batch's scope."""
        report, table, columns = result.report, f"memory.main.{self.session.new_name('judged')}", []
        if found := result.scan:
            marks, columns = found.marks, [name for name in wanted if name in found.marks.kept]
            held = marks.is_among(tests_with(result.on_rows, "quarantine"))
            values = "".join(f", {marks.kept[name]} as {quote_name(name)}" for name in columns)
            rows = f"select not {held} as _accepted{values} from {marks.numbered}"
            self.session.execute(f"create table {table} as {rows}")
        self.others.judged.append(Judged(report.contract.major_name, source, table, columns, report.verdict == "block"))


def _spellings(stored: Mapping[str, Any]) -> dict[str, ValueFormat]:
    return {name: ValueFormat(spelling["decimal"], tuple(spelling["formats"])) for name, spelling in stored.items()}


def _reads(rule: Rule, contract: Contract) -> Sequence[str]:
    return total_columns(rule, rule.value, contract) if isinstance(rule, Reconcile) else columns_read(rule, contract)


def _columns_for_batch_rules(contract: Contract, profiles: bool) -> Iterator[str]:
    for rule in contract.rules:
        if isinstance(rule, Query):
            yield from contract.by_name
        elif isinstance(rule, Freshness | Reconcile) or (isinstance(rule, Shift) and profiles):
            yield from _reads(rule, contract)
        elif isinstance(rule, References) and contract.is_named(rule.dataset):
            yield from rule.other_columns


def _not_run(contract: Contract, found: Scan) -> Iterator[Finding]:
    """What a column only implies is not listed: the finding on the column says it all."""
    for rule in contract.rules if found.unusable else ():
        lacking = [name for name in _reads(rule, contract) if name in found.unusable]
        if lacking and not isinstance(rule, Convertible | AliasConflict | Overlap) and rule.check != "shift":
            yield batch_rules.skipped(rule, f"{lacking[0]} {found.unusable[lacking[0]]}")
