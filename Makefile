PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test lint docs

check: .venv/installed
	$(BIN)/lemmacheck check joint-kl --report report

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup

docs: .venv/installed
	$(BIN)/python docs/generate.py

# mypy and import-linter cannot follow the package-dir table, so they read a built copy.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(BIN)/pip install --quiet --no-deps --target build/package .
	cd build/package && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p lemmacheck
	PYTHONPATH=build/package $(BIN)/lint-imports --no-cache
	rm -rf build

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev,dask]'
	touch $@
