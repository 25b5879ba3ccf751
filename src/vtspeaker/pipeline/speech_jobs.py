"""The jobs that find each version's speech, words and phones."""

from collections.abc import Iterator
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vtspeaker.errors import InputError
from vtspeaker.pipeline.audio_jobs import BASE_MB, AudioJobs, Shard, shards_of
from vtspeaker.pipeline.code import code_digest, digest
from vtspeaker.pipeline.ctm_sources import GivenTranscripts, Interviews
from vtspeaker.pipeline.jobs import Job, Located
from vtspeaker.pipeline.versions import Version, trial_versions
from vtspeaker.storage.atomic import file_digest

_SHARD_SECONDS = 3600
_RECOGNISER_MB = 2000


def require(purpose: str, extra: str, *packages: str) -> None:
    if missing := [package for package in packages if not find_spec(package)]:
        raise InputError(
            f"{purpose} needs {', '.join(missing)}; install the extra {extra}, as with "
            f"`.venv/bin/pip install -r envs/{extra}.txt`"
        )


class SpeechJobs:
    def __init__(self, audio: AudioJobs) -> None:
        self.audio, self.experiment, self.config = audio, audio.experiment, audio.config
        self.segmented = cache(self._plan_segmentation)
        self._interviews = Interviews()
        self._given = cache(lambda kind, *paths: GivenTranscripts(self.experiment, kind, [*paths]))
        self._uses_words = False

    def _plan_segmentation(self, version: Version) -> list[tuple[Shard, Job]]:
        """Each shard of audio, with its segmentation."""
        return [
            (
                shard,
                self.audio.job(
                    "segmentation",
                    f"segmentation of {version.label}",
                    shard.memory_mb(1200),
                    rendering=self.audio.rendering(version, shard),
                    settings=self.config.segmentation,
                    interviews={
                        segment.id: self._interviews.spans(segment, version)
                        for segment in shard.segments
                        if segment.other_words
                    },
                ),
            )
            for shard in self.audio.audio(version)
        ]

    def _memo(self, kind: str, module: str, *settings: object) -> Located:
        name = digest(str([code_digest([f"vtspeaker.{module}"]), *settings]))
        return Located(self.experiment.workspace.folder / f"{kind}-{name}", name)

    @cached_property
    def _recogniser(self) -> tuple[Job, Located]:
        require("speech recognition", "recognition", "ctranslate2", "transformers", "torch")
        settings = self.config.recognition
        identity: object = settings.model
        if (folder := Path(settings.model)).is_dir():
            identity = [file_digest(path) for path in sorted(folder.iterdir()) if path.is_file()]
        model = Located(settings.model, identity)
        job = self.audio.job("recogniser", "the speech recogniser", _RECOGNISER_MB, model=model)
        return job, self._memo("words", "words.whisper", identity, settings.padding_seconds)

    def _aligned(self, kind: str, module: str) -> Located:
        require("forced alignment", "sre10", "pocketsphinx")
        return self._memo(kind, module)

    def _parts(self, version: Version, shard: Shard) -> Iterator[dict[str, object]]:
        """Recognition is slow, so it gets smaller shards."""
        for segments in shards_of(shard.segments, _SHARD_SECONDS):
            yield self.audio.rendering(version, Shard(shard.job, segments))

    def words(self, version: Version, shard: Shard) -> list[Job]:
        """One for each part of the shard."""
        self._uses_words = True
        if paths := self.config.recognition.words:
            return [self._given("words", *paths).job(version) for _ in self._parts(version, shard)]
        model, memo = self._recogniser
        return [
            self.audio.job(
                "words",
                f"words of {version.label}",
                _RECOGNISER_MB,
                rendering=rendering,
                segmentation=next(job for own, job in self.segmented(version) if own is shard),
                model=model,
                padding_seconds=self.config.recognition.padding_seconds,
                memo=memo,
            )
            for rendering in self._parts(version, shard)
        ]

    def all_words(self, version: Version) -> list[Job]:
        jobs = (job for shard, _ in self.segmented(version) for job in self.words(version, shard))
        return list(dict.fromkeys(jobs))

    def phones(self, version: Version, shard: Shard) -> list[Job]:
        if paths := self.config.recognition.phones:
            return [self._given("phones", *paths).job(version)]
        parts = zip(self._parts(version, shard), self.words(version, shard), strict=True)
        return [
            self.audio.job(
                "phones",
                f"phones of {version.label}",
                shard.memory_mb(1200),
                rendering=rendering,
                words=words,
                memo=self._aligned("phones", "words.aligner"),
            )
            for rendering, words in parts
        ]

    def heard(self, version: Version, with_phones: bool) -> Iterator[tuple[Shard, dict[str, Any]]]:
        """Each shard, with the fields of `stages.heard.Heard`."""
        for shard, segmentation in self.segmented(version):
            yield (
                shard,
                {
                    "rendering": self.audio.rendering(version, shard),
                    "segmentation": segmentation,
                    "phones": self.phones(version, shard) if with_phones else [],
                },
            )

    def _reference_times(self, version: Version) -> list[Job]:
        """When the reference's words were spoken, which says what a cut segment should hold."""
        whole = Version(version.split)
        return [
            self.audio.job(
                "reference_times",
                f"times of the reference words of {whole.label}",
                2 * BASE_MB,
                rendering=self.audio.rendering(whole, Shard(shard.job, part)),
                texts={segment.id: segment.text for segment in part},
                memo=self._aligned("times", "stages.reference_times"),
            )
            for shard in self.audio.split_audio(version.split)
            for part in shards_of([s for s in shard.segments if s.text], _SHARD_SECONDS)
        ]

    def _word_errors(self, version: Version) -> Job:
        require("the word error rate", "sre10", "rapidfuzz")
        return self.audio.job(
            "word_errors",
            f"word errors in {version.label}",
            BASE_MB,
            texts={s.id: s.text for s in self.experiment.versions[version] if s.text},
            segmentation=[job for _, job in self.segmented(version)],
            words=self.all_words(version),
            reference_times=self._reference_times(version) if version.degradation.seconds else [],
        )

    def word_errors(self) -> list[list[Job]]:
        """For each condition and side, if the systems use words and the corpus has references."""
        if not self._uses_words or not any(s.text for s in self.experiment.splits["eval"]):
            return []
        return [
            list(map(self._word_errors, trial_versions(self.config, "eval", condition)))
            for condition in self.experiment.design.conditions
        ]
