"""Train a JFA model for each stream."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, takewhile
from pathlib import Path

from vtspeaker.arrays import seeded
from vtspeaker.models.jfa import train_jfa
from vtspeaker.models.subspace import Evidence
from vtspeaker.settings import JfaSettings
from vtspeaker.storage.records import Record, fields_of, records_named, write_records


@dataclass(frozen=True)
class Chosen:
    """Some of a shard's segments, with the numbers of their speakers."""

    sums: Path
    speakers: dict[str, int]


def evidence(record: Record, stream: int) -> Evidence:
    return Evidence(record[f"counts{stream}"], record[f"first{stream}"])


def sessions(shards: list[Chosen], stream: int) -> Iterator[tuple[int, Evidence]]:
    for shard in shards:
        for record in records_named(shard.speakers, shard.sums):
            yield shard.speakers[record["id"].item()], evidence(record, stream)


def run(
    output: Path,
    training: list[Chosen],
    channel_sets: list[list[Chosen]],
    settings: JfaSettings,
    seed: int,
) -> None:
    example = next(records_named(training[0].speakers, training[0].sums))

    def model(stream: int) -> Record:
        everything, *sets = (partial(sessions, own, stream) for own in (training, *channel_sets))
        size = example[f"first{stream}"].size
        ranks = min(int(settings.voices), size), min(settings.channels, size)
        sizes = ranks, settings.diagonal, settings.iterations
        return fields_of(train_jfa(everything, sets, *sizes, seeded(seed, "jfa", stream)))

    write_records(output, map(model, takewhile(lambda k: f"first{k}" in example, count())))
