"""The jobs from speech to scores for `cep`, `foc`, `plp`, `nasals` and `pros`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from vtspeaker.config.design import System
from vtspeaker.config.schema import Condition
from vtspeaker.config.sre10 import FRAMES_OF
from vtspeaker.corpus.segments import Segment
from vtspeaker.corpus.trials import codes
from vtspeaker.errors import InputError
from vtspeaker.pipeline.audio_jobs import BASE_MB, Shard
from vtspeaker.pipeline.jobs import Job
from vtspeaker.pipeline.speech_jobs import SpeechJobs, require
from vtspeaker.pipeline.subsystem_jobs import LEAST_SPEAKERS, Filter, Subsystem, speaker_counts
from vtspeaker.pipeline.versions import (
    Version,
    matched_versions,
)
from vtspeaker.settings import FrameSettings
from vtspeaker.storage.saved_system import POOLED
lazy from vtspeaker.features.prosody import contours

_MOST_VOICES = 600


class JfaJobs(Subsystem):
    def __init__(self, speech: SpeechJobs, system: System) -> None:
        super().__init__(speech, system)
        self.name, self.branches = FRAMES_OF[system.base], self.experiment.branches(system)
        if self.name == "pros":
            require("pros", "sre10", "librosa")
            # Jobs that compile librosa's kernels at the same time corrupt its cache for good.
            contours(np.sin(np.arange(4000)), np.ones(48, bool))
        self.frames, self.model = cache(self._plan_frames), cache(self._plan_model)
        self.mixtures = {branch: self._plan_mixtures(branch) for branch in self.branches}
        self._vector_mb = 4e-6 * 60 * self.settings.ubm.components

    def _branch(self, segment: Segment) -> str:
        return POOLED if POOLED in self.branches else segment.sex

    def _in(self, branch: str) -> Filter:
        return lambda _, segment: self._branch(segment) == branch

    def _plan_frames(self, version: Version) -> list[Shard]:
        adapted = self.name == "plp"
        settings = FrameSettings(
            self.name,
            self.settings.features if self.name in ("cep", "nasals") else None,
            self.settings.acoustic.cmllr_prior if adapted else None,
        )
        return [
            Shard(
                self.speech.audio.job(
                    "frames",
                    f"{self.name} frames of {version.label}",
                    shard.memory_mb(2000),
                    [f"vtspeaker.systems.{self.name}"],
                    heard=heard,
                    settings=settings,
                    acoustic={name: self.acoustic(name) for name in self.branches if adapted},
                    branches={s.id: self._branch(s) for s in shard.segments if adapted},
                ),
                shard.segments,
            )
            for shard, heard in self.speech.heard(version, with_phones=self.name != "cep")
        ]

    def _plan_mixtures(self, branch: str) -> Job:
        shards, settings = self.chosen(self._in(branch), self.frames), self.settings.ubm
        return self.job(
            "mixtures",
            "UBM",
            BASE_MB + 1e-3 * settings.max_frames + settings.components,
            frames=[shard.job for shard in shards],
            ids=sorted({name for shard in shards for name in shard.ids}),
            settings=settings,
            seed=self.config.seed,
        )

    def _plan_shards(self, version: Version) -> list[Shard]:
        return [
            Shard(
                self.job(
                    "sums",
                    f"statistics of {version.label}",
                    shard.memory_mb(400),
                    frames=shard.job,
                    mixtures=self.mixtures,
                    branches={segment.id: self._branch(segment) for segment in shard.segments},
                ),
                shard.segments,
            )
            for shard in self.frames(version)
        ]

    def _listed(self, shards: list[Shard]) -> list[dict[str, object]]:
        return [{"sums": shard.job, "speakers": self.numbered(shard)} for shard in shards]

    def _channel_set(self, name: str, branch: str) -> list[Shard]:
        def wanted(version: Version, segment: Segment) -> bool:
            kinds = "all", "clean" if version.noise is None else "noisy", segment.style
            return self._branch(segment) == branch and name.casefold() in kinds

        shards = self.chosen(wanted)
        if sum(count > 1 for count in speaker_counts(shards).values()) < LEAST_SPEAKERS:
            raise InputError(
                f"system {self.system.name}: the channel set {name} needs {LEAST_SPEAKERS} "
                "training speakers with several segments; add some, or set jfa.channel_sets to "
                "all, clean, noisy or styles of the manifest"
            )
        return shards

    def _plan_model(self, branch: str) -> Job:
        settings, shards = replace(self.settings.jfa, cohort="all"), self.chosen(self._in(branch))
        speakers = len(speaker_counts(shards))
        if settings.voices == "auto":
            voices = speakers // 7 if settings.diagonal else speakers
            settings = replace(settings, voices=min(max(voices, 1), _MOST_VOICES))
        rank = max(int(settings.voices), settings.channels)
        packed = 8e-6 * rank**2 * self.settings.ubm.components
        return self.job(
            "jfa",
            "JFA model",
            BASE_MB + packed + self._vector_mb * (10 * speakers + 5 * rank + 500),
            training=self._listed(shards),
            channel_sets=[
                self._listed(self._channel_set(n, branch)) for n in settings.channel_sets
            ],
            settings=settings,
            seed=self.config.seed,
        )

    def _cohort(self, sex: str, style: str, version: Version | None) -> list[Shard]:
        def wanted(own: Version, segment: Segment) -> bool:
            fits = sex in ("", segment.sex) and style in ("", segment.style)
            return fits and version in (None, own)

        kind = ", ".join(filter(None, [sex and f"sex {sex}", style and f"style {style}"]))
        return self.impostors(wanted, "ZT-norm" + (f" ({kind})" if kind else ""))

    def _kinds(self, segments: Sequence[Segment]) -> list[tuple[str, str]]:
        """The sex and the style that choose a segment's cohort; empty where any will do."""
        known = all(segment.sex for segment in self.experiment.splits["train"])
        sexes = {
            s.sex for s in self.experiment.splits["train"] if known or POOLED not in self.branches
        }
        styles = {s.style for s in self.experiment.splits["train"]}
        styles = styles if self.settings.jfa.cohort == "matched" else set()
        return [
            (s.sex if s.sex in sexes else "", s.style if s.style in styles else "")
            for s in segments
        ]

    def scores(self, split: str) -> Job:
        trials, kinds = self.experiment.trials[split], self._kinds(self.experiment.splits[split])
        numbers, named = codes(kinds), sorted(set(kinds))
        pairs = len(named) * numbers[trials.trials.enrol_segments] + numbers[trials.trials.test]
        used = [divmod(pair, len(named)) for pair in np.flatnonzero(np.bincount(pairs)).tolist()]
        cohorts: dict[tuple[str, str, Version | None], int] = {}

        def groups(condition: Condition) -> Iterable[dict[str, object]]:
            able = self.training if self.settings.jfa.cohort == "matched" else []
            versions = [v if v in able else None for v in matched_versions(self.config, condition)]
            for pair in used:
                sex = named[pair[0]][0]
                keys = [(sex, named[k][1], v) for k, v in zip(pair, versions, strict=True)]
                yield {
                    "kinds": pair,
                    "models": self.model(POOLED if POOLED in self.branches else sex),
                    "cohorts": [cohorts.setdefault(key, len(cohorts)) for key in keys],
                }

        conditions = [
            {"sums": self.sides(split, condition), "groups": list(groups(condition))}
            for condition in self.experiment.design.conditions
        ]
        shards = [self._cohort(*key) for key in cohorts]
        vectors = 4 * len(kinds) + 6 * max(speaker_counts(own).total() for own in shards)
        return self.speech.audio.job(
            "jfa_scores",
            f"{self.system.name} scores",
            BASE_MB + 500 + self._vector_mb * vectors + 2e-5 * len(kinds) ** 2,
            [f"vtspeaker.systems.{self.name}"],
            trials=trials.job,
            frames=self.name,
            kinds=numbers.tolist(),
            cohorts=[self._listed(own) for own in shards],
            conditions=conditions,
        )
