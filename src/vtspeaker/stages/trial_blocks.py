"""Trials as entries of the full matrix of models against tests (§2.4 of Scheffer et al.)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.corpus.trials import Trials
from vtspeaker.storage.records import Record, records_named


@dataclass(frozen=True)
class Side:
    """Some segments, whose vectors are to be rows in the order in which `records` gives them."""

    ids: list[str]
    paths: list[Path]

    def records(self) -> Iterator[Record]:
        return records_named(self.ids, *self.paths)

    @cached_property
    def _found(self) -> tuple[Array, Array]:
        """Each id's row, and its quality."""
        found = {r["id"].item(): (row, r["quality"]) for row, r in enumerate(self.records())}
        rows, qualities = zip(*(found[name] for name in self.ids), strict=True)
        return np.array(rows), np.array(qualities)

    @property
    def rows(self) -> Array:
        return self._found[0]

    @property
    def qualities(self) -> Array:
        return self._found[1]


class Block:
    """Some of the trials, with the enrolments and the tests that they use."""

    def __init__(self, trials: Trials, chosen: Array, paths: tuple[list[Path], list[Path]]) -> None:
        models, self._model_of = np.unique(trials.enrol[chosen], return_inverse=True)
        tested, self._test_of = np.unique(trials.test[chosen], return_inverse=True)
        everyone = trials.enrolments
        enrolled = np.unique(np.concatenate([everyone[model] for model in models]))
        self._segments = enrolled, tested
        self.enrolled = Side(trials.segments[enrolled].tolist(), paths[0])
        self.tests = Side(trials.segments[tested].tolist(), paths[1])
        self.enrolments = [self.enrolled.rows[enrolled.searchsorted(everyone[k])] for k in models]

    def picked(self, matrix: Array) -> Array:
        """The trials' scores, from a row for each of `enrolments` and a column for each test."""
        return matrix[self._model_of, self.tests.rows[self._test_of]]

    def note_qualities(self, quality: Array) -> None:
        """In an array (2, n_segments, 2)."""
        for own, segments, side in zip(
            quality, self._segments, (self.enrolled, self.tests), strict=True
        ):
            own[segments] = side.qualities
