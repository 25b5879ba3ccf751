"""The names under which audio goes to other toolkits, and their embeddings come back."""

from collections.abc import Iterator
from urllib.parse import quote

from vtspeaker.arrays import Array
from vtspeaker.config.design import System
from vtspeaker.corpus.segments import Segment, some
from vtspeaker.pipeline.code import digest
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.versions import BABBLE, Version
from vtspeaker.storage.embeddings import read_embeddings


def folder_name(experiment: Experiment, version: Version) -> str:
    """It changes with the noise and the seed."""
    config, noise = experiment.config, version.noise
    if version == Version(version.split):
        return version.label
    sources = [experiment.recordings[path] for path in noise.paths] if noise else []
    if noise == BABBLE:
        sources = [str(config.noise.babble_streams)]
        sources += [segment.content for segment in experiment.splits["babble"]]
    return f"{version.label}_{digest(str([config.seed, sources, noise and noise.half]))[:6]}"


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
        for version, segments in experiment.versions.items():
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
