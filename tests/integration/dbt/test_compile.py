"""`preflight compile` owns its files and no others, and says what stands in its way. None of this runs dbt."""

import jinja2
import pytest

COLUMNS = "columns: [{name: id, type: integer}]\n"
PROFILE = "p: {target: dev, outputs: {dev: {type: %s}}}\n"


@pytest.fixture
def project(project):
    project.write({"dbt_project.yml": "name: p\nprofile: p\n", "profiles.yml": PROFILE % "duckdb"})
    project.contract(COLUMNS)
    return project


def files_of(project):
    return {str(p.relative_to(project.root)): p.read_bytes() for p in project.root.rglob("*") if p.is_file()}


def test_check_writes_nothing_and_fails_until_the_files_match(project):
    before = files_of(project)
    assert project.run("compile --check").code == 1
    assert files_of(project) == before
    assert project.run("compile").code == 0
    assert project.run("compile --check").code == 0

    project.contract("columns: [{name: id, type: integer, min: 1}]\n")
    stale = project.run("compile --check")
    assert stale.code == 1
    assert "stale    models/preflight/t/t__checked.sql" in stale.out


def test_an_edited_file_is_stale_and_is_restored(project):
    project.run("compile")
    compiled = files_of(project)
    project.write({"models/preflight/t/t.sql": compiled["models/preflight/t/t.sql"] + b"limit 1\n"})
    assert project.run("compile --check").code == 1
    project.run("compile")
    assert files_of(project) == compiled


def test_a_checkout_with_windows_line_ends_is_up_to_date(project):
    project.run("compile")
    project.write({name: text.replace(b"\n", b"\r\n") for name, text in files_of(project).items()})
    assert project.run("compile --check").code == 0


def test_the_files_of_a_removed_contract_go_and_the_users_stay(project):
    project.write({"models/preflight/u/mine.sql": "select 1", "models/preflight/notes.yml": "version: 2\n"})
    project.run("compile")
    before = files_of(project)
    project.contract(COLUMNS + "consumers: [{name: board}]\n", dataset="u")
    project.run("compile")
    (project.root / "contracts/u.yml").unlink()

    assert "unused   models/preflight/exposures.yml" in project.run("compile --check").out
    assert "removed  models/preflight/u/u__audit.sql" in project.run("compile").out
    assert files_of(project) == before


def test_the_files_go_under_the_projects_own_model_path(project):
    project.write({"dbt_project.yml": "name: p\nprofile: p\nmodel-paths: [transform]\n"})
    project.run("compile")
    assert "transform/preflight/t/t.sql" in files_of(project)


@pytest.mark.parametrize(
    ("body", "files", "says"),
    [
        (COLUMNS, {"models/preflight/t/t.yml": "version: 2\n"}, "was not written by preflight"),
        (COLUMNS, {"models/marts/t.sql": "select 1"}, "models/marts/t.sql has the name of this feed's model t"),
        (COLUMNS, {"models/broken.yml": "a: [\n"}, "models/broken.yml cannot be read"),
        (COLUMNS + "seed: raw_t\n", {}, "has no seed raw_t"),
        (COLUMNS + "model: m\n", {}, "has no model m"),
        (
            COLUMNS + "model: m\n",
            {"models/m.sql": "select 1 as id", "models/m.yml": "models: [{name: m}]\n"},
            "models/m.yml already describes the model m",
        ),
        (COLUMNS + "seed: t\n", {"seeds/t.csv": "id\n1\n"}, "Rename the dataset, such as to t_accepted."),
        (COLUMNS + "dbt: {config: {materialized: view}}\n", {}, "dbt.config cannot set materialized"),
        (COLUMNS + "dbt: {gate: tests, data_tests: [mine]}\n", {}, "there is no model for dbt.data_tests"),
        (COLUMNS + "dbt: {gate: tests}\n", {"dbt_project.yml": "{name: p, test-paths: []}"}, "needs a folder"),
        (COLUMNS + "from_model: m\n", {"models/m.sql": "{{ config(materialized='ephemeral') }}"}, "m is ephemeral"),
        ("columns: [{name: _record, type: text}]\n", {}, "use the name _record themselves"),
        ("batch_by: id\ncolumns: [{name: id, type: uuid}]\n", {}, "must tell the newest batch"),
        (
            "columns: [{name: id, type: integer, references: u.id}]\n",
            {
                "contracts/u.yml": "{dataset: u, version: 1.0.0, owner: o,"
                " columns: [{name: id, type: integer, references: t.id}]}"
            },
            "dbt can build no cycle",
        ),
    ],
)
def test_an_obstacle_is_named_and_nothing_is_written(project, body, files, says):
    project.contract(body)
    project.write(files)
    before = files_of(project)
    result = project.run("compile")
    assert (result.code, files_of(project)) == (2, before)
    assert says in result.out


