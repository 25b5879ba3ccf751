"""A whole experiment through Snakemake, on the first utterances of each LibriSpeech chapter."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

from vtspeaker.projects import ROOT

CORES, CONDITIONS = 2, ("clean", "20", "15", "8")
CONFIG = ["--configfile", Path(__file__).with_name("recipe.yaml").absolute()]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
_UTTERANCES = 10


def execute(folder: Path, *command: object, **environment: str) -> None:
    folder.mkdir(exist_ok=True)
    words = ["env", *map("=".join, environment.items()), *map(str, command)]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr[-3000:])


def prepare(corpus: Path, folder: Path) -> None:
    """The part of the corpus, and its degraded audio for Kaldi."""
    chapters = (sorted(chapter.glob("*.flac")) for chapter in corpus.glob("*/*/*/"))
    for file in [corpus / "SPEAKERS.TXT", *(f for own in chapters for f in own[:_UTTERANCES])]:
        link = folder / "LibriSpeech" / file.relative_to(corpus)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file)
    execute(folder / "exported", *SNAKEMAKE, "export", *CONFIG)


def export(folder: Path) -> Path:
    return folder / "exported/results/recipe/export"


def saved_system(folder: Path, system: str) -> Path:
    return folder / f"recipe/results/recipe/models/{system}.multistyle.npz"


def command(*systems: str) -> list[object]:
    return [*SNAKEMAKE, *CONFIG, "--cores", CORES, "--config", f"systems={list(systems)}"]


def run(folder: Path, *systems: str) -> list[list[float]]:
    """From nothing. Returns each system's EER in each condition."""
    shutil.rmtree(folder / "recipe", ignore_errors=True)
    execute(folder / "recipe", *command(*systems))
    with (folder / "recipe/results/recipe/metrics.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        errors = {(row["system"], row["condition"]): float(row["eer"]) for row in rows}
    return [[errors[system, condition] for condition in CONDITIONS] for system in systems]
