"""Versions of a split: its segments with one degradation, and where their noise comes from."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from vtspeaker.config.design import Design, System
from vtspeaker.config.schema import SCORES, Condition, Config, Side, SystemSettings
from vtspeaker.config.sre10 import FUSIONS, SUBSYSTEMS
from vtspeaker.corpus.inspection import Inspector
from vtspeaker.corpus.segments import Findings, Segment
from vtspeaker.pipeline.code import digest
from vtspeaker.settings import Copy, Degradation

SIDES = ("enrol", "test")


@dataclass(frozen=True)
class NoiseSource:
    babble: bool = False
    paths: tuple[Path, ...] = ()
    half: Literal[0, 1] | None = None


BABBLE = NoiseSource(babble=True)


@dataclass(frozen=True)
class Version:
    split: str
    degradation: Degradation = field(default_factory=Degradation)
    noise: NoiseSource | None = None
    copy: Copy | None = None  # made before any degradation, and then with the noise

    def of(self, segment: Segment) -> Segment:
        """At another speed, a speaker is someone else. No table's cell holds a line break."""
        if not self.copy or self.copy.speed == 1:
            return segment
        mark = f"\n{self.copy.speed:g}"
        return replace(segment, id=segment.id + mark, speaker=segment.speaker + mark)

    @property
    def label(self) -> str:
        if self.copy:
            return f"{self.split}_speed{self.copy.speed:g}_copy{self.copy.number}"
        how = self.degradation
        if isinstance(how.snr, tuple) or isinstance(how.seconds, tuple):
            return f"{self.split}_{how.pool}_mixed_{digest(str([how.snr, how.seconds]))[:4]}"
        noise = "clean" if how.snr is None else f"{how.pool}{how.snr:g}dB"
        return f"{self.split}_{noise}" + (f"_{how.seconds:g}s" if how.seconds else "")


def _version(config: Config, split: str, pool: str, side: Side) -> Version:
    if not side.snrs:
        draws = isinstance(side.seconds, tuple)  # and then each side draws for itself
        return Version(split, Degradation(None, pool if draws else None, side.seconds))
    if side.noise and side.noise != "babble":
        files = [side.noise] if isinstance(side.noise, str) else side.noise
        noise = NoiseSource(False, tuple(map(Path, files)), 0 if pool == "enrol" else 1)
    elif side.noise is None and config.noise.recordings:
        noise = NoiseSource(False, tuple(getattr(config.noise.recordings, pool)))
    else:
        noise = BABBLE
    return Version(split, Degradation(side.snr, pool, side.seconds), noise)


def trial_versions(config: Config, split: str, condition: Condition) -> list[Version]:
    """The enrolment's, then the test's."""
    return [_version(config, split, side, getattr(condition, side)) for side in SIDES]


def training_versions(design: Design, settings: SystemSettings, backend: str) -> list[Version]:
    """The audio as it is comes first. Copies use the training noise if the experiment has any."""
    if (wanted := settings.augmentation).copies:
        noise = _version(design.config, "train", "train", Side(snr=0)).noise
        return [Version("train")] + [
            Version(
                "train", Degradation(pool="train"), noise if design.training_snrs else None, copy
            )
            for speed in dict.fromkeys([1.0, *wanted.speeds])
            for copy in (Copy(speed, k + 1, wanted.rooms) for k in range(wanted.copies))
        ]
    snrs = design.training_snrs if backend == "multistyle" else []
    return [_version(design.config, "train", "train", Side(snr=snr)) for snr in [None, *snrs]]


def matched_versions(config: Config, condition: Condition) -> list[Version]:
    """The training speech with each side's SNR and length, but with the training noise."""
    sides = (getattr(condition, side).model_copy(update={"noise": None}) for side in SIDES)
    return [_version(config, "train", "train", side) for side in sides]


def subsystem_versions(design: Design, settings: SystemSettings) -> list[Version]:
    """What an SRE 2010 subsystem trains on: speech like the conditions', unless the config says."""
    if settings.augmentation.copies or design.config.noise.training_snrs is not None:
        return training_versions(design, settings, "multistyle")
    matched = (v for c in design.conditions for v in matched_versions(design.config, c))
    return list(dict.fromkeys([Version("train"), *matched]))


def _trained_on(design: Design, system: System) -> Iterator[Version]:
    if system.base in SUBSYSTEMS:
        yield from subsystem_versions(design, system.settings)
    elif system.base not in FUSIONS:
        for backend in design.backends if system.base == SCORES else design.backends_of(system):
            yield from training_versions(design, system.settings, backend)


def all_versions(design: Design, splits: list[str]) -> Iterator[Version]:
    for system in design.systems:
        yield from _trained_on(design, system)
    for split in splits:
        for condition in design.conditions:
            yield from trial_versions(design.config, split, condition)


def check_recordings(design: Design, inspector: Inspector, findings: Findings) -> dict[Path, str]:
    """The digest of each noise recording. No stretch of one may serve two pools."""
    digests, uses = {}, set()
    for version in all_versions(design, ["eval"]):
        noise, pool = version.noise or BABBLE, str(version.degradation.pool)
        if not noise.babble and not noise.paths:
            findings.problems.append(f"noise.recordings.{pool} is empty; list a recording")
        for path in noise.paths:
            facts = inspector.noise(path)
            digests[path] = facts.digest
            if facts.problem:
                findings.problems.append(f"noise recording: {facts.problem}")
            else:
                uses.add((path, pool, noise.half))
    for path, pool, half in sorted(uses, key=str):
        for other, other_pool, other_half in sorted(uses, key=str):
            if digests[path] == digests[other] and pool < other_pool and None in (half, other_half):
                findings.problems.append(
                    f"{path} ({pool}) and {other} ({other_pool}) are the same noise; give "
                    "training, enrolment and test their own recordings"
                )
    return digests
