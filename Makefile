PYTHON ?= python3
BIN := .venv/bin

# With a copy of the corpus: make librispeech LIBRISPEECH=/path/to/LibriSpeech
REAL_SPEECH = $(if $(LIBRISPEECH),--config "corpus={path: '$(LIBRISPEECH)'}")

.PHONY: demo librispeech robust ablation tuning sre10 large yardstick bench test lint

demo: .venv/.installed
	$(BIN)/snakemake $(OPTIONS)

sre10: .venv/.sre10-installed .venv/.recognition-installed
librispeech robust ablation tuning sre10: .venv/.installed
	$(BIN)/snakemake $(OPTIONS) --configfile workflow/experiments/$@.yaml $(REAL_SPEECH)

large: .venv/.installed
	$(BIN)/snakemake $(OPTIONS) --configfile workflow/experiments/large.yaml \
		$(if $(MANIFEST),--config "corpus={path: '$(MANIFEST)'}")

# Needs Kaldi's programs on PATH, and six noise recordings: docs/robust.md.
UNSEEN := benchmarks/yardstick.yaml benchmarks/unseen.yaml
EXPORTS := results/yardstick/export results/unseen/export
RECIPES := 'multistyle 256 150 300' 'multistyle 512 150' 'augmented 256 300'
yardstick: .venv/.installed
	$(BIN)/snakemake export $(OPTIONS) --configfile benchmarks/yardstick.yaml $(REAL_SPEECH)
	$(BIN)/snakemake export $(OPTIONS) --configfile $(UNSEEN) benchmarks/no_training.yaml $(REAL_SPEECH)
	set -e; for recipe in $(RECIPES); do \
		$(BIN)/python benchmarks/kaldi_recipe.py $$recipe --exports $(EXPORTS); done
	$(BIN)/snakemake $(OPTIONS) --configfile benchmarks/yardstick.yaml $(REAL_SPEECH)
	$(BIN)/snakemake $(OPTIONS) --configfile $(UNSEEN) $(REAL_SPEECH)

# Needs micromamba, and a copy of LibriSpeech: docs/speed.md.
PEERS := work/peers
bench: .venv/.sre10-installed $(PEERS)/.installed
	rm -rf work/bench
	$(BIN)/python benchmarks/speed/inputs.py '$(or $(LIBRISPEECH),data/downloads/LibriSpeech)' work/bench
	$(BIN)/python benchmarks/speed/run.py work/bench $(PEERS)
	set -e; for part in shortcuts sizes interfaces subsystems; do \
		$(BIN)/python benchmarks/speed/$$part.py work/bench; done

$(PEERS)/.installed: benchmarks/speed/peers.yaml benchmarks/speed/peers.txt
	micromamba create --quiet --yes --prefix '$(CURDIR)/$(PEERS)' --file benchmarks/speed/peers.yaml
	$(PEERS)/bin/pip install --quiet --no-deps --requirement benchmarks/speed/peers.txt
	touch $@

# By file, so that each file's experiment is trained once.
test: .venv/.sre10-installed
	$(BIN)/pytest -q --numprocesses=auto --maxprocesses=4 --dist=loadfile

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

.venv/.%-installed: envs/%.txt .venv/.installed
	$(BIN)/pip install --quiet --requirement $< --constraint envs/requirements.txt
	touch $@
