"""The points of DET, Tippett and Bayes-error plots."""

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.evaluation.metrics import Roc

PRIOR_LOG_ODDS = np.linspace(-7, 7, 141)
TIPPETT_SHARES = np.linspace(0, 1, 401)


def det_points(roc: Roc) -> Array:
    """False alarm and miss rates, thinned to what a plot can show."""
    misses, false_alarms = roc.rates
    rates = np.array([false_alarms, misses])
    cells = np.round(100 * (np.log(rates + 1e-9) - np.log(1 + 1e-9 - rates)))
    return rates[:, np.diff(cells, prepend=np.nan).any(axis=0)]


def tippett_points(llrs: Array, targets: Array) -> Array:
    """Quantiles of the target and of the non-target log10 likelihood ratios."""
    return np.array([np.quantile(llrs[k], TIPPETT_SHARES) for k in (targets, ~targets)]) / np.log(
        10
    )


def bayes_errors(llrs: Array, targets: Array, roc: Roc) -> Array:
    """Actual and least error at each prior, as a share of the error of the prior alone."""
    misses, rejected = (
        np.searchsorted(np.sort(llrs[kind]), -PRIOR_LOG_ODDS) / np.count_nonzero(kind)
        for kind in (targets, ~targets)
    )
    weights = np.exp(-PRIOR_LOG_ODDS)
    least = [roc.hull.min_cost(weight) for weight in weights]
    return np.array([misses + weights * (1 - rejected), least]) / np.minimum(1, weights)
