import csv

import duckdb
import pytest

from preflight.errors import PreflightError
from preflight.files import write_copy, write_text
from preflight.sources.writing import check_output_path, write_rows

TEXTS = ["=1+1", "-1+1", " @x", "\tx", "-1.5", 'a,"b"\nc', " padded "]
SELECT = "select * from (values " + ", ".join(f"('{text}')" for text in TEXTS) + ') t("=name")'


def column_of(path):
    with path.open(newline="") as file:
        return [cell for (cell,) in csv.reader(file)]


def test_values_are_written_as_they_are(reader, tmp_path):
    write_rows(reader.session, SELECT, tmp_path / "a.csv")
    assert column_of(tmp_path / "a.csv") == ["=name", *TEXTS]


def test_a_spreadsheet_gets_no_formula(reader, tmp_path):
    write_rows(reader.session, SELECT, tmp_path / "a.csv", for_spreadsheet=True)
    assert column_of(tmp_path / "a.csv") == ["'=name", *("'" + text for text in TEXTS[:4]), *TEXTS[4:]]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet"])
def test_every_format_keeps_every_digit(reader, tmp_path, suffix):
    select = """select 12345678901234567.89 as a, 0.1::float as b, 9007199254740993 as c, 0.25::decimal(2,2) as d,
        '[12345678901234567.89]'::json as e"""
    write_rows(reader.session, select, path := tmp_path / "new" / f"it's{suffix}")
    [(a, b, c, d, e)] = reader.data(path).rows
    assert (a, b, c, float(d), e) == ("12345678901234567.89", "0.1", "9007199254740993", 0.25, f"[{a}]")


def test_an_empty_value_in_a_lone_column_is_still_a_row(reader, tmp_path):
    write_rows(reader.session, "select unnest([1, null]) as n", tmp_path / "a.csv")
    assert len(reader.data(tmp_path / "a.csv").rows) == 2


def test_a_failed_write_leaves_the_old_file_and_nothing_else(reader, tmp_path):
    write_text(path := tmp_path / "a.csv", "old")
    with pytest.raises(duckdb.Error):
        write_rows(reader.session, "select if(range < 50000, 1, error('no')) from range(60000)", path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_link_stays_a_link_and_a_file_keeps_its_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_text(link, "é")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, "é".encode(), 0o600)


def test_paths_that_cannot_be_written_are_refused_early(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    for name, says in [("a.xls", "which format"), ("folder.csv", "is a folder"), ("file/a.csv", "cannot be written")]:
        with pytest.raises(PreflightError, match=says):
            check_output_path(tmp_path / name)


def test_a_copy_has_the_same_bytes(tmp_path):
    (tmp_path / "kept").write_bytes(b"\xff\r\n")
    write_copy(tmp_path / "copy", tmp_path / "kept")
    assert (tmp_path / "copy").read_bytes() == b"\xff\r\n"
