PYTHON ?= python3
BIN := .venv/bin
# One thread each, or the processes' numerical libraries fight over the cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest
# A third process uses the time that the others spend waiting for a server.
IN_THREE := -n 3 --dist loadfile
NEEDS_NO_PROGRAM := -m "not quality and not large" $(addprefix --ignore tests/,browser label_studio moodle services)
# These start the command or rebuild the database, which takes seconds each time.
COMMAND_TESTS := $(addprefix tests/,benchmarks operations/test_commands.py operations/test_packaging.py \
	operations/serving/test_production.py operations/backups/test_backups.py privacy/test_restoring.py \
	operations/test_stopping_a_download.py)
ON_POSTGRESQL := OMP_NUM_THREADS=1 $(BIN)/python -m tests.services.on_postgresql --database-only $(IN_THREE) $(NEEDS_NO_PROGRAM)

PIP_INSTALL = $(BIN)/python -m pip install --disable-pip-version-check $(PIP_OPTIONS)
TORCH := $(shell grep -o 'torch==[0-9.]*' requirements.txt)
# PyPI's PyTorch for Linux brings several GB of CUDA libraries, which only an NVIDIA card can use.
# `make demo TORCH_INDEX=` takes it all the same.
ifeq ($(shell uname -s)$(shell command -v nvidia-smi)$(wildcard /dev/nvidiactl),Linux)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
endif

LABEL_STUDIO_VERSION := 1.23.2
LABEL_STUDIO := .venv-label-studio/bin/label-studio

.PHONY: setup demo label-studio install-label-studio models test test-commands test-browser test-label-studio test-moodle test-services test-services-briefly test-quality test-large test-gpu docs screenshots lint lint-php format messages compile-messages

setup: .venv/.ready

# The version is checked first, because a .venv keeps the Python that made it.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || \
		{ echo "essaygrade needs Python 3.11 to 3.14. Name one: make demo PYTHON=python3.13" >&2; exit 1; }
	$(PYTHON) -m venv .venv

# A mirror or folder that pip is set to use comes first, and PyPI's build is the last resort.
.venv/.torch: requirements.txt pyproject.toml | $(BIN)/pip
ifneq ($(TORCH_INDEX),)
	@$(PIP_INSTALL) --no-deps $(TORCH)+cpu 2>/dev/null || \
		$(PIP_INSTALL) --no-deps --index-url $(TORCH_INDEX) $(TORCH)+cpu || \
		echo "Going on with PyPI's PyTorch, which is several GB."
endif
	@touch $@

# Without the developers' tools. Python compiles the few modules that it uses when it needs them.
.venv/.app: PIP_OPTIONS := $(if $(PYTHONDONTWRITEBYTECODE),,--no-compile)
.venv/.app: .venv/.torch
	grep -v '^-e' requirements.txt > .venv/constraints.txt
	$(PIP_INSTALL) --constraint .venv/constraints.txt --editable .
	@touch $@

# Only DOCX and ODT files need pandoc, so the setup goes on without it.
.venv/.ready: .venv/.torch
	$(PIP_INSTALL) --quiet -r requirements.txt
	$(BIN)/essaygrade fetchmodel --only-pandoc || echo "Going on without pandoc."
	touch $@ .venv/.app

# The site's worker downloads the models, and the first DOCX or ODT file fetches pandoc.
demo: .venv/.app
	$(BIN)/essaygrade demo

label-studio: setup install-label-studio
	$(BIN)/essaygrade labelstudio start $(LABEL_STUDIO) $(if $(PORT),--port $(PORT))

# In an environment of its own, since it pins other versions of what the app uses.
install-label-studio: .venv-label-studio/.ready-$(LABEL_STUDIO_VERSION)

.venv-label-studio/.ready-%:
	$(PYTHON) -m venv .venv-label-studio
	.venv-label-studio/bin/python -m pip install --quiet --no-compile label-studio==$*
	touch $@

# The tests use the real language models, fetched first so that no test waits for a download.
models: .venv/.models

.venv/.models: .venv/.ready
	$(BIN)/essaygrade fetchmodel
	touch $@

test: models
	$(PYTEST) $(IN_THREE) $(NEEDS_NO_PROGRAM) $(addprefix --ignore ,$(COMMAND_TESTS))

test-commands: models
	$(PYTEST) -n 2 --dist loadfile $(NEEDS_NO_PROGRAM) $(COMMAND_TESTS)

test-browser: models
	$(PYTEST) $(IN_THREE) -m "not large" tests/browser

test-label-studio: models install-label-studio
	$(PYTEST) -m label_studio tests/label_studio

# MOODLE is a source tree, which is only read. MOODLE_CACHE is a folder that saves installing it again.
MOODLE_TESTS ?= tests/browser/test_real_moodle.py tests/moodle
test-moodle: models
	$(if $(MOODLE),,$(error Name a Moodle source tree: make test-moodle MOODLE=path))
	OMP_NUM_THREADS=1 $(BIN)/python -m tests.moodle.throwaway "$(MOODLE)" \
		$(if $(MOODLE_CACHE),--cache "$(MOODLE_CACHE)") -- $(MOODLE_TESTS)

# The tests that use a database, on PostgreSQL, and then the faults.
test-services: models
	$(ON_POSTGRESQL)
	$(PYTEST) -m services tests/services

# Where PostgreSQL differs most from SQLite, and one kill.
test-services-briefly: models
	$(ON_POSTGRESQL) tests/postgresql tests/jobs tests/grading/decisions/test_conflicts.py tests/operations/backups/test_stored_sites.py
	$(PYTEST) "tests/services/test_killed_release.py::test_every_grade_arrives_once[stored]"

test-quality: models
	$(BIN)/pytest -m quality

test-large: models
	$(BIN)/pytest -n 2 -m large

# It downloads nothing: without the models it uses random ones, and without CUDA the CPU.
test-gpu: setup
	$(BIN)/pytest tests/ml/gpu; tested=$$?; $(BIN)/python -m tests.ml.gpu.benchmark && exit $$tested

docs: setup
	$(BIN)/mkdocs build

screenshots: models
	$(BIN)/python -m tests.screenshots

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/django-admin makemigrations --check --dry-run --pythonpath . --settings tests.settings

lint-php:
	find lti/moodle_plugin tests/moodle -name '*.php' -print0 | xargs -0 -n1 php -l >/dev/null
	phpcs --standard=.ci/phpcs.xml lti/moodle_plugin

format: setup
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

messages: setup
	$(BIN)/essaygrade translate "$(LOCALE)" --folder essaygrade/locale

compile-messages: setup
	$(BIN)/essaygrade translate "$(LOCALE)" --folder essaygrade/locale --compile
