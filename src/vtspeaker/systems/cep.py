"""The standard cepstral system of Scheffer et al. (§3.1.1). `foc` has the same frames."""

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.features.analysis import delta, standardised
from vtspeaker.features.mfcc import mfcc
from vtspeaker.systems.frames import Frames, Recording


class System(Frames):
    def chosen(self, recording: Recording) -> Array:
        return recording.speech

    def streams(self, recording: Recording) -> list[Array]:
        assert self.settings.features
        cepstra, _ = mfcc(recording.samples, self.settings.features, timed=True)
        frames = np.hstack([cepstra, slope := delta(cepstra), delta(slope)])
        return [standardised(frames, recording.speech)[self.chosen(recording)]]
