"""Score a split's trials in each condition. A system's score is the sum of its parts'."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.scorer import Scorer
from vtspeaker.corpus.trials import Trials
from vtspeaker.storage.records import Record, build, read_record, read_records, write_records


@dataclass(frozen=True)
class Branch:
    backend: Path
    vectors: list[tuple[list[Path], list[Path]]]  # each condition's enrolment and test shards


def _side(paths: list[Path], trials: Trials, needed: Array, quality: Array) -> tuple[Array, Array]:
    """The needed segments' vectors, and each segment's row in them, or -1. Fills in `quality`."""
    numbers = dict(zip(trials.segments[needed].tolist(), needed.tolist(), strict=True))
    records = [record for record in read_records(*paths) if record["id"].item() in numbers]
    rows, found = np.full(len(trials.segments), -1), [numbers[r["id"].item()] for r in records]
    rows[found] = np.arange(len(records))
    quality[found] = np.reshape([record["quality"] for record in records], (-1, 2))
    return np.array([record["vector"] for record in records]), rows


def _scored(trials: Trials, branches: list[Branch], condition: int) -> Record:
    tested, enrolments = np.unique(trials.test), trials.enrolments
    scores = np.full(len(trials.test), np.nan, np.float32)
    quality = np.full((2, len(trials.segments), 2), np.nan, np.float32)
    for branch in branches:
        enrol_paths, test_paths = branch.vectors[condition]
        enrolled, enrol_rows = _side(enrol_paths, trials, trials.members, quality[0])
        tests, test_rows = _side(test_paths, trials, tested, quality[1])
        own = np.array([(enrol_rows[members] >= 0).all() for members in enrolments])
        if (chosen := own[trials.enrol] & (test_rows[trials.test] >= 0)).any():
            models = [enrol_rows[enrolments[model]] for model in np.flatnonzero(own)]
            pairs = (np.cumsum(own) - 1)[trials.enrol[chosen]], test_rows[trials.test[chosen]]
            scorer = build(Scorer, read_record(branch.backend))
            scores[chosen] = scorer.score(enrolled, models, tests, pairs)
    return {"scores": trials.finite(scores), "quality": quality}


def run(output: Path, trials: Path, parts: list[list[Branch]]) -> None:
    """`quality` is the first part's, by side and segment: NaN where a segment is not used."""
    data = build(Trials, read_record(trials))

    def summed(condition: int) -> Record:
        records = [_scored(data, branches, condition) for branches in parts]
        return records[0] | {"scores": np.sum([r["scores"] for r in records], axis=0)}

    write_records(output, map(summed, range(len(parts[0][0].vectors))))
