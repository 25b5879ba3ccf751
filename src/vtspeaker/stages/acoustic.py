"""Train the acoustic model of `plp` and `mllr`."""

from pathlib import Path

from vtspeaker.arrays import seeded
from vtspeaker.errors import InputError
from vtspeaker.stages.heard import Heard
from vtspeaker.storage.records import fields_of, write_records
from vtspeaker.words.acoustic import Aligned
from vtspeaker.words.acoustic_training import train_acoustic_model

_LEAST_FRAMES = 1000


def run(output: Path, heard: list[Heard], components: int, seed: int) -> None:
    recordings = [
        Aligned.of(own.samples, own.speech, own.phones)
        for shard in heard
        for _, own in shard.recordings()
    ]
    if sum(int((own.states >= 0).sum()) for own in recordings) < _LEAST_FRAMES:
        raise InputError(
            "under 10 s of the training speech could be aligned with phones; plp and mllr need "
            "English speech, or recognition.phones"
        )
    model = train_acoustic_model(recordings, components, seeded(seed, "acoustic"))
    write_records(output, [fields_of(model)])
