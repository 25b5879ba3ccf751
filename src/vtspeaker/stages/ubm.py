"""Train a UBM on an even sample of the training speech."""

from pathlib import Path

from vtspeaker.arrays import seeded
from vtspeaker.features.analysis import Analysis
from vtspeaker.models.ubm import even_sample, train_ubm
from vtspeaker.progress import progress
from vtspeaker.settings import UbmSettings
from vtspeaker.storage.records import build, records_named, write_trained
from vtspeaker.systems.method import method_named


def run(
    output: Path, features: list[Path], ids: list[str], base: str, settings: UbmSettings, seed: int
) -> None:
    total = sum(int(record["speech"].sum()) for record in records_named(ids, *features))
    analyses = (build(Analysis, record) for record in records_named(ids, *features))
    frames = map(method_named(base).speech_frames, analyses)
    sample = even_sample(frames, total, settings.max_frames)
    steps = train_ubm(sample, settings, seeded(seed, "ubm"))
    write_trained(output, progress(steps, "iteration", settings.iterations))
