# Python 3.11 comes first because PyBullet has wheels for it.
PYTHON ?= $(shell for p in python3.11 python3 python; do $$p -c '' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
# Most of pip's time goes on compiling bytecode on one core. Like pip, this skips what won't compile.
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests/' .venv/lib stacko || true

.PHONY: play test lint notebooks

play: .venv/.play
	@$(BIN)/stacko play $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto $(ARGS)

notebooks: .venv/.dev
	$(BIN)/pytest -n auto --nbmake notebooks $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.play: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile -e .
	@$(COMPILE)
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile -e ".[dev]"
	@$(COMPILE)
	@touch $@ .venv/.play
