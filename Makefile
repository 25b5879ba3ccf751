PYTHON ?= python3
BIN := .venv/bin

# With a copy of the corpus: make librispeech LIBRISPEECH=/path/to/LibriSpeech
REAL_SPEECH = $(if $(LIBRISPEECH),--config "corpus={path: '$(LIBRISPEECH)'}")

.PHONY: demo librispeech robust ablation tuning yardstick test lint

demo: .venv/.installed
	$(BIN)/snakemake $(OPTIONS)

librispeech robust ablation tuning: .venv/.installed
	$(BIN)/snakemake $(OPTIONS) --configfile workflow/experiments/$@.yaml $(REAL_SPEECH)

test: .venv/.installed
	$(BIN)/pytest -q

lint: .venv/.lint-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

.venv/.installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv/.lint-installed: envs/lint.txt .venv/.installed
	$(BIN)/pip install --quiet --requirement envs/lint.txt --constraint envs/requirements.txt
	touch $@
