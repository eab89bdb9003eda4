import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from preflight.contract.model import Footer

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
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
        assert any(old in before.read(name) for name in before.namelist())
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
        (1250.75 - 1249.99, "numeric(10,2)", "0.76"),
        (12500000.75 - 12499999.99, "numeric", "0.76"),
        (0.1 + 0.2 - 0.3, "numeric(10,2)", "0"),
        (1003.1 - 1000.1 + 2e-13, "integer", "3"),
        (0.76000001, "numeric(10,2)", "0.76000001"),
        (0.761234567890123, "numeric(10,2)", "0.761234567890123"),
        ("_x00E9__xD83D__xDE00_ _x005F_x0041_", "text", '"é😀 _x0041_"'),
        ("_xD83D_", "text", '"_xD83D_"'),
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
def test_cells_come_in_the_plain_format(reader, value, kind, cell):
    assert reader.file(workbook(data=[["x"], [value]]), f"x:{kind}", name="a.xlsx").rows == [(cell,)]


def test_a_whole_number_stored_as_a_float(reader):
    content = edited(workbook(data=TABLE), b"<v>1</v>", b"<v>1.0</v>")
    assert reader.file(content, "id note", name="a.xlsx").rows == [("1", '"x"')]


@pytest.mark.parametrize(
    ("number_format", "cell"),
    [
        ("00000", '"02134"'),
        ("00000\\-0000", '"000002134"'),
        ("000-00-0000;;", '"000002134"'),
        ('0#" "##" "##', '"002134"'),
        ("[<=999]000;[$-409]000000", '"002134"'),
        ('"00"General', '"002134"'),
        ("#,##0", "2134"),
        ("00000.00", "2134"),
    ],
)
def test_a_code_keeps_the_zeros_that_its_format_shows(reader, number_format, cell):
    content = workbook([("A2", number_format)], data=[["id"], [2134]])
    assert [reader.file(content, columns, name="a.xlsx").rows for columns in ("id", None)] == [[(cell,)]] * 2
    assert reader.file(content, "id:integer", name="a.xlsx").rows == [("2134",)]


def test_escaped_text_in_the_table_of_strings(reader):
    content = edited(workbook(data=[["x"], [7]]), b't="n"><v>7', b't="s"><v>0')
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    content = edited(content, b"</Types>", f'<Override PartName="/s.xml" ContentType="{kind}"/></Types>'.encode())
    with zipfile.ZipFile(file := io.BytesIO(content), "a") as archive:
        archive.writestr("s.xml", f'<sst xmlns="{MAIN}"><si><t>a_x005F_x0012_ x005F_</t></si></sst>')
    assert reader.file(file.getvalue(), name="a.xlsx").rows == [('"a_x0012_ x005F_"',)]


@pytest.mark.parametrize("number", [b"31", b"57", b"81"])
def test_east_asian_date_formats(reader, number):
    content = edited(workbook([("A2", "0")], data=[["x"], [46044]]), b'numFmtId="1"', b'numFmtId="%s"' % number)
    assert reader.file(content, "x:date", name="a.xlsx").rows == [('"2026-01-22"',)]


def test_strict_open_xml(reader):
    content = edited(workbook(data=TABLE), MAIN.encode(), b"http://purl.oclc.org/ooxml/spreadsheetml/main")
    content = edited(
        content, b"schemas.openxmlformats.org/officeDocument/2006/", b"purl.oclc.org/ooxml/officeDocument/"
    )
    content = edited(content, b"<workbook ", b'<workbook conformance="strict" ')
    assert reader.file(content, name="a.xlsx").rows == [("1", '"x"')]


def test_zero_is_no_result_in_a_workbook_that_awaits_calculation(reader):
    content = workbook(data=[["a", "b"], ["=2*10", "=1-1"], ["=2*10", "=1+1"]])
    for formula, result in ((b"2*10", b"0"), (b"1-1", b"0"), (b"1+1", b"2")):
        content = edited(content, formula + b"</f>", formula + b"</f><v>" + result + b"</v>")
    never = '{"error": "a formula that was never calculated"}'
    assert reader.file(content, name="a.xlsx").rows == [(never, "0"), (never, "2")]
    assert reader.file(edited(content, b'fullCalcOnLoad="1"', b""), name="a.xlsx").rows == [("0", "0"), ("0", "2")]


def test_no_header_and_a_footer(reader):
    content = workbook([("XFD1", "0")], data=[[1, "x"], [2, "y", "more"], [], ["TOTAL", 2], ["Printed today"]])
    read = reader.file(content, "id note", name="a.xlsx", header=False, footer=Footer("TOTAL"))
    assert (read.rows, read.table.footers) == ([("1", '"x"'), '2,"y","more"'], ((4, ['"TOTAL"', "2"], ""),))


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
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    for damaged, says in [
        (content[:-200], "cut short"),
        (edited(content, b"</sheetData>", b""), "corrupt"),
        (workbook(data=[]), "empty"),
        (workbook(data=[["id", "id"]]), "more than one column is named id"),
        (archive.getvalue(), "not an .xlsx workbook"),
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
