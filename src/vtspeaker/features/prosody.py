"""Pitch and energy over regions of speech, as in §3.4 of Scheffer et al."""

from functools import cache
from itertools import pairwise

import librosa
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.legendre import legvander
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.signal import butter, find_peaks, sosfilt

from vtspeaker.arrays import Array
from vtspeaker.features.mfcc import WINDOW
from vtspeaker.signal.band import HOP, RATE
from vtspeaker.signal.spans import merged, spans_of

ORDER = 5
_BAND = butter(4, (250, 3500), "bandpass", fs=RATE, output="sos")
_PITCH_HZ, _PITCH_WINDOW = (60, 400), 480
_LEAST_PERIODICITY = 0.5
_LEAST_PAUSE = 15  # frames; a shorter gap is a consonant
_UNIFORM_LENGTH, _UNIFORM_SHIFT = 30, 15


def contours(samples: Array, speech: Array) -> tuple[Array, Array]:
    """Log pitch and log energy (n_frames, 2), and the voiced frames. Pitch bridges the others."""
    margin = (_PITCH_WINDOW - WINDOW) // 2
    band = np.pad(sosfilt(_BAND, np.add(samples, 1e-20, dtype=float)), margin)
    band = (band / max(band.std(), 1e-12)).astype(np.float32)
    low, high = _PITCH_HZ
    pitch = librosa.yin(
        band,
        fmin=low,
        fmax=high,
        sr=RATE,
        frame_length=_PITCH_WINDOW,
        hop_length=HOP,
        trough_threshold=0.25,
        center=False,
    )
    windows, starts = sliding_window_view(band, WINDOW), HOP * np.arange(len(speech)) + margin
    periods = np.rint(RATE / pitch).astype(int)
    early, late = windows[starts - periods // 2], windows[starts + periods - periods // 2]
    powers = np.vecdot(early, early) + np.vecdot(late, late) + 1e-6
    voiced = speech & median_filter(2 * np.vecdot(early, late) > _LEAST_PERIODICITY * powers, 3)
    energy = np.log(np.vecdot(windows[starts], windows[starts]) / WINDOW + 1e-6)
    log_pitch = np.zeros(len(speech))
    if voiced.any():
        known = median_filter(np.log(pitch[voiced] / np.sqrt(low * high)), 5, mode="nearest")
        log_pitch = np.interp(np.arange(len(speech)), np.flatnonzero(voiced), known)
    return np.column_stack([log_pitch, energy]), voiced


def valley_regions(energy: Array, voiced: Array) -> Array:
    valleys = find_peaks(-uniform_filter1d(energy, 5), distance=ORDER + 1, prominence=0.2)[0]
    regions = [
        region
        for start, end in merged(spans_of(voiced), 2).tolist()
        for region in pairwise([start, *valleys[slice(*valleys.searchsorted([start, end]))], end])
    ]
    return np.array(regions, int).reshape(-1, 2)


def uniform_regions(speech: Array) -> Array:
    spans = spans_of(speech).tolist()
    starts = [k for a, b in spans for k in range(a, b - _UNIFORM_LENGTH + 1, _UNIFORM_SHIFT)]
    return np.array(starts, int)[:, None] + [0, _UNIFORM_LENGTH]


@cache
def _fit(length: int) -> Array:
    return np.linalg.pinv(legvander(np.linspace(-1, 1, length), ORDER))


def describe(signals: Array, regions: Array) -> Array:
    """Each region's Legendre coefficients, of pitch and then of energy, and its log duration."""
    lengths = regions[:, 1] - regions[:, 0]
    fits = np.empty((len(regions), 2, ORDER + 1))
    for length in np.unique(lengths).tolist():
        own = signals[regions[lengths == length, :1] + np.arange(length)]
        fits[lengths == length] = (_fit(length) @ own).mT
    return np.column_stack([fits.reshape(-1, 2 * (ORDER + 1)), np.log(lengths)])


def sequences(signals: Array, regions: Array) -> list[Array]:
    """Unigrams, then the ff, pf and fp bigrams. Regions too short for a fit are left out."""
    regions = regions.clip(0, len(signals))
    gaps = np.concatenate([[0], regions[1:, 0] - regions[:-1, 1], [0]])
    kept = np.flatnonzero(regions[:, 1] - regions[:, 0] > ORDER)
    features, before, after = describe(signals, regions[kept]), gaps[kept], gaps[kept + 1]
    joined = (np.diff(kept) == 1) & (after[:-1] < _LEAST_PAUSE)
    opens, closes = before >= _LEAST_PAUSE, after >= _LEAST_PAUSE
    return [
        features,
        np.hstack([features[:-1], features[1:]])[joined],
        np.column_stack([np.log(before[opens]), features[opens]]),
        np.column_stack([features[closes], np.log(after[closes])]),
    ]
