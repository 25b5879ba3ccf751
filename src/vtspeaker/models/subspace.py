"""The total variability model and the posterior of its latent vector (eqs. 14 to 17)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import lapack

from vtspeaker.arrays import Array
from vtspeaker.models import conjugate_gradients
from vtspeaker.models.packed import factorise, invert_factorised, packed_identity
from vtspeaker.models.stack import Stack
from vtspeaker.parallel import each, slices

BATCH = 128  # segments that share the matrix products
_TOLERANCE = 2e-5  # share of the log posterior's gain that conjugate gradients may leave


@dataclass(frozen=True)
class Evidence:
    """What one segment says about its latent vector.

    Without `precisions`, `first` holds whitened, centred first-order sums. With them it holds the
    product of the two statistics of eq. 16, and they hold the second of these times the count.
    """

    counts: Array  # (n_components,)
    first: Array  # (n_components, n_features)
    precisions: Stack | None = None

    def weigh(self, offsets: Array) -> Array:
        """The precisions applied to a supervector."""
        assert self.precisions is not None
        stack = Stack.of_vectors(offsets.reshape(len(self.counts), -1), self.precisions.shape[0])
        return (self.precisions @ stack).vectors().ravel()


def product(left: Array, right: Array) -> Array:
    """left @ right, shared among the workers."""
    out = np.empty((len(left), right.shape[1]), np.float32)
    width = max(208, right.shape[1] // 16)
    each(
        lambda part: np.matmul(left, right[:, part], out=out[:, part]), slices(out.shape[1], width)
    )
    return out


@dataclass(frozen=True)
class Subspace:
    """T is `basis @ matrix`, in a basis where each component's mean precision is the identity.

    Whitened evidence is in that basis already, and then `basis` is empty.
    """

    matrix: Array  # (n_components, n_features, n_dimensions), float32
    basis: Array  # (n_components, n_blocks, size, size)

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[2])

    @property
    def flat(self) -> Array:
        return self.matrix.reshape(-1, self.dim)

    @cached_property
    def grams(self) -> Array:
        """T_m.T @ T_m for each component, packed."""
        grams = np.zeros((len(self.matrix), len(packed_identity(self.dim))), np.float32)
        for rows, gram in zip(self.matrix, grams, strict=True):
            lapack.ssfrk(self.dim, len(rows), 1, rows.T, 0, gram, overwrite_c=True)
        return grams

    @cached_property
    def _to_basis(self) -> Stack:
        return Stack.of(self.basis.mT)

    def in_basis(self, evidence: Evidence) -> Evidence:
        """Counts become the multiples of the identity that are nearest to the precisions."""
        if evidence.precisions is None:
            return evidence
        precisions = self._to_basis.around(evidence.precisions)
        first = self._to_basis @ Stack.of_vectors(evidence.first, precisions.shape[0])
        return Evidence(precisions.diagonal().mean(axis=(1, 2)), first.vectors(), precisions)


class Posterior:
    """Eq. 17 for a batch of evidence that is in the subspace's basis.

    The means are exact. If there are precisions, the covariances are those that the effective
    counts give, and they precondition the search for the means.
    """

    def __init__(self, subspace: Subspace, batch: Sequence[Evidence]) -> None:
        self.subspace, self.batch = subspace, batch
        self.counts = np.array([evidence.counts for evidence in batch], np.float32)
        self.first = np.array([evidence.first.ravel() for evidence in batch], np.float32)
        self.factors = product(self.counts, subspace.grams)
        self.factors += packed_identity(subspace.dim)
        each(partial(factorise, subspace.dim), self.factors)
        self.projections = product(self.first, subspace.flat)
        if batch[0].precisions is None:
            self.means = self._covariance_times(self.projections, np.arange(len(batch)))
        else:
            self.means = conjugate_gradients.solve(
                self._precision_times,
                self._covariance_times,
                self.projections,
                lambda remaining, gained: remaining > _TOLERANCE * gained,
                max_steps=100,
            )

    def _covariance_times(self, vectors: Array, segments: Array) -> Array:
        return np.array(
            [
                lapack.spftrs(len(vector), self.factors[segment], vector[:, None])[0].ravel()
                for vector, segment in zip(vectors, segments, strict=True)
            ]
        )

    def _precision_times(self, vectors: Array, segments: Array) -> Array:
        offsets = product(vectors, self.subspace.flat.T)
        weighed = each(lambda k: self.batch[segments[k]].weigh(offsets[k]), range(len(segments)))
        return vectors + product(np.array(weighed), self.subspace.flat)

    def log_likelihood(self) -> float:
        """Of the batch, less what it would be with T = 0."""
        diagonals = self.factors[:, np.flatnonzero(packed_identity(self.subspace.dim))]
        fit = np.vecdot(self.means, self.projections).sum(dtype=float) / 2
        return float(fit - np.log(diagonals).sum(dtype=float))

    def second_moments(self) -> Array:
        """The second line of eq. 18, packed."""
        moments, dim = self.factors.copy(), self.subspace.dim

        def fill(segment: int) -> None:
            invert_factorised(dim, moments[segment])
            mean = self.means[segment][:, None]
            lapack.ssfrk(dim, 1, 1, mean, 1, moments[segment], overwrite_c=True)

        each(fill, range(len(moments)))
        return moments
