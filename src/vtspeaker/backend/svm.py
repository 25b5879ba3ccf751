"""Linear SVMs as speaker models, against a background of training speakers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from vtspeaker.arrays import Array

_SPREAD_FLOOR = 0.1  # of the mean variance, so that a rare feature cannot take over


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)


@dataclass(frozen=True)
class Compensation:
    """Scaling, and the removal of the axes along which one speaker's vectors vary most (NAP)."""

    mean: Array
    scale: Array
    nuisance: Array  # (rank, n_dimensions), orthonormal

    @classmethod
    def trained(cls, vectors: Array, speakers: Array, rank: int) -> Compensation:
        variances = vectors.var(axis=0)
        scale = (variances + _SPREAD_FLOOR * variances.mean() + 1e-30) ** -0.5
        plain = cls(vectors.mean(axis=0), scale, vectors[:0])
        if not rank:
            return plain
        within = plain(vectors)
        for speaker in np.unique(speakers):
            within[speakers == speaker] -= within[speakers == speaker].mean(axis=0)
        values, mixes = np.linalg.eigh((within @ within.T).astype(float))
        strongest = np.flatnonzero(values > 1e-5 * values[-1])[-rank:]
        return cls(plain.mean, scale, _unit(mixes[:, strongest].T.astype("f") @ within))

    def __call__(self, vectors: Array) -> Array:
        scaled = (vectors - self.mean) * self.scale
        return _unit(scaled - scaled @ self.nuisance.T @ self.nuisance)


def hyperplanes(
    background: Array, vectors: Array, enrolments: Iterable[Array], cost: float
) -> Array:
    """For each enrolment (rows of `vectors`), the normal with the offset appended (§2.4)."""
    size, cross = len(background), vectors @ background.T
    kernel, planes = (background @ background.T).astype(float), []
    for rows in enrolments:
        if len(kernel) != size + len(rows):
            kernel = np.pad(kernel[:size, :size], (0, len(rows)))
        kernel[size:, :size], kernel[:size, size:] = cross[rows], cross[rows].T
        kernel[size:, size:] = vectors[rows] @ vectors[rows].T
        svm = SVC(C=cost, kernel="precomputed").fit(kernel, np.arange(len(kernel)) >= size)
        duals = np.zeros(len(kernel), np.float32)
        duals[svm.support_] = svm.dual_coef_[0]
        planes.append((duals[:size], duals[size:] @ vectors[rows], svm.intercept_[0]))
    against, own, offsets = (np.array(part, np.float32) for part in zip(*planes, strict=True))
    return np.column_stack([against @ background + own, offsets])
