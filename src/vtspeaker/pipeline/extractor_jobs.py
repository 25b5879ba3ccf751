"""The jobs from features to vectors, for one branch of an i-vector system."""

from dataclasses import dataclass, replace
from functools import cached_property

from vtspeaker.config.schema import STATISTICS_OF
from vtspeaker.pipeline.audio_jobs import BASE_MB, AudioJobs, Shard
from vtspeaker.pipeline.jobs import Job
from vtspeaker.pipeline.versions import Version
from vtspeaker.settings import FrontEnd, IvectorSettings, UbmSettings
from vtspeaker.storage.saved_system import POOLED


@dataclass(frozen=True)
class ExtractorJobs:
    audio: AudioJobs
    name: str
    branch: str
    front_end: FrontEnd
    ubm_settings: UbmSettings
    ivector: IvectorSettings
    training: list[Version]  # the first is the audio as it is
    saved: Job | None = None  # trained models, in place of training

    @property
    def _collector(self) -> FrontEnd:
        return replace(self.front_end, base=STATISTICS_OF[self.front_end.base], posterior_scale=1)

    def _job(self, kind: str, what: str, memory: float, base: str, /, **parameters: object) -> Job:
        label = f"{self.name} {what}" + ("" if self.branch == POOLED else f" (sex {self.branch})")
        return self.audio.job(kind, label, memory, [f"vtspeaker.systems.{base}"], **parameters)

    def _features(self, version: Version) -> list[Shard]:
        shards = [
            Shard(shard.job, [s for s in shard.segments if self.branch in (POOLED, s.sex)])
            for shard in self.audio.features(version, self.front_end.features)
        ]
        return [shard for shard in shards if shard.segments]

    def _subspace_mb(self, copies: float) -> float:
        """With so many packed matrices for each component, and a batch of evidence."""
        components, dim = self.ubm_settings.components, self.ivector.dim
        packed = 2e-6 * dim**2 * (copies * components + 400)
        return BASE_MB + packed + components * (1 + 7e-4 * copies * dim)

    @cached_property
    def ubm(self) -> Job:
        if self.saved:
            return self.saved
        base = self._collector.base
        versions = self.training[:1] if base == "vts" else self.training  # VTS adapts a clean model
        shards = [shard for version in versions for shard in self._features(version)]
        frames = min(
            self.ubm_settings.max_frames, 100 * sum(s.seconds for h in shards for s in h.segments)
        )
        return self._job(
            "ubm",
            "UBM",
            max(shard.memory_mb(400) for shard in shards)
            + 1e-3 * frames
            + self.ubm_settings.components,
            base,
            features=[shard.job for shard in shards],
            ids=[name for shard in shards for name in shard.ids],
            base=base,
            settings=self.ubm_settings,
            seed=self.audio.config.seed,
        )

    def _statistics(self, version: Version) -> list[Job]:
        return [
            self._job(
                "statistics",
                f"statistics of {version.label}",
                shard.memory_mb(300 + 0.4 * self.ubm_settings.components),
                self._collector.base,
                features=shard.job,
                ids=shard.ids,
                ubm=self.ubm,
                front_end=self._collector,
            )
            for shard in self._features(version)
        ]

    @cached_property
    def subspace(self) -> Job:
        return self.saved or self._job(
            "subspace",
            "T matrix",
            self._subspace_mb(2.5),
            self.front_end.base,
            statistics=[job for version in self.training for job in self._statistics(version)],
            ubm=self.ubm,
            front_end=self.front_end,
            settings=self.ivector,
            seed=self.audio.config.seed,
        )

    @property
    def models(self) -> list[Job]:
        return [self.ubm, self.subspace]

    def vectors(self, version: Version) -> list[Job]:
        return [
            self._job(
                "vectors",
                f"i-vectors of {version.label}",
                self._subspace_mb(1),
                self.front_end.base,
                statistics=statistics,
                ubm=self.ubm,
                subspace=self.subspace,
                front_end=self.front_end,
            )
            for statistics in self._statistics(version)
        ]
