"""A shard's MLLR transforms against each acoustic model, as one vector (§3.2)."""

from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.stages.heard import Heard
from vtspeaker.storage.records import build, read_record, write_records
from vtspeaker.systems.frames import Recording
from vtspeaker.words.acoustic import AcousticModel, Aligned


def run(output: Path, heard: Heard, acoustic: list[Path], prior: float) -> None:
    models = [build(AcousticModel, read_record(path)) for path in acoustic]

    def vector(recording: Recording) -> Array:
        aligned = Aligned.of(recording.samples, recording.speech, recording.phones)
        return np.ravel([model.mean_transforms(aligned, prior) for model in models])

    write_records(output, (labels | {"vector": vector(own)} for labels, own in heard.recordings()))
