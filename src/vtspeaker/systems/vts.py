"""The paper's system: statistics from a UBM adapted to each segment's noise, and eqs. 16 to 18."""

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.features.analysis import Analysis
from vtspeaker.features.mfcc import dct_matrix
from vtspeaker.models.gmm import Gmm
from vtspeaker.models.noise_estimation import fit_noise
from vtspeaker.models.stack import Stack
from vtspeaker.models.subspace import Evidence
from vtspeaker.models.vts import CleanModel, Distortion, NoisyModel
from vtspeaker.settings import FrontEnd
from vtspeaker.systems.method import Method, Statistics


class System(Method):
    def __init__(self, ubm: Gmm, front_end: FrontEnd) -> None:
        super().__init__(ubm, front_end)
        assert front_end.vts is not None
        self.settings = front_end.vts
        self.clean = CleanModel(ubm, dct_matrix(front_end.features), self.settings.phase_factor)

    @staticmethod
    def speech_frames(analysis: Analysis) -> Array:
        return analysis.frames()[analysis.speech]

    def collect(self, analysis: Analysis) -> Statistics:
        frames, speech = analysis.frames(), analysis.speech
        *_, (model, moments) = fit_noise(self.clean, frames[speech], frames[~speech], self.settings)
        return {
            "counts": moments.counts.astype(np.float32),
            "centred": moments.centred(model.means.vectors()).astype(np.float32),
            "additive_mean": model.distortion.additive_mean,
            "channel_mean": model.distortion.channel_mean,
            "noise_covariances": model.distortion.covariances,
        }

    def noisy_model(self, statistics: Statistics) -> NoisyModel:
        """Rebuilt on demand: it is twenty times the size of the statistics."""
        names = ("additive_mean", "channel_mean", "noise_covariances")
        return self.clean.adapt(Distortion(*(statistics[name] for name in names)))

    def evidence(self, statistics: Statistics) -> Evidence:
        model = self.noisy_model(statistics)
        white = self.whitened(statistics, model.density)
        whitener, jacobian = model.density.whitener, model.speech_jacobian
        residual = Stack.of_vectors(white.first, whitener.shape[0])
        # Eq. 16. Eq. 17 needs only the product of its two lines, where the inverse of G cancels.
        precisions = (whitener @ jacobian.scaled(np.sqrt(white.counts))).gram()
        return Evidence(white.counts, (jacobian @ (whitener.T @ residual)).vectors(), precisions)
