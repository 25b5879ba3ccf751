"""The paper's baseline: mean and variance normalisation, and the ordinary extractor."""

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.features.analysis import Analysis, standardised
from vtspeaker.models.moments import accumulate
from vtspeaker.models.subspace import Evidence
from vtspeaker.systems.method import Method, Statistics


class System(Method):
    @staticmethod
    def speech_frames(analysis: Analysis) -> Array:
        return standardised(analysis.frames()[analysis.speech])

    def collect(self, analysis: Analysis) -> Statistics:
        moments = accumulate(self.ubm.density, self.speech_frames(analysis))
        return {
            "counts": moments.counts.astype(np.float32),
            "centred": moments.centred(self.ubm.means).astype(np.float32),
        }

    def evidence(self, statistics: Statistics) -> Evidence:
        return self.whitened(statistics, self.ubm.density)
