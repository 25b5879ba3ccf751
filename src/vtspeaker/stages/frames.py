"""Make a shard's streams of frames for a JFA system."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vtspeaker.settings import FrameSettings
from vtspeaker.stages.heard import Heard
from vtspeaker.storage.records import read_record, write_records
from vtspeaker.systems.frames import frames_named


def run(
    output: Path,
    heard: Heard,
    settings: FrameSettings,
    acoustic: dict[str, Path],
    branches: dict[str, str],
) -> None:
    """`branches` says which of the acoustic models, if there are any, each segment takes."""
    kind = frames_named(settings.name)
    systems = {name: kind(settings, read_record(path)) for name, path in acoustic.items()}

    def records() -> Iterator[dict[str, Any]]:
        for labels, recording in heard.recordings():
            system = systems[branches[labels["id"]]] if systems else kind(settings, {})
            streams = enumerate(system.streams(recording))
            yield labels | {f"frames{k}": own.astype(np.float32) for k, own in streams}

    write_records(output, records())
