"""Intervals by resampling speakers, since trials that share one are not independent."""

import numpy as np
from scipy.sparse import csr_array

from vtspeaker.arrays import Array, seeded
from vtspeaker.evaluation.metrics import DISCRIMINATION, METRICS, Roc, score_bins, trial_costs
from vtspeaker.parallel import slices

DRAWS = 1000


def bootstrap(scores: Array, sides: tuple[Array, Array], llrs: Array | None) -> Array:
    """Shape (DRAWS, len(METRICS)); NaN where a draw lacks a class.

    A speaker drawn twice counts twice on both sides. The draws depend on the trials alone, so two
    systems' draws are paired, in different experiments too.
    """
    targets = sides[0] == sides[1]
    present = np.flatnonzero(np.bincount(np.concatenate(sides)))
    count = len(present)
    first, second = (np.searchsorted(present, side) for side in sides)
    keys = np.minimum(first, second) * count + np.maximum(first, second)
    pairs, pair_of = np.unique(keys, return_inverse=True)
    left, right = np.divmod(pairs, count)
    same, bins = left == right, score_bins(scores, targets)
    shape = (bins.max() + 1, len(pairs))
    tallies = [
        csr_array((np.ones(kind.sum()), (bins[kind], pair_of[kind])), shape)
        for kind in (targets, ~targets)
    ]
    sizes = np.bincount(pair_of)
    if llrs is not None:
        costs = np.array([np.bincount(pair_of, cost) for cost in trial_costs(llrs, targets)])
    copies = seeded("bootstrap").multinomial(count, np.full(count, 1 / count), DRAWS).T
    draws = np.full((DRAWS, len(METRICS)), np.nan)
    for some in slices(DRAWS, int(np.clip(20_000_000 // max(shape), 1, 50))):
        weights = copies[left, some] * np.where(same[:, None], 1.0, copies[right, some])
        binned = [np.ascontiguousarray((tally @ weights).T) for tally in tallies]
        for draw, own, *classes in zip(draws[some], weights.T, *binned, strict=True):
            totals = [(own * sizes)[kind].sum() for kind in (same, ~same)]
            if min(totals) > 0:
                draw[: len(DISCRIMINATION)] = Roc(*classes).discrimination()
                if llrs is not None:
                    draw[len(DISCRIMINATION) :] = costs @ (own / np.where(same, *totals))
    return draws


def interval(draws: Array) -> tuple[float, float]:
    """The central 95%."""
    finite = draws[np.isfinite(draws)]
    low, high = np.percentile(finite, [2.5, 97.5]) if len(finite) else (np.nan, np.nan)
    return float(low), float(high)
