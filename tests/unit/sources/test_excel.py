import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

TABLE = [["id", "note"], [1, "x"]]


def workbook(formats=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
        for cell, number_format in formats:
            sheet[cell].number_format = number_format
    book.save(content := io.BytesIO())
    return content.getvalue()


def edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(result := io.BytesIO(), "w") as after:
        assert old in before.read("xl/worksheets/sheet1.xml")
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return result.getvalue()


@pytest.mark.parametrize(
    ("value", "kind", "cell"),
    [
        (1e15, "integer", "1000000000000000"),
        (0.00000015, "numeric", "0.00000015"),
        (100.1 - 100, "float", "0.09999999999999432"),
        (59.97000000000001, "numeric", "59.97"),
        (1 / 3, "numeric", "0.3333333333333333"),
        (True, "boolean", "true"),
        (date(2026, 1, 22), "date", '"2026-01-22"'),
        (datetime(2026, 1, 22), "date", '"2026-01-22"'),
        (datetime(2026, 1, 22), "timestamp", '"2026-01-22 00:00:00"'),
        (datetime(2026, 1, 22, 9, 30), "date", '"2026-01-22 09:30:00"'),
        (time(9, 30), "time", '"09:30:00"'),
        (timedelta(hours=26, minutes=5), "text", '"26:05:00"'),
        ("a_x000D_\nb", "text", '"a\\r\\nb"'),
        ("#N/A", "text", '{"error": "#N/A"}'),
        ("=1+1", "integer", '{"error": "a formula with no saved result"}'),
    ],
)
def test_cells_come_in_the_plain_spelling(reader, value, kind, cell):
    assert reader.file(workbook(data=[["x"], [value]]), f"x:{kind}", name="a.xlsx").rows == [(cell,)]


def test_a_whole_number_stored_as_a_float(reader):
    content = edited(workbook(data=TABLE), b"<v>1</v>", b"<v>1.0</v>")
    assert reader.file(content, "id note", name="a.xlsx").rows == [("1", '"x"')]


def test_a_code_keeps_the_zeros_that_its_format_shows(reader):
    content = workbook([("A2", "00000")], data=TABLE)
    assert reader.file(content, "id note", name="a.xlsx").rows == [('"00001"', '"x"')]


def test_a_formula_gives_its_saved_result(reader):
    content = workbook(data=[["a", "b"], ["=1+1", '=""']])
    content = edited(content, b"<f>1+1</f>", b"<f>1+1</f><v>2</v>")
    content = edited(content, b'<c r="B2">', b'<c r="B2" t="str">')
    assert reader.file(content, name="a.xlsx").rows == [("2", None)]


def test_an_error_that_the_contract_calls_empty_is_left_for_that(reader):
    content = workbook(data=[["x"], ["#N/A"]])
    assert reader.file(content, "x", name="a.xlsx", null_values=("#N/A",)).rows == [('"#N/A"',)]


def test_a_table_below_a_title_and_away_from_the_edge(reader):
    rows = [["Sales"], [], [None, "id", "note"], [None, 1, "x"], [None, " "], [None, 2, None, None, "stray"]]
    read = reader.file(workbook(data=rows), "id note", name="a.xlsx")
    assert read.names == ["id", "note", "column 5"]
    assert (read.rows, read.lines) == ([("1", '"x"', None), ("2", None, '"stray"')], [4, 6])
    assert "skip_rows: 2" in read.notices


def test_rows_outside_the_stated_range_are_read(reader):
    content = edited(workbook(data=TABLE), b'ref="A1:B2"', b'ref="A1:A1"')
    assert reader.file(content, name="a.xlsx").rows == [("1", '"x"')]


def test_which_sheet(reader):
    assert reader.file(workbook(empty=[], data=TABLE, hidden=TABLE), "id note", name="a.xlsx").notices == ""
    assert 'sheet: "data"' in reader.file(workbook(about=[["Hello"]], data=TABLE), "id note", name="a.xlsx").notices
    months = workbook(jan=TABLE, feb=[TABLE[0], [2, "y"]])
    assert "ambiguous: the data could be on the sheet jan or feb" in reader.refusal(months, "id note", name="a.xlsx")
    assert reader.file(months, "id note", name="a.xlsx", sheet="Feb").rows == [("2", '"y"')]
    assert "no sheet march" in reader.refusal(months, "id note", name="a.xlsx", sheet="march")


def test_a_workbook_under_another_name(reader):
    assert "read as Excel" in reader.file(workbook(data=TABLE), name="a.csv").notices


def test_damaged_workbooks(reader):
    content = workbook(data=TABLE)
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr("a.csv", "id\n1\n")
    for damaged, says in [
        (content[:-200], "cut short"),
        (edited(content, b"</sheetData>", b""), "corrupt"),
        (workbook(data=[]), "empty"),
        (workbook(data=[["id", "id"]]), "more than one column is named id"),
        (archive.getvalue(), "zip archive"),
        (b"\xd0\xcf\x11\xe0\x00", "password"),
        (b"<html><body>Sign in</body>", "HTML"),
    ]:
        assert says in reader.refusal(damaged, "id note", name="a.xlsx")


def test_a_text_table_that_excel_left_in_one_column(reader):
    content = workbook(data=[["id;note"], ["1;x"]])
    assert "whole lines of text in its first column" in reader.refusal(content, "id:integer note", name="a.xlsx")


def test_a_workbook_that_lost_bytes_on_the_way(reader):
    content = workbook(data=TABLE)
    assert "bytes are missing" in reader.refusal(content[:500] + content[503:], name="a.xlsx")
