"""Speech detection and an SNR estimate, from the frame powers of the audio as it is."""

import numpy as np

from vtspeaker.arrays import Array

_SMOOTHING = 11  # frames
_DEEPEST_DB = 45.0  # the floor is taken to lie no further below the loud frames than this
_LEAST_FRAMES = 10  # of each kind, so that speech with no pauses still has a noise estimate
SNR_RANGE = (-10.0, 60.0)


def detect_speech(power: Array, threshold: float) -> Array:
    """Frames above a level `threshold` of the way from the noise floor to the loud frames."""
    padded = np.pad(power, _SMOOTHING // 2, mode="edge")
    smooth = np.convolve(padded, np.full(_SMOOTHING, 1 / _SMOOTHING), "valid")
    level = 10 * np.log10(smooth)
    loud = 10 * np.log10(smooth[smooth >= min(smooth.mean(), smooth.max())].mean())
    floor = max(float(np.percentile(level, 5)), loud - _DEEPEST_DB)
    quiet = np.count_nonzero(level <= floor + threshold * (loud - floor))
    least = min(_LEAST_FRAMES, len(level) // 2)
    speech = np.ones(len(level), bool)
    speech[np.argsort(level, kind="stable")[: np.clip(quiet, least, len(level) - least)]] = False
    return speech


def estimate_snr(power: Array, speech: Array) -> float:
    noise = power[~speech].mean(dtype=np.float64)
    ratio = max(power[speech].mean(dtype=np.float64) / noise - 1, 1e-9)
    return float(np.clip(10 * np.log10(ratio), *SNR_RANGE))
