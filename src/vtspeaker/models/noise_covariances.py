"""The M-step for the noise covariances (Lei et al. 2013, eq. 13), by projected Fisher scoring.

With K = F.T inv(covariance) F for each component, the Fisher information is a weighted sum of
Kronecker products K x K. The one product M x M that is nearest to it serves as well, and in M's
coordinates the best covariance that is not below the floor comes from clipping eigenvalues. That
matters: in clean speech the maximum lies on the floor in many directions.
"""

from typing import NamedTuple

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models.moments import Moments
from vtspeaker.models.stack import Stack
from vtspeaker.models.vts import NoisyModel, noisy_covariances

VARIANCE_FLOOR = 1e-4  # in any direction
LEAST_GAIN = 8e-3  # nats a frame; the search ends when about this much is left
LEAST_COUNT = 0.5  # frames, for a component to have a say
_FEW_FRAMES = 1000  # with fewer the maximum is flatter, and the search goes on for longer
_FEWEST_LEFT = 12  # steps like the last that are taken to remain
_RIDGE = 1e-4  # of a scatter's diagonal, so that a few frames still give it a Cholesky factor


class _Point(NamedTuple):
    """Each field has the stream as its first axis."""

    covariances: Array
    values: Array  # of eq. 10, less a constant
    slope: Array  # twice its gradient
    metric: Array  # M


class _Auxiliary:
    """Eq. 10 as a function of the noise covariances."""

    def __init__(self, model: NoisyModel, moments: Moments) -> None:
        used = np.flatnonzero(moments.counts >= LEAST_COUNT * min(1, moments.counts.max()))
        self.counts, scatter = moments.counts[used], moments.scatter[used]
        self.speech = model.speech_covariances.take(used)
        self.jacobian = model.noise_jacobian.take(used)
        diagonal = np.einsum("mbii->mbi", scatter)
        diagonal += _RIDGE * diagonal + 1e-12
        self.root = Stack.of(scatter).root()

    def at(self, covariances: Array, metric: Array | None) -> _Point:
        """M comes from the last one, by a step of the power method."""
        whitener = noisy_covariances(self.speech, self.jacobian, covariances).whitener()
        root, loading = whitener @ self.root, whitener @ self.jacobian
        values = self.counts @ np.log(whitener.diagonal()).sum(axis=2)
        values -= root.inner(root).sum(axis=0, dtype=float) / 2
        expected, observed = loading.gram(), (root.T @ loading).gram()
        inverse = np.linalg.inv(
            _definite(expected.totals(self.counts)[0]) if metric is None else metric
        )
        sizes = expected.inner(Stack.shared(inverse)) / inverse.shape[1]
        wanted, fisher = expected.totals(self.counts, self.counts[:, None] * sizes)
        found, curvature = observed.totals(np.ones(len(sizes)), sizes)
        # After the first step, some of the observed information speeds convergence.
        metric = fisher if metric is None else (fisher + curvature) / 2
        scale = np.sqrt((metric * inverse).sum(axis=(1, 2), keepdims=True) / inverse.shape[1])
        return _Point(covariances, values, found - wanted, _definite(metric / (scale + 1e-30)))


def _definite(matrices: Array) -> Array:
    """With a rounding error's worth for directions that speech masks."""
    ridge = 1e-6 * np.einsum("bii->bi", matrices) + 1e-12
    return matrices + ridge[:, None] * np.eye(matrices.shape[1])


def _step(point: _Point, drift: Array) -> tuple[Array, Array]:
    """The change in the covariances, `drift` included, and the gain promised in each stream."""
    covariances, _, slope, metric = point
    root = np.linalg.cholesky(metric)
    back = np.linalg.inv(root)
    excess = covariances - VARIANCE_FLOOR * np.eye(metric.shape[1])
    variances, axes = np.linalg.eigh(root.mT @ (excess + drift) @ root + back @ slope @ back.mT)
    axes = back.mT @ axes
    change = (axes * np.maximum(variances, 0)[:, None]) @ axes.mT - excess
    return change, np.abs((change * slope).sum(axis=(1, 2))) / 4


def update_covariances(model: NoisyModel, moments: Moments, steps: int) -> NoisyModel:
    """Raise eq. 10 in the three noise covariances. `moments` are those of `model`.

    A step that lowers it is shortened. A run of good steps gathers momentum, since in clean speech
    the maximum lies far along a flat ridge. The last step is left to the caller to check.
    """
    auxiliary = _Auxiliary(model, moments)
    point = auxiliary.at(model.distortion.covariances.copy(), None)
    frames, last = moments.counts.sum(), np.zeros_like(point.covariances)
    enough = LEAST_GAIN * frames * min(1, frames / _FEW_FRAMES)
    lengths, runs = np.ones((len(last), 1, 1)), np.zeros((len(last), 1, 1))
    for taken in range(1, steps + 1):
        change, promised = _step(point, np.maximum(runs - 1, 0) / (runs + 0.5) * last / lengths)
        covariances = point.covariances + (last := lengths * change)
        # The longer a search has been, the more steps like this one remain.
        if taken == steps or max(taken, _FEWEST_LEFT) * lengths.ravel() @ promised < enough:
            break
        trial = auxiliary.at(covariances, point.metric)
        better = trial.values >= point.values
        lengths[better], lengths[~better] = np.minimum(1, 2 * lengths[better]), lengths[~better] / 3
        runs = (runs + 1) * better[:, None, None]
        for kept, new in zip(point, trial, strict=True):
            kept[better] = new[better]
    return model.with_noise_covariances(covariances)
