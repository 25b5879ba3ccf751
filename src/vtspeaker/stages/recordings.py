"""Decode one pool's noise recordings, or one half of each."""

from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.signal.audio import read_audio
from vtspeaker.signal.mixing import NoiseTrack
from vtspeaker.storage.records import write_records


def run(output: Path, paths: list[Path], half: int | None) -> None:
    def track(path: Path) -> Array:
        samples = NoiseTrack(read_audio(path, mix_down=True)).samples
        return samples if half is None else np.array_split(samples, 2)[half]

    write_records(output, ({"samples": track(path)} for path in paths))
