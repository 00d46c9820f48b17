PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: install compiled lint site programs quick test test-all demo bench

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The tests start the CLI hundreds of times, and with PYTHONDONTWRITEBYTECODE each start would compile it anew.
compiled: install
	$(BIN)/python -m compileall -q platformkit tenancy rbac

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Any warning, such as for a broken link, fails it. Open build/site/docs/index.html.
site: install
	$(BIN)/python -m sphinx --quiet --fail-on-warning --conf-dir docs . build/site

quick: lint compiled
	$(BIN)/pytest --quiet --numprocesses 2 -m "not cluster"

programs: install
	sh tests/node/install.sh $(BIN)

# `make test SEED=7` shuffles the modules, and the tests in each.
# More workers than cores, as a test often waits for one of Kubernetes' controllers.
test: compiled
	$(MAKE) --jobs 3 lint site programs
	$(BIN)/pytest --numprocesses 3 -m "not slow" --dist loadfile --no-loadscope-reorder $(if $(SEED),--random-order --random-order-seed=$(SEED))

# Also the slow tests. The seeded tests go on with new seeds: the model test for half an hour.
test-all: test
	$(BIN)/pytest --numprocesses 2 -m slow
	$(BIN)/pytest -s tests/tenancy/forecast --timeout 0 --forecast-seeds 5-200
	$(BIN)/pytest -s tests/tenancy/model --timeout 0 --model-seconds 1800 --model-seed $(or $(SEED),2)

demo: install
	PATH="$(abspath $(BIN)):$$PATH" sh examples/demo.sh

bench: compiled
	$(BIN)/python -m tests.bench $(BENCH)
