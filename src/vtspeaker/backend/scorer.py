"""The back end: centring, LDA, length normalisation and PLDA."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.lda import SpeakerSums, shrink, train_lda
from vtspeaker.backend.plda import Plda, train_plda
from vtspeaker.parallel import slices
from vtspeaker.settings import LdaSettings, PldaSettings

LabelledVectors = Callable[[], Iterable[tuple[Array, Array]]]  # batches with speaker numbers
_SCORES_PER_BLOCK, _LEAST_ROWS = 400_000, 32


def _normalise(vectors: Array, centre: Array, projection: Array) -> Array:
    projected = (vectors - centre) @ projection
    return projected / np.sqrt(np.mean(projected**2, axis=1, keepdims=True) + 1e-30)


def picked_products(left: Array, right: Array, pairs: tuple[Array, Array]) -> Array:
    """The entries of `left @ right.T` at pairs of indices."""
    rows, columns = pairs
    scores = np.empty(len(rows), np.float32)
    if (rows[1:] < rows[:-1]).any():
        order = np.argsort(rows, kind="stable")
        scores[order] = picked_products(left, right, (rows[order], columns[order]))
        return scores
    left, right = left.astype(np.float32), right.astype(np.float32)
    starts = np.searchsorted(rows, np.arange(len(left) + 1, dtype=rows.dtype))
    sizes = np.diff(starts)
    for block in slices(len(left), max(_LEAST_ROWS, _SCORES_PER_BLOCK // len(right))):
        trials, models = slice(starts[block.start], starts[block.stop]), left[block]
        own, met = columns[trials], right
        if len(own) < len(models) * len(right) / 4:  # or a sparse list would cost the whole square
            needed = np.bincount(own, minlength=len(right)) > 0
            own, met = np.cumsum(needed)[own] - 1, right[needed]
        places = np.repeat(np.arange(len(models)) * len(met), sizes[block])
        (models @ met.T).take(np.add(places, own, out=places), out=scores[trials], mode="clip")
    return scores


@dataclass(frozen=True)
class Scorer:
    centre: Array
    projection: Array
    mean: Array
    between: Array
    within: Array

    def score(
        self, enrolled: Array, models: Sequence[Array], tests: Array, pairs: tuple[Array, Array]
    ) -> Array:
        """Scores of (model, test) index pairs; a model lists its rows of `enrolled`."""
        enrolled, tests = (_normalise(v, self.centre, self.projection) for v in (enrolled, tests))
        means = np.array([enrolled[rows].mean(axis=0) for rows in models])
        counts = np.array([len(rows) for rows in models])
        left, right = Plda(self.mean, self.between, self.within).factors(means, counts, tests)
        return picked_products(left, right, pairs)


def _add_up(batches: Iterable[tuple[Array, Array]], speakers: int) -> SpeakerSums:
    sums = None
    for vectors, labels in batches:
        sums = sums or SpeakerSums.empty(speakers, vectors.shape[1])
        sums.add(vectors, labels)
    assert sums is not None
    return sums


def train_scorer(
    source: LabelledVectors, speakers: int, lda: LdaSettings, plda: PldaSettings
) -> Iterator[tuple[Scorer, float]]:
    """Yield the back end and PLDA's log-likelihood at each iteration. `lda.dim` is a number."""
    sums = _add_up(source(), speakers)
    centre, projection = sums.mean, train_lda(sums, int(lda.dim), lda.shrinkage)
    normalised = ((_normalise(v, centre, projection), labels) for v, labels in source())
    for model, log_likelihood in train_plda(_add_up(normalised, speakers), plda.iterations):
        between, within = (shrink(c, plda.shrinkage) for c in (model.between, model.within))
        yield Scorer(centre, projection, model.mean, between, within), log_likelihood
