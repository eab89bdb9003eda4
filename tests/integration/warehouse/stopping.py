"""python stopping.py kill|pause MOMENT ARGUMENT…: the command line, stopped at one moment of its writing.

A moment is the end of a statement that writes, a part of a COPY, or the flush of an output file. MOMENT is its number,
or some of its text. `pause` prints a line, and goes on once it has read one.
"""

import itertools
import os
import signal
import sys

from preflight.cli import main
from preflight.warehouse.targets.duckdb import DuckDBTarget

how, wanted = sys.argv.pop(1), sys.argv.pop(1)
numbers = itertools.count(1)


def reach(text):
    global wanted
    number = next(numbers)
    if wanted and (number == int(wanted) if wanted.isdigit() else wanted in text):
        wanted = None
        print(f"stopped after {text[:200]!r}", flush=True)
        if how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        sys.stdin.readline()


def watch(owner, name):
    original = getattr(owner, name)

    def watched(*arguments):
        result = original(*arguments)
        text = " ".join(map(str, (name, *arguments[1:2])))
        if not text.startswith(("execute begin", "execute set", "execute analyze", "execute drop")):
            reach(text)
        return result

    setattr(owner, name, watched)


signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell ignores it for a job in the background.
watch(os, "fsync")
watch(os, "link")
watch(DuckDBTarget, "execute")
if sys.argv[-1].startswith("postgresql:"):
    import psycopg

    from preflight.warehouse.targets.postgres import PostgresTarget

    watch(PostgresTarget, "execute")
    watch(psycopg.Copy, "write")
main()
