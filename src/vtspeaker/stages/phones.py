"""Align a shard's recognised words with its degraded audio."""

from pathlib import Path

from vtspeaker.arrays import Array
from vtspeaker.stages.rendering import Rendering
from vtspeaker.storage.memo import remembered
from vtspeaker.storage.records import Record, build, by_id, fields_of, write_records
from vtspeaker.words.aligner import Aligner
from vtspeaker.words.timed import Timed


def run(output: Path, rendering: Rendering, words: Path, memo: Path) -> None:
    spoken, aligner = by_id(words), Aligner()

    def phones(samples: Array, own: Timed) -> Record:
        inputs = [samples, own.labels, own.spans]
        return remembered(memo, inputs, lambda: fields_of(aligner.phones(samples, own)))

    write_records(
        output,
        (
            {"id": name} | phones(samples, build(Timed, spoken[name]))
            for name, samples in rendering.segments()
        ),
    )
