"""`dbt deps` brings the macros and nothing of the shop."""

import shutil
import subprocess

import yaml

from tests.support.dbt import ROOT, DbtProject

PARTS = ("macros", "models", "seeds", "contracts", "tests/dbt")
TEST = "version: 2\nmodels: [{name: orders, columns: [{name: id, data_tests: [preflight.required]}]}]\n"


def installed(folder, entry):
    project = DbtProject(folder)
    shutil.rmtree(folder / "dbt_packages")
    project.write({"packages.yml": yaml.dump({"packages": [entry]})})
    deps = project.dbt("deps", "--warn-error")
    assert deps.code == 0, deps.log
    return project


def test_from_a_local_path_it_is_the_link_that_the_other_tests_make(tmp_path):
    installed(tmp_path, {"local": str(ROOT)})
    assert (tmp_path / "dbt_packages" / "preflight").resolve() == ROOT.resolve()


def test_from_a_git_url_a_project_may_use_the_shops_names(tmp_path_factory):
    origin = tmp_path_factory.mktemp("origin")
    for part in PARTS:
        shutil.copytree(ROOT / part, origin / part)
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(ROOT / name, origin)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@shop.example", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "--no-sign", "v1"]):
        subprocess.run([*git, *arguments], cwd=origin, check=True, capture_output=True)

    project = installed(tmp_path_factory.mktemp("customer"), {"git": origin.as_uri(), "revision": "v1"})
    project.write({"models/orders.sql": "select 1 as id", "models/orders.yml": TEST})
    built = project.dbt("build", "--warn-error")
    assert built.code == 0, built.log
    assert sorted(built.statuses.values()) == ["pass", "success"]
    manifest = project.manifest()
    found = [key for part in ("nodes", "sources", "exposures", "disabled") for key in manifest[part]]
    assert {key.split(".")[1] for key in found} == {"customer"}
