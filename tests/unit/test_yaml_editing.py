import pytest
import yaml

from preflight.interop.infer.editing import CannotEdit, Editor
from preflight.interop.text import inline

BLOCK = """\
v: 1  # why
list:
  # about a
  - name: a  # first
    type: x
    # min: 0
  - {name: b, type: y}  # second
  - name: c
    note: |
      two
      lines

# the end
"""


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (lambda e: e.put(("v",), 2), "v: 1  # why", "v: 2  # why"),
        (lambda e: e.put(("list", 1, "type"), "n(1,2)"), "type: y}", "type: 'n(1,2)'}"),
        (lambda e: e.append(("list", 1, "also"), "z"), "type: y}", "type: y, also: [z]}"),
        (lambda e: e.append(("list", 0, "also"), "z"), "    # min: 0\n", "    # min: 0\n    also: [z]\n"),
        (lambda e: e.append(("list", 0, "type"), "z"), "type: x", "type: [x, z]"),
        (lambda e: e.append(("list",), {"name": "d", "n": 1}), "lines\n", "lines\n  - name: d\n    n: 1\n"),
        (lambda e: e.remove(("list", 0)), "  - name: a  # first\n    type: x\n    # min: 0\n", ""),
        (lambda e: e.remove(("list", 1)), "  - {name: b, type: y}  # second\n", ""),
        (lambda e: e.remove(("list", 1, "type")), ", type: y", ""),
        (lambda e: e.remove(("list", 2, "note")), "    note: |\n      two\n      lines\n", ""),
    ],
)
def test_only_what_changes_is_touched(edit, old, new):
    editor = Editor("\ufeff" + BLOCK.replace("\n", "\r\n"))
    edit(editor)
    assert editor.result == "\ufeff" + BLOCK.replace(old, new).replace("\n", "\r\n")


def test_lists_on_one_line_and_with_no_indent():
    editor = Editor("a: [{n: 1}, {n: 2}]\nb:\n- x\nc:\nd: []")
    editor.remove(("a", 0))
    for key in "abcd":
        editor.append((key,), "y")
    assert editor.result == "a: [{n: 2}, y]\nb:\n- x\n- y\nc: [y]\nd: [y]\n"


def test_what_an_alias_shares_is_left_alone():
    editor = Editor("a: &shared {t: &word x}\nb: *shared\nc: {t: *word}\n")
    editor.put(("c", "t"), "y")
    assert editor.result.endswith("c: {t: y}\n")
    for path in (("b", "t"), ("a", "t")):
        with pytest.raises(CannotEdit):
            editor.put(path, "y")


@pytest.mark.parametrize(
    "text", ["NO", "010", "1e3", "a: b", "a, b", "#x", "x\ny", " x", "", "null", "é\x1b\u2028", "*a", "x" * 300]
)
def test_text_stays_text_on_one_line(text):
    assert yaml.safe_load(f"{{key: {inline(text)}}}") == {"key": text}
    assert len(inline(text).splitlines()) == 1
