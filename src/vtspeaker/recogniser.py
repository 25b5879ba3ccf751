"""A saved system at work on new recordings."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.scorer import Scorer
from vtspeaker.corpus.inspection import seconds_of_sound, too_little_sound
from vtspeaker.corpus.segments import Piece
from vtspeaker.errors import InputError
from vtspeaker.features.analysis import Analysis, analyse
from vtspeaker.models.subspace import Subspace
from vtspeaker.parallel import stream, workers
from vtspeaker.signal.audio import read_audio
from vtspeaker.signal.band import RATE
from vtspeaker.storage.records import build
from vtspeaker.storage.saved_system import POOLED, load_system
from vtspeaker.systems.extractor import ivectors
from vtspeaker.systems.method import build_method

Recording = str | os.PathLike[str] | tuple[str | os.PathLike[str], int]  # a file, and its channel
THREADS = min(8, os.cpu_count() or 1)


@dataclass(frozen=True)
class Quality:
    recording: str
    speech_seconds: float
    snr: float  # estimated, in dB


@dataclass(frozen=True)
class Verdict:
    log10_lr: float  # same speaker against different speakers, held within `bounds`
    unbounded_log10_lr: float
    bounds: tuple[float, float]
    calibration_data: str
    recordings: list[Quality]  # the enrolments, then the test
    warnings: list[str]  # where the recordings lie outside the calibration data


def _samples(recording: Recording) -> tuple[str, Array]:
    piece = Piece(Path(recording[0]), recording[1]) if isinstance(recording, tuple) else None
    piece = piece or Piece(Path(recording))  # type: ignore[arg-type]
    name = str(piece.path) + (f":{piece.channel}" if piece.channel else "")
    samples = read_audio(piece.path, piece.channel)
    if fault := too_little_sound(len(samples) / RATE, seconds_of_sound(samples)):
        raise InputError(f"{name} {fault}; use another recording")
    return name, samples


def _outside(subject: str, value: float, limits: Sequence[float], unit: str) -> Iterator[str]:
    if not limits[0] <= value <= limits[1]:
        known = " to ".join(f"{round(limit, 1):g}" for limit in limits)
        yield f"{subject} {round(value, 1):g} {unit}, outside the calibration data's {known}"


class Recogniser:
    """`sex` (f or m) is needed only by a system that has a model for each."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        self._path, saved = model, load_system(Path(model))
        self.header = saved.header
        self._branches = {
            name: (
                build_method(self.header.front_end, own),
                build(Subspace, own),
                build(Scorer, own),
            )
            for name, own in saved.branches.items()
        }

    def branch(self, sex: str | None) -> str:
        if POOLED in self._branches:
            return POOLED
        if sex not in self._branches:
            known = " or ".join(self._branches)
            raise InputError(f"{self._path} has a model for each sex; give the sex ({known})")
        return sex

    def analyse(self, samples: Array) -> Analysis:
        return analyse(samples, self.header.front_end.features)

    def vectors(self, analyses: Iterable[Analysis], sex: str | None = None) -> Iterator[Array]:
        method, subspace, _ = self._branches[self.branch(sex)]
        return ivectors(method, subspace, stream(method.collect, analyses))

    def extract(self, recordings: Sequence[Recording], sex: str | None = None) -> Array:
        """I-vectors, shape (n_recordings, n_dimensions)."""
        with workers(THREADS):
            analyses = stream(lambda one: self.analyse(_samples(one)[1]), recordings)
            return np.array(list(self.vectors(analyses, sex)))

    def verify(
        self, enrolments: Sequence[Recording] | Recording, test: Recording, sex: str | None = None
    ) -> Verdict:
        """Weigh the evidence that the speaker of the enrolments also speaks in the test."""
        calibration, scorer = self.header.calibration, self._branches[self.branch(sex)][2]
        if calibration is None:
            raise InputError(
                f"{self._path} has no calibration, as its corpus had too few speakers; run it on "
                "a larger one with `model:` in the config"
            )
        alone = isinstance(enrolments, str | os.PathLike) or (
            len(enrolments) == 2 and isinstance(enrolments[1], int)
        )
        recordings: list[Recording] = [enrolments] if alone else list(enrolments)  # type: ignore[arg-type, list-item]
        if not recordings:
            raise InputError("there is no enrolment; give at least one recording")
        with workers(THREADS):
            names, audio = zip(*stream(_samples, [*recordings, test]), strict=True)
            for k, samples in enumerate(audio[:-1]):
                if any(np.array_equal(samples, earlier) for earlier in audio[:k]):
                    raise InputError(f"{names[k]} is enrolled twice, which would inflate the ratio")
            analyses = list(stream(self.analyse, audio))
            vectors = np.array(list(self.vectors(analyses, sex)))
        only = np.zeros(1, int)
        (score,) = scorer.score(
            vectors[:-1], [np.arange(len(recordings))], vectors[-1:], (only, only)
        )
        ratio = float(calibration.weights[0] * score + calibration.weights[1]) / math.log(10)
        low, high = (bound / math.log(10) for bound in calibration.bounds)
        qualities = [Quality(n, *a.quality.tolist()) for n, a in zip(names, analyses, strict=True)]
        sizes = calibration.enrolment_sizes
        warnings = list(_outside("the enrolment has", len(recordings), sizes, "recordings"))
        for own in qualities:
            has = f"{own.recording} has"
            warnings += _outside(has, own.speech_seconds, calibration.speech_seconds, "s of speech")
            warnings += _outside(f"{has} an estimated SNR of", own.snr, calibration.snr, "dB")
        bounded = min(max(ratio, low), high)
        return Verdict(bounded, ratio, (low, high), calibration.data, qualities, warnings)
