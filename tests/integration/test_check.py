"""`check` beyond its verdicts: the two output files, the Python function, limits, and a terminal."""

import json
import os
import pty
import signal
import subprocess
import sys
from datetime import date
from decimal import Decimal

import duckdb
import pytest

import preflight
from preflight.local import run, scan

CONTRACT = """\
    columns:
      - {name: id, type: integer, unique: true}
      - {name: note, type: text}
      - {name: x, type: "numeric(5,2)", max: 9}
    enforcement: {quarantine_limit: 100%}
"""
SLOW = "columns: [{name: s, type: text}]\nrules: [{name: slow, expect: 'levenshtein(s, reverse(s)) >= 0'}]"


def write_slow_batch(project):
    project.contract(SLOW)
    duckdb.sql("select repeat(range::text, 300) as s from range(1000, 400000)").write_parquet("a.parquet")


def test_every_row_is_in_one_of_the_two_files_unaltered(project):
    project.contract(CONTRACT)
    project.write({"a.csv": "id,note,x,more\n1,=1+1,1.50,a\n2, pad ,10,b\n3,z,oops,c\n4, pad ,2,d\n5\n"})
    assert project.run("check t a.csv --accepted good.parquet --held bad.jsonl").code == 0
    assert duckdb.sql("from 'good.parquet'").fetchall() == [(1, "=1+1", Decimal("1.5")), (4, " pad ", Decimal(2))]
    held = [json.loads(line) for line in (project.root / "bad.jsonl").read_text().splitlines()]
    assert [(row["row_number"], row["reasons"]) for row in held] == [
        (2, ["max:x"]),
        (3, ["type:x"]),
        (5, ["malformed"]),
    ]
    assert held[1]["record"] == {"id": "3", "note": "z", "x": "oops", "more": "c"}


def test_several_batches_share_the_files_and_a_blocked_one_is_held_whole(project):
    project.contract(CONTRACT)
    project.write({"a.csv": "id,note,x\n1,a,1\n", "b.csv": "id,note\n2,b\n", "c.csv": "id,note,x\n3,c,3\n"})
    assert project.run("check t a.csv b.csv c.csv --accepted good.csv --held bad.csv").code == 1
    assert (project.root / "good.csv").read_text() == "id,note,x\n1,a,1.00\n3,c,3.00\n"
    assert duckdb.sql("select source, reasons from 'bad.csv'").fetchall() == [("b.csv", '["missing:x"]')]


def test_an_output_never_overwrites_the_input(project):
    project.contract(CONTRACT)
    project.write({"a.csv": "id,note,x\n1,a,99\n"})
    for options in ("--accepted ./a.csv", "--output ./a.csv", "--held out.csv --output out.csv"):
        assert project.run(f"check t a.csv {options}").code == 2
    assert (project.root / "a.csv").read_text() == "id,note,x\n1,a,99\n"


def test_bad_data_gives_a_report_and_raises_only_when_asked(project):
    project.contract("params: {day: date}\ncolumns: [{name: d, type: date}]\nrules: [{name: r, expect: d = $day}]")
    rows = [{"d": date(2026, 1, 1)}] * 30 + [{"d": "2026-01-02"}]
    report = preflight.check("t", rows, params={"day": date(2026, 1, 1)})
    assert (report.verdict, report.ok) == ("quarantine", False)
    with pytest.raises(preflight.ContractBroken, match="d = \\$day"):
        report.raise_for_verdict()
    preflight.check("t", rows, params={"day": "2026-01-01"}, fail_on="block").raise_for_verdict()
    with pytest.raises(preflight.PreflightError, match="--param day"):
        preflight.check("t", rows)


def test_a_bad_value_far_into_a_large_file_costs_no_row(project):
    project.contract("columns: [{name: n, type: integer, unique: true}]")
    numbers = [*map(str, range(300_000)), "2.6", "299999"]
    project.write({"a.csv": "\n".join(["n", *numbers, ""])})
    batch = project.json("check t a.csv --threads 4 --memory-limit 1GB")["batches"][0]
    assert batch["rows"] == {"total": 300_002, "accepted": 299_999, "held": 3, "good_held": 0}
    assert [[example["row"] for example in f["examples"]] for f in batch["findings"]] == [[300_001], [300_000, 300_002]]


def test_rules_beyond_one_word_of_marks_keep_their_counts(project):
    names = [f"c{number}" for number in range(150)]
    project.contract(
        f"columns: [{', '.join(f'{{name: {n}, type: integer, min: 1}}' for n in names)}]\nenforcement: warn"
    )
    rows = [",".join("0" if row == column else "1" for column in range(150)) for row in range(0, 150, 7)]
    project.write({"a.csv": "\n".join([",".join(names), *rows, "x" + ",1" * 149])})
    findings = project.json("check t a.csv")["batches"][0]["findings"]
    assert [(f["subject"], f["rows"]) for f in findings if f["check"] == "min"] == [(name, 1) for name in names[::7]]


def test_a_runaway_rule_is_stopped_by_name(project, monkeypatch):
    monkeypatch.setattr(scan, "time_allowed", lambda size: 1)
    write_slow_batch(project)
    result = project.run("check t a.parquet --threads 1")
    assert result.code == 2 and "Simplify the SQL of slow" in result.out


def test_a_terminal_sees_progress_and_ctrl_c_leaves_nothing_behind(project, tmp_path_factory):
    write_slow_batch(project)
    scratch = tmp_path_factory.mktemp("scratch")
    terminal, its_end = pty.openpty()
    command = [sys.executable, "-m", "preflight", "check", "t", "a.parquet", "--threads", "1", "--accepted", "good.csv"]
    environment = os.environ | {"TMPDIR": str(scratch), "TERM": "xterm"}

    def default_interrupt():  # a shell that runs the tests in the background has it ignored
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with subprocess.Popen(command, stderr=its_end, env=environment, preexec_fn=default_interrupt) as process:
        os.close(its_end)
        shown = b""
        while b"a.parquet" not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        while b"Interrupted" not in shown:
            shown += os.read(terminal, 4096)
    os.close(terminal)
    assert process.returncode == 130 and b"Traceback" not in shown
    assert not list(scratch.iterdir()) and not (project.root / "good.csv").exists()


def test_batches_checked_on_several_threads_give_what_each_gives_alone(project):
    project.contract(CONTRACT)
    texts = ["id,note,x\n1,a,1\n1,b,99\n", "id,note\n2,b\n", "", "id;note;x\n3;c;1,5\n4;d;2,25\n", "id,note,x\n5\n"] * 3
    project.write({f"{number}.csv": text for number, text in enumerate(texts)})
    paths = [f"{number}.csv" for number in range(len(texts))]
    alone = [preflight.check("t", path).to_dict()["batches"][0] for path in paths]
    assert preflight.check("t", paths, threads=3).to_dict()["batches"] == alone
    assert [batch["verdict"] for batch in alone[:5]] == ["quarantine", "block", "block", "warn", "quarantine"]


def test_values_kept_from_the_scan_are_those_of_a_second_read(project, monkeypatch):
    project.contract(CONTRACT)
    project.write({"a.csv": "id,note,x\n1, a ,1.50\n2,b,10\n\n3,c,oops\n4\n 05 ,,2\n6,d,3\n6,e,3\n7.0,f,\n"})
    for name, sizes in (("again.csv", range(0)), ("kept.csv", range(10**6))):
        monkeypatch.setattr(run, "KEPT_WHOLE", sizes)
        project.run(f"check t a.csv --accepted {name}")
        assert (project.root / name).read_text() == "id,note,x\n1, a ,1.50\n5,,2.00\n7,f,\n"
