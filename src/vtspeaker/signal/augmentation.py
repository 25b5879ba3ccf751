"""Random copies of training speech: another speed, room, channel, length and noise."""

from collections.abc import Sequence

import numpy as np
import soxr
from scipy.fft import irfft
from scipy.signal import oaconvolve

from vtspeaker.arrays import Array
from vtspeaker.settings import Copy
from vtspeaker.signal.band import RATE
from vtspeaker.signal.level import speech_power
from vtspeaker.signal.mixing import NoiseTrack, crop

_CLEAN_SHARE = 0.2
_SNR_RANGE = (2.0, 22.0)
_MADE_UP_SHARE = 0.35  # of the noisy copies, when there is recorded noise or babble too
_SECONDS = (5.0, 30.0)
_FILTER_TAPS = 128


def _filter(random: np.random.Generator, spread_db: float, tilt_db: float = 0) -> Array:
    """A smooth random frequency response."""
    gains = random.normal(0, spread_db, 8) + np.linspace(0, tilt_db, 8)
    response = np.interp(np.linspace(0, 7, _FILTER_TAPS // 2 + 1), np.arange(8), gains)
    return np.roll(irfft(10 ** (response / 20)), _FILTER_TAPS // 2).astype(np.float32)


def _room(random: np.random.Generator) -> Array:
    """The direct sound, and a tail that dies by 60 dB in 0.1 to 0.6 s."""
    length = int(RATE * random.uniform(0.1, 0.6))
    response = random.standard_normal(length) * np.logspace(0, -3, length)
    response *= 10 ** (-random.uniform(0, 15) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)


def _made_up_noise(length: int, random: np.random.Generator) -> NoiseTrack:
    """Coloured noise whose level drifts."""
    white = random.standard_normal(length, np.float32)
    levels = random.normal(0, random.uniform(0, 4), 2 + 2 * length // RATE)
    drift = np.interp(
        np.linspace(0, len(levels) - 1, length), np.arange(len(levels)), 10 ** (levels / 20)
    )
    colour = _filter(random, 5, random.uniform(-30, 0))
    return NoiseTrack(oaconvolve(white, colour, "same") * drift.astype(np.float32))


def augment(
    samples: Array, copy: Copy, noises: Sequence[NoiseTrack], random: np.random.Generator
) -> Array:
    # Every choice is drawn first, so that settings change nothing but their own part.
    seconds, snr = random.uniform(*_SECONDS), random.uniform(*_SNR_RANGE)
    room, clean, made_up, which = random.random(4)
    echoes, stretch, noise = random.spawn(3)
    samples = samples[crop(samples, seconds, stretch)]
    if copy.speed != 1:
        samples = soxr.resample(samples, RATE * copy.speed, RATE)
    if room < copy.rooms:
        samples = oaconvolve(samples, np.convolve(_room(echoes), _filter(echoes, 3)))[
            : len(samples)
        ]
    if clean < _CLEAN_SHARE:
        return samples
    if noises and made_up > _MADE_UP_SHARE:
        track = noises[int(which * len(noises))]
    else:
        track = _made_up_noise(len(samples), noise)
    gain = np.float32(np.sqrt(speech_power(samples) / 10 ** (snr / 10)))
    return samples + gain * track.excerpt(len(samples), noise)
