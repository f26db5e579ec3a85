PYTHON ?= python3
BIN := .venv/bin
# One thread each, or the two processes' numerical libraries fight over the cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

.PHONY: setup demo test test-browser test-quality test-large lint format messages compile-messages

setup: .venv/.ready

.venv/.ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

demo: setup
	$(BIN)/essaygrade demo

# The tests use the real language model, fetched first so that no test waits for a download.
test: setup
	$(BIN)/essaygrade fetchmodel
	$(PYTEST) -m "not quality" --ignore tests/browser

test-browser: setup
	$(BIN)/essaygrade fetchmodel
	$(PYTEST) -m "not large" tests/browser

test-quality: setup
	$(BIN)/pytest -m quality

test-large: setup
	$(BIN)/essaygrade fetchmodel
	$(BIN)/pytest -n 2 -m large

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/django-admin makemigrations --check --dry-run --pythonpath . --settings tests.settings

format: setup
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

messages: setup
	$(BIN)/essaygrade translate "$(LOCALE)" --folder essaygrade/locale

compile-messages: setup
	$(BIN)/essaygrade translate "$(LOCALE)" --folder essaygrade/locale --compile
