PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.base
	$(BIN)/rejoinder demo

test: .venv/.dev
	$(BIN)/pytest -q

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@
