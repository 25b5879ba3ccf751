"""Make one random copy of a shard of training audio."""

from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array, seeded
from vtspeaker.progress import progress
from vtspeaker.settings import Copy
from vtspeaker.signal.augmentation import augment
from vtspeaker.signal.mixing import NoiseTrack
from vtspeaker.storage.records import Record, read_records, write_records


def run(
    output: Path, audio: Path, names: dict[str, str], copy: Copy, noise: Path | None, seed: int
) -> None:
    """`names` gives each segment's id in the copy."""
    noises = [NoiseTrack(record["samples"]) for record in read_records(noise)] if noise else []

    def copied(record: Record) -> dict[str, str | Array]:
        name = names[record["id"].item()]
        samples = augment(record["samples"], copy, noises, seeded(seed, "copy", name, copy.number))
        # Copies are most of the work folder, and 16 bits halve them.
        return {
            "id": name,
            "samples": np.rint(samples * (32767 / np.abs(samples).max())).astype(np.int16),
        }

    write_records(output, map(copied, progress(read_records(audio), "segment", len(names))))
