# Each target sets up what it needs in a virtual environment, and compiles kernels that have changed.
PYTHON ?= python3
VENV ?= .venv
TOOLS := $(VENV)-wheels
PROGRAMS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := $(VENV)/$(PROGRAMS)
TOOLS_BIN := $(TOOLS)/$(PROGRAMS)
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
TOOLS_PIP := $(TOOLS_BIN)/python -m pip --quiet --disable-pip-version-check
BIOME := npx --yes @biomejs/biome@2.2.4
KERNELS := $(wildcard $(addprefix build/make24_engine/,native.py kernels/*.py toolchain/*.py verifier/second/*.py game/*.py))

.PHONY: demo test test-slow lint lint-pages format bench docs wheel wheels test-wheels

demo: $(VENV)/installed
	@$(BIN)/python docs/demo.py

# The tests of a file share the databases that they build, so they run in one process.
test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

test-slow: $(VENV)/installed-dev
	$(BIN)/pytest -n auto -m slow $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

lint-pages:
	$(BIOME) ci --error-on-warnings --colors=off

format: $(VENV)/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: $(VENV)/installed
	$(BIN)/python tests/benchmarks/run.py $(ARGS)

docs: $(VENV)/installed
	$(BIN)/python tests/command_reference.py
	$(BIN)/make24 page docs/24.html --force

wheel: $(TOOLS)/installed
	$(TOOLS_BIN)/python build/wheels.py --this-platform

wheels: $(TOOLS)/installed
	$(TOOLS_BIN)/python build/wheels.py
	$(TOOLS_BIN)/twine check --strict dist/*

test-wheels: wheels
	$(TOOLS_PIP) install --group test-wheels
	$(TOOLS_BIN)/pytest --confcutdir tests/wheels tests/wheels $(ARGS)

# Installing is what compiles the kernels, and it skips that if their source is as it was.
$(VENV)/installed: pyproject.toml $(KERNELS)
	test -d $(BIN) || $(PYTHON) -m venv $(VENV)
	$(PIP) install --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(VENV)/installed
	$(PIP) install --editable ".[dev]"
	touch $@

# Making wheels takes the compilers, and none of make24's own libraries.
$(TOOLS)/installed: pyproject.toml
	test -d $(TOOLS_BIN) || $(PYTHON) -m venv $(TOOLS)
	$(TOOLS_PIP) install "pip>=25.1"
	$(TOOLS_PIP) install --no-compile --group wheels
	touch $@
