"""Synthetic talkers: a pulse train or hiss through moving formants, with pauses and a channel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft

from vtspeaker.arrays import Array, seeded
from vtspeaker.signal.band import HOP, RATE

_VOWELS = np.array(  # formants in Hz
    [
        [280, 2250, 2900, 3500],
        [400, 1950, 2550, 3450],
        [540, 1800, 2480, 3400],
        [680, 1650, 2400, 3350],
        [720, 1100, 2450, 3400],
        [560, 850, 2400, 3300],
        [440, 1050, 2250, 3250],
        [310, 880, 2250, 3200],
        [490, 1350, 1700, 3200],
        [260, 1300, 2300, 3100],
    ]
)
_BANDWIDTHS = np.array([90.0, 110.0, 160.0, 220.0])
_HERTZ = np.fft.rfftfreq(2 * HOP, 1 / RATE)


def _smooth(values: Array, width: int) -> Array:
    padded = np.pad(values, [(width // 2, width // 2)] + [(0, 0)] * (values.ndim - 1), "edge")
    return sliding_window_view(padded, width, axis=0).mean(axis=-1)


def _ripple(random: np.random.Generator, decibels: float) -> Array:
    """A smooth random frequency response."""
    orders = np.arange(1, 7)
    curve = np.cos(np.pi * np.outer(_HERTZ / _HERTZ[-1], orders)) @ (random.normal(size=6) / orders)
    return 10 ** (decibels * curve / 20)


def _script(frames: int, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """For each frame: the vowel, its loudness (zero in a pause), and whether it is voiced."""
    lengths = random.integers(6, 18, frames // 6 + 1)
    loudness = np.exp(0.35 * random.normal(size=len(lengths)))
    loudness[np.cumsum(random.integers(5, 12, len(lengths)))[:, None].clip(0, len(lengths) - 1)] = 0
    lengths[loudness == 0] *= 3
    voiced = random.random(len(lengths)) > 0.15
    vowels = random.integers(len(_VOWELS), size=len(lengths))
    phone = np.repeat(np.arange(len(lengths)), lengths)[:frames]
    return vowels[phone], loudness[phone], voiced[phone]


def synthesise(speaker: str, sex: str, session: str, seconds: float, seed: int) -> Array:
    voice, take = seeded(seed, "voice", speaker), seeded(seed, "take", speaker, session)

    def trait(between: float, within: float, shape: tuple[int, ...] = ()) -> Array:
        return np.exp(between * voice.normal(size=shape) + within * take.normal(size=shape))

    pitch = (205 if sex == "f" else 115) * trait(0.13, 0.05)
    formants = _VOWELS * (1.1 if sex == "f" else 0.97) * trait(0.035, 0.008)
    formants *= trait(0.025, 0.008, (4,)) * trait(0.03, 0.015, _VOWELS.shape)
    bandwidths = _BANDWIDTHS * trait(0.2, 0.08, (4,))
    colour = _ripple(voice, 2) * _ripple(take, 3) / (1 + _HERTZ / 900) ** trait(0.15, 0.05)

    frames = round(seconds * RATE / HOP)
    vowels, loudness, voiced = _script(frames, take)
    centres = _smooth(formants[vowels], 5).astype(np.float32)[..., None]
    offsets = (_HERTZ.astype(np.float32) - centres) / (bandwidths[:, None] / 2).astype(np.float32)
    envelope = (np.array([1, 0.7, 0.45, 0.3], "f") @ (1 / (1 + offsets**2)) + 0.01) * colour
    envelope[~voiced] *= 0.2 * (0.1 + _HERTZ / 1500)
    envelope *= _smooth(loudness, 3)[:, None]

    melody = pitch * np.exp(0.4 * _smooth(take.normal(size=frames + 1), 31))
    cycles = np.floor(np.cumsum(np.repeat(melody, HOP)) / RATE)
    pulses = np.diff(cycles, prepend=0) * np.sqrt(RATE / pitch)
    hiss = take.normal(size=len(pulses))
    source = np.where(np.repeat(np.append(voiced, True), HOP), pulses + 0.2 * hiss, hiss)
    windows = sliding_window_view(source, 2 * HOP)[::HOP] * np.hanning(2 * HOP + 1)[:-1]
    shaped = irfft(rfft(windows) * envelope)
    speech = (shaped[:, :HOP] + np.roll(shaped[:, HOP:], 1, axis=0)).ravel()
    speech = 0.05 * speech / speech.std() + 3e-4 * take.normal(size=len(speech))
    return speech.astype(np.float32)
