"""Recognise a shard of degraded audio."""

from functools import cache
from pathlib import Path

from vtspeaker.arrays import Array
from vtspeaker.stages.rendering import Rendering
from vtspeaker.storage.memo import remembered
from vtspeaker.storage.records import Record, by_id, fields_of, read_record, write_records
from vtspeaker.words.whisper import Recogniser


def run(
    output: Path,
    rendering: Rendering,
    segmentation: Path,
    model: Path,
    padding_seconds: float,
    memo: Path,
) -> None:
    found = by_id(segmentation)

    @cache
    def recogniser() -> Recogniser:
        files = {name: data.tobytes() for name, data in read_record(model).items()}
        return Recogniser(files, padding_seconds)

    def words(*inputs: Array) -> Record:
        return remembered(memo, [*inputs], lambda: fields_of(recogniser().words(*inputs)))

    write_records(
        output,
        ({"id": name} | words(own, found[name]["speech"]) for name, own in rendering.segments()),
    )
