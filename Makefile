PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-slow lint

demo: $(VENV)/.dileo
	$(BIN)/dileo demo demo
	@-$(BIN)/python -c 'import pathlib, sys, webbrowser; sys.stdout.isatty() and webbrowser.open(pathlib.Path("demo/report.html").resolve().as_uri())'

test: $(VENV)/.test
	$(BIN)/pytest -n auto --dist loadfile -m 'not slow'

test-slow: $(VENV)/.test
	$(BIN)/pytest -n auto --dist loadfile -m slow

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.dileo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@
