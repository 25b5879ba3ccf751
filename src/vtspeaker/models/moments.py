"""The E-step of a mixture: its sufficient statistics for some frames."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models import alignment, shortlists
from vtspeaker.models.alignment import WORD
from vtspeaker.models.gmm import Density
from vtspeaker.models.simd import LANES, aligned, rounded_up
from vtspeaker.parallel import slices, stream

# Beams are in nats below a frame's best component.
BEAM = 6.0  # a component beyond it gets none of the frame
ROUGH_BEAM = 20.0  # for a shortlist, by the diagonals of block covariances
KEPT_BEAM = 9.0  # for the shortlist that an E-step leaves to a similar mixture
_FRAMES_PER_PRODUCT = 7 * WORD  # a power of two would crowd a column into one set of the cache
_FRAMES_PER_FLOAT32_SUM = 14 * _FRAMES_PER_PRODUCT


@dataclass(frozen=True)
class Moments:
    """Sums over frames, weighted by each component's posterior."""

    log_likelihood: float
    counts: Array  # (n_components,)
    first: Array  # (n_components, n_features)
    scatter: Array  # about the mixture's means, shaped like its covariances; empty unless asked for
    shortlist: Array  # empty for diagonal covariances

    def centred(self, means: Array) -> Array:
        return self.first - self.counts[:, None] * means


def _expanded(frames: Array, width: int) -> Iterator[tuple[slice, Array]]:
    """Some frames at a time, in the first rows of one buffer."""
    frames = np.ascontiguousarray(frames, np.float32)
    buffer = aligned((_FRAMES_PER_PRODUCT, width), 0)
    for rows in slices(len(frames), _FRAMES_PER_PRODUCT):
        alignment.expand(frames[rows], buffer)
        yield rows, buffer


def _added(add_up: Callable[[slice], list[Array]], frames: int) -> list[Array]:
    parts = stream(add_up, slices(frames, _FRAMES_PER_FLOAT32_SUM))
    sums = next(parts)
    for part in parts:
        sums = [np.add(*pair, dtype=np.float64) for pair in zip(sums, part, strict=True)]
    return sums


def _diagonal_moments(density: Density, frames: Array, second_order: bool) -> Moments:
    coefficients, width = density.coefficients, frames.shape[1]
    shape = coefficients.shape if second_order else (len(coefficients), rounded_up(1 + width))

    def add_up(part: slice) -> list[Array]:
        sums, log_likelihood = aligned(shape, 0), np.zeros(())
        buffer = aligned((_FRAMES_PER_PRODUCT, len(coefficients)))
        for rows, expanded in _expanded(frames[part], coefficients.shape[1]):
            scores = buffer[: rows.stop - rows.start]
            np.matmul(expanded[: len(scores)], coefficients.T, out=scores)
            log_likelihood += alignment.add_frames(scores, expanded, BEAM, sums)
        return [log_likelihood, sums[: len(density.weights)]]

    log_likelihood, sums = _added(add_up, len(frames))
    counts, first, squares, _ = np.hsplit(sums.astype(float), [1, 1 + width, 1 + 2 * width])
    scatter = np.empty(0)
    if second_order:
        means = density.means.vectors()
        scatter = (squares - means * (2 * first - counts * means))[..., None, None]
    return Moments(float(log_likelihood), counts[:, 0], first, scatter, np.empty(0, np.uint64))


def shortlisted(density: Density, frames: Array, beam: float) -> Array:
    """Each frame's likely components, by the diagonals of the covariances."""
    coefficients, count = density.coefficients, len(density.weights)

    def mark(part: slice) -> Array:
        scores, words = aligned((count, _FRAMES_PER_PRODUCT)), []
        for rows, expanded in _expanded(frames[part], coefficients.shape[1]):
            size = rounded_up(rows.stop - rows.start, WORD)
            np.matmul(coefficients[:count], expanded[:size].T, out=scores[:, :size])
            words.append(np.empty((count, size // WORD), np.uint64))
            shortlists.mark_near(scores, beam, words[-1])
        return np.hstack(words)

    shortlist = np.hstack(list(stream(mark, slices(len(frames), _FRAMES_PER_FLOAT32_SUM))))
    shortlist[:, -1] &= np.uint64((1 << WORD) - 1 >> -len(frames) % WORD)
    return shortlist


def _padded(rows: Array) -> Array:
    """With a 1 after the features, whose sum is the count."""
    out = aligned((len(rows), rounded_up(rows.shape[1] + LANES - 1)), 0)
    out[:, : rows.shape[1]], out[:, rows.shape[1]] = rows, 1
    return out


def _block_moments(
    density: Density, frames: Array, second_order: bool, shortlist: Array
) -> Moments:
    (blocks, size, _), count = density.covariances.shape, len(density.weights)
    whiteners, centres = density.whitener.tiles, (density.whitener @ density.means).tiles
    peaks = density.log_peaks(density.log_determinants).astype(np.float32)
    width, kept = blocks * size, np.zeros_like(shortlist)

    def add_up(part: slice) -> list[Array]:
        some, words = _padded(frames[part]), slice(part.start // WORD, -(-part.stop // WORD))
        own = np.ascontiguousarray(shortlist[:, words])
        listed = np.zeros(np.bitwise_count(own).sum(dtype=int) + 2 * LANES, np.uint32)
        starts, values = np.empty(count + 1, np.int64), np.empty(len(listed), np.float32)
        shortlists.list_pairs(own, listed, starts)
        room = aligned((some.shape[1], 2, LANES))
        shortlists.score(some, listed, starts, whiteners, centres, room, values)
        near, beams = np.zeros_like(own), (BEAM, KEPT_BEAM)
        log_likelihood = shortlists.share(listed, starts, values, peaks, beams, len(some), near)
        kept[:, words] = near
        first = aligned((count, rounded_up(width + 1)), 0)
        shortlists.add_first(some, listed, starts, values, first)
        scatter = aligned((count if second_order else 0, blocks, size, rounded_up(size)))
        if second_order:
            means = _padded(density.means.vectors())
            shortlists.add_scatter(some, listed, starts, values, means, scatter)
        return [np.array(log_likelihood), first, scatter[..., :size]]

    log_likelihood, sums, scatter = _added(add_up, len(frames))
    sums = sums.astype(float)
    return Moments(float(log_likelihood), sums[:, width], sums[:, :width], scatter, kept)


def accumulate(
    density: Density, frames: Array, *, second_order: bool = False, shortlist: Array | None = None
) -> Moments:
    """The E-step over frames (n_frames, n_features).

    With block covariances a frame meets only the components that a shortlist gives it.
    """
    if density.covariances.shape[1] == 1:
        return _diagonal_moments(density, frames, second_order)
    if shortlist is None:
        shortlist = shortlisted(density, frames, ROUGH_BEAM)
    return _block_moments(density, frames, second_order, shortlist)
