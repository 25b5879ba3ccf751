"""Train an SVM for each enrolment, and score a split's trials by dot products."""

from pathlib import Path

import numpy as np

from vtspeaker.backend.svm import Compensation, hyperplanes
from vtspeaker.corpus.trials import Trials
from vtspeaker.models.transforms import extended
from vtspeaker.progress import progress
from vtspeaker.stages.trial_blocks import Block
from vtspeaker.storage.records import Record, build, read_record, records_named, write_records


def run(
    output: Path,
    trials: Path,
    background: list[tuple[Path, dict[str, int]]],
    conditions: list[tuple[list[Path], list[Path]]],
    cost: float,
    nuisance: int,
) -> None:
    """The background is some segments of each shard, with the numbers of their speakers."""
    data = build(Trials, read_record(trials))
    labelled = (
        (record["vector"], speakers[record["id"].item()])
        for path, speakers in background
        for record in records_named(speakers, path)
    )
    impostors, labels = map(np.array, zip(*labelled, strict=True))
    compensated = Compensation.trained(impostors, labels, nuisance)
    impostors = compensated(impostors)

    def scored(paths: tuple[list[Path], list[Path]]) -> Record:
        block = Block(data, np.ones(len(data.test), bool), paths)
        enrolled, tests = (
            compensated(np.array([record["vector"] for record in side.records()]))
            for side in (block.enrolled, block.tests)
        )
        matrix = hyperplanes(impostors, enrolled, block.enrolments, cost) @ extended(tests).T
        block.note_qualities(quality := np.full((2, len(data.segments), 2), np.nan, np.float32))
        return {"scores": data.finite(block.picked(matrix)), "quality": quality}

    write_records(output, map(scored, progress(conditions, "condition")))
