import json
import os
import shlex
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from preflight.cli import program

os.environ |= {"DO_NOT_TRACK": "1", "NO_COLOR": "1", "PREFLIGHT_DEBUG": "1"}

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whichever local modules are imported, so even seeded examples would depend on
# the tests that ran before. It has no setting for that.
providers._get_local_constants = lambda: providers._local_constants


class Result(NamedTuple):
    code: int
    out: str  # standard output and standard error, as a terminal shows them
    stdout: str


class Project:
    """An empty folder that is the current one, and the command line run in this process."""

    def __init__(self, root: Path):
        self.root = root

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def contract(self, body, dataset="t", version="1.0.0"):
        heading = f"dataset: {dataset}\nversion: {version}\nowner: a-team\n"
        self.write({f"contracts/{dataset}.yml": heading + textwrap.dedent(body)})

    def run(self, command):
        arguments = shlex.split(command) if isinstance(command, str) else [str(part) for part in command]
        result = CliRunner().invoke(program, arguments, prog_name="preflight", catch_exceptions=False)
        return Result(result.exit_code, result.output, result.stdout)

    def json(self, command):
        result = self.run(f"{command} --format json")
        assert result.stdout.startswith("{"), result.out
        return json.loads(result.stdout)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)
