PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-slow test-firefox test-lowest lint reference

demo: $(VENV)/.dileo
	$(BIN)/dileo demo demo
	@-$(BIN)/python -c 'import pathlib, sys, webbrowser; sys.stdout.isatty() and webbrowser.open(pathlib.Path("demo/report.html").resolve().as_uri())'

test: $(VENV)/.test
	$(BIN)/pytest -n auto --dist loadfile -m 'not slow'

test-slow: $(VENV)/.test
	$(BIN)/pytest -n auto --dist loadfile -m slow

# The browser tests again. Later Playwrights send a command that Firefox ESR 153 does not know.
test-firefox: $(VENV)/.test
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target $(VENV)/firefox playwright==1.63.0
	DILEO_BROWSER=firefox PYTHONPATH=$(VENV)/firefox $(BIN)/pytest -n auto --dist loadfile -m browser

# The demo and the manual's examples, on the lowest version that each dependency may have.
test-lowest: $(VENV)/.test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)/lowest
	$(BIN)/uv pip install --quiet --python $(VENV)/lowest --resolution lowest-direct '.[pandas]'
	$(BIN)/uv pip install --quiet --python $(VENV)/lowest httpx hypothesis pytest pytest-xdist
	$(VENV)/lowest/bin/pytest -n auto tests/test_platforms.py tests/test_docs.py -k 'platforms or examples'

reference: $(VENV)/.test
	$(BIN)/python docs/make_reference.py

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.dileo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@
