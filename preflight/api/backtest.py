from collections.abc import Mapping, Sequence
from datetime import datetime

from preflight.errors import PreflightError
from preflight.local.backtest import run_backtest
from preflight.local.backtest_report import Backtest
from preflight.local.feeds import Enforce, find_work, sources_of
from preflight.local.task import clock
from preflight.project.project import ContractLike, PathLike, find_project
from preflight.sql.session import Session
from preflight.text import listed


def backtest(
    contract: ContractLike,
    data: object = None,
    *,
    enforce: Enforce = (),
    params: Mapping[str, object] | None = None,
    now: datetime | str | None = None,
    baseline: PathLike | Sequence[PathLike] = (),
    project_dir: PathLike | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Backtest:
    """Run a contract over past batches, oldest first, and show what each policy would have held. Nothing is stored.

    `data` is as for `check`; with none, the contract's `files` are read. `freshness` runs only with `now`.
    """
    clock_time, project = clock(now), find_project(project_dir, contract)
    with Session(threads, memory_limit) as session:
        todo = find_work(session, project, contract, data, enforce)
        if len(todo.feeds) != 1:
            raise PreflightError(f"Name the one dataset to test: {listed((c.dataset for c in todo.contracts), 'or')}.")
        (feed,) = todo.feeds
        if not feed.sources:
            raise PreflightError(f"No file matches {listed(feed.contract.files, 'or')}. Name the past batches.")
        return run_backtest(
            session,
            project,
            feed.contract,
            feed.sources,
            now=clock_time,
            checks_freshness=now is not None,
            params=params or {},
            baseline=sources_of(baseline, session) if baseline else [],
        )
