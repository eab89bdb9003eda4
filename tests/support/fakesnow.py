"""fakesnow, an imitation of Snowflake on DuckDB, on loopback. It proves dbt's plumbing, and not the SQL."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.ports import HOST, free_port, wait_for


def settings(port):
    return {
        "host": HOST, "port": port, "protocol": "http", "account": "test", "user": "test", "password": "test",
        "database": "lake", "platform_detection_timeout_seconds": 0.0,
    }  # fmt: skip


def connect(port):
    import snowflake.connector

    return snowflake.connector.connect(
        **settings(port), schema="public", network_timeout=20
    )  # or it retries an error for ever


@contextmanager
def fakesnow_server() -> Iterator[int]:
    """Run a server for the length of the block, and give its port."""
    if not os.environ.get("PREFLIGHT_LOOPBACK_ONLY"):
        pytest.fail("Snowflake's client can call outside addresses. Run this through `make test-snowflake`.")
    os.environ |= {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true", "SNOWFLAKE_DISABLE_MINICORE": "true"}
    port = free_port()
    command = [Path(sys.executable).with_name("fakesnow"), "--server", "--port", str(port), "--host", HOST]
    with (
        tempfile.NamedTemporaryFile(suffix=".log") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):
        try:
            wait_for(port, process, Path(log.name))
            yield port
        finally:
            process.kill()
