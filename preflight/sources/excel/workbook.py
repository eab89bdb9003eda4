"""Opens a workbook with openpyxl, and corrects what it gets wrong: escapes, East Asian dates and Strict files."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from preflight.errors import PreflightError
from preflight.sources.excel.cells import Cell
from preflight.sources.limits import check_unpacked_size
from preflight.sources.source import Source

try:
    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
    from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
    from openpyxl.xml.functions import iterparse
except ImportError:
    raise PreflightError("Reading Excel needs openpyxl. Run `pip install 'preflight-contracts[excel]'`.") from None

# The built-in dates and times of Chinese, Japanese, Korean and Thai Excel, which a file only names by number.
_LOCAL_DATE_FORMATS = {*range(27, 37), *range(50, 59), *range(71, 79), 80, 81}
_STRICT = b"http://purl.oclc.org/ooxml/"
_STRICT_NAMESPACE = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own drops `x005F_`, after which escaped text cannot be told from an escape."""
        package: Any = self.package
        if part := package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as file:
                for _, node in iterparse(file):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        text: Any = Text.from_tree(node)
                        self.shared_strings.append(text.content)
                        node.clear()


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        """Keeps both a formula's saved result and the fact that it is one."""
        return super().parse_cell(element), element.find(FORMULA_TAG) is not None


class Workbook:
    def __init__(self, book: Any, awaits_calculation: bool) -> None:
        self._book, self.awaits_calculation = book, awaits_calculation
        self.visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        self.titles = [sheet.title for sheet in book.worksheets]
        codes = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
        numbers = [style.numFmtId for style in book._cell_styles]
        self._formats = {style: codes.get(number, "General") for style, number in enumerate(numbers)}
        self._dates = {*book._date_formats, *(s for s, number in enumerate(numbers) if number in _LOCAL_DATE_FORMATS)}

    def rows(self, title: str) -> Iterator[tuple[int, dict[int, Cell]]]:
        """Each row's number, and its cells by position. Cells that have only a format are left out."""
        book, sheet = self._book, self._book[title]
        with sheet._get_source() as file:
            parser = _Parser(file, sheet._shared_strings, True, book.epoch, self._dates, book._timedelta_formats)
            rows: Iterator[Any] = parser.parse()
            for number, cells in rows:
                yield (
                    number,
                    {
                        cell["column"] - 1: Cell(
                            cell["value"], cell["data_type"], self._formats.get(cell["style_id"], "General"), is_formula
                        )
                        for cell, is_formula in cells
                        if is_formula or cell["value"] is not None
                    },
                )


@contextmanager
def opened(source: Source) -> Iterator[Workbook]:
    with zipfile.ZipFile(source.path) as archive:
        parts = archive.infolist()
        if any(part.header_offset < 0 for part in parts):
            raise zipfile.BadZipFile("some of its bytes are missing")
        check_unpacked_size(sum(part.file_size for part in parts), source.size)
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"the checksum of {damaged} is wrong")
        index = b"".join(archive.read(part) for part in parts if re.search(r"workbook\w*\.xml$", part.filename))
        path = _transitional(archive, source.scratch_file()) if _STRICT in index else source.path
    with path.open("rb") as file:  # given a path, openpyxl would insist on its suffix
        reader = _Reader(file, read_only=True, data_only=True, keep_links=False)
        try:
            reader.read()
        except OSError as error:
            raise ValueError(error) from error
        yield Workbook(reader.wb, re.search(rb"""fullCalcOnLoad=["'](1|true)""", index) is not None)


def _transitional(strict: zipfile.ZipFile, path: Path) -> Path:
    """As far as cells go, Strict Open XML is the usual kind under other namespaces."""
    with zipfile.ZipFile(path, "w") as copy:
        for name in strict.namelist():
            with strict.open(name) as part, copy.open(name, "w", force_zip64=True) as renamed:
                head = _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part.read(2**20))
                renamed.write(head.replace(b' conformance="strict"', b"").replace(b' dateCompatibility="0"', b""))
                while block := part.read(2**20):
                    renamed.write(block)
    return path
