PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
export DO_NOT_TRACK := 1
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: demo test lint test-postgres test-trino bench clean

demo: $(VENV)/.has-dbt
	$(BIN)/python demo/story.py

test: $(VENV)/.has-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile -rs

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Each starts its engine on loopback, runs the dbt tests on it, and stops it.
test-postgres test-trino: test-%: $(VENV)/.has-dev
	PREFLIGHT_TEST_ENGINE=$* PREFLIGHT_REQUIRE_POSTGRES=1 $(BIN)/pytest -q -m engine

bench: $(VENV)/.has-dev
	$(BIN)/python benchmarks/run.py

clean:
	rm -rf $(VENV) target logs build dist preflight-report warehouse.duckdb

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "preflight needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-dbt $(VENV)/.has-dev: $(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $(VENV)/.has-dbt $@
