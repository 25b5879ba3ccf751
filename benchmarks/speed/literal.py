"""The paper's extraction in straightforward float64 NumPy, batched over components.

Every frame meets every component, eq. 13 goes to L-BFGS-B, and eq. 17 is solved as printed.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from inputs import literal_analyses, models
from scipy.optimize import minimize
from scipy.special import logsumexp
from timing import Work, main

from vtspeaker.arrays import Array
from vtspeaker.features.analysis import Analysis
from vtspeaker.features.mfcc import dct_matrix
from vtspeaker.models import noise_estimation
from vtspeaker.models.subspace import Subspace
from vtspeaker.models.ubm import STREAMS, as_blocks
from vtspeaker.models.vts import Distortion
from vtspeaker.systems.method import Method


@dataclass(frozen=True)
class _Aligned:
    """The UBM adapted to a distortion, and its posteriors for the frames."""

    noise: Distortion
    g: Array  # (n_components, size, size)
    means: Array  # (STREAMS, n_components, size)
    speech: Array  # (STREAMS, n_components, size, size), as are the precisions
    precisions: Array
    gamma: Array  # (n_components, n_frames)
    log_likelihood: float

    def centred(self, frames: Array) -> Array:
        return self.gamma @ frames - self.gamma.sum(axis=1)[:, None] * self.means


def _products(frames: Array) -> Array:
    return (frames[..., None] * frames[..., None, :]).reshape(*frames.shape[:2], -1)


class Literal:
    def __init__(self, method: Method, subspace: Subspace) -> None:
        ubm, self.front_end = as_blocks(method.ubm), method.front_end
        self.dct, self.weights = dct_matrix(self.front_end.features), ubm.weights
        shape = (len(ubm.weights), STREAMS, len(self.dct))
        self.means = ubm.means.reshape(shape).swapaxes(0, 1).astype(float)
        self.covariances = ubm.covariances.swapaxes(0, 1).astype(float)
        matrix = subspace.basis.astype(float) @ subspace.matrix.reshape(*shape, -1)
        self.matrix = np.ascontiguousarray(matrix.swapaxes(0, 1))

    def _aligned(self, noise: Distortion, frames: Array) -> _Aligned:
        dct, phase = self.dct, self.front_end.vts.phase_factor
        ratio = np.exp((noise.additive_mean - self.means[0] - noise.channel_mean) @ dct)
        power = 1 + ratio + 2 * phase * np.sqrt(ratio)
        g = dct * ((1 + phase * np.sqrt(ratio)) / power)[:, None] @ dct.T  # eq. 4
        f = np.eye(len(dct)) - g  # eq. 5
        means = np.matvec(g, self.means)  # eq. 8
        means[0] = self.means[0] + noise.channel_mean + np.log(power) @ dct.T  # eq. 6
        speech = g @ self.covariances @ g.mT
        covariances = speech + f @ noise.covariances[:, None] @ f.mT  # eqs. 7 and 9
        precisions = np.linalg.inv(covariances)
        linear = np.matvec(precisions, means)
        constant = np.linalg.slogdet(2 * np.pi * covariances)[1] + np.vecdot(linear, means)
        quadratic = precisions.reshape(*means.shape[:2], -1) @ _products(frames).mT
        joint = (linear @ frames.mT - (quadratic + constant[..., None]) / 2).sum(axis=0)
        joint += np.log(self.weights)[:, None]
        total = logsumexp(joint, axis=0)
        return _Aligned(noise, g, means, speech, precisions, np.exp(joint - total), total.sum())

    def _new_means(self, old: _Aligned, frames: Array) -> _Aligned:
        """Eqs. 11 and 12, with the product's safeguards."""
        both = np.concatenate([np.eye(len(self.dct)) - old.g, old.g], axis=2)
        weighted = both.mT @ old.precisions[0]
        normal = np.tensordot(old.gamma.sum(axis=1), weighted @ both, 1)
        normal += noise_estimation.MEAN_DAMPING * np.eye(len(normal))
        gradient = np.matvec(weighted, old.centred(frames)[0]).sum(axis=0)
        steps = np.linalg.solve(normal, gradient).reshape(2, -1)
        for step in steps:
            step /= max(1, np.abs(step @ self.dct).max() / noise_estimation.LARGEST_MEAN_STEP)
        for share in noise_estimation.BACK_OFFS:
            additive, channel = [old.noise.additive_mean, old.noise.channel_mean] + share * steps
            noise = replace(old.noise, additive_mean=additive, channel_mean=channel)
            if (new := self._aligned(noise, frames)).log_likelihood >= old.log_likelihood:
                return new
        return old

    def _new_covariances(self, old: _Aligned, frames: Array) -> _Aligned:
        """Eq. 13, and the gradient printed after it."""
        size, counts = len(self.dct), old.gamma.sum(axis=1)[:, None, None]
        upper, f = np.triu_indices(size), np.eye(size) - old.g
        cross = (old.gamma @ frames - counts[..., 0] * old.means / 2)[..., None]
        cross = cross * old.means[..., None, :]
        scatters = (old.gamma @ _products(frames)).reshape(cross.shape) - cross - cross.mT

        def factor(values: Array) -> Array:
            u = np.zeros((size, size))
            u[upper] = values
            return u

        def loss(values: Array, speech: Array, scatter: Array) -> tuple[float, Array]:
            u = factor(values)
            covariances = speech + f @ (u.T @ u) @ f.mT
            precisions = np.linalg.inv(covariances)
            value = counts.ravel() @ np.linalg.slogdet(covariances)[1]
            inner = counts * precisions - precisions @ scatter @ precisions
            gradient = u @ (f.mT @ inner @ f).sum(axis=0)
            return (value + np.sum(precisions * scatter)) / 2, gradient[upper]

        found = []
        for start, *own in zip(old.noise.covariances, old.speech, scatters, strict=True):
            values = np.linalg.cholesky(start).T[upper]
            u = factor(minimize(loss, values, tuple(own), "L-BFGS-B", jac=True).x)
            found.append(u.T @ u)
        return self._aligned(replace(old.noise, covariances=np.array(found)), frames)

    def ivector(self, analysis: Analysis) -> Array:
        frames = analysis.frames().astype(float)
        noise = noise_estimation.initial_distortion(frames[~analysis.speech])
        frames = frames[analysis.speech].reshape(-1, STREAMS, len(self.dct)).swapaxes(0, 1)
        model = self._aligned(noise, frames)
        for update in self.front_end.vts.schedule:
            model = (self._new_means if update == "means" else self._new_covariances)(model, frames)
        scale, dim = self.front_end.posterior_scale, self.matrix.shape[-1]
        weighted, counts = model.g.mT @ model.precisions, scale * model.gamma.sum(axis=1)
        first = scale * np.matvec(weighted, model.centred(frames))  # eq. 16, where 1 / G cancels
        loaded = (counts[:, None, None] * weighted @ model.g @ self.matrix).reshape(-1, dim)
        flat = self.matrix.reshape(-1, dim)
        return np.linalg.solve(np.eye(dim) + flat.T @ loaded, first.ravel() @ flat)  # eq. 17


def literal(folder: Path) -> Work:
    model, analyses = Literal(*models(folder, "vts")), literal_analyses(folder)
    return lambda: list(map(model.ivector, analyses))


if __name__ == "__main__":
    main({"literal": literal})
