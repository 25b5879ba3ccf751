"""Train a UBM on an even sample of the training speech."""

from pathlib import Path

import numpy as np

from vtspeaker.arrays import seeded
from vtspeaker.features.analysis import Analysis
from vtspeaker.models.ubm import train_ubm
from vtspeaker.progress import progress
from vtspeaker.settings import UbmSettings
from vtspeaker.storage.records import build, records_named, write_trained
from vtspeaker.systems.method import method_named


def run(
    output: Path, features: list[Path], ids: list[str], base: str, settings: UbmSettings, seed: int
) -> None:
    total = sum(int(record["speech"].sum()) for record in records_named(ids, *features))
    count = min(total, settings.max_frames)
    chosen, seen, sample = np.arange(count) * total // count, 0, np.empty(0)
    for record in records_named(ids, *features):
        frames = method_named(base).speech_frames(build(Analysis, record))
        first, last = np.searchsorted(chosen, [seen, seen + len(frames)])
        sample = sample if seen else np.empty((count, frames.shape[1]), np.float32)
        sample[first:last] = frames[chosen[first:last] - seen]
        seen += len(frames)
    steps = train_ubm(sample, settings, seeded(seed, "ubm"))
    write_trained(output, progress(steps, "iteration", settings.iterations))
