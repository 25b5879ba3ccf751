"""Gaussian mixtures with block-diagonal covariances, and their sufficient statistics.

A diagonal covariance is one with blocks of size 1, so both kinds share all code.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models import alignment
from vtspeaker.models.simd import LANES, aligned
from vtspeaker.models.stack import Stack
from vtspeaker.parallel import slices, stream

BEAM = 6.0  # a component this many nats below a frame's best gets none of the frame
_FRAMES_PER_PRODUCT = 512
_FRAMES_PER_FLOAT32_SUM = 12 * _FRAMES_PER_PRODUCT


@dataclass(frozen=True)
class Gmm:
    weights: Array  # (n_components,)
    means: Array  # (n_components, n_features)
    covariances: Array  # (n_components, n_blocks, size, size)

    @cached_property
    def density(self) -> Density:
        means = Stack.of_vectors(self.means, self.covariances.shape[1])
        return Density(self.weights, means, Stack.of(self.covariances).whitener())


@dataclass(frozen=True)
class Density:
    """A mixture in the form that scores frames."""

    weights: Array
    means: Stack
    whitener: Stack

    @cached_property
    def precisions(self) -> Stack:
        return self.whitener.gram()

    @cached_property
    def log_determinants(self) -> Array:
        """Of the covariances, shape (n_blocks, n_components)."""
        return -2 * np.log(self.whitener.diagonal()).sum(axis=1)

    @cached_property
    def coefficients(self) -> Array:
        """Weighted log densities are `expanded frames @ coefficients.T`, padded for the kernels."""
        blocks, size, _ = self.whitener.shape
        count, start = len(self.weights), 1 + blocks * size
        linear = (self.precisions @ self.means).vectors()
        distance = (linear * self.means.vectors()).sum(axis=1)
        normaliser = self.log_determinants.sum(axis=0) + blocks * size * np.log(2 * np.pi)
        stop = start + blocks * size * (size + 1) // 2
        out = aligned((_rounded_up(count, alignment.WORD), _rounded_up(stop, LANES)), 0)
        out[:count, 0], out[count:, 0] = np.log(self.weights) - (normaliser + distance) / 2, -1e30
        out[:count, 1:start] = linear
        alignment.quadratic_terms(self.precisions.tiles, start, out)
        return out


@dataclass(frozen=True)
class Moments:
    """Sums over frames, weighted by each component's posterior."""

    log_likelihood: float
    counts: Array  # (n_components,)
    first: Array  # (n_components, n_features)
    packed_second: Array  # (n_components, n_blocks, upper triangle); empty unless asked for
    shortlist: Array  # likewise

    def centred(self, means: Array) -> Array:
        return self.first - self.counts[:, None] * means

    def scatter(self, means: Array) -> Stack:
        """Second moments about `means`."""
        blocks = self.packed_second.shape[1]
        halfway = Stack.of_vectors(self.centred(means / 2), blocks)
        cross = halfway @ Stack.of_vectors(means, blocks).T
        packed = Stack.of(self.packed_second[..., None]).tiles[:, :, :, 0]
        second = Stack(packed.take(triangle_index(cross.shape[1]), axis=2), len(means))
        return second - cross - cross.T


@cache
def upper_triangle(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size)


@cache
def triangle_index(size: int) -> Array:
    """Where entry (i, j) of a symmetric matrix stands in its packed upper triangle."""
    rows, columns = upper_triangle(size)
    index = np.empty((size, size), np.intp)
    index[rows, columns] = index[columns, rows] = np.arange(len(rows))
    return index


def _rounded_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def accumulate(
    density: Density,
    frames: Array,
    *,
    second_order: bool = False,
    shortlist: Array | None = None,
    shortlist_beam: float | None = None,
) -> Moments:
    """The E-step over frames (n_frames, n_features).

    A `shortlist_beam` makes a shortlist, with which a similar mixture scores fewer components.
    """
    blocks, size, _ = density.whitener.shape
    coefficients, components = density.coefficients, len(density.weights)
    linear, terms = 1 + blocks * size, 1 + blocks * size * (size + 3) // 2
    shape = (len(coefficients), _rounded_up(terms if second_order else linear, LANES))
    made = np.empty((len(frames) if shortlist_beam else 0, shape[0] // alignment.WORD), np.uint64)

    def add_up(part: slice) -> tuple[float, Array]:
        some = np.ascontiguousarray(frames[part], np.float32)
        sums, log_likelihood = aligned(shape, 0), 0.0
        expanded = aligned((_FRAMES_PER_PRODUCT + 1, coefficients.shape[1]), 0)
        buffer = aligned((_FRAMES_PER_PRODUCT, len(coefficients)))
        for rows in slices(len(some), _FRAMES_PER_PRODUCT):
            scores = buffer[: rows.stop - rows.start]
            alignment.expand(some[rows], size, expanded)
            if shortlist is None:
                np.matmul(expanded[: len(scores)], coefficients.T, out=scores)
            else:
                alignment.score_listed(expanded, coefficients, shortlist[part][rows], scores)
            if shortlist_beam:
                alignment.mark_near(scores, shortlist_beam, made[part][rows])
            log_likelihood += alignment.add_frames(scores, expanded, BEAM, sums)
        return log_likelihood, sums[:components, :terms]

    parts = stream(add_up, slices(len(frames), _FRAMES_PER_FLOAT32_SUM))
    log_likelihood, sums = next(parts)
    for value, part in parts:
        log_likelihood, sums = log_likelihood + value, np.add(sums, part, dtype=np.float64)
    first = sums[:, :linear].astype(np.float64)
    second = sums[:, linear : terms if second_order else 0].reshape(components, blocks, -1)
    return Moments(log_likelihood, first[:, 0], first[:, 1:], second, made)
