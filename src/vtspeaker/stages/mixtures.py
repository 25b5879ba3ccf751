"""Train a diagonal UBM for each stream of a JFA system."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

from vtspeaker.arrays import seeded
from vtspeaker.errors import InputError
from vtspeaker.models.ubm import even_sample, train_ubm
from vtspeaker.settings import UbmSettings
from vtspeaker.storage.records import Record, fields_of, read_record, records_named, write_records

_LEAST_FRAMES_PER_COMPONENT = 100


def run(output: Path, frames: list[Path], ids: list[str], settings: UbmSettings, seed: int) -> None:
    """A stream with few frames gets fewer components."""

    def ubms() -> Iterator[Record]:
        for key in takewhile(read_record(frames[0]).__contains__, map("frames{}".format, count())):
            total = sum(len(record[key]) for record in records_named(ids, *frames))
            if total < 2:
                raise InputError(
                    "the training speech has no frames of a kind that nasals or pros models; they "
                    "need English speech with pauses, or recognition.phones"
                )
            own = (record[key] for record in records_named(ids, *frames))
            sample = even_sample(own, total, settings.max_frames)
            size = min(settings.components, max(1, total // _LEAST_FRAMES_PER_COMPONENT))
            steps = train_ubm(sample, replace(settings, components=size), seeded(seed, "ubm"))
            yield fields_of(deque(steps, 1)[0][0])

    write_records(output, ubms())
