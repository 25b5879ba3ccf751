"""The names under which audio goes to other toolkits, and their results come back."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd

from vtspeaker.arrays import Array
from vtspeaker.config.design import System
from vtspeaker.corpus.segments import Segment, some
from vtspeaker.corpus.trial_files import Key, scores_for
from vtspeaker.errors import InputError
from vtspeaker.pipeline.code import digest
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.versions import BABBLE, Version, training_versions, trial_versions
from vtspeaker.stages.export import model_ids
from vtspeaker.storage.atomic import file_digest
from vtspeaker.storage.embeddings import read_embeddings
from vtspeaker.storage.published import file_name
from vtspeaker.storage.records import Record


def folder_name(experiment: Experiment, version: Version) -> str:
    """It changes with the noise and the seed."""
    config, noise = experiment.config, version.noise
    if version == Version(version.split):
        return version.label
    sources = [experiment.recordings[path] for path in noise.paths] if noise else []
    if noise == BABBLE:
        sources = [str(config.noise.babble_streams)]
        sources += [segment.content for segment in experiment.splits["babble"]]
    identity = [config.seed, sources, noise and noise.half, version.copy]
    return f"{version.label}_{digest(str(identity))[:6]}"


def kaldi_ids(segment: Segment, folder: str) -> tuple[str, str]:
    """Speaker and utterance. The second changes with the audio, so old embeddings cannot pass."""
    speaker, name = (quote(own, safe="").replace("%", "=") for own in (segment.speaker, segment.id))
    # "+" sorts before all that these can hold, so utterances sort as their speakers do.
    return speaker, f"{speaker}+{name}+{digest(folder + segment.content)[:8]}"


class Imported:
    """A system's embeddings, by version and segment."""

    def __init__(self, experiment: Experiment, system: System) -> None:
        stored = read_embeddings(system.paths)
        self.dim = max(map(len, stored.values()), default=0)
        self.vectors: dict[Version, dict[str, Array]] = {}
        self._missing: dict[str, list[str]] = {}
        design = experiment.design
        training = [
            v
            for b in design.backends_of(system)
            for v in training_versions(design, system.settings, b)
        ]
        for version, segments in experiment.versions.items():
            if version.split == "train" and version not in training:
                continue
            folder, found = folder_name(experiment, version), self.vectors.setdefault(version, {})
            for segment in segments:
                name = kaldi_ids(segment, folder)[1]
                if name not in stored and version == Version(version.split):
                    name = segment.id
                if name in stored:
                    found[segment.id] = stored[name]
                else:
                    self._missing.setdefault(folder, []).append(segment.id)

    def problems(self) -> Iterator[str]:
        for folder, ids in self._missing.items():
            yield (
                f"there is no embedding for {some(ids, 3)} in {folder}; run `snakemake export` and "
                "extract them from that folder"
            )


class ImportedScores:
    """A system's scores: `scores_<name>` in its folder for each `trials_<name>` of the export."""

    def __init__(self, experiment: Experiment, system: System) -> None:
        self._experiment, self.jobs = experiment, {}
        for split, trials in experiment.trials.items():
            files = {}
            for condition in experiment.design.conditions:
                name = f"scores_{file_name(f'{split}_{condition.name}')}"
                if not (found := [own / name for own in system.paths if (own / name).is_file()]):
                    raise InputError(
                        f"system {system.name}: there is no {system.paths[0] / name}; run "
                        "`snakemake export`, and score the trials that it writes"
                    )
                versions = trial_versions(experiment.config, split, condition)
                files[found[0]] = [self._utterances(version) for version in versions]
            identity = [trials.job, list(map(file_digest, files)), list(files.values())]
            records = partial(map, partial(self._read, split), files, files.values())
            self.jobs[split] = experiment.workspace.source(__name__, identity, records)

    def _utterances(self, version: Version) -> list[str]:
        folder = folder_name(self._experiment, version)
        return [kaldi_ids(segment, folder)[1] for segment in self._experiment.splits[version.split]]

    def _read(self, split: str, path: Path, sides: list[list[str]]) -> Record:
        trials = self._experiment.trials[split].trials
        columns = {
            "enrol": pd.Categorical.from_codes(trials.enrol, pd.Index(model_ids(trials, sides[0]))),
            "test": pd.Categorical.from_codes(trials.test, pd.Index(sides[1])),
            "target": trials.targets,
        }
        lines = pd.DataFrame(columns, pd.RangeIndex(1, 1 + len(trials.test)))
        exported = (
            self._experiment.config.results / "export" / path.name.replace("scores", "trials", 1)
        )
        scores = scores_for(Key(exported, lines, {}), path)[0].astype(np.float32)
        return {"scores": scores, "quality": np.full((2, len(trials.segments), 2), np.nan)}
