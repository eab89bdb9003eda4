"""The held rows: `list`, `show`, `export`, `replay`, `discard` and `erase`.

Each takes a dataset's name (all of its majors), `name@major`, a contract or its path, or None for every dataset.
`batch` is a batch's id or its file, `rows` are row numbers, and `reasons` are labels such as `max:amount`. Other
arguments are the command's options.
"""

import builtins
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, Unpack

from preflight.errors import PreflightError
from preflight.findings import Finding, Verdict
from preflight.local.feeds import Enforce, sources_of
from preflight.local.related import Related
from preflight.local.run import Run
from preflight.local.task import clock
from preflight.plan.report import BatchReport, Report, parse_fail_on
from preflight.project.gates import Gates
from preflight.project.project import ContractLike, PathLike, find_project
from preflight.schema.enforcement import parse_overrides
from preflight.sql.session import Session
from preflight.text import listed, printable
from preflight.warehouse import NoWarehouse, Warehouse, WarehouseOptions
from preflight.warehouse.dbt_tables import not_in_reach
from preflight.warehouse.edits import read_edits, write_editable
from preflight.warehouse.erasing import Erasure, erase_person
from preflight.warehouse.exporting import write_selection
from preflight.warehouse.listing import HeldBatch, Listing, dbt_batches, discard_empty, held_batches, with_records
from preflight.warehouse.replay import Replayer
from preflight.warehouse.selector import Choice
from preflight.warehouse.store import quarantine as held_rows
from preflight.warehouse.targets.base import storable

__all__ = ["discard", "erase", "export", "list", "replay", "show"]


class Where(TypedDict, total=False):
    batch: str | None
    rows: Collection[int]
    reasons: Collection[str]
    database: PathLike | None
    target: str | None
    profiles_dir: PathLike | None
    project_dir: PathLike | None


def list(
    contract: ContractLike | None = None,
    *,
    status: str | None = None,
    now: datetime | str | None = None,
    **where: Unpack[Where],
) -> Listing:
    """For each batch: what is held, since when, why, and whose it is."""
    return show(contract, status=status, limit=0, now=now, **where)


def show(
    contract: ContractLike | None = None,
    *,
    status: str | None = None,
    limit: int = 10,
    show_values: bool = False,
    now: datetime | str | None = None,
    **where: Unpack[Where],
) -> Listing:
    """As `list`, with the first `limit` rows of each batch. Under a `sensitive` column, values need `show_values`."""
    with Session() as session, _opened(session, contract, read_only=True, **where) as (warehouse, choice):
        selection = choice.selection(status)
        found = held_batches(warehouse, selection, choice.contracts, show_values=show_values)
        shown = tuple(with_records(warehouse, selection, each, limit) if limit else each for each in found)
        gates, notes = choice.in_dbt(status)
        shown += tuple(
            each for gate in gates for each in dbt_batches(warehouse, gate, choice.rows, limit, show_values=show_values)
        )
    return Listing(shown, status or "held", clock(now), tuple(notes))


def export(
    contract: ContractLike | None = None,
    *,
    output: PathLike,
    status: str | None = None,
    editable: bool = False,
    **where: Unpack[Where],
) -> int | None:
    """Write rows as CSV, JSON Lines or Parquet, and give their number; None where `batch` names a kept file.

    `editable` writes one column for each field, for `replay(from_file=…)`.
    """
    with Session() as session, _opened(session, contract, read_only=True, **where) as (warehouse, choice):
        selection, (gates, _) = choice.selection(status), choice.in_dbt(status)
        if editable:
            written = write_editable(warehouse.db, selection, Path(output))
            if not written and (notes := not_in_reach("replay", gates, (), is_all=True)):
                raise PreflightError(" ".join(notes))
            return written
        return write_selection(warehouse, selection, gates, Path(output), is_one_batch=bool(where.get("batch")))


def discard(
    contract: ContractLike | None = None, *, purge: bool = False, status: str | None = None, **where: Unpack[Where]
) -> Listing:
    """Give up on held rows. `purge` deletes them, with those discarded before, or else the rows with this `status`."""
    if status not in (None, "held") and not purge:
        raise PreflightError("Only held rows can be discarded. To delete others, add --purge.")
    with Session() as session, _opened(session, contract, read_only=False, **where) as (warehouse, choice):
        statuses = ("held", "discarded") if purge and not status else choice.selection(status).statuses
        choice.require_one_batch_for_rows(statuses)
        done: builtins.list[HeldBatch] = []
        for dataset in choice.datasets:
            with warehouse.locked(dataset), warehouse.db.transaction():
                selection = choice.fresh(dataset, statuses)
                done += held_batches(warehouse, selection, choice.contracts)
                done += discard_empty(warehouse, selection)
                held_rows.discard(warehouse.db, selection, purge=purge)
        notes = not_in_reach("discard", *choice.in_dbt(), is_all=not done)
    return Listing(tuple(done), "purged" if purge else "discarded", clock(None), tuple(notes))


