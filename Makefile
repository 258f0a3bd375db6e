PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

# Where PyTorch comes from; if empty, from where the other packages do. On Linux that build brings 2.5 GB more, for CUDA.
ifeq ($(shell uname)$(shell command -v nvidia-smi),Linux)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
endif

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
ifneq ($(TORCH_INDEX),)
# A copy that is installed, or in pip's find-links, needs no download.
	$(INSTALL) --no-deps --no-index torch >/dev/null 2>&1 || $(INSTALL) --no-deps --index-url '$(TORCH_INDEX)' torch
endif
	$(INSTALL) --editable '.[dev]'
	touch $@
