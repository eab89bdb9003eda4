"""The package's conversions are those of `check`."""

import re

import pytest

from preflight.dbt import self_test
from preflight.dbt.generated_macros import (
    MACRO_FILE,
    STEPS_FILE,
    answers_file,
    macro_file,
    shipped,
    shipped_name,
    steps_file,
    templates,
)
from preflight.schema.types import NAMED_TYPES, ColumnType
from preflight.sql.dialects import all_dialects
from tests.support.dbt import ROOT

SIZES = [(1, 0), (1, 1), (10, 2), (23, 14), (37, 23), (37, 0), (38, 0), (38, 15), (38, 38)]
TYPES = [*NAMED_TYPES.values(), ColumnType("text", length=3)]
TYPES += [ColumnType("numeric", precision=precision, scale=scale) for precision, scale in SIZES]


@pytest.mark.parametrize(
    ("path", "text"), [(MACRO_FILE, macro_file), (STEPS_FILE, steps_file), (self_test.MACRO_FILE, answers_file)]
)
def test_the_generated_macros_are_current(path, text):
    assert (ROOT / path).read_text("utf-8") == text(), "Run `python -m preflight.dbt.generated_macros`."


@pytest.mark.parametrize("dialect", all_dialects(), ids=lambda dialect: dialect.name)
def test_each_type_is_served_by_its_entry(dialect):
    entries = shipped(dialect)
    for wanted in filter(dialect.has, TYPES):
        precision, scale = wanted.stored_digits
        sizes = {"«precision»": precision, "«scale»": scale, "«whole»": precision - scale, "«widest»": 38 - scale}
        filled = entries[shipped_name(wanted)]
        for mark, size in sizes.items():
            filled = {kind: sql.replace(mark, str(size)) for kind, sql in filled.items()}
        expected = templates(dialect, wanted)
        if dialect.name == "bigquery" and wanted.family == "numeric":  # the macro's last cast picks the narrower type
            expected = {kind: re.sub(r"(^|as )numeric", r"\1bignumeric", sql) for kind, sql in expected.items()}
        assert filled == expected, wanted
