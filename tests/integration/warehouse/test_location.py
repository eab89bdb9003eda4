import os
import re
import shlex
import traceback
from dataclasses import replace

import duckdb
import pytest

import preflight

CONTRACT = "files: a.csv\ncolumns: [{name: n, type: integer, max: 5}]\nenforcement: {quarantine_limit: 100%}"
FILES = {"a.csv": "n\n1\n9\n", "dbt_project.yml": "name: shop\nprofile: shop\n"}
DUCKS = """
shop:
  target: "{{ env_var('SHOP_TARGET', 'dev') }}"
  outputs:
    dev: {type: duckdb, path: dev.duckdb}
    prod: {type: duckdb, path: "{{ env_var('SHOP_FILE') }}"}
    memory: {type: duckdb, path: ":memory:"}
    cloud: {type: snowflake, password: hunter2}
"""
SECRET = "hunter2"
ATTACHED = """
shop:
  outputs:
    default:
      type: duckdb
      path: scratch.duckdb
      database: lake
      attach: [{path: other.duckdb, read_only: true}, {path: big.duckdb, alias: lake}]
"""


@pytest.fixture
def shop(project, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("DBT_", "PGPASSWORD", "PYTHON_DOTENV"))]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(project.root / "home"))
    project.contract(CONTRACT)
    project.write(FILES)
    return project


def made(shop):
    return sorted(path.name for path in shop.root.glob("*.duckdb"))


def offered(said, verb):
    return re.search(rf"preflight (quarantine {verb} .*)", said)[1]


def test_the_profiles_target_names_the_file_from_the_projects_root(shop, monkeypatch):
    shop.write({"profiles.yml": DUCKS, "deep/down/.keep": ""})
    monkeypatch.chdir("deep/down")
    assert shop.run("load").code == 0
    monkeypatch.setenv("SHOP_FILE", "one.duckdb")
    said = shop.run("load --target prod").out
    assert offered(said, "show").endswith("--target prod")
    monkeypatch.setenv("SHOP_TARGET", "prod")
    monkeypatch.setenv("SHOP_FILE", "two.duckdb")
    assert shop.run("load").code == 0
    assert made(shop) == ["dev.duckdb", "one.duckdb", "two.duckdb"]
    with duckdb.connect(shop.root / "two.duckdb") as db:
        assert db.execute("select n from raw.t").fetchall() == [(1,)]


def test_profiles_are_found_where_dbt_finds_them(shop, monkeypatch):
    def loads_into(folder, name, options=""):
        shop.write({f"{folder}/profiles.yml": DUCKS.replace("dev.duckdb", name)})
        assert shop.run(f"load {options}").code == 0
        return name in made(shop)

    assert "no profiles.yml" in shop.run("load").out
    assert loads_into("home/.dbt", "a.duckdb")
    assert loads_into(".", "b.duckdb")
    monkeypatch.setenv("DBT_PROFILES_DIR", "named")
    assert loads_into("named", "c.duckdb")
    assert loads_into("given", "d.duckdb", "--profiles-dir given")
    monkeypatch.setenv("DBT_ENGINE_PROFILES_DIR", "engine")
    assert loads_into("engine", "e.duckdb")


def test_the_current_folders_profiles_win_if_they_have_the_profile(shop, monkeypatch):
    shop.write({"profiles.yml": DUCKS, "jobs/profiles.yml": "other: {}"})
    monkeypatch.chdir("jobs")
    shop.run("load")
    shop.write({"jobs/profiles.yml": DUCKS.replace("dev.duckdb", "job.duckdb")})
    shop.run("load")
    assert made(shop) == ["dev.duckdb", "job.duckdb"]


def test_engine_variables_win_over_their_old_names(shop, monkeypatch):
    shop.write({"profiles.yml": DUCKS.replace("shop:", "other:")})
    variables = {"DBT_PROFILE": "shop", "DBT_ENGINE_PROFILE": "other", "DBT_TARGET": "dev", "DBT_ENGINE_TARGET": "prod"}
    for name, value in (variables | {"SHOP_FILE": "prod.duckdb"}).items():
        monkeypatch.setenv(name, value)
    assert shop.run("load").code == 0
    assert made(shop) == ["prod.duckdb"]


@pytest.mark.parametrize(("dbt", "file"), [("1.11.16", "dev.duckdb"), ("1.12.0", "shell.duckdb")])
def test_dotenv_counts_where_the_installed_dbt_reads_it(shop, monkeypatch, dbt, file):
    dotenv = "export DBT_TARGET='prod'  # for now\nSTEM=file\nSHOP_FILE=${STEM}.duckdb\n"
    shop.write({"profiles.yml": DUCKS, ".env": dotenv, f"lib/dbt_core-{dbt}.dist-info/METADATA": f"Version: {dbt}"})
    monkeypatch.syspath_prepend(shop.root / "lib")
    monkeypatch.setenv("STEM", "shell")
    assert shop.run("load").code == 0
    assert made(shop) == [file] and "DBT_TARGET" not in os.environ


@pytest.mark.parametrize(("attached", "file"), [("big.duckdb, alias: lake", "big"), ("lake.duckdb", "lake")])
def test_database_may_name_an_attached_file(shop, attached, file):
    shop.write({"profiles.yml": ATTACHED.replace("big.duckdb, alias: lake", attached)})
    shop.contract(CONTRACT + "\ntable: lake.raw.t")
    assert shop.run("load").code == 0
    assert made(shop) == [f"{file}.duckdb"]


