"""The jobs from segments to the features of each version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from vtspeaker.corpus.segments import Segment
from vtspeaker.corpus.splits import babble_talkers
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.jobs import Job, Located
from vtspeaker.pipeline.versions import Version
from vtspeaker.settings import FeatureSettings

_SHARD_SECONDS, _SHARD_SEGMENTS = 5 * 3600, 2000
BASE_MB = 500


@dataclass(frozen=True)
class Shard:
    job: Job
    segments: list[Segment]

    @property
    def ids(self) -> list[str]:
        return [segment.id for segment in self.segments]

    def memory_mb(self, per_hour: float) -> float:
        """For work on a few segments at a time."""
        return BASE_MB + per_hour * sum(sorted(s.seconds for s in self.segments)[-4:]) / 3600


def shards_of(
    segments: Sequence[Segment], seconds: float = _SHARD_SECONDS
) -> Iterator[list[Segment]]:
    """Of about equal cost."""
    costs = [max(s.seconds / seconds, 1 / _SHARD_SEGMENTS) for s in segments]
    size = sum(costs) / (int(sum(costs)) + 1)
    shard, filled = [], 0.0
    for segment, cost in zip(segments, costs, strict=True):
        shard.append(segment)
        filled += cost
        if filled >= size * (1 - 1e-9) or segment is segments[-1]:
            yield shard
            shard, filled = [], 0.0


class AudioJobs:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.config = experiment, experiment.config
        self.job = experiment.workspace.job
        self.split_audio = cache(self._plan_split)
        self.noise = cache(self._plan_noise)
        self.features = cache(self._plan_features)

    def _audio(self, segments: list[Segment], label: str) -> Job:
        if self.config.corpus.kind == "synthetic":
            return self.job(
                "synthesis",
                f"synthetic talkers, {label}",
                BASE_MB + 5 * segments[0].seconds,
                segments=[(s.id, s.speaker, s.sex, s.session) for s in segments],
                seconds=segments[0].seconds,
                seed=self.config.seed,
            )
        pieces = {segment.id: Located(segment.pieces, segment.content) for segment in segments}
        return self.job("audio", f"audio of {label}", 1500, segments=pieces)

    def _plan_split(self, split: str) -> list[Shard]:
        return [Shard(self._audio(s, split), s) for s in shards_of(self.experiment.splits[split])]

    def _copied(self, version: Version, shard: Shard) -> Shard:
        segments = list(map(version.of, shard.segments))
        job = self.job(
            "augmentation",
            f"audio of {version.label}",
            shard.memory_mb(400),
            audio=shard.job,
            names=dict(zip(shard.ids, (segment.id for segment in segments), strict=True)),
            copy=version.copy,
            noise=self.noise(version),
            seed=self.config.seed,
        )
        return Shard(job, segments)

    def audio(self, version: Version) -> Iterator[Shard]:
        """The audio to degrade, with the segments that the version needs of each shard."""
        if version.copy:
            yield from (self._copied(version, shard) for shard in self.split_audio(version.split))
            return
        needed = {segment.id for segment in self.experiment.versions[version]}
        for shard in self.split_audio(version.split):
            if segments := [segment for segment in shard.segments if segment.id in needed]:
                yield Shard(shard.job, segments)

    def _plan_noise(self, version: Version) -> Job | None:
        noise, pool = version.noise, str(version.degradation.pool)
        if noise is None:
            return None
        if noise.paths:
            paths = [Located(path, self.experiment.recordings[path]) for path in noise.paths]
            return self.job("recordings", f"{pool} noise", 1500, paths=paths, half=noise.half)
        streams = self.config.noise.babble_streams
        talkers = babble_talkers(self.experiment.splits["babble"], pool, streams)
        return self.job(
            "babble",
            f"{pool} babble",
            1000,
            audio=self._audio([segment for own in talkers for segment in own], "babble"),
            talkers=[[segment.id for segment in own] for own in talkers],
            streams=streams,
            pool=pool,
            seed=self.config.seed,
        )

    def rendering(self, version: Version, shard: Shard) -> dict[str, object]:
        """The fields of `stages.rendering.Rendering`."""
        return {
            "audio": shard.job,
            "ids": shard.ids,
            "degradation": version.degradation,
            "noise": None if version.copy else self.noise(version),
            "seed": 0 if version == Version(version.split) else self.config.seed,
        }

    def _plan_features(self, version: Version, settings: FeatureSettings) -> list[Shard]:
        return [
            Shard(
                self.job(
                    "features",
                    f"features of {version.label}",
                    shard.memory_mb(1200),
                    rendering=self.rendering(version, shard),
                    settings=settings,
                ),
                shard.segments,
            )
            for shard in self.audio(version)
        ]
