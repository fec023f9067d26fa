# Python 3.11 comes first because PyBullet has wheels for it. Any other gets conda-forge's.
PYTHON ?= $(shell for p in python3.11 python3 python; do $$p -c '' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --only-binary pybullet
# Most of pip's time goes on compiling bytecode on one core. Like pip, this skips what won't compile.
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests/' .venv/lib stacko || true

.PHONY: play test lint notebooks figures

play: .venv/.play
	@$(BIN)/stacko play $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto $(ARGS)

notebooks: .venv/.dev
	$(BIN)/pytest -n auto --nbmake notebooks $(ARGS)

figures: .venv/.dev
	@$(BIN)/python -m studies.figures $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/.pybullet:
	$(PYTHON) scripts/create_venv.py
	@touch $@

.venv/.play: pyproject.toml | .venv/.pybullet
	$(INSTALL) -e .
	@$(COMPILE)
	@touch $@

.venv/.dev: pyproject.toml | .venv/.pybullet
	$(INSTALL) -e ".[dev]"
	@$(COMPILE)
	@touch $@ .venv/.play
