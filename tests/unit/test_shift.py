import json
import statistics
from decimal import Decimal

import jinja2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.rules.shift import MaxShift
from preflight.sql.session import Session
from tests.support.batch_rules import on_batch
from tests.support.contracts import contract_of

SALES = list(range(100, 30_001, 100))


@pytest.fixture(scope="module")
def session():
    with Session(threads=1) as opened:
        yield opened


def measured(session, values, history=(), terms="unit: paise"):
    cells = ", ".join("null" if value is None else f"'{value!r}'" for value in values)
    contract = contract_of(f"columns: [{{name: amount, type: float, {terms}}}]")
    return on_batch(session, contract, f"select unnest([{cells}]::double[]) as amount", history)


def profile_of(session, values):
    return measured(session, values)[1]


@pytest.fixture
def check(session):
    def findings(values, *history, terms="unit: paise"):
        return measured(session, values, [profile_of(session, batch) for batch in history], terms)[0]

    return findings


def times(factor, values=SALES):
    return [value * factor for value in values]


def outcomes(findings):
    return {finding.check: finding.action for finding in findings}


@settings(max_examples=60)
@given(st.lists(st.none() | st.floats(-1e300, 1e300) | st.floats(1000, 1001) | st.integers(-3, 3), max_size=40))
def test_the_median_is_exactly_that_of_the_sizes_that_are_not_zero(session, values):
    sizes = [abs(value) for value in values if value]
    figures = json.loads(json.dumps(profile_of(session, values), allow_nan=False))["amount"]
    assert figures["count"] == len(sizes)
    assert figures.get("median") == (pytest.approx(statistics.median(sizes), rel=1e-15) if sizes else None)


def test_a_new_unit_is_said_plainly(check):
    (finding,) = check(times(0.01), SALES)
    assert finding.message == "amount is about 100 times smaller than usual (median 150, was 15,050); its unit is paise"
    assert finding.action == "warn"
    assert "--accept-shift" in finding.remedy


@pytest.mark.parametrize("factor", [10, 60, 100, 1000, 0.1, 0.01, 0.001])
@pytest.mark.parametrize("values", [SALES, times(-1), SALES + times(-1), SALES[:40] + [0] * 900])
def test_a_new_unit_is_caught_whatever_the_signs_and_zeros(check, factor, values):
    assert outcomes(check(times(factor, values), values)) == {"shift": "warn"}


@pytest.mark.parametrize(
    ("batch", "history"),
    [
        pytest.param(times(100), [], id="no history"),
        pytest.param(times(100, SALES[:29]), [SALES[:40]], id="a small batch"),
        pytest.param(times(100), [SALES[:29]], id="a small history"),
        pytest.param([0] * 300, [SALES], id="all zero"),
        pytest.param(SALES + [0] * 900, [SALES], id="now mostly zero"),
        pytest.param(SALES + times(-1), [SALES], id="refunds"),
        pytest.param(times(5), [SALES], id="a busy day"),
        pytest.param(times(2**8), [times(2**day) for day in range(7, 0, -1)], id="doubling every day"),
        pytest.param([1] * 48 + [100] * 52, [[1] * 52 + [100] * 48], id="two clusters"),
    ],
)
def test_no_alarm(check, batch, history):
    assert check(batch, *history) == []


def test_a_quiet_day_in_a_new_unit_is_held_against_the_last_quiet_day(check):
    week = [times(2.5)] * 5 + [SALES] * 2
    assert check(SALES, *week) == []
    assert outcomes(check(times(10), *week)) == {"shift": "warn"}


def test_only_recent_batches_of_some_size_set_the_baseline(check):
    history = [[1]] * 9 + [SALES] * 7 + [times(100)] * 9
    assert check(SALES, *history, terms="max_shift: 2x") == []


@pytest.mark.parametrize(
    ("factor", "terms", "expected"),
    [
        (5, "max_shift: 5x", {}),
        (0.2, "max_shift: 5x", {}),
        (5.01, "max_shift: 5x", {"max_shift": "block"}),
        (0.01, "unit: paise, max_shift: 5x", {"max_shift": "block"}),
        (0.01, "unit: paise, max_shift: 500x", {"shift": "warn"}),
        (3, "max_shift: {value: 2x, action: warn}", {"max_shift": "warn"}),
    ],
)
def test_max_shift(check, factor, terms, expected):
    assert outcomes(check(times(factor), SALES, terms=terms)) == expected


def test_max_shift_says_why_it_did_not_run(check):
    (alone,), (small,) = check(SALES, terms="max_shift: 5x"), check([1, 0], SALES, terms="max_shift: 5x")
    assert (alone.action, small.action) == ("skipped", "skipped")
    assert "no earlier good batch" in alone.message
    assert "has 1 non-zero value," in small.message


@pytest.mark.parametrize("typical", [0.0199, 0.02, 0.1, 0.5, 0.5001, 1e308])
def test_sql_and_dbts_jinja_agree_on_a_move(session, typical):
    rule = MaxShift("amount", ("amount",), Decimal(5))
    in_sql = session.value(f"select {rule.has_moved(f'{typical}::double', '0.1::double')}")
    in_jinja = jinja2.Environment().compile_expression(rule.has_moved("value", "baseline"))(value=typical, baseline=0.1)
    assert in_sql == in_jinja == (not 0.02 <= typical <= 0.5)
