"""Simplified VTS: statistics whitened by the adapted covariances, and the ordinary extractor."""

from vtspeaker.models.subspace import Evidence
from vtspeaker.systems import vts
from vtspeaker.systems.method import Statistics


class System(vts.System):
    def evidence(self, statistics: Statistics) -> Evidence:
        return self.whitened(statistics, self.noisy_model(statistics).density)
