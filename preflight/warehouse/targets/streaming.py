"""A query's rows as CSV, handed on while DuckDB is still writing them, so that two cores share the work."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, BinaryIO

from preflight.sql.quoting import quote_text
from preflight.sql.session import Session

_CHUNK = 2**20
_SECONDS_BETWEEN_LOOKS = 0.005


@contextmanager
def csv_chunks(
    session: Session, select: str, *, quote_all: bool = False, then: Callable[[], object] | None = None
) -> Iterator[Iterator[bytes]]:
    """The chunks raise what the query raised. The session is busy until the block ends.

    `then` is further work for the session, done once the rows are written, while they are still being taken.
    """
    path = session.scratch / session.new_name("rows")
    options = "format csv, header false, use_tmp_file false" + (", force_quote *" if quote_all else "")
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(session.execute, f"copy ({select}) to {quote_text(os.fspath(path))} ({options})")
        last: Future[Any] = pool.submit(then) if then else writing
        try:
            while not path.exists() and not writing.done():
                wait([writing], _SECONDS_BETWEEN_LOOKS)
            if writing.done():
                writing.result()
            with path.open("rb", buffering=0) as file:
                yield _follow(file, writing)
            last.result()
        finally:
            while not last.done():
                session.db.interrupt()
                wait([last], _SECONDS_BETWEEN_LOOKS)
            path.unlink(missing_ok=True)


def _follow(file: BinaryIO, writing: Future[None]) -> Iterator[bytes]:
    """DuckDB writes blocks out of order, and a gap reads as zeros. So a zero is believed only once it has finished."""
    while True:
        was_done = writing.done()
        chunk = file.read(_CHUNK)
        if not was_done and (gap := chunk.find(0)) >= 0:
            file.seek(gap - len(chunk), os.SEEK_CUR)
            chunk = chunk[:gap]
        if chunk:
            yield chunk
        elif was_done:
            return writing.result()
        else:
            wait([writing], _SECONDS_BETWEEN_LOOKS)
