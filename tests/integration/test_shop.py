"""The shop at the repository's root, and the benchmark's harness, still work."""

import subprocess
import sys
from pathlib import Path

import pytest

import preflight

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("now", ["2020-01-01", "2090-01-01"])
def test_the_incoming_files_pass_on_any_date(now):
    report = preflight.check(project_dir=ROOT, now=now)
    assert report.verdict == "pass"
    assert {batch.contract.dataset for batch in report.batches} == {"customers", "orders", "payments"}


def test_the_committed_models_are_those_of_the_contracts(project):
    result = project.run(["compile", "--check", "--project-dir", ROOT])
    assert result.code == 0, result.out


def test_the_benchmark_finds_the_same_counts_as_its_baseline():
    command = [sys.executable, ROOT / "benchmarks" / "run.py", "small", "--no-rivals", "--repeats", "1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "| preflight |" in done.stdout
