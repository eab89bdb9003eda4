import gzip

import pytest

from preflight.contract.model import Footer
from preflight.sources import limits

COLUMNS = "city amount:float"
CLEAN = "city,amount\nKöln,1.5\nŠibenik,2\n"
ROWS = [("Köln", "1.5"), ("Šibenik", "2")]
MANY = "".join(f"x,{n}\n" for n in range(20_000))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,\n , \n"),
        "\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "sep=^\n" + CLEAN.replace(",", "^"),
        '"city","amount"\n"Köln","1.5"\n"",""\n"Šibenik", "2"\n',
        CLEAN.encode("utf-8-sig"),
        ("\ufeff" + CLEAN).encode("utf-8-sig"),
        ('ï»¿"city"' + CLEAN[4:]).encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        gzip.compress(CLEAN.encode("utf-16"), mtime=0),
    ],
)
@pytest.mark.parametrize("columns", [COLUMNS, None])
def test_ordinary_forms_are_read_by_duckdb_alone_with_no_warning(reader, content, columns):
    read = reader.file(content, columns)
    assert (read.names, read.rows, read.notices, read.recovered) == (["city", "amount"], ROWS, "", False)


@pytest.mark.parametrize(
    "content",
    [
        "city,amount\r\nKöln,1.5\nŠibenik,2\r",
        CLEAN + "\x1a",
        CLEAN + "  \n",
        ",city,,amount\n,Köln,,1.5\n,Šibenik,,2\n",
    ],
)
def test_irregular_forms_give_the_same_rows(reader, content):
    read = reader.file(content, COLUMNS)
    assert (read.names, read.rows, read.notices) == (["city", "amount"], ROWS, "")


@pytest.mark.parametrize(
    ("content", "setting"),
    [
        (CLEAN.encode("cp1252"), "encoding: windows-1252"),
        (CLEAN.encode("utf-16-le"), "encoding: utf-16"),
        (CLEAN.encode("utf-16-be"), "encoding: utf-16"),
        (CLEAN.replace(",", ", "), 'delimiter: ","'),
        ("Sales\n" + CLEAN, "skip_rows: 1"),
        ("Sales,\n,\n" + CLEAN, "skip_rows: 2"),
        ('"Sales, January"\nExported:,2026-01-22\n' + CLEAN, "skip_rows: 2"),
        ('"Sales\r\n\n' + CLEAN, "skip_rows: 2"),
        ("Sales, January\n" + CLEAN.replace(",", ";"), "skip_rows: 1"),
        ("amount\n" + CLEAN, "skip_rows: 1"),
    ],
)
@pytest.mark.parametrize("columns", [COLUMNS, None])
def test_what_was_inferred_is_noted_with_the_setting_for_it(reader, content, setting, columns):
    read = reader.file(content, columns)
    assert (read.names, read.rows) == (["city", "amount"], ROWS)
    assert setting in read.notices


def test_what_the_contract_declares_wins_and_gives_no_warning(reader):
    content = "city,amount\ncity:amount\nМосква:1,5\n".encode("cp1251")
    read = reader.file(content, COLUMNS, name="a.json", format="csv", delimiter=":", encoding="cp1251", skip_rows=1)
    assert (read.rows, read.notices) == ([("Москва", "1,5")], "")


def test_a_delimiter_outside_ascii(reader):
    assert reader.file('city§amount\na,b§"§"\n', COLUMNS, delimiter="§").rows == [("a,b", "§")]


def test_windows_1252_that_first_shows_late(reader):
    read = reader.file(f"city,amount\n{MANY}€,1\n".encode("cp1252"), COLUMNS)
    assert read.rows[-1] == ("€", "1")
    assert "Windows-1252" in read.notices


@pytest.mark.parametrize("last", ["£1.50", "0£.1£", "café"])
def test_short_windows_1252_is_not_taken_for_utf16(reader, last):
    assert reader.file(f"amount,city\n1,{last}".encode("cp1252"), COLUMNS).rows == [("1", last)]


def test_the_warning_shows_a_word_as_it_was_decoded(reader):
    assert "as in Ìîñêâà" in reader.file("city,amount\nМосква,1\n".encode("cp1251"), COLUMNS).notices


def test_a_bad_byte_in_utf8_costs_only_its_row(reader):
    assert reader.file(CLEAN.encode() + b"K\xf6ln,3\n", COLUMNS).rows == [*ROWS, "K\\xf6ln,3"]


