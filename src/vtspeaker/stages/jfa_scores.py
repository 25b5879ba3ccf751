"""Score a split's trials with a JFA system, by dot products and ZT-norm."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.normalisation import Cohort, zt_norm
from vtspeaker.corpus.trials import Trials
from vtspeaker.models.jfa import Jfa
from vtspeaker.progress import progress
from vtspeaker.stages.jfa import Chosen, evidence, sessions
from vtspeaker.stages.trial_blocks import Block
from vtspeaker.storage.records import Record, build, read_record, read_records, write_records
from vtspeaker.systems.frames import frames_named


@dataclass(frozen=True)
class Group:
    """Trials whose enrolments are of one kind and tests of one kind, and what they share."""

    kinds: tuple[int, int]
    models: Path
    cohorts: tuple[int, int]  # for T-norm and for Z-norm


@dataclass(frozen=True)
class Condition:
    sums: tuple[list[Path], list[Path]]
    groups: list[Group]


def run(
    output: Path,
    trials: Path,
    frames: str,
    kinds: list[int],
    cohorts: list[list[Chosen]],
    conditions: list[Condition],
) -> None:
    data, weights = build(Trials, read_record(trials)), frames_named(frames).weights
    sides = np.array(kinds)[data.enrol_segments], np.array(kinds)[data.test]

    @lru_cache(2)
    def models(path: Path) -> list[Jfa]:
        return [build(Jfa, record) for record in read_records(path)]

    @lru_cache(4 * len(weights))
    def cohort(path: Path, number: int, stream: int, as_models: bool) -> Cohort:
        speakers, segments = zip(*sessions(cohorts[number], stream), strict=True)
        model = models(path)[stream]
        vectors = model.speakers(segments) if as_models else model.tests(segments)
        return Cohort(np.array(list(vectors)), np.array(speakers))

    def matrix(block: Block, group: Group, stream: int) -> Array:
        model = models(group.models)[stream]
        enrolled, tests = (
            np.array(list(vectors(evidence(record, stream) for record in side.records())))
            for vectors, side in ((model.speakers, block.enrolled), (model.tests, block.tests))
        )
        speakers = np.array([enrolled[rows].mean(axis=0) for rows in block.enrolments])
        t_models = cohort(group.models, group.cohorts[0], stream, True)
        z_tests = cohort(group.models, group.cohorts[1], stream, False)
        return zt_norm(speakers, tests, t_models, z_tests)

    def scored(condition: Condition) -> Record:
        scores = np.full(len(data.test), np.nan, np.float32)
        quality = np.full((2, len(data.segments), 2), np.nan, np.float32)
        for group in condition.groups:
            chosen = (sides[0] == group.kinds[0]) & (sides[1] == group.kinds[1])
            block = Block(data, chosen, condition.sums)
            streams = (weight * matrix(block, group, k) for k, weight in enumerate(weights))
            scores[chosen] = sum(map(block.picked, streams))
            block.note_qualities(quality)
        return {"scores": data.finite(scores), "quality": quality}

    write_records(output, map(scored, progress(conditions, "condition")))
