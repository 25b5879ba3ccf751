"""The jobs from speech to scores for `mllr` and `ngram`."""

from collections.abc import Iterable

from vtspeaker.pipeline.audio_jobs import BASE_MB, Shard
from vtspeaker.pipeline.jobs import Job
from vtspeaker.pipeline.speech_jobs import require
from vtspeaker.pipeline.subsystem_jobs import Subsystem, speaker_counts
from vtspeaker.pipeline.versions import (
    Version,
)
from vtspeaker.storage.saved_system import POOLED


class SvmJobs(Subsystem):
    def _mllr(self, version: Version) -> Iterable[Shard]:
        sexes = sorted({segment.sex for segment in self.experiment.splits["train"]} - {""})
        for shard, heard in self.speech.heard(version, with_phones=True):
            job = self.job(
                "mllr",
                f"transforms of {version.label}",
                shard.memory_mb(2000),
                heard=heard,
                acoustic=[self.acoustic(branch) for branch in sexes or [POOLED]],
                prior=self.settings.acoustic.mllr_prior,
            )
            yield Shard(job, shard.segments)

    def _ngrams(self, version: Version) -> Iterable[Shard]:
        words, most = self.speech.all_words(self.training[0]), self.settings.svm.ngrams
        vocabulary = self.job("vocabulary", "vocabulary", 2 * BASE_MB, words=words, most=most)
        for shard, segmentation in self.speech.segmented(version):
            job = self.job(
                "ngrams",
                f"frequencies of {version.label}",
                BASE_MB,
                segmentation=segmentation,
                words=list(dict.fromkeys(self.speech.words(version, shard))),
                vocabulary=vocabulary,
            )
            yield Shard(job, shard.segments)

    def _plan_shards(self, version: Version) -> list[Shard]:
        return list((self._mllr if self.system.base == "mllr" else self._ngrams)(version))

    def scores(self, split: str) -> Job:
        require(self.system.base, "sre10", "sklearn")
        background = self.impostors(lambda *_: True, "the SVMs' background")
        count = len(self.experiment.splits[split])
        return self.job(
            "svm_scores",
            "scores",
            BASE_MB + 0.4 * (speaker_counts(background).total() + 2 * count) + 4e-6 * count**2,
            trials=self.experiment.trials[split].job,
            background=[(shard.job, self.numbered(shard)) for shard in background],
            conditions=[self.sides(split, own) for own in self.experiment.design.conditions],
            cost=self.settings.svm.cost,
            nuisance=self.settings.svm.nuisance,
        )
