"""Measures of how far our result is from a peer's. Each is 0 for results that agree."""

import numpy as np

from vtspeaker.arrays import Array


def entries(ours: Array, theirs: Array) -> float:
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def typical_rows(ours: Array, theirs: Array) -> float:
    """The quietest frames differ, as each toolkit has its own floor."""
    return float(np.median(np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)))


def cosines(ours: Array, theirs: Array) -> Array:
    return np.vecdot(ours, theirs) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)


def directions(ours: Array, theirs: Array) -> float:
    return float(1 - cosines(ours, theirs).mean())


def worst_direction(ours: Array, theirs: Array) -> float:
    return float(1 - cosines(ours, theirs).min())


def spans(ours: Array, theirs: Array) -> float:
    """Toolkits rotate their subspaces differently."""
    ours, theirs = (own.reshape(-1, own.shape[-1]).astype(float) for own in (ours, theirs))
    axes = np.linalg.qr(theirs)[0]
    return entries(axes @ (axes.T @ ours), ours)


def neighbours(ours: Array, theirs: Array) -> float:
    """Vectors of different extractors should find the same segments alike."""

    def nearest(vectors: Array) -> Array:
        unit = vectors - vectors.mean(axis=0)
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
        return np.argsort(unit @ unit.T)[:, -2]

    return float(np.mean(nearest(ours) != nearest(theirs)))


def excess_errors(ours: Array, theirs: Array) -> float:
    """By what share our EER is higher, in the worst condition."""
    return float(max(0, (ours / theirs).max() - 1))
