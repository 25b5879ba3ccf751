"""What an i-vector system must supply. Each is the class `System` of a module in this package."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib import import_module

from vtspeaker.arrays import Array
from vtspeaker.features.analysis import Analysis
from vtspeaker.models.gmm import Density, Gmm
from vtspeaker.models.stack import Stack
from vtspeaker.models.subspace import Evidence
from vtspeaker.settings import FrontEnd

Statistics = dict[str, Array]  # of one segment, as they are stored


class Method(ABC):
    def __init__(self, ubm: Gmm, front_end: FrontEnd) -> None:
        self.ubm, self.front_end = ubm, front_end

    @staticmethod
    @abstractmethod
    def speech_frames(analysis: Analysis) -> Array:
        """The frames that the UBM models."""

    @abstractmethod
    def collect(self, analysis: Analysis) -> Statistics: ...

    @abstractmethod
    def evidence(self, statistics: Statistics) -> Evidence: ...

    def whitened(self, statistics: Statistics, density: Density) -> Evidence:
        scale = self.front_end.posterior_scale
        centred = Stack.of_vectors(scale * statistics["centred"], density.whitener.shape[0])
        return Evidence(scale * statistics["counts"], (density.whitener @ centred).vectors())


def method_named(base: str) -> type[Method]:
    """Imported by name, so that an edit to one system reruns no other."""
    return import_module(f"vtspeaker.systems.{base}").System


def build_method(front_end: FrontEnd, arrays: Mapping[str, Array]) -> Method:
    ubm = Gmm(arrays["weights"], arrays["means"], arrays["covariances"])
    return method_named(front_end.base)(ubm, front_end)
