PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint generate intrinsics

demo: .venv/installed
	$(BIN)/dialectgen defs/sme.td -o generated/
	$(BIN)/python examples/matmul.py

test: .venv/developing
	$(BIN)/pytest -n 2

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/dialectgen fmt --check defs examples
	$(BIN)/mypy
	$(BIN)/mypy examples
	$(BIN)/lint-imports

generate: .venv/installed
	$(BIN)/dialectgen defs/*.td -o generated/
	$(BIN)/dialectgen doc defs/*.td -o docs/reference/
	$(BIN)/dialectgen examples/fixed_point/fixed.td -o examples/fixed_point/

intrinsics: .venv/installed
	$(BIN)/python tools/import_intrinsics.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[numpy]'
	touch $@

.venv/developing: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[dev]'
	touch $@
