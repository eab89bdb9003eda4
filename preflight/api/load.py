from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.findings import Finding, Verdict
from preflight.local.feeds import Enforce, Feed, find_work, sources_of
from preflight.local.related import Related
from preflight.local.run import Run
from preflight.local.task import clock
from preflight.plan.report import BatchReport, Report, parse_fail_on
from preflight.project.project import ContractLike, PathLike, Project, find_project
from preflight.sql.session import Session
from preflight.warehouse import WarehouseOptions
from preflight.warehouse.health import Health
from preflight.warehouse.loading import Loader
from preflight.warehouse.retention import expire

DRAFTS = "drafts"


def load(
    contract: ContractLike | None = None,
    data: object = None,
    *,
    name: PathLike | None = None,
    replaces: str | None = None,
    again: bool = False,
    accept_shift: bool = False,
    enforce: Enforce = (),
    params: Mapping[str, object] | None = None,
    now: datetime | str | None = None,
    baseline: PathLike | Sequence[PathLike] = (),
    fail_on: Verdict | None = None,
    database: PathLike | None = None,
    target: str | None = None,
    profiles_dir: PathLike | None = None,
    project_dir: PathLike | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Report:
    """Validate batches, and write the accepted rows to the table and the held ones to quarantine, a batch at a time.

    `contract` and `data` are as for `check`; the other arguments are the options of `preflight load`. Bad data gives a
    report. "Could not run" raises a PreflightError, or, once other batches have a report, is among its `errors`.
    """
    fail_on = parse_fail_on(fail_on, "block")
    clock_time, project = clock(now), find_project(project_dir, contract)
    batches: list[BatchReport] = []
    overdue: list[Finding] = []
    with Session(threads, memory_limit) as session:
        todo = find_work(session, project, contract, data, enforce, name)
        _require_one_batch(todo.feeds, replaces, again=again, is_named=data is not None)
        earlier, errors = sources_of(baseline, session) if baseline else [], list(todo.errors)
        options = WarehouseOptions(database, target, profiles_dir, project_dir)
        with options.open(session, project, "create", contract) as warehouse:
            related = Related(project, todo.contracts, warehouse)
            run = Run(session, related, clock_time, params or {}, earlier, writes_rows=True, accept_shift=accept_shift)
            for feed in todo.feeds:
                batches += feed.unread
                before = len(batches)
                loader = Loader(warehouse, run, feed.contract, replaces, again)
                try:
                    _require_own_table(feed.contract, project)
                    for report in _check_only(run, feed) if _built_by_dbt(feed) else loader.load(feed.sources):
                        batches.append(report)  # One by one, so that an error keeps the reports before it.
                    expire(warehouse, feed.contract, clock_time)
                    if data is None and not _built_by_dbt(feed):
                        has_news = any(not report.already_loaded for report in batches[before:])
                        overdue += Health(warehouse, feed.contract, clock_time).after_load(has_news=has_news)
                except PreflightError as error:
                    if len(todo.feeds) == 1 and not batches and not errors:
                        raise
                    errors.append(str(error))
    unknown = [_drafted(finding, project.root) for finding in todo.unknown_files]
    return Report(tuple(batches), fail_on, (*overdue, *unknown), tuple(errors))


def _require_own_table(contract: Contract, project: Project) -> None:
    for other in project.contracts if contract.write == "replace" and project.folder.is_dir() else ():
        if other.dataset != contract.dataset and other.table == contract.table:
            raise PreflightError(
                f"{contract.position_of('write')}: `write: replace` would empty {contract.table}, which {other.dataset}"
                " also uses. Give each a `table:` of its own."
            )


def _require_one_batch(feeds: Sequence[Feed], replaces: str | None, *, again: bool, is_named: bool) -> None:
    is_one = [len(feed.sources) + len(feed.unread) * is_named for feed in feeds] == [1]
    if replaces is not None and again:
        raise PreflightError("--replaces takes a batch's place, and --again sorts last. Give only one of them.")
    if replaces is not None and not is_one:
        raise PreflightError("--replaces swaps in one file. Name it: `preflight load CONTRACT FILE --replaces BATCH`.")
    if again and not (is_one and is_named):
        raise PreflightError("--again loads one file. Name it: `preflight load CONTRACT FILE --again`.")


def _built_by_dbt(feed: Feed) -> bool:
    return bool(feed.contract.built_by_dbt)


def _check_only(run: Run, feed: Feed) -> Iterator[BatchReport]:
    """Other datasets of the run may refer to these rows."""
    contract = feed.contract
    why = f"{contract.dataset} is a dbt {'seed' if contract.seed else 'model'}, which `dbt build` stores"
    for source in feed.sources:
        if source.named:
            raise PreflightError(f"{why}. Use `preflight check`, or give the contract a `table:` instead.")
        with run.session.scope():
            delivery = run.delivery_of(contract, source)
            result = run.validate(contract, source, delivery)
            run.remember(source, result, delivery)
        yield replace(result.report, notes=(f"Only checked: {why}.",))


def _drafted(unknown: Finding, root: Path) -> Finding:
    """Under `unknown_files: evolve`, a draft goes where nothing enforces it. One that is there may have been edited."""
    if unknown.action != "evolve" or unknown.subject is None:
        return unknown
    from preflight.api.infer import infer
    from preflight.files import is_remote, write_text

    file = root / unknown.subject
    inside = file.relative_to(root) if file.resolve().is_relative_to(root.resolve()) else Path(file.name)
    draft = Path(DRAFTS, f"{'_'.join(inside.parts)}.yml")
    try:
        if not (root / draft).exists():
            write_text(
                root / draft, infer(unknown.subject if is_remote(unknown.subject) else file, project_dir=root).text
            )
    except PreflightError as error:
        return replace(unknown, remedy=f"No contract could be drafted for it: {error}")
    return replace(unknown, remedy=f"Review its draft contract, {draft}, then move that into contracts/.")
