"""Scores to log-likelihood ratios, by prior-weighted logistic regression."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from vtspeaker.arrays import Array, seeded
from vtspeaker.backend.side_information import calibration_inputs
from vtspeaker.settings import CalibrationSettings

_MOST_PER_CLASS = 300_000  # more trials than this do not move a few weights


@dataclass(frozen=True)
class Calibration:
    """Weights, and what they were fitted on. Ratios and their bounds are natural logs."""

    weights: list[float]
    bounds: tuple[float, float]
    data: str
    speech_seconds: tuple[float, float]
    snr: tuple[float, float]
    enrolment_sizes: tuple[int, int]

    @property
    def has_side_information(self) -> bool:
        return len(self.weights) > 2

    def ratios(self, scores: Array, sides: Sequence[Array]) -> Array:
        """A quality outside the range that was fitted counts as the nearest one inside."""
        low, high = zip(self.speech_seconds, self.snr, strict=True)
        held = np.clip(sides[0], low, high), np.clip(sides[1], low, high)
        inputs = calibration_inputs(scores, held if self.has_side_information else None)
        return apply(np.array(self.weights), inputs)


def apply(weights: Array, inputs: Array) -> Array:
    """`inputs` is (..., n_inputs); the last weight is the offset."""
    return inputs @ weights[:-1] + weights[-1]


def fit(
    inputs: Array,
    targets: Array,
    prior: float,
    kept: Array | bool = True,
    penalties: Array | None = None,
) -> Array:
    """Newton's method, for inputs of shape (n_copies, n_trials, n_inputs), on the `kept` trials.

    Labels are softened by one imagined error in each class (Platt), so that trials that separate
    perfectly give finite weights. Noisy copies of a trial count once for that. Inputs after the
    first are drawn towards no weight, the more so the fewer the target trials. With
    `penalties` all are, and the weights that have a penalty get that prior precision instead.
    """
    parts, labels, shares = [], [], []
    for kind, mass in ((targets, prior), (~targets, 1 - prior)):
        rows, most = np.flatnonzero(kind & kept), 1 + _MOST_PER_CLASS // len(inputs)
        doubt = 1 / (len(rows) + 2)
        if len(rows) > most:
            rows = np.sort(seeded("calibration").choice(rows, most, replace=False))
        parts.append(inputs[:, rows].reshape(-1, inputs.shape[2]).astype(np.float64))
        labels.append(np.full(len(parts[-1]), 1 - doubt if kind is targets else doubt))
        shares.append(np.full(len(parts[-1]), mass / len(parts[-1])))
    values, label, share = np.concatenate(parts), np.concatenate(labels), np.concatenate(shares)
    centre, scale = share @ values, np.maximum(values.std(axis=0), 1e-12)
    ridge = np.append(np.ones(len(scale)), 0)
    if penalties is None:
        ridge[0] = 0
    else:
        scale[penalties > 0] = 1
        ridge[:-1] = np.where(penalties > 0, prior * penalties, prior)
    ridge /= np.count_nonzero(targets & kept)
    design = np.vstack([((values - centre) / scale).T, np.ones(len(values))])
    weights, step, best = np.zeros(len(design)), np.zeros(len(design)), np.inf
    for _ in range(100):
        odds = (weights + step) @ design
        tail = np.exp(-np.abs(odds))
        loss = share @ (np.log1p(tail) + np.maximum(odds, 0) - label * odds)
        loss += ridge @ (weights + step) ** 2 / 2
        if loss > best:
            step /= 2
            continue
        weights, best = weights + step, loss
        posterior = np.where(odds > 0, 1, tail) / (1 + tail)
        gradient = design @ (share * (label - posterior)) - ridge * weights
        hessian = (design * (share * tail / (1 + tail) ** 2)) @ design.T
        step = np.linalg.solve(hessian + np.diag(ridge + 1e-10), gradient)
        if step @ gradient < 1e-8:
            weights += step
            break
    slopes = weights[:-1] / scale
    return np.append(slopes, weights[-1] - slopes @ centre - np.log(prior / (1 - prior)))


def speaker_folds(sides: tuple[Array, Array], folds: int) -> Array:
    """Dealt in order of their target trials, so that every fold leaves some for the others."""
    speakers = 1 + max(side.max() for side in sides)
    targets = np.bincount(sides[0][sides[0] == sides[1]], minlength=speakers)
    return np.argsort(np.argsort(-targets, kind="stable")) % folds


def speaker_splits(sides: tuple[Array, Array], folds: int) -> Iterator[tuple[Array, Array]]:
    """Trials to score, and the trials that have none of their speakers, until all are scored."""
    fold_of = speaker_folds(sides, folds).astype(np.int8)
    first, second = np.sort([fold_of[side] for side in sides], axis=0)
    for one, other in combinations_with_replacement(range(folds), 2):
        if (scored := (first == one) & (second == other)).any():
            # Both kinds of trial leave out two folds, or the weights would give the label away.
            out = (one, other if other != one else (one + 1) % folds)
            yield scored, ~np.isin(first, out) & ~np.isin(second, out)


def cross_validate(
    inputs: Array,
    sides: tuple[Array, Array],
    settings: CalibrationSettings,
    penalties: Array | None = None,
) -> Array | None:
    """Each trial's ratio from weights that saw neither of its speakers; None if too few remain."""
    targets, llrs = sides[0] == sides[1], np.empty(inputs.shape[:2])
    for scored, kept in speaker_splits(sides, settings.folds):
        if targets[kept].all() or not targets[kept].any():
            return None
        weights = fit(inputs, targets, settings.prior, kept, penalties)
        llrs[:, scored] = apply(weights, inputs[:, scored])
    return llrs


def empirical_bounds(llrs: Array, targets: Array) -> tuple[float, float]:
    """ELUB: the thresholds around zero at which the ratios do better than no evidence at all.

    `llrs` is (n_copies, n_trials). One misleading trial is added to each class.
    """
    same, different = (np.sort(llrs[:, kind], axis=None) for kind in (targets, ~targets))
    copies, bounds = len(llrs), []
    for thresholds in (np.linspace(0, -20, 2001), np.linspace(0, 20, 2001)):
        misses = (np.searchsorted(same, thresholds) + copies) / (len(same) + copies)
        accepted = len(different) - np.searchsorted(different, thresholds)
        false_alarms = (accepted + copies) / (len(different) + copies)
        worse = misses + np.exp(thresholds) * false_alarms > np.minimum(1, np.exp(thresholds))
        first = int(np.append(worse, True).argmax())
        bounds.append(float(thresholds[max(0, first - 1)]))
    return bounds[0], bounds[1]
