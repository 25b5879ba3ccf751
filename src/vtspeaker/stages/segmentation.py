"""Find the speech in a shard of degraded audio."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vtspeaker.features.segmentation import segment
from vtspeaker.settings import SegmentationSettings
from vtspeaker.stages.rendering import Rendering
from vtspeaker.storage.records import write_records

Spans = list[tuple[int, int]]  # frames of the whole segment


def run(
    output: Path,
    rendering: Rendering,
    settings: SegmentationSettings,
    interviews: dict[str, tuple[Spans | None, Spans]],
) -> None:
    """An interview has the words of its own channel, if they are known, and of the other."""

    def records() -> Iterator[dict[str, Any]]:
        for name, samples, start in rendering.placed():
            words = [
                None if spans is None else np.array(spans, int).reshape(-1, 2) - start
                for spans in interviews.get(name, ())
            ]
            speech, quality = segment(samples, settings, *words)
            yield {"id": name, "speech": speech, "quality": quality, "start": start}

    write_records(output, records())
