"""A draft loads its own sample, with no value lost and no row added."""

import os
import subprocess
import sys

import duckdb
import openpyxl
import pytest
import yaml

ROWS = "1,York,10.50\n2,Hull,20.25\n3,Bath,1000.00\n"
LOADED = [("1", "York", "10.5"), ("2", "Hull", "20.25"), ("3", "Bath", "1000.0")]
HEADER = "id,city,amount\n"


def loaded(project, sources, options=""):
    """The draft's `read`, and its table as text."""
    (project.root / "contracts").mkdir()
    for command in (
        f"infer {sources} {options} --dataset t -o contracts/t.yml",
        f"load t {sources} --database w.duckdb",
    ):
        result = project.run(command)
        assert result.code == 0, result.out
    with duckdb.connect("w.duckdb") as db:
        table = db.sql("select * exclude (_batch_id) from raw.t")
        casts = ["::double" * str(kind).startswith("DECIMAL(38,9") + "::varchar" for kind in table.types]
        rows = table.select(", ".join(f"#{n}{cast}" for n, cast in enumerate(casts, 1))).fetchall()
    return yaml.safe_load((project.root / "contracts/t.yml").read_text("utf-8")).get("read"), rows


@pytest.mark.parametrize(
    ("content", "options", "read"),
    [
        (ROWS, "", {"header": False}),
        (HEADER + ROWS + "TOTAL,,1030.75\n", "", {"footer": {"starts_with": "TOTAL", "totals": ["amount"]}}),
        (
            HEADER + ROWS + '\n,Total for May,"1,030.75"\nPrinted today,,\n',
            "",
            {"footer": {"starts_with": "Total", "totals": ["amount"]}},
        ),
        (HEADER + ROWS + "Alle,,1030.75\n", "", {"footer": {"starts_with": "Alle", "totals": ["amount"]}}),
        (HEADER + ROWS + "Grand total:,,1031\n", "", {"footer": {"starts_with": "Grand total"}}),
        (HEADER + ROWS + "TRAILER,3\n", "", {"footer": {"starts_with": "TRAILER"}}),
        (HEADER + ROWS + ",,1030.75\n", "", {"footer": 1}),
        ("Export,of,Friday, 23 May\n" + HEADER + ROWS, "", None),
        (
            HEADER + ROWS.replace("York", "'York'") + "End\n",
            """--read "quote='" --read footer=1""",
            {"quote": "'", "footer": 1},
        ),
    ],
)
def test_the_same_rows_load(project, content, options, read):
    project.write({"a.csv": content})
    assert loaded(project, "a.csv", options) == (read, LOADED)


@pytest.mark.parametrize("last", ["Total Energies,7", "Hull,6", "Sumatra,6"])
def test_a_last_row_that_is_data_stays(project, last):
    project.write({"a.csv": f"name,n\nYork,1\nBath,2\nLeeds,3\n{last}\n"})
    read, rows = loaded(project, "a.csv")
    assert (read, len(rows)) == (None, 4)


def test_sheets_with_totals(project):
    book = openpyxl.Workbook()
    for name in ("EMEA", "AMER"):
        sheet = book.create_sheet(name)
        for row in (["city", "n"], ["York", 1], ["Hull", 2], ["Total", 3]):
            sheet.append(row)
    book.save("a.xlsx")
    assert "--read sheet=VALUE" in project.run("infer a.xlsx").out
    read, rows = loaded(project, "a.xlsx", "--read 'sheet=[EMEA, AMER]'")
    assert (read["footer"], rows) == ({"starts_with": "Total", "totals": ["n"]}, [("York", "1"), ("Hull", "2")] * 2)


@pytest.mark.parametrize(
    ("values", "row"),
    [
        ("make_timestamp_ns(1769074200123456789)", ("2026-01-22 09:30:00.123456",)),
        ("'09:30:00.123456789'::time_ns", ("09:30:00.123456",)),
        ("18446744073709551615::ubigint", ("18446744073709551615",)),
        ("'infinity'::date", (None, "infinity")),
        ("'-inf'::double", (None, "-inf")),
    ],
)
def test_typed_values_that_the_plain_type_cannot_hold(project, values, row):
    duckdb.sql(f"select {values} as x").write_parquet("a.parquet")
    assert loaded(project, "a.parquet")[1] == [row]


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", '{"e": "x", "E": 7}'), ("a.csv", "e,E\nx,7"), ("a.csv", "e,e\nx,7")]
)
def test_names_that_repeat_or_differ_only_in_case(project, name, content):
    project.write({name: content})
    assert loaded(project, name)[1] == [("x", "7")]


def test_a_declared_header_and_decimal_mark_settle_a_doubt(project):
    project.write({"a.csv": "100;200\n1,234;2,500\n"})
    assert loaded(project, "a.csv", "--read header=true --read decimal=, --read 'delimiter=;'")[1] == [("1.234", "2.5")]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("a.csv b.csv", "differ in their header"),
        ("a.csv --read shet=1", "Did you mean sheet?"),
        ("a.csv --read quote=ab", "not one character"),
        ("a.csv --read 'sheet=[a, {]'", "not valid YAML"),
        ("raw.t --read quote=none", "no file is given"),
    ],
)
def test_refusals(project, arguments, says):
    project.write({"a.csv": HEADER + ROWS, "b.csv": ROWS})
    result = project.run(f"infer {arguments}")
    assert (result.code, says in result.out) == (2, True), result.out


def test_a_redirected_draft_is_utf8_under_any_code_page(project):
    project.write({"a.csv": "Größe,名前\n1,x\n"})
    command = [sys.executable, "-m", "preflight", "infer", "a.csv"]
    draft = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert [column["name"] for column in yaml.safe_load(draft.decode())["columns"]] == ["Größe", "名前"]
