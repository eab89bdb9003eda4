"""Importing this does what each start of dbt would repeat: its imports, its schemas, and parsing the macros."""

import gc
import os
import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

os.environ["DO_NOT_TRACK"] = "1"

from dbt.cli.main import dbtRunner
from dbt_common.clients.jinja import template_cache
from dbt_common.tests import enable_test_caching

_FILES = {
    "dbt_project.yml": "name: warm\nprofile: warm\n",
    "profiles.yml": "warm: {target: dev, outputs: {dev: {type: duckdb, path: ':memory:'}}}",
    "models/one.sql": "select 1 as one",
    "models/one.yml": "models: [{name: one, columns: [{name: one, data_tests: [unique]}]}]\n"
    "sources: [{name: raw, tables: [{name: two}]}]",
    "tests/three.sql": "select 1",
}

enable_test_caching()
for _name in ("dbt.task.build", "dbt.task.retry", f"dbt.adapters.{os.environ.get('PREFLIGHT_TEST_ENGINE', 'duckdb')}"):
    if find_spec(_name):
        import_module(_name)
with tempfile.TemporaryDirectory() as _folder:
    for _name, _text in _FILES.items():
        Path(_folder, _name).parent.mkdir(exist_ok=True)
        Path(_folder, _name).write_text(_text)
    Path(_folder, "dbt_packages").mkdir()
    Path(_folder, "dbt_packages", "preflight").symlink_to(Path(__file__).parents[2])
    _options = ["--project-dir", _folder, "--profiles-dir", _folder, "--log-level", "none", "--log-level-file", "none"]
    for _ in ("from the files", "from what that saved"):
        _parsed = dbtRunner().invoke(["parse", "--no-static-parser", *_options])  # it has threads, which no fork would
    for _macro in _parsed.result.macros.values() if _parsed.success else ():
        if _macro.package_name == "preflight" or _macro.name.startswith("materialization_"):
            template_cache.get_node_template(_macro)
gc.freeze()
