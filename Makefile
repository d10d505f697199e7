PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt

.PHONY: demo install test lint deployment slow chaos bench supported

demo: .venv/installed
	@$(BIN)/datamill demo

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

deployment: .venv/installed-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile -m deployment

slow: .venv/installed-dev
	$(BIN)/python -m pytest -m slow

chaos: .venv/installed-dev
	$(BIN)/python -m tests.chaos

bench: .venv/installed-bench
	$(BIN)/python -m bench

supported:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Datamill needs Python 3.11 or later. Name one: make PYTHON=python3.12 ...")'
	@$(PYTHON) sandbox/support.py

$(BIN)/pip: | supported
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed

.venv/installed-bench: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev,bench]'
	@touch $@ .venv/installed-dev .venv/installed
