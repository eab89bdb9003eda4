from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime

from preflight.errors import PreflightError
from preflight.findings import Verdict
from preflight.local.feeds import Enforce, Work, find_work, sources_of
from preflight.local.parallel import suits_threads, validated_in_parallel
from preflight.local.related import Related
from preflight.local.result import Result
from preflight.local.run import Run
from preflight.local.task import clock
from preflight.plan.report import BatchReport, Report, parse_fail_on
from preflight.project.project import ContractLike, PathLike, find_project
from preflight.schema.enforcement import parse_overrides
from preflight.sources.frames import is_instance
from preflight.sql.session import Session
from preflight.text import listed


def check(
    contract: ContractLike | None = None,
    data: object = None,
    *,
    tables: bool = False,
    name: PathLike | None = None,
    accepted: PathLike | None = None,
    held: PathLike | None = None,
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
    """Validate batches, and store nothing. Bad data gives a report; only "could not run" raises a PreflightError.

    `data` is a path, a list of paths, dicts, or a pandas, Polars or Arrow table. With none, the contract's `files`
    are read; with no contract either, every contract's. `table:SCHEMA.NAME` and a PySpark DataFrame are checked where
    they are. The other arguments are the options of `preflight check`.
    """
    fail_on = parse_fail_on(fail_on, "block" if accepted else "quarantine")
    clock_time, project = clock(now), find_project(project_dir, contract)
    with Session(threads, memory_limit) as session, ExitStack() as stack:
        items = [] if data is None else list(data) if isinstance(data, list | tuple) else [data]
        is_spark = is_instance(data, "pyspark.sql", "DataFrame")
        if tables or is_spark or any(isinstance(item, str) and item.startswith("table:") for item in items):
            from preflight.api.check_tables import check_tables, opened
            from preflight.warehouse import WarehouseOptions

            if accepted or held or baseline or name:
                raise PreflightError(
                    "No row leaves a table. Leave out --accepted, --held, --baseline and --name, or check a file."
                )
            chosen = [each.enforced(parse_overrides(enforce)) for each in project.select(contract)]
            options = WarehouseOptions(database, target, profiles_dir)
            db, work = stack.enter_context(opened(session, project, options, chosen, items, is_spark=is_spark))
            batches, errors = check_tables(db, project, work, clock_time, params or {})
            errors = [*map(str, project.problems if contract is None else ()), *errors]
            if len(errors) == 1 and not batches:
                raise PreflightError(errors[0])
            return Report(tuple(batches), fail_on, errors=tuple(errors))
        todo = find_work(session, project, contract, data, enforce, name)
        outputs = None
        if accepted or held:
            from preflight.local.output_files import OutputFiles

            outputs = OutputFiles(session, todo, accepted, held)
        stored = None
        if database or target or profiles_dir:
            from preflight.warehouse import WarehouseOptions

            stored = stack.enter_context(
                WarehouseOptions(database, target, profiles_dir).open(session, project, "read")
            )
        earlier = sources_of(baseline, session) if baseline else []
        run = Run(session, Related(project, todo.contracts, stored), clock_time, params or {}, earlier, bool(outputs))
        batches, errors = _validate_all(run, todo, outputs.add if outputs else None)
        if outputs:
            outputs.write()
    unread = [] if data is not None else [c.dataset for c in project.select(contract) if not c.files]
    notes = [f"No `files`, so not checked: {listed(unread, most=12)}. To check tables in place, give --tables."]
    return Report(
        tuple(batches), fail_on, tuple(todo.unknown_files), (*todo.errors, *errors), tuple(notes) if unread else ()
    )


def _validate_all(run: Run, todo: Work, use: Callable[[Result], None] | None) -> tuple[list[BatchReport], list[str]]:
    """One dataset's trouble never stops the others."""
    batches: list[BatchReport] = []
    errors: list[str] = []
    for feed in todo.feeds:
        batches += feed.unread
        try:
            if not use and suits_threads(run, feed):
                batches += validated_in_parallel(run, feed)
                continue
            for source in feed.sources:
                with run.session.scope(), run.session.progress(source.label):
                    delivery = run.delivery_of(feed.contract, source)
                    result = run.validate(feed.contract, source, delivery)
                    run.remember(source, result, delivery)
                    if use:
                        use(result)
                    batches.append(result.report)
        except PreflightError as error:
            if len(todo.feeds) == 1 and not todo.errors:
                raise
            errors.append(str(error))
    return batches, errors
