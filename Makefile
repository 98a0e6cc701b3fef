# Each target sets up what it needs in a virtual environment.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test test-slow lint format bench docs

demo: $(VENV)/installed
	@set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	show() { echo; echo "\$$ make24 $$*"; MAKE24_DATA="$$scratch" $(BIN)/make24 "$$@"; }; \
	show build classic; \
	show solve 3 3 8 8 --steps; \
	show stats; \
	show unsolvable --containing K,K,K

test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto $(ARGS)

test-slow: $(VENV)/installed-dev
	$(BIN)/pytest -n auto -m slow $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

format: $(VENV)/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: $(VENV)/installed
	$(BIN)/python tests/benchmarks/run.py $(ARGS)

docs: $(VENV)/installed
	$(BIN)/python tests/command_reference.py

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
