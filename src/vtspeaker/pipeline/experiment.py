"""An experiment's inputs, all read and checked together before any training."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vtspeaker.config.design import Design, System
from vtspeaker.config.robust import ROBUST
from vtspeaker.config.schema import STATISTICS_OF
from vtspeaker.config.sre10 import FRAMES_OF
from vtspeaker.corpus.inspection import Inspector
from vtspeaker.corpus.segments import SPLITS, Findings, Segment, some
from vtspeaker.corpus.splits import POOLS, by_speaker, grouped
from vtspeaker.corpus.trials import Trials
from vtspeaker.errors import InputError
from vtspeaker.pipeline.code import code_digest
from vtspeaker.pipeline.corpora import load_segments
from vtspeaker.pipeline.jobs import Job, Workspace
from vtspeaker.pipeline.trial_sources import trials_source
from vtspeaker.pipeline.versions import BABBLE, Version, all_versions, check_recordings
from vtspeaker.storage.records import build, read_record
from vtspeaker.storage.saved_system import POOLED, SavedSystem, load_system


@dataclass(frozen=True)
class TrialSet:
    job: Job
    trials: Trials

    def used(self, side: str | None) -> set[str]:
        """The segments on one side, or on either."""
        sides = {"enrol": self.trials.members, "test": self.trials.test}
        used = np.zeros(len(self.trials.segments), bool)
        for name in [side] if side else sides:
            used[sides[name]] = True
        return set(self.trials.segments[used].tolist())


class Experiment:
    """Problems are gathered in `findings`; nothing else may be relied on while it has any."""

    def __init__(self, design: Design, workspace: Workspace) -> None:
        self.design, self.config, self.workspace = design, design.config, workspace
        self.findings = Findings()
        self.trials: dict[str, TrialSet] = {}
        self.saved: SavedSystem | None = None
        checker = code_digest(["vtspeaker.corpus.inspection"])
        inspector = Inspector(workspace.folder / "sources" / f"audio-{checker}.json")
        self.recordings = check_recordings(design, inspector, self.findings)
        babble = any(v.noise == BABBLE for v in all_versions(design, ["eval"]))
        segments = load_segments(self.config, babble, inspector, self.findings)
        self.splits: dict[str, list[Segment]] = {split: [] for split in SPLITS}
        self.splits |= grouped(segments, lambda segment: segment.split)
        if babble:
            self._check_babble()
        for split, path in (("eval", self.config.trials), ("dev", self.config.dev_trials)):
            with self.gathering():
                if self.splits[split]:
                    job = trials_source(
                        self.config, self.splits[split], path, workspace, self.findings
                    )
                    self.trials[split] = TrialSet(job, build(Trials, read_record(job.output)))
                elif split == "eval" or path:
                    raise InputError(f"the corpus has no {split} split; put some speakers in it")
        if self.config.model:
            with self.gathering():
                self._check_model(self.config.model)
        elif not self.splits["train"]:
            self.findings.problems.append(
                "the corpus has no train split; add one, or run a saved system with `model: FILE`"
            )
        if len(design.backends) < len(set(self.config.backends)) and not self.config.model:
            self.findings.notes.append("No noise is mixed in, so there is no multistyle back end.")

    @contextmanager
    def gathering(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.findings.problems += error.problems

    def _check_babble(self) -> None:
        if (count := len(by_speaker(self.splits["babble"]))) < len(POOLS):
            self.findings.problems.append(
                f"babble needs {len(POOLS)} speakers in the babble split, and there are {count}; "
                "add some, list noise.recordings, or set `noise: {snrs: []}` to mix in no noise"
            )

    def _check_model(self, path: Path) -> None:
        self.saved = load_system(path)
        heard = set(self.saved.training_audio.tolist())
        if seen := [s.id for split in self.trials for s in self.splits[split] if s.source in heard]:
            raise InputError(f"{path} was trained on the audio of {some(seen)}; leave them out")
        if self.splits["train"]:
            self.findings.notes.append("A saved system is used, so the train split is not.")
        if POOLED not in self.saved.parts[0]:
            self.check_sexes(str(path), list(self.saved.parts[0]))

    def check_sexes(self, subject: str, branches: list[str]) -> None:
        subject += " has a model for each sex"
        for split in [*self.trials, *([] if self.saved else ["train"])]:
            if unknown := [s.speaker for s in self.splits[split] if s.sex not in branches]:
                names = some(sorted(set(unknown)))
                raise InputError(
                    f"{subject}, but none for {split} speakers {names}; give their sex"
                )
        for split, own in self.trials.items():
            sexes = np.array([segment.sex for segment in self.splits[split]])
            if (sexes[own.trials.enrol_segments] != sexes[own.trials.test]).any():
                raise InputError(f"{subject}, but some {split} trials mix them; use a pooled UBM")

    def branches(self, system: System) -> list[str]:
        if (
            system.base not in (*STATISTICS_OF, ROBUST, *FRAMES_OF)
            or not system.settings.ubm.by_sex
        ):
            return [POOLED]
        return sorted({segment.sex for segment in self.splits["train"]} - {""})

    def training_segments(self, versions: list[Version], branch: str) -> list[Segment]:
        """Each id once, in however many of the versions it is."""
        own = [segment for segment in self.splits["train"] if branch in (POOLED, segment.sex)]
        return list({s.id: s for version in versions for s in map(version.of, own)}.values())

    @cached_property
    def versions(self) -> dict[Version, list[Segment]]:
        """Every version that the experiment uses, with the segments that it needs of each."""
        versions = {}
        for version in dict.fromkeys(all_versions(self.design, list(self.trials))):
            versions[version] = list(map(version.of, self.splits[version.split]))
            if version.split in self.trials:
                used = self.trials[version.split].used(version.degradation.pool)
                versions[version] = [s for s in versions[version] if s.id in used]
        return versions
