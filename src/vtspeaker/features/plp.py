"""Perceptual linear prediction (Hermansky, 1990), at several warps of the frequency axis."""

from functools import cache

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.features.mfcc import EMPHASIS, FLOOR, HERTZ, band_powers

WARPS = (0.88, 0.92, 0.96, 1.0, 1.04, 1.08, 1.12)
CEPSTRA = 13
_BANDS, _LOW_HZ, _HIGH_HZ = 19, 100, 3800
_KNEE_HZ = 3200  # above it the warp bends back, so that the band keeps its end


def _bark(hertz: Array) -> Array:
    return 6 * np.arcsinh(hertz / 600)


def _filters(warp: float) -> Array:
    """Critical bands, weighted for equal loudness in place of pre-emphasis: (n_bins, n_bands)."""
    hertz = np.interp(HERTZ, [0, _KNEE_HZ, HERTZ[-1]], [0, warp * _KNEE_HZ, HERTZ[-1]])
    low, high = _bark(np.array([_LOW_HZ, _HIGH_HZ]))
    centres, width = np.linspace(low, high, _BANDS + 2, retstep=True)
    bands = np.maximum(0, 1 - np.abs(_bark(hertz)[:, None] - centres[1:-1]) / width)
    square = hertz**2
    loudness = (square / (square + 1.6e5)) ** 2 * (square + 1.44e6) / (square + 9.61e6)
    return bands * (loudness / EMPHASIS)[:, None]


@cache
def _weights() -> tuple[Array, Array]:
    """The filters of all warps, and the inverse DFT of bands whose ends are repeated."""
    cosines = np.cos(np.pi * np.outer(np.arange(CEPSTRA), np.arange(_BANDS + 2)) / (_BANDS + 1))
    inverse = cosines[:, 1:-1].copy()
    inverse[:, [0, -1]] += cosines[:, [0, -1]] / 2
    return np.hstack([_filters(warp) for warp in WARPS]).astype(np.float32), inverse


def all_pole_cepstra(correlations: Array) -> Array:
    """Levinson's recursion, then that for the cepstrum. Lags and cepstra run along axis 0."""
    predictor, error = np.zeros_like(correlations), correlations[0].copy()
    predictor[0] = 1
    for order in range(1, len(correlations)):
        reflection = -np.einsum("kt,kt->t", predictor[:order], correlations[order:0:-1]) / error
        predictor[1 : order + 1] += reflection * predictor[order - 1 :: -1]
        error *= 1 - reflection**2
    cepstra = -predictor
    for n in range(2, len(cepstra)):
        shares = np.arange(1, n) / n
        cepstra[n] -= shares @ (cepstra[1:n] * predictor[n - 1 : 0 : -1])
    cepstra[0] = np.log(error)
    return cepstra


def plp(samples: Array) -> Array:
    """Shape (len(WARPS), n_frames, CEPSTRA)."""
    filters, inverse = _weights()
    bands = band_powers(samples, filters)
    bands += np.float32(max(FLOOR * float(bands.mean()), 1e-30))
    loudness = np.cbrt(bands).reshape(len(bands), len(WARPS), _BANDS).transpose(1, 2, 0)
    return np.array([all_pole_cepstra(inverse @ own).T for own in loudness], np.float32)
