PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: install demo test quick lint

install: .venv/installed

demo: install
	$(BIN)/toolhone run examples/quickstart.yaml --out runs/quickstart

test: quick
	$(PYTEST) -m slow

# With no cache and no Hub, a test that loads a model fails until it is marked slow.
quick: install
	HF_HOME=$(CURDIR)/.venv/no-models HF_HUB_OFFLINE=1 $(PYTEST) -m "not slow"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "toolhone needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
