"""The public names, their signatures, and the documented members of what they return."""

import ast
import inspect
import re
from operator import attrgetter
from pathlib import Path

import pandas
import polars
import pyarrow
import pytest

import preflight

WAREHOUSE = "database=None, target=None, profiles_dir=None, project_dir=None"
RUN = "enforce=(), params=None, now=None, baseline=(), threads=None, memory_limit=None"
WHERE = f"batch=None, rows=(), {WAREHOUSE}"
SIGNATURES = {
    "backtest": f"contract, data=None, *, {RUN}, project_dir=None",
    "check": f"contract=None, data=None, *, accepted=None, held=None, fail_on=None, {RUN}, {WAREHOUSE}",
    "compile": "*, check=False, project_dir=None",
    "diff": "old=None, new=None, *, against=None, manifest=None, query_log=(), now=None, project_dir=None",
    "export": "contract, *, to, project_dir=None",
    "impact": "contract, column=None, *, manifest=None, query_log=(), project_dir=None",
    "infer": f"*sources, update=None, dataset=None, owner=None, {WAREHOUSE}",
    "init": "*files, owner=None, project_dir=None",
    "lint": "*contracts, fail_on=None, now=None, project_dir=None",
    "load": f"contract=None, data=None, *, replaces=None, accept_shift=False, fail_on=None, {RUN}, {WAREHOUSE}",
    "read_contract": "contract, *, dataset=None, project_dir=None",
    "report": f"output=None, *, show_values=False, now=None, {WAREHOUSE}",
    "quarantine.discard": f"contract=None, *, purge=False, status=None, {WHERE}",
    "quarantine.export": f"contract=None, *, output, status=None, {WHERE}",
    "quarantine.list": f"contract=None, *, status=None, now=None, {WHERE}",
    "quarantine.replay": f"contract=None, *, accept_shift=False, fail_on=None, {RUN}, {WHERE}",
    "quarantine.show": f"contract=None, *, status=None, limit=10, now=None, {WHERE}",
}
Parameter = inspect.Parameter


def test_every_name_is_exported():
    names = {"Contract", "ContractBroken", "PreflightError", "Report"} | {name.split(".")[0] for name in SIGNATURES}
    assert names <= set(preflight.__all__) & set(dir(preflight))
    # Importing a submodule would hide a function of the same name.
    assert all(callable(getattr(preflight, name)) for name in names - {"quarantine"})
    assert Path(preflight.__file__).with_name("py.typed").exists()


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_call_written_for_the_release_still_binds(name):
    released = inspect.signature(eval(f"lambda {SIGNATURES[name]}: None")).parameters
    today = inspect.signature(attrgetter(name)(preflight)).parameters
    takes_any_keyword = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in today.values())

    for position, old in enumerate(released.values()):
        if old.kind is Parameter.KEYWORD_ONLY:
            if old.name not in today and takes_any_keyword:
                continue
            new = today[old.name]
            assert new.kind in (Parameter.KEYWORD_ONLY, Parameter.POSITIONAL_OR_KEYWORD), old
        else:
            new = list(today.values())[position]
            assert new.kind is old.kind and (new.name == old.name or old.kind is Parameter.VAR_POSITIONAL), old
        assert old.default is Parameter.empty or new.default == old.default, old
    for new in today.values():
        is_variadic = new.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
        assert new.name in released or new.default is not Parameter.empty or is_variadic, new


def test_the_quarantine_functions_take_every_keyword(shop):
    """A signature with `**where` does not show them."""
    preflight.load("t", ["quarantine.csv", "block.csv"])
    where = {"batch": "quarantine.csv", "rows": [2], "project_dir": shop.root}
    for warehouse in ({"database": "w.duckdb"}, {"target": "dev", "profiles_dir": shop.root}):
        assert preflight.quarantine.list("t", **where, **warehouse).to_dict()["rows"] == 1
        assert preflight.quarantine.show("t", **where, **warehouse).to_dict()["rows"] == 1
        assert preflight.quarantine.export("t", output="held.csv", **where, **warehouse) == 1
        replayed = preflight.quarantine.replay("t", **where, **warehouse)
        assert isinstance(replayed, preflight.Report) and replayed.verdict == "quarantine"
    assert preflight.quarantine.discard("t", **where, database="w.duckdb").to_dict()["rows"] == 1
    assert preflight.quarantine.discard("t", target="dev", profiles_dir=shop.root).to_dict()["rows"] == 1


