"""The github, junit and markdown formats agree with the exit code, and keep a value as text."""

import csv
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from preflight.reports.markdown import MOST_CHARACTERS

CONTRACT = "columns:\n  - {name: id, type: int}\n  - {name: size, type: text, allowed: [S]}\n"
AWKWARD = [
    "x\n::error::forged", "##[error]x %0A", "\x1b[2J\ufffe", "]]><b>&amp;", "`` ![i](http://a.example) `", "@team #1",
    "www.a.example", "**b** _i_ $x$ :+1:", "a\n# h\n- l", "\\` <i>",
]  # fmt: skip


@pytest.fixture
def shop(project):
    project.contract(CONTRACT + "enforcement: {quarantine_limit: 100%}")
    old = (project.root / "contracts/t.yml").read_text()
    project.write({"good.csv": "id,size\n1,S\n", "bad.csv": "id,size\n1,S\n2,M\n", "extra.csv": "id,size,z\n1,S,1\n"})
    project.write({"old.yml": old.replace("[S]", "[S, M]"), "broken.yml": old.replace("int", "nit")})
    return project


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("check t good.csv", 0),
        ("check t bad.csv", 1),
        ("check t bad.csv --fail-on block", 0),
        ("check t extra.csv", 0),
        ("check t extra.csv --fail-on warn", 1),
        ("load t bad.csv --database w.duckdb", 0),
        ("load t bad.csv --database w.duckdb --enforce block", 1),
        ("lint", 0),
        ("lint broken.yml", 2),
        ("diff old.yml old.yml", 0),
        ("diff old.yml contracts/t.yml", 1),
        ("diff old.yml broken.yml", 2),
    ],
)
def test_each_format_shows_a_failure_only_when_the_command_fails(shop, command, code):
    github, junit, markdown = (shop.run(f"{command} --format {name}") for name in ("github", "junit", "markdown"))
    assert (github.code, junit.code, markdown.code) == (code, code, code)
    assert ("\n::error " in github.stdout) == bool(code)
    suites = ElementTree.fromstring(junit.stdout)
    assert int(suites.get("tests")) > 0
    assert (suites.get("failures") != "0", suites.get("errors") != "0") == (code == 1, code == 2)
    assert markdown.stdout.startswith("## preflight")


@pytest.mark.parametrize("command", ["check t bad.csv", "diff old.yml contracts/t.yml"])
def test_an_annotation_is_on_the_contracts_line_from_the_top_of_the_checkout(shop, command, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(shop.root.parent))
    assert f" file={shop.root.name}/contracts/t.yml,line=6," in shop.run(f"{command} --format github").stdout


@pytest.mark.parametrize("value", AWKWARD)
def test_a_value_stays_text(shop, value):
    """It comes as a cell, as a column's name and in the file's name."""
    name = value.replace("/", "") + ".csv"
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["id", "size", value], [1, value, 1]])
    github, junit, markdown = (
        shop.run(["check", "t", name, "--format", format]).stdout for format in ("github", "junit", "markdown")
    )
    assert all(line.isprintable() for line in (github + junit + markdown).split("\n"))

    commands = [line.split()[0] for line in github.splitlines() if line.lstrip().startswith("::")]
    assert sorted(commands) == ["::error", "::warning"] and "##[" not in github

    failure = ElementTree.fromstring(junit).find(".//failure")
    assert len(failure) == 0 and (value in failure.text or not value.isprintable())

    blocks = MarkdownIt().parse(markdown)
    inline = [token for block in blocks for token in block.children or ()]
    assert sum(block.type == "heading_open" for block in blocks) == 2
    assert {token.type for token in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert sum(token.type == "strong_open" for token in inline) == 2
    prose = "".join(token.content for token in inline if token.type == "text")
    assert not any(mark in prose for mark in ("@", "#", "://", "www.", "$", ":+1:"))


def test_a_long_comment_is_cut_to_fit_and_keeps_the_refusal(project):
    columns = "".join(f"\n  - {{name: column_{n}, type: int32}}" for n in range(1000))
    project.contract(f"columns:{columns}")
    project.write({"new.yml": (project.root / "contracts/t.yml").read_text().replace("int32", "int64")})
    comment = project.run("diff contracts/t.yml new.yml --format markdown").stdout
    assert len(comment) < MOST_CHARACTERS + 200 and "must be 2.0.0" in comment and "did not fit" in comment


def test_a_command_in_a_comment_is_one_piece_of_code(shop):
    comment = shop.run("load t bad.csv --database w.duckdb --format markdown").out
    assert re.search(r"`preflight quarantine show t --batch \S+ --database w.duckdb`\.", comment)


def test_markdown_names_the_column(shop):
    assert "**quarantine** `size`: 1 row" in shop.run("check t bad.csv --format markdown").stdout
