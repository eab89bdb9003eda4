"""Validates a feed's small batches on several threads, since DuckDB keeps only one busy with each."""

from collections.abc import Iterator
from dataclasses import replace

from preflight.local.feeds import Feed
from preflight.local.run import Run
from preflight.plan.report import BatchReport
from preflight.sources.batch import Batch
from preflight.sql.session import Session

_SMALL = 4 * 2**20  # bytes
_FEWEST_BATCHES = 4
_MOST_THREADS = 4  # past this they wait for Python's lock


def suits_threads(run: Run, feed: Feed) -> bool:
    """Only where no batch leaves anything for a later one, and no warehouse is attached."""
    return (
        len(feed.sources) >= _FEWEST_BATCHES
        and not any(batch.name for batch in run.baseline)  # each thread would fetch it
        and not (run.stored or run.related.wanted_from(feed.contract))
        and all(not source.is_table and source.size < _SMALL for source in feed.sources)
    )


def validated_in_parallel(run: Run, feed: Feed) -> Iterator[BatchReport]:
    """In the feed's order."""
    from concurrent.futures import ThreadPoolExecutor

    def validate(batch: Batch) -> BatchReport:
        with Session(beside=run.session) as session:
            result = replace(run, session=session).validate(feed.contract, batch, run.delivery_of(feed.contract, batch))
        for download in (batch.parts or [batch]) if batch.fingerprint else ():
            download.path.unlink(missing_ok=True)
        return result.report

    threads, done = min(run.session.value("select current_setting('threads')"), _MOST_THREADS), 0
    with (
        ThreadPoolExecutor(threads) as pool,
        run.session.progress(feed.contract.dataset, lambda: 100 * done / len(feed.sources)),
    ):
        for report in pool.map(validate, feed.sources):
            done += 1
            yield report
