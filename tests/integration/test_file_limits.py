"""Past a limit comes a clear refusal, within a cap on memory and processor time."""

import gzip
import json
import resource
import subprocess
import sys

import pytest

from preflight.readers import limits

COLUMNS = "columns: [{name: id, type: integer}, {name: note, type: text}]\n"
LONG = limits.MAX_RECORD + 10
LAUGHS = "".join(f"  k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def check(name):
    command = [sys.executable, "-m", "preflight", "check", "t", name, "--threads", "2"]
    done = subprocess.run(command, preexec_fn=_cap, capture_output=True, text=True, check=False)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.csv", lambda: "id,note\n" + "1,x\n" * 2000 + "1," + "x" * LONG, "line 2,002 is longer than 16 MiB"),
        ("a.csv.gz", lambda: gzip.compress(b"x" * 2**20) * 64, "longer than 16 MiB"),
        ("a.csv", lambda: 'id,note\n1,"' + "x" * 99 + ("\n" + "x" * 99) * 200_000, "quote on line 2"),
        ("a.csv", lambda: ",".join(f"k{n}" for n in range(200_000)), "more than 10,000 columns"),
        ("a.jsonl", lambda: '{"id": 1}\n{"note": "' + "x" * LONG + '"}', "line 2 is longer than 16 MiB"),
        ("a.json", lambda: '[{"note": "' + "x" * 2 * LONG + '"}]', "longer than 16 MiB"),
        ("a.jsonl", lambda: json.dumps({f"k{n}": 1 for n in range(50_000)}), "more than 10,000 columns"),
    ],
)
def test_a_file_past_a_limit(project, name, content, says):
    project.contract(COLUMNS)
    project.write({name: content()})
    code, output = check(name)
    assert (code, says in output) == (1, True), output


@pytest.mark.parametrize(
    ("meta", "says"),
    [
        (lambda: "x" * 5 * 2**20, "over 4 MiB"),
        (lambda: "[" * 100 + "]" * 100, "40 levels"),
        (lambda: "\n  k0: &k0 [x]\n" + LAUGHS, "500,000 values"),
    ],
)
def test_a_contract_past_a_limit(project, meta, says):
    project.contract(f"{COLUMNS}meta: {meta()}")
    project.write({"a.csv": "id,note\n1,x\n"})
    code, output = check("a.csv")
    assert (code, says in output) == (2, True), output


def test_two_thousand_columns(project):
    names = [f"k{n}" for n in range(2000)]
    project.contract("columns:\n" + "".join(f"  - {{name: {name}, type: integer}}\n" for name in names))
    project.write({"a.csv": ",".join(names) + "\n" + (",".join("1" * 2000) + "\n") * 50})
    code, output = check("a.csv")
    assert (code, "50 rows" in output) == (0, True), output