@pytest.mark.parametrize(("adapter", "code"), [("duckdb", 0), ("postgres", 2), ("trino", 2)])
def test_sql_that_cannot_be_translated_is_an_error_for_a_project_on_that_engine(project, adapter, code):
    project.write({"profiles.yml": PROFILE % adapter})
    project.contract(COLUMNS + "rules: [{name: few_bits, expect: bit_count(id) < 3}]\n")
    result = project.run("compile")
    assert result.code == code
    assert "contracts/t.yml:5: expect:few_bits cannot be translated for" in result.out
    assert "bit_count" in result.out


@pytest.mark.parametrize(
    ("dataset", "columns", "says"),
    [("t" * 52, 1, "Take 1 or more characters off"), ("t", 401, "need a wider query than PostgreSQL can run")],
)
def test_what_postgresql_cannot_build_is_an_error_only_there(project, dataset, columns, says):
    project.contract(f"columns: [{', '.join(f'{{name: c{n}, type: text}}' for n in range(columns))}]", dataset)
    assert project.run("compile").code == 0
    project.write({"profiles.yml": PROFILE % "postgres"})
    result = project.run("compile")
    assert (result.code, says in result.out) == (2, True)


@pytest.mark.parametrize("folder", ["", "dbt_packages/crm/"])
def test_a_table_that_may_be_a_source_with_a_templated_schema_is_announced(project, folder):
    source = "sources: [{name: crm, schema: \"{{ var('crm') }}\", tables: [{name: account, identifier: t}]}]"
    project.write({f"{folder}models/crm.yml": source, "dbt_packages/crm/dbt_project.yml": "name: crm"})
    assert "add `source: crm.account`" in project.run("compile").out
    project.contract(COLUMNS + "source: crm.acount\n")
    assert "Did you mean crm.account?" in project.run("compile").out
    assert b"sources:" not in files_of(project)["models/preflight/t/t.yml"]


def test_with_one_adapter_the_files_have_no_branches(project):
    project.contract("columns: [{name: id, type: text, required: true, pattern: a}]\ndbt: {adapters: [postgres]}\n")
    assert "the profile has a duckdb target, where the build will stop" in project.run("compile").out
    assert not any(b" if " in text for name, text in files_of(project).items() if name.startswith("models/"))


@pytest.mark.parametrize("gate", ["table", "incremental", "tests"])
@pytest.mark.parametrize("kind", ["timestamp", "timestamptz"])
def test_with_every_adapter_no_branch_falls_inside_a_call(project, gate, kind):
    columns = f"[{{name: id, type: int16, unique: true, max_shift: 5x}}, {{name: at, type: {kind}}}]"
    project.contract(
        f"columns: {columns}\nwhere: id > 0\nbatch_by: {{column: at, grain: hour}}\ndbt: {{gate: {gate}}}\n"
    )
    assert project.run("compile").code == 0
    for text in (text.decode() for name, text in files_of(project).items() if name.endswith(".sql")):
        assert jinja2.Environment().parse(text).body and "u007b%" not in text


def test_a_change_of_gate_leaves_none_of_the_others_files(project):
    project.run("compile")
    compiled = files_of(project)
    project.contract(COLUMNS + "dbt: {gate: tests}\n")
    project.run("compile")
    assert all(name.startswith("tests/preflight/t/") for name in files_of(project) if name.endswith(".sql"))
    project.contract(COLUMNS)
    project.run("compile")
    assert files_of(project) == compiled


def test_a_rule_that_dbt_must_skip_is_announced(project):
    project.contract("columns: [{name: amount, type: integer, max_shift: 5x}]\n")
    assert "dbt skips max_shift:amount" in project.run("compile").out
