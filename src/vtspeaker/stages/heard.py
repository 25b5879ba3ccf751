"""A shard's degraded audio, with its speech marks and its phones."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vtspeaker.stages.rendering import Rendering
from vtspeaker.storage.records import build, by_id
from vtspeaker.systems.frames import Recording
from vtspeaker.words.timed import Timed


@dataclass(frozen=True)
class Heard:
    rendering: Rendering
    segmentation: Path
    phones: list[Path]

    def recordings(self) -> Iterator[tuple[dict[str, Any], Recording]]:
        """Each after its id and its quality, which go with it from stage to stage."""
        found, phones = by_id(self.segmentation), by_id(*self.phones)
        for name, samples in self.rendering.segments():
            own = build(Timed, phones[name]) if self.phones else Timed.of([])
            labels = {"id": name, "quality": found[name]["quality"]}
            yield labels, Recording(samples, found[name]["speech"], own)
