"""Fusion by logistic regression, with the side information of §2.5 of Scheffer et al."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.calibration import apply, cross_validate, fit
from vtspeaker.settings import CalibrationSettings, FusionSettings

_KINDS = 4  # of segment: low or high SNR, few or many words


def segment_kinds(snrs: Array, words: Array, settings: FusionSettings) -> Array:
    return 2 * (snrs >= settings.snr_threshold) + (words >= settings.word_threshold)


def categories(enrolment_kinds: Array, test_kinds: Array) -> Array:
    return _KINDS * enrolment_kinds + test_kinds


@dataclass(frozen=True)
class Scored:
    """One condition's trials."""

    scores: Array  # (n_trials, n_systems)
    categories: Array | None  # (n_trials,), without side information None
    sides: tuple[Array, Array]
    groups: dict[str, Array]  # the trials of each of a trial list's own conditions

    def inputs(self, systems: list[int]) -> Array:
        """Shape (1, n_trials, n_inputs): the scores, then a flag for each category."""
        columns = [self.scores[:, systems]]
        if self.categories is not None:
            columns.append(self.categories[:, None] == np.arange(_KINDS**2))
        return np.hstack(columns, dtype=np.float32)[None]

    def grouped(self) -> Iterator[tuple[str, Array, tuple[Array, Array]]]:
        for name, own in self.groups.items():
            yield name, own, (self.sides[0][own], self.sides[1][own])


def fuse(
    trials: Scored,
    dev: Scored | None,
    systems: list[int],
    calibration: CalibrationSettings,
    settings: FusionSettings,
) -> Array:
    """Log-likelihood ratios, by weights from the dev trials or else from folds of the speakers."""
    inputs, llrs = trials.inputs(systems), np.empty(len(trials.scores), np.float32)
    penalties = np.full(inputs.shape[2], settings.regularisation)
    penalties[: len(systems)] = 0
    for name, own, sides in trials.grouped():
        if dev:
            kept, targets = dev.groups.get(name, True), np.equal(*dev.sides)
            weights = fit(dev.inputs(systems), targets, calibration.prior, kept, penalties)
            llrs[own] = apply(weights, inputs[0, own])
        else:
            ratios = cross_validate(inputs[:, own], sides, calibration, penalties)
            assert ratios is not None  # planning has checked the folds
            llrs[own] = ratios[0]
    return llrs
