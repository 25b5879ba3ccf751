"""Linear discriminant analysis."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from vtspeaker.arrays import Array


@dataclass
class SpeakerSums:
    """All that LDA and PLDA need of labelled vectors, which can therefore be streamed."""

    counts: Array  # (n_speakers,)
    sums: Array  # (n_speakers, n_dimensions)
    second: Array  # (n_dimensions, n_dimensions)

    @classmethod
    def empty(cls, speakers: int, dim: int) -> SpeakerSums:
        return cls(np.zeros(speakers), np.zeros((speakers, dim)), np.zeros((dim, dim)))

    def add(self, vectors: Array, speakers: Array) -> None:
        vectors = vectors.astype(np.float64)
        order = np.argsort(speakers, kind="stable")
        met, starts, counts = np.unique(speakers[order], return_index=True, return_counts=True)
        self.counts[met] += counts
        self.sums[met] += np.add.reduceat(vectors[order], starts)
        self.second += vectors.T @ vectors

    @property
    def mean(self) -> Array:
        return self.sums.sum(axis=0) / self.counts.sum()

    @property
    def speaker_means(self) -> Array:
        return self.sums / self.counts[:, None]

    @property
    def within_scatter(self) -> Array:
        return self.second - self.sums.T @ self.speaker_means


def shrink(covariance: Array, share: float) -> Array:
    """Move towards the multiple of the identity that has the same trace."""
    sphere = np.trace(covariance) / len(covariance) * np.eye(len(covariance))
    return (1 - share) * covariance + share * sphere


def train_lda(sums: SpeakerSums, dim: int, shrinkage: float) -> Array:
    """A projection (n_dimensions, dim) that whitens the shrunk within-speaker covariance."""
    offsets = sums.speaker_means - sums.mean
    between = (offsets.T * sums.counts) @ offsets / sums.counts.sum()
    within = shrink(sums.within_scatter / sums.counts.sum(), max(shrinkage, 1e-6))
    _, axes = eigh(between, within + 1e-12 * np.trace(between) * np.eye(len(within)))
    return axes[:, : -dim - 1 : -1]
