"""Babble, and the one function that degrades a segment."""

from collections.abc import Sequence

import numpy as np

from vtspeaker.arrays import Array, seeded
from vtspeaker.settings import Choices, Degradation
from vtspeaker.signal.band import HOP, RATE, sounding
from vtspeaker.signal.level import speech_power, telephone_band


def _looped(track: Array, start: int, length: int) -> Array:
    head = track[start : start + length]
    return np.concatenate([head, np.resize(track[: length - len(head)], length - len(head))])


def make_babble(
    talkers: Sequence[Array], streams: int, length: int, random: np.random.Generator
) -> Array:
    """Streams of equal speech level, dealt to the talkers in turn, each from a random offset."""
    gains = [np.float32(speech_power(talker) ** -0.5) for talker in talkers]
    babble = np.zeros(length, np.float32)
    for stream in range(streams):
        talker, gain = talkers[stream % len(talkers)], gains[stream % len(talkers)]
        babble += gain * _looped(talker, int(random.integers(len(talker))), length)
    return babble


class NoiseTrack:
    """A recording to loop. Digital silence is cut out, as no gain could bring it to an SNR."""

    def __init__(self, samples: Array) -> None:
        keep = sounding(samples)
        self.samples = samples[: len(keep) * HOP].reshape(-1, HOP)[keep].ravel()
        self._power = np.square(telephone_band(self.samples)).astype(np.float32)

    def excerpt(self, length: int, random: np.random.Generator) -> Array:
        """With unit power in the telephone band."""
        start = int(random.integers(len(self.samples)))
        power = _looped(self._power, start, length).mean(dtype=np.float64)
        return _looped(self.samples, start, length) * np.float32(power**-0.5)


def crop(samples: Array, seconds: float, random: np.random.Generator) -> slice:
    """A random stretch, from those with at least half the speech that the best one has."""
    hops = round(seconds * RATE / HOP)
    energy = np.square(samples[: len(samples) // HOP * HOP]).reshape(-1, HOP).sum(axis=1)
    if hops >= len(energy):
        return slice(0, len(samples))
    so_far = np.concatenate([[0], np.cumsum(energy > 0.03 * energy.mean())])
    activity = so_far[hops:] - so_far[:-hops]
    start = HOP * random.choice(np.flatnonzero(2 * activity >= activity.max()))
    return slice(start, start + hops * HOP)


def _drawn(choices: Choices, *labels: object) -> float | None:
    if not isinstance(choices, tuple):
        return choices
    return choices[int(seeded(*labels).integers(len(choices)))]


def kept(samples: Array, segment: str, how: Degradation, seed: int) -> slice:
    """The stretch of a segment that a degradation keeps."""
    if (seconds := _drawn(how.seconds, seed, "length", segment, how.pool)) is None:
        return slice(0, len(samples))
    return crop(samples, seconds, seeded(seed, "crop", segment))


def degrade(
    samples: Array, segment: str, how: Degradation, noises: Sequence[NoiseTrack], seed: int
) -> Array:
    """The result depends on these arguments alone. It is in floating point and never clipped."""
    samples = samples[kept(samples, segment, how, seed)]
    if (snr := _drawn(how.snr, seed, "snr", segment, how.pool)) is None:
        return samples
    random = seeded(seed, "noise", segment, how.pool, float(snr))
    noise = noises[int(random.integers(len(noises)))].excerpt(len(samples), random)
    return samples + np.float32(np.sqrt(speech_power(samples) / 10 ** (snr / 10))) * noise