def test_malformed_rows_keep_their_text_place_and_line(reader):
    read = reader.file('city,amount\n"a\nb",1\n\nshort\nc,2,gift\n"6" nail,3\n6" nail,4\n', COLUMNS)
    assert read.rows == [("a\nb", "1"), "short", "c,2,gift", '"6" nail,3', ('6" nail', "4")]
    assert read.lines == [2, 5, 6, 7, 8]


@pytest.mark.parametrize("end", ["", ",", ",,"], ids=["plain", "trailing", "padded"])
@pytest.mark.parametrize("is_header_alike", [True, False])
@pytest.mark.parametrize("odd", ["41,1,250.00,", '41,1,250.00,""', "41,1,250.00,,", "41,"])
@pytest.mark.parametrize("rows", [20, 20_000])
def test_a_row_has_as_many_cells_as_its_files_rows_though_the_last_is_empty(reader, end, is_header_alike, odd, rows):
    content = f"id,amount,discount{end * is_header_alike}\n" + f"1,19.99,{end}\n" * rows + f"{odd}{end}\n"
    read = reader.file(content, "id:integer amount:numeric discount:numeric")
    assert (set(read.rows[:-1]), read.rows[-1]) == ({("1", "19.99", None)}, odd + end)


def test_a_delimiter_that_ends_every_row_is_no_cell(reader):
    read = reader.file("city,amount\nKöln,1.5,\nŠibenik,2,\n", COLUMNS)
    assert (read.rows, read.recovered) == (ROWS, False)


