"""Gaussian mixtures with block-diagonal covariances. A diagonal one has blocks of size 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models.alignment import WORD
from vtspeaker.models.simd import aligned, rounded_up
from vtspeaker.models.stack import Stack


@dataclass(frozen=True)
class Gmm:
    weights: Array  # (n_components,)
    means: Array  # (n_components, n_features)
    covariances: Array  # (n_components, n_blocks, size, size)

    @cached_property
    def density(self) -> Density:
        means = Stack.of_vectors(self.means, self.covariances.shape[1])
        return Density(self.weights, means, Stack.of(self.covariances))


@dataclass(frozen=True)
class Density:
    """A mixture in the form that scores frames."""

    weights: Array
    means: Stack
    covariances: Stack

    @cached_property
    def whitener(self) -> Stack:
        return self.covariances.whitener()

    @cached_property
    def log_determinants(self) -> Array:
        """Of the covariances, shape (n_components, n_blocks)."""
        return -2 * np.log(self.whitener.diagonal()).sum(axis=2)

    def log_peaks(self, log_determinants: Array) -> Array:
        """Each weighted component's log density at its mean."""
        constant = np.prod(self.means.shape) * np.log(2 * np.pi)
        return np.log(self.weights) - (log_determinants.sum(axis=1) + constant) / 2

    @cached_property
    def coefficients(self) -> Array:
        """Of a frame's 1, features and squares in the weighted log densities, padded for kernels.

        They heed only the diagonals of the covariances.
        """
        means = self.means.vectors()
        (count, width), variances = means.shape, self.covariances.diagonal().reshape(means.shape)
        linear = means / variances
        out = aligned((rounded_up(count, WORD), rounded_up(1 + 2 * width)), 0)
        out[:count, 0] = self.log_peaks(np.log(variances)) - np.vecdot(linear, means) / 2
        out[count:, 0] = -1e30
        out[:count, 1 : 1 + 2 * width] = np.hstack([linear, -0.5 / variances])
        return out
