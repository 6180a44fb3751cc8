PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet

# With no cached bytecode, every process that a test starts compiles LangGraph anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint bench chaos

demo: .venv/base
	@$(BIN)/recovery demo

test: .venv/dev
	$(BIN)/python -m pytest -n auto --some-cases

test-all: .venv/dev
	$(BIN)/python -m pytest -n auto

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/agentskills validate skills/error-recovery

bench: .venv/dev
	$(BIN)/python -m benchmarks

chaos: .venv/dev
	$(BIN)/python -m benchmarks.chaos --kills 200 --database sqlite
	$(BIN)/python -m benchmarks.chaos --kills 200 --database postgres

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/base: pyproject.toml | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python -e '.[inbox]'
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python -e '.[dev]'
	@touch $@ .venv/base

# LangGraph's server pins other versions of several packages, so it gets its own environment.
# MCP 2 is tested there too.
.venv-server/done: pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-server
	$(INSTALL) --python .venv-server/bin/python -e . 'langgraph-cli[inmem]' 'langchain[mcp]'
	@touch $@

.venv-lowest/done: pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(INSTALL) --python .venv-lowest/bin/python --resolution lowest-direct -e '.[all]' --group lowest
	@touch $@

# Debian has neither of these.
.programs/done:
	micromamba create --yes --quiet --prefix ./.programs --channel conda-forge mongodb python=3.14
	@touch $@

# It is on Python 3.14 if that is installed.
.venv-apart/done: pyproject.toml $(wildcard .programs/done) | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(firstword $(wildcard .programs/bin/python) $(BIN)/python) .venv-apart
	$(INSTALL) --python .venv-apart/bin/python -e . --group apart
	@touch $@
