import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import pandas
import polars
import pyarrow
import pytest

import preflight

CONTRACT = """
    columns:
      - {name: id, type: integer}
      - {name: amount, type: "numeric(20,2)", max: 1000000000000000}
      - {name: at, type: timestamptz}
    enforcement: {quarantine_limit: 50%}
"""
AT = datetime(2026, 1, 22, 9, 0, 0, 1, tzinfo=UTC)
SMALL, LARGE = Decimal("123456789012345.67"), Decimal("123456789012345678.91")
KINDS = (list, iter, pandas.DataFrame, polars.DataFrame, pyarrow.Table.from_pylist)


def test_rows_in_memory_load_exactly_and_their_held_rows_replay(site):
    site.contract(CONTRACT)
    contract = preflight.read_contract("contracts/t.yml")
    options = {"database": site.database, "enforce": {"changed_types": "warn"}}
    for number, kind in enumerate(KINDS):
        rows = [{"id": number, "amount": SMALL, "at": AT}, {"id": number, "amount": LARGE, "at": None}]
        first, again = (preflight.load(contract, kind(rows), **options) for _ in range(2))
        assert (first.ok, first.verdict, first.batches[0].rows.held) == (True, "quarantine", 1)
        assert again.batches[0].already_loaded

    site.contract(CONTRACT.replace(", max: 1000000000000000", ""))
    assert preflight.quarantine.replay("t", **options).ok
    expected = [(number, *rest) for number in range(len(KINDS)) for rest in ((SMALL, AT), (LARGE, None))]
    assert site.sql('select id, amount, "at" from raw.t order by 1, 2') == expected


def test_bad_data_gives_a_report_and_only_could_not_run_raises(duck):
    duck.contract(CONTRACT)
    report = preflight.load("t", [{"id": 1}], database="w.duckdb")
    assert (report.ok, report.to_dict()["batches"][0]["batch_id"]) == (False, report.batches[0].batch_id)
    with pytest.raises(preflight.ContractBroken, match="amount is missing"):
        report.raise_for_verdict()
    for data, options in (("absent.csv", {}), (7, {}), ([{"id": 2}], {"replaces": "17"})):
        with pytest.raises(preflight.PreflightError):
            preflight.load("t", data, database="w.duckdb", **options)
    assert preflight.quarantine.export("t", output="held.jsonl", database="w.duckdb") == 1


def test_dicts_load_where_no_library_of_frames_is_installed(duck):
    duck.contract("columns: [{name: id, type: integer}]")
    program = (
        "import sys; sys.modules |= dict.fromkeys(['pandas', 'polars', 'pyarrow', 'numpy', 'psycopg', 'pytz']);"
        "import preflight; preflight.load('t', [{'id': 7}], database='w.duckdb').raise_for_verdict();"
        "preflight.quarantine.show(database='w.duckdb')"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    assert duck.sql("select id from raw.t") == [(7,)]
