from pathlib import Path

import yaml

STALE = """
deprecated: {remove_after: 2027-01-31}
columns:
  - {name: id, type: int, references: customer.id}
  - {name: total, type: int, aliases: [{name: sum, until: 2027-01-31}]}
  - {name: amount, type: int, deprecated: {remove_after: 2027-01-31}}
consumers: [{name: board, columns: [totl]}]
"""
VALID = "columns: [{name: id, type: int}]"


def warnings(project, now):
    report = project.json(f"lint t --now {now}")
    return [(f["check"], f["subject"], f["position"]["line"]) for f in report["contracts"][0]["findings"]]


def test_warnings_come_once_a_date_has_passed(project):
    project.contract(STALE)
    assert warnings(project, "2027-01-31") == [("unknown_dataset", "id", 7), ("unknown_column", "board", 10)]
    assert set(warnings(project, "2027-02-01")) - set(warnings(project, "2027-01-31")) == {
        ("removal_due", None, 5),
        ("alias_expired", "total", 8),
        ("removal_due", "amount", 9),
    }


def test_warnings_name_the_likely_fix_and_fail_only_on_request(project):
    project.contract(STALE)
    project.contract(VALID, "customers")
    result = project.run("lint")
    assert result.code == 0 and "Did you mean total?" in result.out and "Did you mean customers?" in result.out
    assert project.run("lint --fail-on warn").code == 1
    assert project.run("lint customers --fail-on warn").out == "PASS  1 valid contract\n"


def test_errors_of_every_file_come_at_once(project):
    project.contract("columns: [{name: id, type: nit}]", "a")
    project.contract("columns: [{name: id, type: int, references: c.key}]", "b")
    project.contract(VALID, "c")
    for named in ("", "contracts", "contracts/a.yml contracts/b.yml c"):
        result = project.run(f"lint {named}")
        assert result.code == 2 and result.out.startswith("ERROR  2 errors, 1 valid contract"), result.out
        assert "contracts/a.yml:4: error:" in result.out and "contracts/b.yml:4: error:" in result.out


def test_a_defaults_file_is_linted_through_its_contracts(project):
    project.contract(VALID)
    project.write({"contracts/_defaults.yml": "enforcment: warn"})
    assert "Did you mean enforcement?" in project.run("lint contracts/_defaults.yml").out


def test_nothing_to_lint_is_not_a_pass(project):
    assert [project.run(command).code for command in ("lint", "lint gone.yml", "lint .")] == [2, 2, 2]


def test_the_pre_commit_hooks_are_commands_that_run(project):
    project.contract(VALID)
    lint, diff = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert project.run(lint["entry"].split()[1:]).code == 0
    assert "needs a git repository" in project.run([*diff["entry"].split()[1:], *diff["args"]]).out


def test_two_majors_need_a_table_each(project):
    project.contract("columns: [{name: id, type: int}]")
    second = (project.root / "contracts/t.yml").read_text().replace("1.0.0", "2.0.0")
    project.write({"contracts/t2.yml": second})
    assert "t@2 and t@1 both use the table raw.t" in project.run("lint").out
    project.write({"contracts/t2.yml": second + "\ntable: raw.t_v2"})
    assert project.json("lint")["verdict"] == "pass"
