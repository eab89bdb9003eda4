"""The exact conversions, against a plain Python reading of the same text."""

import math
import re
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.schema.types import TEXT, parse_type
from preflight.sql.convert import PLAIN, convert
from preflight.sql.convert.fast_path import fast_cast, fast_cast_can_fail, fast_regex
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.session import Session


@pytest.fixture(scope="module")
def session():
    with Session() as opened:
        yield opened


def joined(*parts):
    return st.tuples(*(st.sampled_from(p) if isinstance(p, list) else p for p in parts)).map("".join)


DIGITS = st.text("0019", max_size=4) | st.text("0123456789", max_size=20)
NUMBERS = joined(
    ["", "", "-", "+", " "],
    DIGITS,
    ["", ".", ".", "_", "x"],
    DIGITS,
    ["", "", "", "e2", "E-3", "e+11", "e-400", "e400"],
) | st.sampled_from(["nan", "inf", "0x1F", "1_000", "true", "9223372036854775807", "9223372036854775808", "32768"])
TEMPORAL = joined(
    ["2024-02-29", "2023-02-29", "0000-01-01", "1999-12-31", "2024-13-01", "24-01-01", "epoch"],
    ["", " 00:00:00", "T23:59:59", " 24:00:00", " 10:30", "T10:30:00.123456", " 10:30:00.1234567", " 10:00:60"],
    ["", "", "Z", "+00", "+00:00", "+05:30", "-0800", " PM", "+99:00"],
)


def exact_number(text):
    return Fraction(Decimal(text)) if re.fullmatch(r" *[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) else None


def as_integer(text, bits):
    number = exact_number(text) if re.fullmatch(r" *[+-]?\d+(\.0*)?", text) else None
    return number if number is not None and -(2 ** (bits - 1)) <= number < 2 ** (bits - 1) else None


def as_numeric(text, precision, scale):
    number = exact_number(text)
    fits = number is not None and (number * 10**scale).denominator == 1 and abs(number) < 10 ** (precision - scale)
    return number if fits else None


def as_float(text):
    if (number := exact_number(text)) is None or not math.isfinite(float(text)) or (number and not float(text)):
        return None
    is_long_whole = re.fullmatch(r" *[+-]?\d{16,18}(\.0*)?", text)
    return None if is_long_whole and float(text) != number else float(text)


def as_timestamp(text):
    if not re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-][01]\d(:?\d\d)?)?)?", text):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def as_date(text):
    moment = as_timestamp(text)
    return moment.date() if moment and moment.time() == datetime.min.time() else None


@pytest.mark.parametrize(
    ("type_name", "texts", "oracle"),
    [
        ("integer", NUMBERS, lambda text: as_integer(text, 64)),
        ("int16", NUMBERS, lambda text: as_integer(text, 16)),
        ("numeric", NUMBERS, lambda text: as_numeric(text, 38, 9)),
        ("numeric(5,2)", NUMBERS, lambda text: as_numeric(text, 5, 2)),
        ("numeric(4,0)", NUMBERS, lambda text: as_numeric(text, 4, 0)),
        ("float", NUMBERS, as_float),
        ("timestamp", TEMPORAL, as_timestamp),
        ("date", TEMPORAL, as_date),
    ],
)
@settings(max_examples=8)
@given(data=st.data())
def test_text_converts_exactly_or_not_at_all(session, type_name, texts, oracle, data):
    wanted = parse_type(type_name)
    values = data.draw(st.lists(texts, min_size=80, max_size=80))
    exact = convert(DUCKDB, "x", TEXT, wanted).value
    is_quick = DUCKDB.matches("x", fast_regex(wanted, PLAIN))
    rows = f"select unnest([{', '.join(map(DUCKDB.text, values))}]) as x"
    for text, value, quick, cast in session.rows(
        f"select x, {exact}, {is_quick}, {fast_cast('x', wanted)} from ({rows})"
    ):
        assert value == oracle(text), text
        if quick:
            assert cast == value, text
            assert cast is not None or fast_cast_can_fail(wanted), text
