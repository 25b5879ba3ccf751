"""Score a split's trials in each condition."""

from collections.abc import Iterator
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


def _side(paths: list[Path], trials: Trials, needed: Array) -> tuple[Array, Array, Array]:
    """Vectors and qualities of the needed segments, and each segment's row in them, or -1."""
    numbers = dict(zip(trials.segments[needed].tolist(), needed.tolist(), strict=True))
    records = [record for record in read_records(*paths) if record["id"].item() in numbers]
    rows = np.full(len(trials.segments), -1)
    rows[[numbers[record["id"].item()] for record in records]] = np.arange(len(records))
    vectors, quality = (np.array([record[k] for record in records]) for k in ("vector", "quality"))
    return vectors, quality.reshape(-1, 2), rows


def _conditions(trials: Trials, branches: list[Branch]) -> Iterator[Record]:
    tested, enrolments = np.unique(trials.test), trials.enrolments
    for condition in range(len(branches[0].vectors)):
        scores, qualities = np.full(len(trials.test), np.nan, np.float32), []
        for branch in branches:
            enrol_paths, test_paths = branch.vectors[condition]
            enrolled, enrol_quality, enrol_rows = _side(enrol_paths, trials, trials.members)
            tests, test_quality, test_rows = _side(test_paths, trials, tested)
            qualities.append((enrol_quality, test_quality))
            own = np.array([(enrol_rows[members] >= 0).all() for members in enrolments])
            if (chosen := own[trials.enrol] & (test_rows[trials.test] >= 0)).any():
                models = [enrol_rows[enrolments[model]] for model in np.flatnonzero(own)]
                pairs = (np.cumsum(own) - 1)[trials.enrol[chosen]], test_rows[trials.test[chosen]]
                scorer = build(Scorer, read_record(branch.backend))
                scores[chosen] = scorer.score(enrolled, models, tests, pairs)
        if not np.isfinite(scores).all():
            trial = int(np.isfinite(scores).argmin())
            names = trials.models[trials.enrol[trial]], trials.segments[trials.test[trial]]
            raise ArithmeticError(f"trial {' '.join(names)} got no finite score")
        enrol_quality, test_quality = map(np.concatenate, zip(*qualities, strict=True))
        yield {"scores": scores, "enrol_quality": enrol_quality, "test_quality": test_quality}


def run(output: Path, trials: Path, branches: list[Branch]) -> None:
    write_records(output, _conditions(build(Trials, read_record(trials)), branches))
