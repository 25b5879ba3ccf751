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
from vtspeaker.features.analysis import analyse
from vtspeaker.models.subspace import BATCH, Subspace
from vtspeaker.parallel import batches, stream, workers
from vtspeaker.signal.audio import read_audio
from vtspeaker.signal.band import RATE
from vtspeaker.storage.records import build
from vtspeaker.storage.saved_system import POOLED, load_system
from vtspeaker.systems.extractor import ivectors
from vtspeaker.systems.method import Method, Statistics, build_method

Recording = str | os.PathLike[str] | tuple[str | os.PathLike[str], int]  # a file, and its channel
THREADS = min(8, os.process_cpu_count() or 1)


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


@dataclass(frozen=True)
class _Part:
    method: Method
    subspace: Subspace
    scorer: Scorer


def _samples(recording: Recording) -> tuple[str, Array]:
    piece = Piece(Path(recording[0]), recording[1]) if isinstance(recording, tuple) else None
    piece = piece or Piece(Path(recording))  # type: ignore[arg-type]
    name = str(piece.path) + (f":{piece.channel}" if piece.channel else "")
    samples = read_audio(piece.path, piece.channel)
    if fault := too_little_sound(len(samples) / RATE, seconds_of_sound(samples)):
        raise InputError(f"{name} {fault}; use another recording")
    return name, samples


def _outside(subject: str, value: float, limits: Sequence[float], unit: str) -> Iterator[str]:
    """As printed: the limits were stored in float32, so their own recordings could pass them."""
    value, low, high = (round(own, 1) for own in (value, *limits))
    if not low <= value <= high:
        yield f"{subject} {value:g} {unit}, outside the calibration data's {low:g} to {high:g}"


class Recogniser:
    """`sex` (f or m) is needed only by a system that has a model for each."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        self._path, saved = model, load_system(Path(model))
        self.header = saved.header
        parts = list(zip(self.header.front_ends, saved.parts, strict=True))
        self._branches = {
            name: [
                _Part(
                    build_method(front_end, own[name]),
                    build(Subspace, own[name]),
                    build(Scorer, own[name]),
                )
                for front_end, own in parts
            ]
            for name in saved.parts[0]
        }

    def branch(self, sex: str | None) -> str:
        if POOLED in self._branches:
            return POOLED
        if sex not in self._branches:
            known = " or ".join(self._branches)
            raise InputError(f"{self._path} has a model for each sex; give the sex ({known})")
        return sex

    def collect(self, samples: Array, sex: str | None) -> list[Statistics]:
        """For each part of the system."""
        methods = [part.method for part in self._branches[self.branch(sex)]]
        analyses = [analyse(samples, method.front_end.features) for method in methods]
        pairs = zip(methods, analyses, strict=True)
        return [method.collect(one) | {"quality": one.quality} for method, one in pairs]

    def vectors(self, segments: Iterable[list[Statistics]], sex: str | None) -> Iterator[Array]:
        """The parts' i-vectors, end to end."""
        for batch in batches(segments, BATCH):
            parts = zip(self._branches[self.branch(sex)], zip(*batch, strict=True), strict=True)
            yield from np.hstack([list(ivectors(p.method, p.subspace, own)) for p, own in parts])

    def extract(self, recordings: Sequence[Recording], sex: str | None = None) -> Array:
        """I-vectors, shape (n_recordings, n_dimensions)."""
        with workers(THREADS):
            statistics = stream(lambda one: self.collect(_samples(one)[1], sex), recordings)
            return np.array(list(self.vectors(statistics, sex)))

    def verify(
        self, enrolments: Sequence[Recording] | Recording, test: Recording, sex: str | None = None
    ) -> Verdict:
        """Weigh the evidence that the speaker of the enrolments also speaks in the test."""
        calibration, parts = self.header.calibration, self._branches[self.branch(sex)]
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
            statistics = list(stream(lambda samples: self.collect(samples, sex), audio))
            vectors = np.array(list(self.vectors(statistics, sex)))
        only, model, score = np.zeros(1, int), np.arange(len(recordings)), np.zeros(1)
        for part in parts:
            own_vectors, vectors = np.hsplit(vectors, [part.subspace.dim])
            score += part.scorer.score(own_vectors[:-1], [model], own_vectors[-1:], (only, only))
        quality = np.array([own[0]["quality"] for own in statistics])
        sides = quality[:-1].mean(axis=0, keepdims=True), quality[-1:]
        ratio = calibration.ratios(score, sides).item() / math.log(10)
        low, high = (bound / math.log(10) for bound in calibration.bounds)
        qualities = [Quality(name, *own) for name, own in zip(names, quality.tolist(), strict=True)]
        sizes = calibration.enrolment_sizes
        warnings = list(_outside("the enrolment has", len(recordings), sizes, "recordings"))
        for own in qualities:
            has = f"{own.recording} has"
            warnings += _outside(has, own.speech_seconds, calibration.speech_seconds, "s of speech")
            warnings += _outside(f"{has} an estimated SNR of", own.snr, calibration.snr, "dB")
        bounded = min(max(ratio, low), high)
        return Verdict(bounded, ratio, (low, high), calibration.data, qualities, warnings)
