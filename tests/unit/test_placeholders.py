import pytest

import preflight
from preflight.contract.placeholders import parse_pattern


@pytest.mark.parametrize(
    ("pattern", "path", "values"),
    [
        ("in/{region}/o_{day:%Y%m%d}*.csv", "in/n e/o_20260105_v2.csv", {"region": "n e", "day": "2026-01-05"}),
        ("in/{region}_{month:%b%y}.csv", "in/north_east_MAR26.csv", {"region": "north_east", "month": "2026-03"}),
        ("{at:y=%Y/m=%m/d=%d/%H}/*.csv", "y=2026/m=1/d=5/09/a.csv", {"at": "2026-01-05T09"}),
        ("{day:%Y}/o_{day:%Y%m%d}.csv", "2026/o_20260105.csv", {"day": "2026-01-05"}),
        ("{day:%Y}/o_{day:%Y%m%d}.csv", "2025/o_20260105.csv", None),
        ("{shop}/{shop}.csv", "a/b.csv", None),
        ("{shop}.csv", "a/b.csv", None),
        ("o_{day:%Y%m%d}.csv", "o_20260230.csv", None),
        ("**/o_{year:%Y}.csv", "a/b/o_2026.csv", {"year": "2026"}),
    ],
)
def test_a_path_gives_its_values(pattern, path, values):
    assert parse_pattern(pattern).values(path) == values


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ('files: "{a:%Y}/{b:%m}.csv"', "both periods"),
        ('files: "{day:%m%d}.csv"', "has no year"),
        ('files: "{day:%Y%j}.csv"', "not the format of a period"),
        ('files: "o_{%Y%m%d}.csv"', "not a placeholder"),
        ('files: ["{day:%Y%m%d}.csv", "late/*.csv"]', "different placeholders"),
        ('files: "{region}.csv"\nwrite: replace', "replace"),
        ("files: out/\non_resend: append", "folder"),
        ("merge: {order_by: id}", "write: merge"),
    ],
)
def test_a_contract_that_could_not_tell_its_deliveries_apart_is_refused(project, keys, complaint):
    project.contract(f"{keys}\ncolumns: [{{name: id, type: integer}}]")
    with pytest.raises(preflight.PreflightError, match=complaint):
        preflight.read_contract("t")


def test_a_file_whose_date_is_wrong_is_not_passed_over_in_silence(project):
    project.contract('files: "in/o_{day:%Y%m%d}.csv"\ncolumns: [{name: id, type: integer}]')
    project.write({"in/o_20260228.csv": "id\n1\n", "in/o_20260230.csv": "id\n2\n"})
    assert "o_20260230.csv" in project.run("check t").out
