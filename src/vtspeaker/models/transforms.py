"""Maximum-likelihood linear transforms for diagonal Gaussians (Gales, 1998 and 1999).

An affine transform has shape (n_features, n_features + 1), with the offset last.
"""

import numpy as np

from vtspeaker.arrays import Array

_MLLT_ITERATIONS = 20


def extended(vectors: Array) -> Array:
    return np.column_stack([vectors, np.ones(len(vectors), vectors.dtype)])


def weighted_squares(weights: Array, vectors: Array) -> Array:
    """For each column of `weights`, the weighted sum of the vectors' outer products."""
    return np.array([(vectors.T * own) @ vectors for own in weights.T], float)


def raise_rows(start: Array, squares: Array, linear: Array, count: float, sweeps: int) -> Array:
    """Raise count log|A| - sum(w G w / 2 - w k), a row w at a time. A is the square part."""
    rows, size, inverses = start.copy(), len(start), np.linalg.inv(squares)
    unconstrained = np.matvec(inverses, linear)
    for _ in range(sweeps):
        inverse = np.linalg.inv(rows[:, :size])
        for i in range(size):
            cofactors = inverse[:, i].copy()
            direction = inverses[i, :, :size] @ cofactors
            a, b = direction[:size] @ cofactors, unconstrained[i, :size] @ cofactors
            row = unconstrained[i] + direction * (np.sqrt(b * b + 4 * a * count) - b) / (2 * a)
            change = (row - rows[i])[:size] @ inverse
            inverse -= np.outer(cofactors, change / (1 + change[i]))  # Sherman and Morrison
            rows[i] = row
    return rows


def mllt(counts: Array, covariances: Array) -> Array:
    """The square transform after which the classes' covariances are most nearly diagonal."""
    rows = np.eye(covariances.shape[1])
    for _ in range(_MLLT_ITERATIONS):
        variances = np.vecdot(rows @ covariances, rows)
        squares = np.tensordot((counts[:, None] / variances).T, covariances, 1)
        rows = raise_rows(rows, squares, np.zeros_like(rows), counts.sum(), 1)
    return rows


def mllr(counts: Array, sums: Array, means: Array, precisions: Array, prior: float) -> Array:
    """A transform of the means, less the identity. Each entry has the prior precision `prior`."""
    points = extended(means)
    squares = (points.T * (counts[:, None] * precisions).T[:, None]) @ points
    linear = ((sums - counts[:, None] * means) * precisions).T @ points
    return np.linalg.solve(squares + prior * np.eye(points.shape[1]), linear[..., None])[..., 0]


def expected_cmllr_sums(weights: Array, means: Array, precisions: Array) -> tuple[Array, Array]:
    """Those of one frame from the model itself, for which the identity is the best transform."""
    points, shares = extended(means), weights[:, None] * precisions
    squares, diagonal = weighted_squares(shares, points), np.arange(means.shape[1])
    squares[:, diagonal, diagonal] += shares.T @ (1 / precisions)
    return squares, (shares * means).T @ points


def cmllr(
    frames: Array,
    precisions: Array,
    weighted_means: Array,
    expected: tuple[Array, Array],
    prior: float,
    sweeps: int = 5,
) -> Array:
    """A transform of the frames, as if `prior` more of them had come from the model.

    Each frame has the posterior means of its Gaussian's precision, and of its mean times that.
    """
    points = extended(frames)
    squares = weighted_squares(precisions, points) + prior * expected[0]
    linear = weighted_means.T @ points + prior * expected[1]
    return raise_rows(np.eye(*linear.shape), squares, linear, len(frames) + prior, sweeps)
