"""The one sample rate of the project, its frames and its telephone band."""

import numpy as np

from vtspeaker.arrays import Array

RATE = 8000
HOP = 80
TELEPHONE_BAND = (300.0, 3400.0)
LEAST_SECONDS = 0.5
_LEAST_SWING = 1e-6  # below the last bit of 16-bit audio, and above a resampler's ripple


def sounding(samples: Array) -> Array:
    """For each whole hop, whether it holds anything but digital silence."""
    hops = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    found = np.abs(hops[:, 1] - hops[:, 0]) > HOP * _LEAST_SWING  # one step settles most
    found[~found] = np.abs(np.diff(hops[~found])).sum(axis=1) > HOP * _LEAST_SWING
    return found