@pytest.mark.parametrize(
    ("profiles", "options", "says"),
    [
        (DUCKS, "--target prod", "needs the environment variable SHOP_FILE"),
        (DUCKS, "--target prd", "prod"),
        (DUCKS, "--target memory", "nothing would be kept"),
        (DUCKS, "--target cloud", "check --accepted"),
        (DUCKS, "--target dev --database w.duckdb", "Give one of them"),
        (DUCKS.replace("shop:", "other:"), "", "has no profile shop"),
        (ATTACHED.replace("database: lake", "database: other"), "", "with `read_only`"),
        (ATTACHED.replace("alias:", "type: sqlite, alias:"), "", "with `type`"),
        (ATTACHED.replace("alias:", f"options: {{encryption_key: {SECRET}}}, alias:"), "", "with `encryption_key`"),
        (ATTACHED.replace("database: lake", "database: pond"), "", "neither its `path` nor under `attach`"),
        (ATTACHED.replace("database: lake", "remote: {port: 1}"), "", "has `remote`"),
        (f"shop:\n  password: [{SECRET}\n  x: :", "", "not valid YAML"),
        (DUCKS.replace("dev.duckdb", f'"{{{{ {SECRET}() }}}}"'), "", "Jinja"),
        ("", f"--database mysql://me:{SECRET}@127.0.0.1/db", "neither"),
        ("", f"--database me:{SECRET}@127.0.0.1/db", "neither"),
        ("", f"--database postgresql://me:{SECRET}%zz@127.0.0.1/db", "not a valid PostgreSQL URL"),
        ("", f"--database postgresql://me:a@{SECRET}@127.0.0.1/db", "not a valid PostgreSQL URL"),
        ("", f"--database postgresql://me:{SECRET}/a@127.0.0.1/db", "not a valid PostgreSQL URL"),
        ("", f"--database 'colour=red password={SECRET}'", "not a valid PostgreSQL URL"),
        ("", "--database a.csv", "cannot be opened"),
        ("", "--database nowhere/w.duckdb", "a folder that exists"),
    ],
)
def test_a_warehouse_that_cannot_be_used_is_explained_without_its_password(shop, profiles, options, says):
    shop.write({"profiles.yml": profiles})
    code, said, _ = shop.run(f"load {options}")
    assert (code, made(shop)) == (2, [])
    assert says in said and SECRET not in said


@pytest.mark.postgres
def test_a_postgres_profile_takes_its_password_from_the_environment(shop, postgres, server, monkeypatch):
    profile = f"""
    shop:
      target: prod
      outputs:
        prod:
          type: postgres
          host: {server.host}
          port: "{{{{ env_var('SHOP_PORT') | as_number }}}}"
          user: {server.user}
          password: "{{{{ env_var('DBT_ENV_SECRET_PASSWORD') }}}}"
          dbname: {postgres.database.rpartition("/")[2]}
          schema: analytics
    """
    shop.write({"profiles.yml": profile})
    monkeypatch.setenv("SHOP_PORT", str(server.port))
    monkeypatch.setenv("DBT_ENV_SECRET_PASSWORD", SECRET)
    code, said, _ = shop.run("load")
    assert code == 2 and "password authentication failed" in said and SECRET not in said
    monkeypatch.setenv("DBT_ENV_SECRET_PASSWORD", server.password)
    assert offered(shop.run("load").out, "replay").split()[-2] == "--batch"
    assert postgres.sql("select n from raw.t") == [(1,)]


@pytest.mark.postgres
def test_no_report_store_or_traceback_has_the_password(shop, postgres, server, monkeypatch):
    said = [postgres.run(f"load t a.csv --format {form}") for form in ("text", "json", "junit", "github", "markdown")]
    said += [postgres.run(f"quarantine {verb}") for verb in ("list", "show --format json", "export", "replay")]
    postgres.run("report --output site")
    said += [path.read_text() for path in shop.root.glob("site/**/*.html")]
    said.append(str(postgres.sql("select b::text from _preflight.batches b")))
    assert server.password not in "".join(said)

    monkeypatch.setenv("PGPASSWORD", server.password)
    assert "n=9" in shop.run(offered(said[0], "show")).out

    wrong = replace(server, password=SECRET).url
    with pytest.raises(preflight.PreflightError) as caught:
        preflight.load("t", database=wrong)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.postgres
def test_a_role_needs_only_its_schemas_and_a_lacking_right_is_named(shop, postgres, server):
    name = postgres.database.rpartition("/")[2]
    postgres.sql(f"create role {name} login password '{SECRET}'")
    url = replace(server, user=name, password=SECRET, dbname=name).url
    assert "Grant the role" in shop.run(f"load --database {url}").out
    postgres.sql(f"create schema raw authorization {name}; create schema _preflight authorization {name}")
    assert shop.run(f"load --database {url}").code == 0


def test_the_commands_offered_work_as_pasted_from_outside_a_project(project, monkeypatch):
    body = "dataset: t\nversion: 1.0.0\nowner: me\n" + CONTRACT
    project.write({"my shop/contracts/t.yml": body, "my shop/a.csv": "n\n9\n", "lone.yml": body, "b.csv": "n\n1\n8\n"})
    for options in ("--project-dir 'my shop' --database w.duckdb", "lone.yml b.csv --database 'x y.duckdb'"):
        command = shlex.split(offered(project.run(f"load {options}").out, "replay"))
        assert "WARNED" in project.run([*command, "--enforce", "broken_rules=warn"]).out
