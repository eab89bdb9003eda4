"""The manual's examples run as written. `tests/support/docs.py` says how a page marks them."""

from pathlib import Path

import pytest

from tests.support.docs import broken_links, run_page

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@each_page
def test_examples_do_what_the_page_says(page, tmp_path):
    run_page(page, tmp_path)


@each_page
def test_relative_links_resolve(page):
    assert broken_links(page) == []


def page_of(folder, text):
    page = folder / "page.md"
    page.write_text(text.replace("'''", "```"))
    return page


def test_runner_keeps_files_folder_and_variables(tmp_path):
    text = (
        "'''text file=a/b.txt\none   two\nthree four\n'''\n"
        "'''console\n$ cd a && export WORD=five\n"
        "$ cat b.txt; \\\n  echo $WORD; false  # exit 1\none two\n... four\nfive\n'''\n"
        "'''sh\nfalse\n'''\n'''python\nopen('c.txt', 'w').write('ran')\n'''\n"
    )
    run_page(page_of(tmp_path, text), tmp_path)
    assert (tmp_path / "project/a/c.txt").read_text() == "ran"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("'''console\n$ false\n'''\n", "exited 1"),
        ("'''console\n$ true  # exit 1\n'''\n", "exited 0"),
        ("'''console\n$ echo one; echo two\ntwo\none\n'''\n", "did not print `one`"),
        ("'''python\n1 / 0\n'''\n", "ZeroDivisionError"),
    ],
)
def test_runner_fails_a_wrong_example(tmp_path, text, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_page(page_of(tmp_path, text), tmp_path)


def test_runner_finds_broken_links(tmp_path):
    text = "# The `diff` gate\n[a](page.md#the-diff-gate) [b](#gone) [c](gone.md) [d](https://shop.example)\n"
    assert broken_links(page_of(tmp_path, text)) == ["#gone", "gone.md"]
