"""The universal background model: a mixture grown by splitting and trained by EM."""

from collections.abc import Iterable, Iterator

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models.gmm import Gmm
from vtspeaker.models.moments import accumulate
from vtspeaker.settings import UbmSettings

STREAMS = 3  # static, delta and double delta: the blocks of a block covariance
_GROWTH_ITERATIONS = 5
_GROWTH_FRAMES_PER_COMPONENT = 600
_LEAST_COUNT = 1e-3


def as_blocks(gmm: Gmm) -> Gmm:
    """The same mixture with one full covariance block for each stream."""
    if gmm.covariances.shape[2] > 1:
        return gmm
    variances = gmm.covariances.reshape(len(gmm.weights), STREAMS, -1, 1)
    return Gmm(gmm.weights, gmm.means, variances * np.eye(variances.shape[2]))


def em_step(gmm: Gmm, frames: Array, floor: Array) -> tuple[Gmm, float]:
    """The updated mixture, and the log-likelihood per frame of the old one.

    No covariance falls below diag(floor) in any direction.
    """
    moments = accumulate(gmm.density, frames, second_order=True)
    counts = np.maximum(moments.counts, _LEAST_COUNT)
    used = moments.counts > _LEAST_COUNT
    means = np.where(used[:, None], moments.first / counts[:, None], gmm.means)
    root = np.sqrt(floor).reshape(gmm.covariances.shape[1], -1)
    scale = root[:, :, None] * root[:, None, :]
    shifts = (means - gmm.density.means.vectors()).reshape(len(means), len(root), -1, 1)
    covariances = moments.scatter / counts[:, None, None, None] - shifts * shifts.mT
    values, vectors = np.linalg.eigh(covariances / scale)
    covariances = (vectors * np.maximum(values, 1)[..., None, :]) @ vectors.mT * scale
    covariances[~used] = gmm.covariances[~used]
    return Gmm(counts / counts.sum(), means, covariances), moments.log_likelihood / len(frames)


def _split(gmm: Gmm, count: int, random: np.random.Generator) -> Gmm:
    """Split the `count` heaviest components of a diagonal mixture."""
    chosen = np.argsort(-gmm.weights, kind="stable")[:count]
    deviations = np.sqrt(gmm.covariances[chosen]).reshape(count, -1)
    offsets = 0.2 * deviations * random.standard_normal(deviations.shape)
    weights, means = gmm.weights.copy(), gmm.means.copy()
    weights[chosen] /= 2
    means[chosen] -= offsets
    return Gmm(
        np.concatenate([weights, weights[chosen]]),
        np.concatenate([means, gmm.means[chosen] + offsets]),
        np.concatenate([gmm.covariances, gmm.covariances[chosen]]),
    )


def even_sample(segments: Iterable[Array], total: int, most: int) -> Array:
    """Of the `total` frames that the segments hold."""
    count = min(total, most)
    chosen, seen, sample = np.arange(count) * total // count, 0, np.empty(0)
    for frames in segments:
        first, last = np.searchsorted(chosen, [seen, seen + len(frames)])
        sample = sample if seen else np.empty((count, frames.shape[1]), np.float32)
        sample[first:last] = frames[chosen[first:last] - seen]
        seen += len(frames)
    return sample


def train_ubm(
    frames: Array, settings: UbmSettings, random: np.random.Generator
) -> Iterator[tuple[Gmm, float]]:
    """Yield `em_step`'s result for each iteration at the full size."""
    width = frames.shape[1]
    gmm = Gmm(np.ones(1), np.zeros((1, width)), np.ones((1, width, 1, 1)))
    gmm, _ = em_step(gmm, frames, np.full(width, 1e-6))
    floor = settings.variance_floor * gmm.covariances.ravel()
    while (size := len(gmm.weights)) < settings.components:
        gmm = _split(gmm, min(size, settings.components - size), random)
        stride = max(1, len(frames) // (_GROWTH_FRAMES_PER_COMPONENT * len(gmm.weights)))
        for _ in range(_GROWTH_ITERATIONS):
            gmm, _ = em_step(gmm, frames[::stride], floor)
    if settings.covariance == "block":
        gmm = as_blocks(gmm)
    for _ in range(settings.iterations):
        gmm, log_likelihood = em_step(gmm, frames, floor)
        yield gmm, log_likelihood
