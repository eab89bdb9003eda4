"""A zip archive's members and a workbook's sheets, as the parts of one batch."""

import zipfile

import openpyxl
import pytest

COLUMNS = "columns: [{name: id, type: integer}, {name: amount, type: numeric}]\n"
FOOTER = "footer: {starts_with: TOTAL, totals: [amount]}"


def write_zip(parts):
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name, rows in parts.items():
            archive.writestr(name, "".join(",".join(map(str, row)) + "\n" for row in rows))
    return "a.zip"


def write_book(parts):
    book = openpyxl.Workbook()
    for name, rows in parts.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


@pytest.fixture(params=[write_zip, write_book])
def write(request, project):
    project.contract(f"{COLUMNS}read: {{sheet: [a.csv, b.csv], members: '?.csv', {FOOTER}}}")
    first = [["id", "amount"], [1, 1.5], [2, 2], ["TOTAL", 3.5]]
    return lambda second: request.param({"a.csv": first, "b.csv": second, "other.csv": [["x"]]})


def test_each_part_has_its_own_header_and_footer(project, write):
    name = write([["id", "amount"], [3, 4], ["TOTAL", 4]])
    assert project.run(f"check t {name} --accepted out.csv").code == 0
    rows = [line.split(",") for line in (project.root / "out.csv").read_text().split()[1:]]
    assert [(int(id), float(amount)) for id, amount in rows] == [(1, 1.5), (2, 2), (3, 4)]


@pytest.mark.parametrize(
    ("second", "says"),
    [
        ([["id", "amount"], [3, 4], ["TOTAL", 7.5]], "line 3 of b.csv gives 7.5"),
        ([["id", "amount"], [3, 4]], "b.csv: the footer is missing"),
        ([["id", "total"], [3, 4], ["TOTAL", 4]], "amount is missing"),
    ],
)
def test_a_fault_in_one_part_blocks_the_batch(project, write, second, says):
    result = project.run(f"check t {write(second)}")
    assert (result.code, says in " ".join(result.out.split())) == (1, True), result.out
