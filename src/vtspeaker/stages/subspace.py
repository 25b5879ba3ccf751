"""Train the total variability matrix."""

import tempfile
from pathlib import Path

from vtspeaker.arrays import seeded
from vtspeaker.models.subspace_training import train_subspace
from vtspeaker.parallel import stream
from vtspeaker.progress import progress
from vtspeaker.settings import FrontEnd, IvectorSettings
from vtspeaker.storage.records import read_record, read_records, write_trained
from vtspeaker.systems.method import build_method


def run(
    output: Path,
    statistics: list[Path],
    ubm: Path,
    front_end: FrontEnd,
    settings: IvectorSettings,
    seed: int,
) -> None:
    method = build_method(front_end, read_record(ubm))
    with tempfile.TemporaryFile(dir=output.parent) as scratch:
        steps = train_subspace(
            lambda: stream(method.evidence, read_records(*statistics)),
            settings,
            seeded(seed, "subspace"),
            scratch,
        )
        write_trained(output, progress(steps, "iteration", settings.iterations))
