"""Train LDA and PLDA."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.scorer import train_scorer
from vtspeaker.parallel import batches
from vtspeaker.settings import LdaSettings, PldaSettings
from vtspeaker.storage.records import read_records, write_trained


def run(
    output: Path,
    vectors: list[Path],
    speakers: dict[str, str],
    lda: LdaSettings,
    plda: PldaSettings,
) -> None:
    numbers = {name: number for number, name in enumerate(sorted(set(speakers.values())))}

    def labelled() -> Iterator[tuple[Array, Array]]:
        for batch in batches(read_records(*vectors), 2000):
            labels = [numbers[speakers[record["id"].item()]] for record in batch]
            yield np.array([record["vector"] for record in batch]), np.array(labels)

    write_trained(output, train_scorer(labelled, len(numbers), lda, plda))
