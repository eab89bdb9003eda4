"""`--name` and `name=`: data with no path of its own is loaded as if it were that file."""

import os
import threading

import duckdb
import pytest

import preflight

CONTRACT = """
    files: in/t_{day:%Y%m%d}.csv
    on_resend: replace
    columns: [{name: n, type: integer}, {name: day, type: date}]
"""


def test_a_pipe_and_a_frame_take_the_delivery_of_their_name(project):
    project.contract(CONTRACT)
    os.mkfifo("pipe")
    threading.Thread(target=project.write, args=({"pipe": "n\n1\n"},), daemon=True).start()
    (batch,) = project.json("load t pipe --name in/t_20260101.csv --database w.duckdb")["batches"]
    assert (batch["source"], batch["verdict"]) == ("in/t_20260101.csv", "pass")
    for n, day in ((2, "20260102"), (3, "20260101")):
        assert preflight.load("t", [{"n": n}], name=f"in/t_{day}.csv", database="w.duckdb").ok
    with duckdb.connect("w.duckdb") as db:
        assert db.sql("select n, day::text from raw.t order by n").fetchall() == [(2, "2026-01-02"), (3, "2026-01-01")]


def test_other_rows_under_one_name_are_a_resend(project):
    project.contract("columns: [{name: n, type: integer}]")
    reports = [preflight.load("t", [{"n": n}], name="a.csv", database="w.duckdb").batches[0] for n in (1, 1, 2)]
    assert [(r.already_loaded, r.verdict) for r in reports] == [(False, "pass"), (True, "pass"), (False, "block")]


@pytest.mark.parametrize("data", ["", "a.csv a.csv", "."])
def test_a_name_is_for_one_file(project, data):
    project.contract(CONTRACT)
    project.write({"a.csv": "n\n1\n"})
    result = project.run(f"check t {data} --name b.csv")
    assert result.code == 2 and result.out.startswith("--name")