def replay(
    contract: ContractLike | None = None,
    *,
    from_file: PathLike | None = None,
    accept_shift: bool = False,
    enforce: Enforce = (),
    params: Mapping[str, object] | None = None,
    now: datetime | str | None = None,
    baseline: PathLike | Sequence[PathLike] = (),
    fail_on: Verdict | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    **where: Unpack[Where],
) -> Report:
    """Validate held rows again under today's contract, and load those that pass.

    A batch keeps the parameters and the clock of its load, unless `params` or `now` say otherwise. `from_file` has
    edited rows, which are validated in place of the originals.
    """
    fail_on, overrides, given_time = parse_fail_on(fail_on, "block"), parse_overrides(enforce), now and clock(now)
    reports: builtins.list[BatchReport] = []
    with Session(threads, memory_limit) as session, _opened(session, contract, read_only=False, **where) as opened:
        warehouse, choice = opened
        earlier = sources_of(baseline, session) if baseline else []
        edits = None if from_file is None else read_edits(session, Path(from_file))
        if unknown := sorted(set(edits or ()) - {batch.batch_id for batch in warehouse.batches()}):
            names = listed(map(printable, unknown), most=3)
            raise PreflightError(f"{from_file} names the batch {names}, which this warehouse lacks. Check --database.")
        groups, errors = choice.by_contract()

        def new_run(then: datetime, stored: Mapping[str, object]) -> Run:
            related, all_params = Related(choice.project, (), warehouse), {**stored, **(params or {})}
            return Run(session, related, given_time or then, all_params, earlier, accept_shift=accept_shift)

        for todays, batches in groups:
            replayer = Replayer(
                warehouse, todays.enforced(overrides), new_run, choice.rows, accept_shift, choice.reasons, edits
            )
            for batch in batches:
                try:
                    reports += filter(None, [replayer.replay(batch.batch_id)])
                except PreflightError as error:
                    errors.append(str(error))
        notes = not_in_reach("replay", *choice.in_dbt(), is_all=not reports)
    if errors and not reports:
        raise PreflightError("\n".join(dict.fromkeys(errors)))
    findings = tuple(Finding("held_in_dbt", None, "skipped", note) for note in notes)
    return Report(tuple(reports), fail_on, findings=findings, errors=tuple(dict.fromkeys(errors)))


def erase(
    contract: ContractLike,
    *,
    where: str,
    database: PathLike | None = None,
    target: str | None = None,
    profiles_dir: PathLike | None = None,
    project_dir: PathLike | None = None,
) -> Erasure:
    """Remove from `_preflight` the person whom `where` names, as COLUMN=VALUE. Your tables and dbt's are left alone."""
    name, _, value = where.partition("=")
    if not (name.strip() and value.strip()) or "\0" in value or storable(value) != value:
        raise PreflightError("--where needs a column and a value. Write it like email=ann@shop.example.")
    place = Where(database=database, target=target, profiles_dir=profiles_dir, project_dir=project_dir)
    with Session() as session, _opened(session, contract, read_only=False, **place) as (warehouse, choice):
        dataset = str(contract).partition("@")[0]
        majors = [each for each in choice.contracts if each.dataset == dataset] or choice.project.select(contract)
        if len({each.dataset for each in majors}) != 1:
            raise PreflightError("erase works on one dataset at a time. Name it.")
        return erase_person(warehouse, majors, name.strip(), value)


class _Opened(NamedTuple):
    warehouse: Warehouse
    choice: Choice


@contextmanager
def _opened(
    session: Session,
    contract: ContractLike | None,
    *,
    read_only: bool,
    batch: str | None = None,
    rows: Collection[int] = (),
    reasons: Collection[str] = (),
    **given: Any,
) -> Iterator[_Opened]:
    options = WarehouseOptions(**given)
    project = find_project(options.project_dir, contract)
    try:
        with options.open(session, project, "read" if read_only else "write", contract) as warehouse:
            yield _Opened(warehouse, Choice(warehouse, project, contract, batch, rows, reasons))
    except NoWarehouse as error:
        raise NoWarehouse(" ".join([str(error), *Gates(project).unreached()])) from None
