import ast
import subprocess
import sys
from pathlib import Path

import preflight

PACKAGE = Path(preflight.__file__).parent
LAYERS = [
    "errors", "text", "files", "parsing", "schema", "findings", "sql", "rules", "contract", "project", "plan",
    "sources", "local", "warehouse", "inplace", "dbt", "evolution", "interop", "reports", "api", "cli",
]  # fmt: skip


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("preflight."))


def test_a_part_imports_only_those_before_it():
    paths = [path for path in PACKAGE.rglob("*.py") if not (path.parent == PACKAGE and path.name.startswith("__"))]
    assert len(paths) > len(LAYERS)
    for path in paths:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert set(imported_parts(path)) <= set(LAYERS[: LAYERS.index(own) + 1]), path


def test_a_check_imports_nothing_slow(project):
    project.contract("columns: [{name: n, type: integer, unique: true}]\nrules: [{name: r, expect: n > 1}]")
    project.write({"a.csv": "n\n1\n2\n"})
    command = [sys.executable, "-X", "importtime", "-m", "preflight", "check", "t", "a.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == 1 and "duckdb" in imported
    assert not imported & {"sqlglot", "jinja2", "rich", "psycopg", "openpyxl", "pydantic", "pandas", "pyarrow", "dbt"}
    assert not imported & {"fastavro", "obstore", "deltalake", "pyiceberg"}


def test_every_public_name_is_there():
    assert all(getattr(preflight, name) for name in preflight.__all__)
