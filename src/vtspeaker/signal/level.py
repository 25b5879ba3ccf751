"""Levels in the telephone band, as PRISM measures them."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.signal import butter, lfilter, sosfilt

from vtspeaker.arrays import Array
from vtspeaker.signal.band import RATE, TELEPHONE_BAND

_TELEPHONE = butter(4, TELEPHONE_BAND, "bandpass", fs=RATE, output="sos")
_STEP = 8  # samples for each point of the envelope, whose time constant is 30 times longer
_TIME_CONSTANT, _HANGOVER, _MARGIN_DB = 0.03, 0.2, 15.9  # ITU-T P.56, method B


def telephone_band(samples: Array) -> Array:
    # The offset, which the filter removes, keeps its state from going denormal in silence.
    return sosfilt(_TELEPHONE, np.add(samples, 1e-20, dtype=np.float64))


def active_power(samples: Array) -> float:
    """Mean square over the time when speech is active (ITU-T P.56, method B)."""
    energy = float(samples @ samples)
    rectified = np.abs(samples[: len(samples) // _STEP * _STEP]).reshape(-1, _STEP)
    rectified = rectified @ np.full(_STEP, 1 / _STEP)
    decay = np.exp(-_STEP / (RATE * _TIME_CONSTANT))
    envelope = lfilter([(1 - decay) ** 2], [1, -2 * decay, decay**2], rectified)
    reach = round(_HANGOVER * RATE / _STEP / 2)
    held = maximum_filter1d(envelope, 2 * reach + 1, origin=reach, mode="constant")
    # Every value of the envelope serves as a threshold, where the standard interpolates among 16.
    thresholds = np.sort(held)
    powers = energy / (_STEP * np.arange(len(held), 0, -1))
    reached = powers <= thresholds**2 * 10 ** (_MARGIN_DB / 10)
    return float(powers[reached.argmax()])


def speech_power(samples: Array) -> float:
    return active_power(telephone_band(samples))
