PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: install lint quick test demo bench

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

quick: lint
	$(BIN)/pytest --quiet --numprocesses 2 -m "not cluster"

test: lint
	sh tests/node/install.sh $(BIN)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

demo: install
	PATH="$(abspath $(BIN)):$$PATH" sh examples/demo.sh

bench: install
	$(BIN)/python -m tests.bench $(BENCH)
