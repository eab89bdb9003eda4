PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
SCHEDULERS := .engines/schedulers
export DO_NOT_TRACK := 1
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: demo test lint test-postgres test-trino test-schedulers bench clean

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

# Airflow and Dagster pin much that dbt also pins, so they get an environment of their own.
test-schedulers: $(SCHEDULERS)/.installed
	$(SCHEDULERS)/bin/python tests/schedulers/run_examples.py

$(SCHEDULERS)/.installed: pyproject.toml tests/schedulers/constraints.txt
	$(PYTHON) -m venv $(SCHEDULERS)
	$(SCHEDULERS)/bin/pip install --quiet --no-compile --constraint tests/schedulers/constraints.txt \
		--editable . apache-airflow-core dagster
	@touch $@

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
