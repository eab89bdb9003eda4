"""However a contract is mangled, it is read, or refused with a place and a cause."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.parsing.nodes import parse_yaml, plain
from preflight.parsing.problems import ContractError
from preflight.project.reading import read_file
from tests.support.every_key import EVERY_KEY

SMALL = "dataset: t\nversion: 1.0.0\nowner: a-team\ncolumns:\n  - name: id\n    type: integer\n"
TREE = plain(parse_yaml(EVERY_KEY, "t.yml", []))
ODD_VALUES = [
    "", None, [], {}, [[]], [None], {"value": None}, {"value": []}, "-1", "1e999", "NaN", "9" * 400, "²", "\0", "\n",
    "%", "(", "\\", "a{99999999999}", "$x", ".", "a@²", "numeric(0,0)", "varchar(²)", "0001-01-01T00:00:00+12:00",
    "999999w" * 8, "select 1", "'", "--", "\ud800", "amount", "sum(", "undefined", "(" * 500 + "1" + ")" * 500,
]  # fmt: skip
ODD_BYTES = [
    b"", b"\xff", b"\n", b"\t", b"&a ", b"*a", b"<<: ", b"!x ", b"? ", b"---\n", b'"\\U99999999"', b"[", b"{", b":",
    b"\xe2\x80\xa8", b"|", b"\r",
]  # fmt: skip


def places_in(tree, above=()):
    children = tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ()
    for key, child in children:
        yield (*above, key)
        yield from places_in(child, (*above, key))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "t.yml"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(path, path.parent)[0]

    return read


def assert_read_or_refused(read, content):
    try:
        assert read(content).columns
    except ContractError as error:
        assert error.problems
        assert all(problem.position.file == "t.yml" and problem.message for problem in error.problems)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(list(places_in(TREE))), st.sampled_from(ODD_VALUES)), min_size=1, max_size=6))
def test_any_value_in_any_place(read, edits):
    tree = json.loads(json.dumps(TREE))
    for (*above, last), value in edits:
        with suppress(LookupError, TypeError):  # an earlier edit took the place away
            parent = tree
            for key in above:
                parent = parent[key]
            parent[last] = json.loads(json.dumps(value))
    assert_read_or_refused(read, json.dumps(tree, indent=0))


@settings(max_examples=150)
@given(st.integers(0, len(EVERY_KEY)), st.sampled_from([0, 1, 40]), st.sampled_from(ODD_BYTES))
def test_any_slip_in_the_text(read, start, lost, added):
    content = EVERY_KEY.encode()
    assert_read_or_refused(read, content[:start] + added + content[start + lost :])


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (SMALL + "description: !important", "t.yml:7: YAML takes !important for a tag"),
        (SMALL + "rules:\n  - name: small\n    expect: ! id > 9", "t.yml:9: YAML takes ! for a tag"),
        (SMALL.replace("version: ", "version:\xa0"), "t.yml:2: .* no-break"),
        (SMALL.replace("dataset: ", "dataset:\xa0"), "t.yml:1: .* no-break"),
        (SMALL.replace("  ", "\xa0\xa0"), "t.yml:5: .* no-break"),
        (f"```yaml\n{SMALL}```\n", "t.yml:1: .* Remove the ``` lines"),
    ],
)
def test_text_that_yaml_would_misread_is_refused_with_its_cause(read, text, says):
    with pytest.raises(ContractError, match=says):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_contract_as_windows_saves_it(read, encoding):
    assert read((SMALL + "description: Café €\n").replace("\n", "\r\n").encode(encoding)).description == "Café €"


def test_a_value_tagged_as_text_is_not_null(read):
    assert read(SMALL + "description: !!str null").description == "null"
