"""Runs dbt in a process of its own, forked from one that has imported it. That saves most of a small build's time."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

_PATH = Path(__file__).parents[2], Path(__file__).with_name("zetasql_adapter")
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.dbt_warm_up"])


def run(arguments, folder, environment):
    """The exit code, and all that was printed. PREFLIGHT_TEST_DBT names another dbt than this environment's."""
    if other := os.environ.get("PREFLIGHT_TEST_DBT"):
        options = {"cwd": folder, "env": os.environ | environment, "capture_output": True, "text": True}
        done = subprocess.run([other, *arguments], check=False, **options)
        return done.returncode, done.stdout + done.stderr
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        arguments, environment = list(map(str, arguments)), os.environ | environment
        process = _CONTEXT.Process(target=_main, args=(arguments, str(folder), environment, log.name))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", os.pathsep.join(map(str, _PATH)))
            process.start()
        process.join()
        return process.exitcode, Path(log.name).read_text("utf-8")


def _main(arguments, folder, environment, log):
    from dbt.cli.main import cli

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    descriptor = os.open(log, os.O_WRONLY)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    sys.argv = ["dbt", *arguments]
    cli()