def test_a_contract(shop):
    contract = preflight.read_contract("contracts/t.yml")
    assert isinstance(contract, preflight.Contract)
    assert (contract.dataset, str(contract.version), contract.owner) == ("t", "1.0.0", "a-team")
    for named in (contract, "t", "t@1", "contracts/t.yml", Path("contracts/t.yml")):
        assert preflight.check(named, "in/pass.csv").verdict == "pass"


def test_a_report(shop):
    report = preflight.check("t", ["in/pass.csv", Path("quarantine.csv")])
    assert isinstance(report, preflight.Report)
    assert (report.verdict, report.ok) == ("quarantine", False)
    batch = report.batches[1]
    assert (batch.source, batch.verdict) == ("quarantine.csv", "quarantine")
    assert (batch.rows.total, batch.rows.accepted, batch.rows.held, batch.rows.good_held) == (2, 1, 1, 0)
    (finding,) = batch.findings
    assert (finding.check, finding.subject, finding.action, finding.rows) == ("max", "amount", "quarantine", 1)
    assert isinstance(finding.message, str) and isinstance(finding.remedy, str)
    assert report.to_dict() == shop.json("check t in/pass.csv quarantine.csv")

    first, again = (preflight.load("t", "quarantine.csv").batches[0] for _ in range(2))
    assert re.fullmatch("000001-[0-9a-f]{8}", first.batch_id) and again.batch_id == first.batch_id
    assert (first.already_loaded, again.already_loaded) == (False, True)


@pytest.mark.parametrize("table", [list, iter, pandas.DataFrame, polars.DataFrame, pyarrow.Table.from_pylist])
def test_data_in_memory(shop, table):
    (batch,) = preflight.check("t", table([{"id": 1, "amount": 10}, {"id": 2, "amount": 900}])).batches
    assert (batch.rows.accepted, batch.rows.held) == (1, 1)


@pytest.mark.parametrize("enforce", ["warn", ["broken_rules=warn"], {"broken_rules": "warn"}])
def test_the_forms_of_enforce(shop, enforce):
    assert preflight.check("t", "quarantine.csv", enforce=enforce).verdict == "warn"


def test_errors(shop):
    assert issubclass(preflight.ContractBroken, preflight.PreflightError)
    assert issubclass(preflight.PreflightError, Exception)
    preflight.check("t", "quarantine.csv", fail_on="block").raise_for_verdict()
    with pytest.raises(preflight.ContractBroken):
        preflight.check("t", "quarantine.csv").raise_for_verdict()
    with pytest.raises(preflight.PreflightError) as raised:
        preflight.check("t", "gone.csv")
    assert not isinstance(raised.value, preflight.ContractBroken)

    shop.contract("columns: [{name: id, type: nothing}]", "broken")
    with pytest.raises(preflight.PreflightError):
        preflight.read_contract("contracts/broken.yml")
    report = preflight.check()
    assert (report.verdict, report.ok, len(report.batches)) == ("block", False, 1)
    assert report.errors and not preflight.lint().ok


def test_the_other_results(shop):
    shop.write({"new.yml": Path("contracts/t.yml").read_text().replace("500", "400")})
    refused = preflight.diff("contracts/t.yml", "new.yml")
    assert (refused.ok, refused.to_dict()["verdict"]) == (False, "block")
    with pytest.raises(preflight.ContractBroken):
        refused.raise_for_verdict()
    assert (preflight.lint("t").ok, preflight.lint("t").to_dict()["verdict"]) == (True, "pass")
    assert preflight.impact("t", "amount").to_dict()["column"] == "amount"
    assert preflight.backtest("t", ["quarantine.csv"]).to_dict()["rows"] == 2
    assert [preflight.compile(check=check).ok for check in (True, False, True)] == [False, True, True]
    assert preflight.report("site").resolve() == shop.root.resolve() / "site" / "index.html"

    exported = [preflight.export("t", to=to) for to in ("odcs", "pydantic")]
    for result in (*exported, preflight.infer("warn.csv"), preflight.init("warn.csv", project_dir="new")):
        assert isinstance(result.text, str) and result.text
        assert all(isinstance(note, str) for note in result.notes)


def test_these_tests_import_no_internal_module():
    support = Path(__file__).parents[1] / "support"
    paths, imported = list(Path(__file__).parent.glob("*.py")), set()
    for path in paths:  # grows by each support module that is imported
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {prefix + alias.name for alias in node.names}
        modules = {support / f"{name.split('.')[2]}.py" for name in imported if name.startswith("tests.support.")}
        paths += modules - set(paths)
    assert {name for name in imported if name.split(".")[0] == "preflight"} == {"preflight"}
