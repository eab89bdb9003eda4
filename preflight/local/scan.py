"""Runs a contract's row rules over one batch, settling on the way how the batch is to be read."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import duckdb

from preflight.contract.model import Contract
from preflight.contract.rules import Conditional, Convertible, Overlap, References, RowRule, Rule, Unique
from preflight.errors import PreflightError
from preflight.local.bitmap import Bitmap
from preflight.local.detection import declared_spellings, detect_spellings
from preflight.local.matching import Layout, match_columns
from preflight.local.projection import Projection
from preflight.plan.report import Finding
from preflight.schema.types import ColumnType
from preflight.sources.table import RawTable, Unreadable
from preflight.sql.convert import ValueFormat
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.expressions.sandbox import columns_read, expression_of
from preflight.sql.rules import Row, broken
from preflight.sql.session import Session, reason_of

MALFORMED, _UNREAD = "malformed", "unread"
_WIDE = 100  # columns
_NOT_QUICK = "a value needs the exact conversion"


class Filled(NamedTuple):
    """The test that a row has a value in a field."""

    field: int


class Partial(NamedTuple):
    """The rows at hand are some of a batch of `total` rows, which was read with these `Result.spellings`."""

    total: int
    spellings: Mapping[str, object]


@dataclass(frozen=True)
class Task:
    """`keep` are the columns whose values other datasets or rules on the batch will want. `params` are SQL."""

    session: Session
    contract: Contract
    now: datetime
    params: Mapping[str, str]
    keep: Collection[str] = ()
    spellings: Mapping[str, ValueFormat] | None = None  # known already
    total: int | None = None

    def sql(self, text: str, contract: Contract, values: Mapping[str, str], *, total: bool = False) -> str:
        now = DUCKDB.literal(self.now.replace(tzinfo=None), ColumnType("timestamptz"))
        return expression_of(text, contract, total=total).sql(contract, values.__getitem__, self.params, now)


@dataclass(frozen=True)
class Scan:
    """`unusable` says, for each column that no rule can read, why not."""

    table: RawTable
    layout: Layout
    projection: Projection
    marks: Bitmap
    rules: list[RowRule]  # those that ran
    unusable: Mapping[str, str]
    findings: list[Finding]


def scan(task: Task, table: RawTable) -> Scan:
    """Raises Unreadable."""
    while True:
        try:
            with _time_limit(task, table):
                return _scan(task, table)
        except (duckdb.InterruptException, duckdb.OutOfMemoryException):
            raise
        except duckdb.Error as error:
            if table.recover is None:
                raise Unreadable(f"It cannot be read: {reason_of(error)}", "Have it sent again.") from error
            table = table.recover(error)


def _scan(task: Task, table: RawTable) -> Scan:
    contract = task.contract
    both = f"select count(*) from ({table.numbered}) where "
    layout = match_columns(
        contract, table.fields, task.now.date(), lambda a, b: not task.session.value(f"{both} c{a} || c{b} is not null")
    )
    is_fatal = contract.enforcement.missing_columns == "block"
    unusable = {column.name: "is missing" for column in layout.missing if is_fatal}
    spellings = {**(task.spellings or {}), **declared_spellings(contract)}
    try:
        return _attempt(task, table, layout, spellings, unusable, only_quick=True)
    except duckdb.InvalidInputException as error:
        if reason_of(error) != _NOT_QUICK:
            raise
    plain = _plain_fields(task, table, layout, spellings)
    found = _attempt(task, table, layout, spellings, unusable, plain=plain)
    bad = [rule.columns[0] for rule in found.marks.failed if isinstance(rule, Convertible)]
    if not bad or found.marks.total < (task.total or 0):
        return found
    detected, findings = detect_spellings(task.session, found.projection, table.rows or table.numbered, bad)
    unusable |= {str(f.subject): "can be read two ways" for f in findings if f.check == "ambiguous"}
    if detected or findings:
        plain -= {match.field for name in detected for match in layout.matches[name]}
        found = _attempt(task, table, layout, spellings | detected, unusable, plain=plain)
        found.findings.extend(findings)
    return found


def _plain_fields(task: Task, table: RawTable, layout: Layout, spellings: Mapping[str, ValueFormat]) -> set[int]:
    """In a wide batch, one more pass costs less than planning the exact conversion of every column."""
    if len(layout.matches) < _WIDE:
        return set()
    quick = Projection(task.contract, layout, spellings, only_quick=True)
    tests = ", ".join(f"bool_or({test})" for test in quick.is_odd.values())
    odd = task.session.rows(f"select {tests} from {quick.over(table.rows or table.numbered)}")[0]
    return {field for field, is_odd in zip(quick.is_odd, odd, strict=True) if not is_odd}


def _attempt(
    task: Task,
    table: RawTable,
    layout: Layout,
    spellings: Mapping[str, ValueFormat],
    unusable: Mapping[str, str],
    *,
    only_quick: bool = False,
    plain: Collection[int] = (),
) -> Scan:
    contract = task.contract
    projection = Projection(contract, layout, spellings, only_quick=only_quick, plain=plain)
    values = {name: cell.value for name, cell in projection.cells.items()}
    row = Row(DUCKDB, contract, projection.cells, lambda rule: task.sql(rule.sql, contract, values))
    rules = [r for r in contract.rules if isinstance(r, RowRule) and _can_run(r, contract, layout, unusable)]
    tests: dict[Hashable, str] = {MALFORMED: "false"}
    tests |= {rule: broken(rule, row) for rule in rules}
    tests |= {Filled(field): f"not {projection.is_empty(field)}" for field in _fields_to_count(contract, layout)}
    # DuckDB finds a damaged value only in a column that the query reads.
    unread = [f"bit_count(hash({', '.join(f'c{field}' for field in layout.extra)})) > 64"] if layout.extra else []
    # The first value that is not plain stops a quick scan, so little of it is wasted.
    stop = [f"case when {projection.is_slow} then error('{_NOT_QUICK}') end"] if only_quick else []
    tests[_UNREAD] = " or ".join([*unread, *stop]) or "false"
    keys = [name for rule in rules if isinstance(rule, Unique | References) for name in rule.columns]
    marks = Bitmap(
        task.session,
        projection.over(table.rows or table.numbered),
        tests,
        {name: values[name] for name in (*keys, *task.keep) if name not in unusable},
        is_numbered=table.rows is None,
        only_if="(_malformed is null)" if table.has_malformed else None,
    )
    return Scan(table, layout, projection, marks, rules, unusable, [])


def _can_run(rule: Rule, contract: Contract, layout: Layout, unusable: Mapping[str, str]) -> bool:
    if isinstance(rule, Overlap) and not all(name in layout.matches for name in rule.columns):
        return False
    return not any(name in unusable for name in columns_read(rule, contract))


def _fields_to_count(contract: Contract, layout: Layout) -> Iterator[int]:
    """Those whose findings depend on whether any row has a value there."""
    if contract.enforcement.extra_columns == "quarantine":
        yield from layout.extra
    for name, matches in layout.matches.items():
        for match in matches:
            found = layout.fields[match.field].type
            if (len(matches) > 1 and match.name != name) or (found and not _fits(found, contract.by_name[name].type)):
                yield match.field


def _fits(found: ColumnType, wanted: ColumnType) -> bool:
    return wanted.is_met_by(found) or wanted.holds_all_of(found)


def time_allowed(size: int) -> int:
    """In seconds, for one pass over a batch of so many bytes."""
    return 60 + size // 10**6


@contextmanager
def _time_limit(task: Task, table: RawTable) -> Iterator[None]:
    """Only a contract's own SQL can make a scan run away."""
    names = [str(rule.subject) for rule in task.contract.rules if isinstance(rule, Conditional)]
    seconds = time_allowed(table.size)
    with task.session.time_limit(seconds if names else None) as has_run_out:
        try:
            yield
        except duckdb.InterruptException:
            if not has_run_out():
                raise
            raise PreflightError(
                f"{task.contract.position}: its rules ran for over {seconds:,} s on this batch, the limit."
                f" Simplify the SQL of {', '.join(names)}."
            ) from None
