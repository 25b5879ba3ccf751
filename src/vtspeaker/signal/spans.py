"""Stretches of frames: as a mask, or as rows of (first frame, frame after the last)."""

import numpy as np

from vtspeaker.arrays import Array


def spans_of(mask: Array) -> Array:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def mask_of(spans: Array, length: int) -> Array:
    starts, ends = (np.bincount(own, minlength=length + 1) for own in spans.clip(0, length).T)
    return np.cumsum(starts - ends)[:length] > 0


def merged(spans: Array, gap: int) -> Array:
    """Join ordered spans that lie no more than `gap` frames apart."""
    apart = np.ones(len(spans) + 1, bool)
    apart[1:-1] = spans[1:, 0] - spans[:-1, 1] > gap
    return np.column_stack([spans[apart[:-1], 0], spans[apart[1:], 1]])
