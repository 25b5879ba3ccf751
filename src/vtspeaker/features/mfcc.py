"""Mel cepstra with the true C0 and an orthonormal DCT, as eq. 2 needs them."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
lazy from scipy.fft import rfft

from vtspeaker.arrays import Array
from vtspeaker.parallel import slices
from vtspeaker.settings import FeatureSettings
from vtspeaker.signal.band import HOP, RATE, TELEPHONE_BAND, sounding

WINDOW, FFT_SIZE, PRE_EMPHASIS = 200, 256, 0.97
FLOOR = 1e-8  # of the mean band power, so that the gain of a recording moves C0 alone
HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
EMPHASIS = np.abs(1 - PRE_EMPHASIS * np.exp(-2j * np.pi * HERTZ / RATE)) ** 2
_HAMMING = np.hamming(WINDOW).astype(np.float32)


@cache
def dct_matrix(settings: FeatureSettings) -> Array:
    """Shape (n_cepstra, n_bands); its transpose is its pseudo-inverse."""
    angles = np.outer(np.arange(settings.cepstra), np.arange(settings.filters) + 0.5)
    dct = np.sqrt(2 / settings.filters) * np.cos(np.pi * angles / settings.filters)
    dct[0] /= np.sqrt(2)
    return dct


@cache
def _band_weights(settings: FeatureSettings) -> Array:
    """The filters, then the telephone band without pre-emphasis: (n_bins, n_bands + 1)."""
    places = np.append(HERTZ, [settings.low_hz, settings.high_hz])
    if settings.spacing == "mel":
        places = np.log1p(places / 700)
    centres, width = np.linspace(places[-2], places[-1], settings.filters + 2, retstep=True)
    filters = np.maximum(0, 1 - np.abs(places[:-2, None] - centres[1:-1]) / width)
    inside = HERTZ.clip(*TELEPHONE_BAND) == HERTZ
    return np.column_stack([filters, inside / EMPHASIS]).astype(np.float32)


def band_powers(samples: Array, filters: Array) -> Array:
    """Every frame's pre-emphasised power spectrum, times `filters` (n_bins, n_bands)."""
    samples = np.asarray(samples, np.float32)
    emphasised, leak = np.zeros(len(samples), np.float32), samples[:-1] - samples.mean()
    np.subtract(samples[1:], samples[:-1], out=emphasised[1:])
    emphasised[1:] += np.multiply(leak, np.float32(1 - PRE_EMPHASIS), out=leak)
    frames = sliding_window_view(emphasised, WINDOW)[::HOP]
    weights = np.repeat(filters, 2, axis=0)  # for real and imaginary parts
    bands = np.empty((len(frames), weights.shape[1]), np.float32)
    padded = np.zeros((512, FFT_SIZE), np.float32)
    for part in slices(len(frames), len(padded)):
        windowed = padded[: part.stop - part.start]
        np.einsum("ts,s->ts", frames[part], _HAMMING, out=windowed[:, :WINDOW])
        spectrum = rfft(windowed).view(np.float32)
        np.matmul(np.square(spectrum, out=spectrum), weights, out=bands[part])
    return bands


def mfcc(samples: Array, settings: FeatureSettings, *, timed: bool = False) -> tuple[Array, Array]:
    """Cepstra (n_frames, n_cepstra) and telephone-band power (n_frames,).

    Frames that begin in digital silence are neither speech nor noise, and are left out unless the
    rest must keep their times.
    """
    samples = np.asarray(samples, np.float32)
    bands = band_powers(samples, _band_weights(settings))
    keep = sounding(samples)[: len(bands)]
    if not timed and 2 <= np.count_nonzero(keep) < len(keep):
        bands = bands[keep]
    bands += np.float32(max(FLOOR * float(bands[:, :-1].mean()), 1e-30))
    return np.log(bands[:, :-1]) @ dct_matrix(settings).T.astype(np.float32), bands[:, -1]
