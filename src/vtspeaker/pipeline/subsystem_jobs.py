"""What the subsystems of Scheffer et al. share: training speech, impostors and acoustic models."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from vtspeaker.config.design import System
from vtspeaker.config.schema import Condition
from vtspeaker.corpus.segments import Segment
from vtspeaker.errors import InputError
from vtspeaker.pipeline.audio_jobs import Shard
from vtspeaker.pipeline.jobs import Job
from vtspeaker.pipeline.speech_jobs import SpeechJobs
from vtspeaker.pipeline.versions import (
    Version,
    subsystem_versions,
    trial_versions,
)
from vtspeaker.storage.saved_system import POOLED

Filter = Callable[[Version, Segment], bool]

_MOST_IMPOSTORS = 3000  # in a cohort, or in the SVMs' background
LEAST_SPEAKERS = 3


def _thinned(shards: list[Shard], share: float) -> list[Shard]:
    """An even sample."""
    seen, kept = 0, []
    for shard in shards:
        own = [s for k, s in enumerate(shard.segments, seen) if (k * share) % 1 < share]
        seen += len(shard.segments)
        kept += [Shard(shard.job, own)] if own else []
    return kept


def speaker_counts(shards: Iterable[Shard]) -> Counter[str]:
    return Counter(segment.speaker for shard in shards for segment in shard.segments)


class Subsystem(ABC):
    def __init__(self, speech: SpeechJobs, system: System) -> None:
        self.speech, self.experiment, self.config = speech, speech.experiment, speech.config
        self.system, self.settings = system, system.settings
        self.training = subsystem_versions(self.experiment.design, self.settings)
        names = {s.speaker for s in self.experiment.training_segments(self.training, POOLED)}
        self._numbers = {name: number for number, name in enumerate(sorted(names))}
        self.shards = cache(self._plan_shards)
        self.acoustic = cache(self._plan_acoustic)

    @abstractmethod
    def _plan_shards(self, version: Version) -> list[Shard]:
        """What the system scores: statistics or vectors."""

    def job(self, kind: str, what: str, memory: float, /, **parameters: object) -> Job:
        return self.speech.audio.job(kind, f"{self.system.name} {what}", memory, **parameters)

    def chosen(
        self, wanted: Filter, shards: Callable[[Version], list[Shard]] | None = None
    ) -> list[Shard]:
        return [
            Shard(shard.job, own)
            for version in self.training
            for shard in (shards or self.shards)(version)
            if (own := [segment for segment in shard.segments if wanted(version, segment)])
        ]

    def impostors(self, wanted: Filter, purpose: str) -> list[Shard]:
        shards = self.chosen(wanted)
        shards = _thinned(shards, min(1, _MOST_IMPOSTORS / max(speaker_counts(shards).total(), 1)))
        if (count := len(speaker_counts(shards))) < LEAST_SPEAKERS:
            raise InputError(
                f"system {self.system.name}: {purpose} needs {LEAST_SPEAKERS} training speakers, "
                f"and has {count}; add some"
            )
        return shards

    def numbered(self, shard: Shard) -> dict[str, int]:
        return {segment.id: self._numbers[segment.speaker] for segment in shard.segments}

    def sides(self, split: str, condition: Condition) -> list[list[Job]]:
        versions = trial_versions(self.config, split, condition)
        return [[shard.job for shard in self.shards(version)] for version in versions]

    def _plan_acoustic(self, branch: str) -> Job:
        settings, heard = self.settings.acoustic, {}

        def shards(version: Version) -> list[Shard]:
            found = list(self.speech.heard(version, with_phones=True))
            heard.update({fields["segmentation"]: fields for _, fields in found})
            return [Shard(fields["segmentation"], shard.segments) for shard, fields in found]

        everything = self.chosen(lambda _, segment: branch in (POOLED, segment.sex), shards)
        frames = 100 * sum(segment.seconds for shard in everything for segment in shard.segments)
        sample = [
            heard[own.job] | {"rendering": heard[own.job]["rendering"] | {"ids": own.ids}}
            for own in _thinned(everything, min(1, settings.max_frames / frames))
        ]
        return self.speech.audio.job(
            "acoustic",
            "acoustic model" + ("" if branch == POOLED else f" (sex {branch})"),
            max(shard.memory_mb(2000) for shard in everything) + 1.2e-3 * settings.max_frames,
            heard=sample,
            components=settings.components,
            seed=self.config.seed,
        )
