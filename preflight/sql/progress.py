"""Shows how far long work has got, on a terminal's standard error."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from preflight.text import printable

_PATIENCE = 1.0  # seconds; quicker work shows nothing, and does not pay for importing rich
_REFRESH = 0.1


@contextmanager
def showing(label: str, percent_done: Callable[[], float]) -> Iterator[None]:
    """`percent_done` is that of the step under way, and negative where it is not known."""
    done = threading.Event()

    def draw() -> None:
        if done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(file=sys.stderr), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(printable(label), total=100)
            while not done.wait(_REFRESH):
                if (percent := percent_done()) >= 0:
                    bar.update(task, completed=min(percent, 99))

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
