PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-faults lint bench services

install: .venv/serving

demo: install
	$(BIN)/stancewatch demo

test: services
	$(BIN)/pytest

test-faults: services
	$(BIN)/pytest -m faults

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: services
	@test -d "$(DATA)" || { echo "usage: make bench DATA=<folder with the public data sets>"; exit 2; }
	$(BIN)/python -m tests.benchmarks.throughput "$(DATA)"
	$(BIN)/python -m tests.benchmarks.kafka_throughput "$(DATA)"

services: .venv/developing
	$(BIN)/python -m tests.services.packages
	$(BIN)/python -m tests.services.install

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q stream_app
	touch $@

.venv/developing: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable ".[dev,train]"
	touch $@ .venv/serving
