"""What an i-vector system must supply. Each is the class `System` of a module in this package."""

from abc import ABC, abstractmethod
from importlib import import_module

from vtspeaker.arrays import Array
from vtspeaker.features.analysis import Analysis
from vtspeaker.models.gmm import Density, Gmm
from vtspeaker.models.stack import Stack
from vtspeaker.models.subspace import Evidence
from vtspeaker.settings import FeatureSettings, VtsSettings

Statistics = dict[str, Array]  # of one segment, as they are stored


class Method(ABC):
    def __init__(self, ubm: Gmm, features: FeatureSettings, vts: VtsSettings | None) -> None:
        self.ubm, self.features, self.vts = ubm, features, vts

    @staticmethod
    @abstractmethod
    def speech_frames(analysis: Analysis) -> Array:
        """The frames that the UBM models."""

    @abstractmethod
    def collect(self, analysis: Analysis) -> Statistics: ...

    @abstractmethod
    def evidence(self, statistics: Statistics) -> Evidence: ...


def whitened(statistics: Statistics, density: Density) -> Evidence:
    centred = Stack.of_vectors(statistics["centred"], density.whitener.shape[0])
    return Evidence(statistics["counts"], (density.whitener @ centred).vectors())


def method_named(base: str) -> type[Method]:
    """Imported by name, so that an edit to one system reruns no other."""
    return import_module(f"vtspeaker.systems.{base}").System
