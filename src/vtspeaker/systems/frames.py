"""What a JFA system must supply. Each is the class `System` of a module in this package."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module

from vtspeaker.arrays import Array
from vtspeaker.settings import FrameSettings
from vtspeaker.words.timed import Timed


@dataclass(frozen=True)
class Recording:
    samples: Array
    speech: Array
    phones: Timed  # empty unless the system asks for them


class Frames(ABC):
    """Its score is a weighted sum over streams of frames, each with models of its own."""

    weights: tuple[float, ...] = (1.0,)

    def __init__(self, settings: FrameSettings, acoustic: Mapping[str, Array]) -> None:
        self.settings, self.acoustic = settings, acoustic

    @abstractmethod
    def streams(self, recording: Recording) -> list[Array]: ...


def frames_named(name: str) -> type[Frames]:
    """Imported by name, so that an edit to one system reruns no other."""
    return import_module(f"vtspeaker.systems.{name}").System
