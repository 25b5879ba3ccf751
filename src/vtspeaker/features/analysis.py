"""What every system knows of a recording: its cepstra and where the speech is."""

from dataclasses import dataclass

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.features.mfcc import mfcc
from vtspeaker.settings import FeatureSettings
from vtspeaker.signal.band import HOP, RATE
from vtspeaker.signal.speech import detect_speech, estimate_snr


def delta(frames: Array) -> Array:
    """The regression slope over five frames."""
    padded = np.pad(frames, ((2, 2), (0, 0)), mode="edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


def standardised(frames: Array, chosen: Array | slice = slice(None)) -> Array:
    """With mean 0 and variance 1 over the chosen frames, if there are any."""
    if not len(own := frames[chosen]):
        return frames
    return (frames - own.mean(axis=0)) / np.maximum(own.std(axis=0), 1e-3)


@dataclass(frozen=True)
class Analysis:
    cepstra: Array  # (n_frames, n_cepstra)
    speech: Array  # (n_frames,), bool
    quality: Array  # seconds of speech, and estimated SNR in dB

    def frames(self) -> Array:
        """Cepstra less their mean over speech, with both derivatives."""
        static = self.cepstra - self.cepstra[self.speech].mean(axis=0, dtype=np.float64).astype("f")
        slope = delta(static)
        return np.hstack([static, slope, delta(slope)])


def analyse(samples: Array, settings: FeatureSettings) -> Analysis:
    cepstra, power = mfcc(samples, settings)
    speech = detect_speech(power, float(settings.speech_threshold))
    quality = np.array([np.count_nonzero(speech) * HOP / RATE, estimate_snr(power, speech)])
    return Analysis(cepstra, speech, quality)
