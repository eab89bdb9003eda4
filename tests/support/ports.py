"""Ports on loopback, for the servers that tests start."""

import socket
import subprocess
import time
from pathlib import Path

import pytest

HOST = "127.0.0.1"
START_SECONDS = 300


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


def wait_for(port: int, process: subprocess.Popen, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline and process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.5)
    pytest.fail(f"{process.args[0]} did not start:\n{log.read_text()[-3000:]}")
