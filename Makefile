PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-lowest test-ray lint

demo: .venv/.base
	$(BIN)/rejoinder demo

# Compiled first, or each of the tests' processes would compile it all. Three keep two cores busy, as many tests wait.
test: export NUMBA_BOUNDSCHECK = 1
test: .venv/.dev
	$(BIN)/python -m rejoinder.training.precompile simulator films & $(BIN)/python -m rejoinder.training.precompile simulator; wait
	$(BIN)/pytest -q -n 3 --dist loadfile

# The same tests, on the oldest release of each dependency that pyproject.toml admits. It needs uv.
test-lowest:
	uv venv -q --clear --seed --python $(PYTHON) .venv-lowest
	uv pip install -q --python .venv-lowest --resolution lowest-direct --upgrade -e '.[dev]'
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/.venv-lowest/numba .venv-lowest/bin/pytest -q -n 1

test-ray: .venv/.dev
	$(BIN)/pytest -q -m ray

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-compile -c constraints.txt -e '.[dev]'
	touch .venv/.base $@
