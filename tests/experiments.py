"""Experiment folders and small corpora, for tests that drive the real workflow."""

import csv
import re
import subprocess
import sys

import soundfile
import yaml

from vtspeaker.config.design import design
from vtspeaker.errors import InputError
from vtspeaker.pipeline.plan import plan_results
from vtspeaker.projects import create_project
from vtspeaker.signal.synthesis import synthesise

SMALL = {
    "noise": {"snrs": [10]},
    "systems": ["vts"],
    "backends": ["clean"],
    "ubm": {"components": 8, "iterations": 3},
    "ivector": {"dim": 12, "iterations": 2},
}
CLEAN_MVN = SMALL | {"noise": {"snrs": []}, "systems": ["mvn"]}


def read_table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_table(path, rows):
    with path.open("w") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_corpus(folder, counts=(("train", 16), ("eval", 10), ("babble", 3), ("dev", 0))):
    rows = []
    for split, count in counts:
        for number in range(count):
            for session in "123":
                speaker, sex = f"{split}{number}", "fm"[number % 2]
                name = f"{speaker}-{session}"
                samples = synthesise(speaker, sex, session, 4, 1)
                soundfile.write(folder / f"{name}.wav", samples, 8000)
                labels = {"speaker": speaker, "split": split, "session": session, "sex": sex}
                rows.append({"id": name, "path": f"{name}.wav"} | labels)
    return write_table(folder / "segments.tsv", rows)


def rows_of(corpus, *splits):
    """With absolute paths, so that they can go in a manifest elsewhere."""
    rows = [row for row in read_table(corpus) if not splits or row["split"] in splits]
    return [row | {"path": str(corpus.parent / row["path"])} for row in rows]


def manifest(path, **more):
    return {"corpus": {"kind": "manifest", "path": str(path)} | more}


def problems(config):
    """What planning refuses, in the current folder."""
    try:
        plan_results(design(config))
    except InputError as error:
        return str(error)
    return ""


class Project:
    def __init__(self, folder):
        self.folder = folder
        create_project(folder)

    def command(self, config, *options):
        (self.folder / "experiment.yaml").write_text(yaml.safe_dump(config))
        return [
            sys.executable,
            "-m",
            "vtspeaker",
            "run",
            *options,
            "--configfile",
            "experiment.yaml",
        ]

    def attempt(self, config, *options, **keywords):
        return subprocess.run(
            self.command(config, *options),
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **keywords,
        )

    def run(self, config, *options, **keywords):
        finished = self.attempt(config, *options, **keywords)
        assert finished.returncode == 0, finished.stdout[-4000:]
        return finished.stdout

    def pending(self, config, *options, **keywords):
        """The jobs of each rule that a run would do."""
        counts = re.findall(r"^(\w+) +(\d+)$", self.run(config, "-n", *options, **keywords), re.M)
        return {rule: int(count) for rule, count in counts if rule not in ("total", "default")}

    def results(self, name="demo"):
        return self.folder / "results" / name

    def metrics(self, name="demo"):
        return read_table(self.results(name) / "metrics.tsv")