@pytest.mark.parametrize(
    ("columns", "row", "opens", "closes"),
    [
        ("id:integer name year:integer", "1,ok,1999", '2,"Open,1999', '3,12",'),
        ("id:integer name", "1,ok", '2,"Open', '3,12"'),
        ("a b c", "x,y,z", 'x,"y,z', 'x,y",z'),
        ("a b c", "x,y,z", '"x,y,z', 'x,y,z"'),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_many_rows_between_stray_quotes_block_until_the_contract_settles_it(reader, columns, row, opens, closes, end):
    header = ",".join(word.split(":")[0] for word in columns.split())
    content = end.join([header, row, opens, *[row] * 20, "short", "", *[row] * 20, closes, row, ""])
    assert "ambiguous: quotes that open on line 3" in reader.refusal(content, columns)
    assert len(reader.file(content, columns, quote="none").rows) == 45
    assert len(reader.file(content, columns, quote='"').rows) == 3


@pytest.mark.parametrize(
    ("options", "body", "cells"),
    [
        ({"quote": "none"}, '"Blue" Monday,1\n"Open,2\n', ['"Blue" Monday', '"Open']),
        ({"quote": "'"}, "'a,''b''\nc',1\n\"d,2\n", ["a,'b'\nc", '"d']),
        ({"quote": "^"}, "^a,b^,1\n\n^^,2\n", ["a,b", None]),
        ({"quote": "þ"}, "þa,bþ,1\nc,2\n", ["a,b", "c"]),
        ({"escape": "\\"}, '"6\\" nail, \\\\",1\n"C:\\dir\n\\"",2\n', ['6" nail, \\', 'C:\\dir\n"']),
        ({"escape": "\\", "quote": "none"}, 'a\\,b,1\n"c,2\n', ["a,b", '"c']),
        ({"escape": '"'}, '"a""b",1\nc,2\n', ['a"b', "c"]),
    ],
)
@pytest.mark.parametrize("last", ["", "short\n"], ids=["regular", "irregular"])
def test_other_quoting(reader, options, body, cells, last):
    read = reader.file(f"city,amount\n{body}{last}", COLUMNS, **options)
    assert read.rows == [(cells[0], "1"), (cells[1], "2"), *last.split()]
    assert read.lines == sorted(set(read.lines))


@pytest.mark.parametrize("mark", ",;\t|")
@pytest.mark.parametrize("above", ["", "\n", "\ufeff"])
def test_no_header(reader, mark, above):
    content = above + "Köln,1.5\nŠibenik,2\n".replace(",", mark)
    read = reader.file(content, COLUMNS, header=False)
    assert (read.names, read.rows, read.notices, read.lines[0]) == (["city", "amount"], ROWS, "", 1 + (above == "\n"))
    assert reader.file(f"{content}x{mark}3{mark}\ny\n", COLUMNS, header=False).rows == [*ROWS, f"x{mark}3{mark}", "y"]


def test_no_header_below_a_title_and_in_one_column(reader):
    assert reader.file('"Sales"\nKöln,1.5\nŠibenik,2', COLUMNS, header=False, skip_rows=1).rows == ROWS
    assert reader.file("1,5\n\n2\n", "amount:float", header=False).rows == [("1,5",), ("2",)]


@pytest.mark.parametrize(
    ("content", "has_header"),
    [
        ("1001,2026-01-22,Leeds\n1002,2026-01-23,York\n", False),
        ("Leeds,12.5,\nYork,,3\nHull,8,4\n", False),
        ("2026-01-22,a\n2026-01-23,b\n", False),
        ("7\n8\n9\n", False),
        ("country,2024,2025\nPeru,1.5,2\nChad,3,4\n", True),
        ("state,1/22/20,1/23/20\nOhio,1,2\n", True),
        ("0,1,2\n5,6,7\n", True),
        ("id,10,20\n1,5,6\n", True),
    ],
)
def test_with_no_contract_values_are_told_from_names_that_are_numbers(reader, content, has_header):
    assert reader.file(content).rows if has_header else "no header" in reader.refusal(content)


def test_a_title_that_has_more_delimiters_than_the_header(reader):
    assert reader.file("Export,Friday, 23 January\n" + CLEAN).names == ["city", "amount"]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("footer", [2, Footer("TOTAL")])
@pytest.mark.parametrize("body", ["", 'TOTAL Oil,1\n"a\nTOTAL",2\n', "TOTAL Oil,1\nshort\n"])
def test_a_footer_is_no_data(reader, header, footer, body):
    content = "city,amount\n" * header + f'{body}\n"TOTAL",3\n\nPrinted today\n\n'
    read = reader.file(content, COLUMNS, footer=footer, header=header)
    assert len(read.rows) == 2 * bool(body)
    assert [found.cells for found in read.table.footers] == ([] if footer == 2 else [["TOTAL", "3"]])


@pytest.mark.parametrize("footer", [3, Footer("TOTAL")])
def test_a_missing_footer(reader, footer):
    assert "footer: the footer is missing" in reader.refusal(CLEAN, COLUMNS, footer=footer)


def test_a_repeated_name_is_numbered_unless_that_would_be_a_guess(reader):
    assert reader.file("city,note,note, note\n1,2,3,4\n", COLUMNS).names == ["city", "note", "note (2)", "note (3)"]
    assert "more than one column is named a" in reader.refusal("id,a,a\n1,2,3\n", "id a a_2")


def test_lines_are_right_far_into_a_file(reader):
    read = reader.file(f'city,amount\n{MANY}\n"a\nb",1\n{MANY}', COLUMNS)
    assert read.lines == [*range(2, 20_002), 20_003, *range(20_005, 40_005)]


def test_a_line_break_in_the_header_loses_no_row(reader):
    read = reader.file('"ci\nty",amount\r\nx,1\r\n', COLUMNS)
    assert (read.names, read.rows, read.lines) == (["ci\nty", "amount"], [("x", "1")], [3])


def test_a_column_with_values_and_no_name_is_kept(reader):
    assert reader.file(",city,amount\n0,x,1\n", COLUMNS).names == ["column 1", "city", "amount"]
    late = reader.file("city,amount,,\nx,1,,\ny,2,,note\n", COLUMNS)
    assert (late.names, late.rows) == (["city", "amount", "column 4"], [("x", "1", None), ("y", "2", "note")])


def test_one_column(reader):
    assert reader.file("amount\n1,5\n\n2,25\n", "amount:float").rows == [("1,5",), ("2,25",)]
    assert reader.file('note\na|b\n""\nc;d\n",,"\ne,f\n', "note").rows == [("a|b",), (None,), ("c;d",), (",,",), "e,f"]


@pytest.mark.parametrize(
    "content",
    [
        "town,total\nx,1\ncity,2\ny,3\n",  # a value that is a column's name
        "city,total\nx,1\ncity,amount\ny,3\n",  # files joined end to end
    ],
)
def test_rows_are_not_taken_for_titles(reader, content):
    assert len(reader.file(content, COLUMNS).rows) == 3


@pytest.mark.parametrize("again", ["city,note", '\ufeff"city","note"'])
def test_a_header_that_comes_again_is_no_row_of_text(reader, again):
    read = reader.file(f"city,note\nx,note\n{again}\ny,b\n", "city note")
    assert read.rows == [("x", "note"), again, ("y", "b")]
    assert "comes again on line 3" in read.notices


def test_stray_quotes_in_one_column_warn_unless_values_of_several_lines_are_usual(reader):
    codes = [f"A{n}" for n in range(40)]
    stray = "\n".join(["city", *codes[:5], f'"{codes[5]}', *codes[6:20], f'{codes[20]}"', *codes[21:], ""])
    assert "quotes that open on line 7" in reader.file(stray, "city").notices
    assert not reader.file("city\n" + '"1 Long Street\nFlat 2\nPune"\n' * 5, "city").notices


def test_rows_between_two_stray_quotes_are_pointed_out(reader):
    read = reader.file('id,size,n\n1,large,5\n2,",6\n3,small,7\n4,",8\n', "id:integer size n:integer")
    assert len(read.rows) == 2
    assert "open on line 3" in read.notices


@pytest.mark.parametrize("body", ['1,x,"1 High St\nFlat 2, Leeds, UK"\n', '1,x,"a\n2,y,b"\n' * 5])
def test_line_breaks_that_belong_to_a_value_give_no_warning(reader, body):
    assert reader.file("id,name,note\n" + body, "id:integer name note").notices == ""


@pytest.mark.parametrize("name", ["a=9/d[1].csv", "it's *.csv", "a\\[1].csv", "plain.csv.gz", "~", "a\nb.csv"])
def test_a_path_does_not_change_the_data(reader, name):
    reader.file("a\n7\n", name="a=9/d1.csv")
    assert reader.file("a\n1\n", "a", name=name).rows == [("1",)]


def _flipped(content, position):
    return content[:position] + bytes([content[position] ^ 1]) + content[position + 1 :]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "no bytes"),
        (b"\xef\xbb\xbf", "not even a header"),
        ("\n,,\n", "not even a header"),
        (";\f", "not even a header"),
        ("\n\r\n\x85|\n\n", "not even a header"),
        (f'city,amount\nx,"1\n{MANY}', "quote on line 2 is not closed"),
        ('city,amount\nx,"1\ny,2\n"z",3\n', "quote on line 2 is not closed"),
        ('"city,amount\nx,1\n', "quote on line 1 is not closed"),
        ('city,amount\n"a \\" b",1\n', "backslash"),
        ("city,amount, city\n1,2,3\n", "more than one column is named city"),
        ("<!DOCTYPE html>\n<html><title>502 Bad Gateway</title>", 'an HTML page ("502 Bad Gateway")'),
        ('<?xml version="1.0"?><Error><Message>Access Denied</Message>', 'an XML document ("Access Denied")'),
        ('{"error": "expired token"}', "holds JSON"),
        ("Internal Server Error\n", "starts with Internal Server Error"),
        ("Error: access denied, please log in again\n", "starts with Error: access denied"),
        ("Warning: no session\n<html><title>500</title>\n<body>Sorry, no</body>", 'an HTML page ("500")'),
        ("<br />\n<b>Fatal error</b>: out of memory, in export.php\n", "an HTML page"),
        ("<table><tr><td>city</td></tr></table>", "save it as .xlsx or CSV"),
        ("'city','amount'\n'x',1\n", "single quotes"),
        ("city   amount\nx      1\n", "lined up with spaces"),
        ("city\x01amount\n" + "x\x011\n" * 9, 'read: {delimiter: "\\x01"}'),
        ("city:amount:a,b\nx:1:2\n", 'read: {delimiter: ":"}'),
        ("Köln,1.5\nŠibenik,2\n", "no header"),
        ("city:amount\nx:1\n", 'read: {delimiter: ":"}'),
        ('"city,amount"\n"x,1"\n', "all of its names together"),
        ("x,1\ny,2\ncity,amount\nz,3\n", "ambiguous: line 3 looks like the header"),
        ("a,b;c\n1,2;3\n", "read.delimiter"),
        ("city,amount\n東京、,1\n".encode("shift_jis"), "read.encoding"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
        (gzip.compress(MANY.encode(), mtime=0)[:9000], "gzip file is cut short"),
        (_flipped(gzip.compress(CLEAN.encode(), compresslevel=0, mtime=0), 30), "gzip file is corrupt"),
        (b"7z\xbc\xaf\x00", "7-Zip"),
        (bytes(range(256)), "not text"),
        (bytes(100), "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(reader, content, says):
    assert says in reader.refusal(content, COLUMNS)


def test_a_declared_encoding_that_the_file_contradicts(reader):
    assert "marked as utf-16" in reader.refusal(CLEAN.encode("utf-16"), COLUMNS, encoding="cp1252")


def test_a_last_line_longer_than_duckdbs_buffer_is_not_lost(reader):
    note = "é" * 4_500_000
    assert reader.file(f"id,note\n1,x\n2,{note}", "id note").rows == [("1", "x"), ("2", note)]


def test_a_file_that_unpacks_to_too_much(reader, monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED", 2**20)
    assert "unpack it first" in reader.refusal(gzip.compress(b"1\n" * 2**21))


def test_a_rare_empty_number_is_null_in_its_record(reader):
    assert reader.file(f"city,amount\n{MANY}y,\n", COLUMNS).records[-1] == '{"city":"y","amount":null}'
