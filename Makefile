PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo librispeech test lint

demo: .venv/.installed
	$(BIN)/snakemake $(OPTIONS)

# With a copy of the corpus: make librispeech LIBRISPEECH=/path/to/LibriSpeech
librispeech: .venv/.installed
	$(BIN)/snakemake $(OPTIONS) --configfile workflow/experiments/librispeech.yaml \
		$(if $(LIBRISPEECH),--config "corpus={path: '$(LIBRISPEECH)'}")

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
