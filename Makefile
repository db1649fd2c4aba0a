# Needs make and Python 3.11 or later. All else is installed into .venv.
PYTHON ?= $(firstword $(foreach name,python3 python3.14 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
BIN := .venv/bin
# pip compiles nothing here, so Python must keep the bytecode of what it imports.
unexport PYTHONDONTWRITEBYTECODE
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile \
	-c constraints.txt

.PHONY: install demo test lint format docs constraints train-screen up down traffic chaos bench \
	check-deploy

install: .venv/installed

$(BIN)/python:
	$(if $(PYTHON),,$(error Python 3.11 or later was not found. Run: make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv. The first time takes a minute or two."
	$(PIP) -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -e '.[dev]'
	@touch $@ .venv/installed

demo: install
	$(BIN)/aia demo

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: .venv/installed-dev
	$(BIN)/python -m tools.event_docs
	$(BIN)/python -m tools.reference_docs

constraints: .venv/installed-dev
	$(PIP) uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml -o constraints.txt

train-screen: .venv/installed-dev
	$(BIN)/python -m training.train_screen
	$(BIN)/python -m tools.ship_validations

up: install
	$(BIN)/python -m tools.stack up

down: install
	$(BIN)/python -m tools.stack down

traffic: install
	$(BIN)/python -m tools.traffic $(ARGS)

chaos: .venv/installed-dev
	@$(BIN)/python -m benchmarks.chaos $(ARGS)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed $(ARGS)

check-deploy: .venv/installed-dev
	$(BIN)/python -m pytest deploy_checks $(ARGS)
