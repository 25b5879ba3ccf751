"""The equations of Lei et al. (2013) as printed, in float64 and with no thought for speed."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from vtspeaker.models import noise_estimation
from vtspeaker.models.ubm import as_blocks


@dataclass
class Mixture:
    weights: np.ndarray
    means: np.ndarray  # (M, D)
    covariances: np.ndarray  # (M, D, D)
    jacobians: np.ndarray | None = None  # G on all three streams, (M, D, D)


def full(blocks):
    return np.array([block_diag(*own) for own in blocks], float)


def clean_mixture(gmm):
    return Mixture(gmm.weights, gmm.means, full(gmm.covariances))


def posteriors(mixture, frames):
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    joint = np.column_stack([np.log(w) + multivariate_normal(*p).logpdf(frames) for w, *p in parts])
    total = logsumexp(joint, axis=1, keepdims=True)
    return np.exp(joint - total), total.sum()


def adapt(gmm, dct, noise, phase_factor):
    """Eqs. 2 and 4 to 9. With a phase factor of 0 the two added terms vanish."""
    size, inverse = len(dct), np.linalg.pinv(dct)
    means, covariances, jacobians = [], [], []
    for mean, covariance in zip(gmm.means, full(as_blocks(gmm).covariances), strict=True):
        ratio = np.exp(inverse @ (noise.additive_mean - mean[:size] - noise.channel_mean))
        power = 1 + ratio + 2 * phase_factor * np.sqrt(ratio)
        g = np.kron(np.eye(3), dct @ np.diag((1 + phase_factor * np.sqrt(ratio)) / power) @ inverse)
        f = np.eye(3 * size) - g
        static = mean[:size] + noise.channel_mean + dct @ np.log(power)
        means.append(np.concatenate([static, (g @ mean)[size:]]))
        covariances.append(g @ covariance @ g.T + f @ block_diag(*noise.covariances) @ f.T)
        jacobians.append(g)
    return Mixture(gmm.weights, np.array(means), np.array(covariances), np.array(jacobians))


def auxiliary(mixture, gamma, frames):
    """Eq. 10."""
    total = 0.0
    for weights, mean, covariance in zip(gamma.T, mixture.means, mixture.covariances, strict=True):
        distances = np.sum((frames - mean) @ np.linalg.inv(covariance) * (frames - mean), axis=1)
        total -= weights @ (np.linalg.slogdet(covariance)[1] + distances) / 2
    return total


def mean_equations(mixture, gamma, frames):
    """Eqs. 11 and 12 side by side: their matrices are the diagonal blocks of the first result."""
    size = mixture.means.shape[1] // 3
    normal, gradient = 0, 0
    for m, weights in enumerate(gamma.T):
        g = mixture.jacobians[m, :size, :size]
        both = np.hstack([np.eye(size) - g, g])
        weighted = both.T @ np.linalg.inv(mixture.covariances[m, :size, :size])
        normal += weights.sum() * weighted @ both
        gradient += weighted @ (weights @ (frames - mixture.means[m]))[:size]
    return normal, gradient


def covariances_by_lbfgs(mixture, noise, gamma, frames):
    """Eq. 13, and the gradient printed after it."""
    size, found = len(noise.additive_mean), []
    upper, counts = np.triu_indices(size), gamma.sum(axis=0)
    for stream, old in enumerate(noise.covariances):
        part = slice(stream * size, (stream + 1) * size)
        f = np.eye(size) - mixture.jacobians[:, part, part]
        speech = mixture.covariances[:, part, part] - f @ old @ f.mT
        residuals = frames[None, :, part] - mixture.means[:, None, part]
        scatter = (gamma.T[..., None] * residuals).mT @ residuals

        def factor(values):
            u = np.zeros((size, size))
            u[upper] = values
            return u

        def loss(values, f=f, speech=speech, scatter=scatter):
            u = factor(values)
            covariances = speech + f @ u.T @ u @ f.mT
            precisions = np.linalg.inv(covariances)
            value = counts @ np.linalg.slogdet(covariances)[1] + np.sum(precisions * scatter)
            inner = counts[:, None, None] * precisions - precisions @ scatter @ precisions
            return value / 2, (u @ (f.mT @ inner @ f).sum(axis=0))[upper]

        u = factor(minimize(loss, np.linalg.cholesky(old).T[upper], jac=True, method="L-BFGS-B").x)
        found.append(u.T @ u)
    return replace(noise, covariances=np.array(found))


def fit_noise(gmm, dct, speech, pauses, settings):
    """Section 2.2 with every component, every iteration, and the covariances to convergence."""
    noise = noise_estimation.initial_distortion(pauses)

    def aligned(noise):
        mixture = adapt(gmm, dct, noise, settings.phase_factor)
        return mixture, *posteriors(mixture, speech)

    for update in settings.schedule:
        mixture, gamma, log_likelihood = aligned(noise)
        if update == "covariances":
            noise = covariances_by_lbfgs(mixture, noise, gamma, speech)
            continue
        normal, gradient = mean_equations(mixture, gamma, speech)
        damping = noise_estimation.MEAN_DAMPING * np.eye(len(normal))
        steps = np.linalg.solve(normal + damping, gradient).reshape(2, -1)
        for step in steps:
            step /= max(1, np.abs(step @ dct).max() / noise_estimation.LARGEST_MEAN_STEP)
        for share in noise_estimation.BACK_OFFS:
            additive, channel = [noise.additive_mean, noise.channel_mean] + share * steps
            moved = replace(noise, additive_mean=additive, channel_mean=channel)
            if aligned(moved)[2] >= log_likelihood:
                noise = moved
                break
    return noise


def statistics(mixture, frames):
    """Eq. 16: counts, first-order sums and precisions."""
    gamma, _ = posteriors(mixture, frames)
    sums = gamma.T @ frames - gamma.sum(axis=0)[:, None] * mixture.means
    g = np.eye(frames.shape[1]) if mixture.jacobians is None else mixture.jacobians
    first = np.linalg.solve(g, sums[..., None])[..., 0]
    return gamma.sum(axis=0), first, g.mT @ np.linalg.inv(mixture.covariances) @ g


def posterior(matrix, counts, first, precisions):
    """Eq. 17: mean and covariance, and the log-likelihood's part that depends on T."""
    weighted = matrix.mT @ precisions
    precision = np.eye(matrix.shape[2]) + np.tensordot(counts, weighted @ matrix, 1)
    projection = (weighted @ first[..., None]).sum(axis=0)[:, 0]
    mean = np.linalg.solve(precision, projection)
    log_likelihood = (mean @ projection - np.linalg.slogdet(precision)[1]) / 2
    return mean, np.linalg.inv(precision), log_likelihood


def kronecker_systems(matrix, segments):
    """Eq. 18: for each component, the matrix to invert and the vector that it multiplies."""
    left, right = 0, 0
    for counts, first, precisions in segments:
        mean, covariance, _ = posterior(matrix, counts, first, precisions)
        second = covariance + np.outer(mean, mean)
        left += np.array([np.kron(n * second, p) for n, p in zip(counts, precisions, strict=True)])
        right += vec(precisions @ first[..., None] * mean)
    return left, right


def vec(matrices):
    return matrices.mT.reshape(len(matrices), -1)


def plain_matrix(subspace):
    """A noise-aware subspace's T, out of its basis."""
    return full(subspace.basis) @ subspace.matrix
