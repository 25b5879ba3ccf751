"""ZT-norm of dot-product scores."""

from dataclasses import dataclass

import numpy as np

from vtspeaker.arrays import Array


@dataclass(frozen=True)
class Cohort:
    vectors: Array  # (n_impostors, n_dimensions)
    speakers: Array


def _standardised(scores: Array, reference: Array, used: Array | bool = True) -> Array:
    """Each row by the same row of `reference`. A row with no spread holds no evidence."""
    used = np.broadcast_to(used, reference.shape)
    mean = reference.mean(axis=1, keepdims=True, where=used, dtype=float)
    spread = reference.std(axis=1, keepdims=True, where=used, dtype=float)
    return (scores - mean.astype("f")) / np.where(spread > 0, spread, np.inf).astype("f")


def zt_norm(models: Array, tests: Array, t_models: Cohort, z_tests: Cohort) -> Array:
    """All models against all tests. Z-norm of the cohort's models skips their own speakers."""
    scores = _standardised(models @ tests.T, models @ z_tests.vectors.T)
    others = t_models.speakers[:, None] != z_tests.speakers
    among = t_models.vectors @ z_tests.vectors.T
    impostors = _standardised(t_models.vectors @ tests.T, among, others)
    scores = _standardised(scores.T, impostors.T).T
    # Otherwise a recording with no frames would be scored by the cohort's offsets.
    return scores * models.any(axis=1)[:, None] * tests.any(axis=1)
