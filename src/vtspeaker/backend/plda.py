"""Two-covariance PLDA: training by EM, and scoring as one matrix product."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from vtspeaker.arrays import Array
from vtspeaker.backend.lda import SpeakerSums

_RIDGE = 1e-8  # vectors have unit variance here; few of them may not span the space


@dataclass(frozen=True)
class Plda:
    mean: Array
    between: Array
    within: Array

    def diagonalised(self) -> tuple[Array, Array]:
        """Between-speaker variances, and the axes on which the within-speaker ones are 1."""
        variances, axes = eigh(self.between, self.within)
        return np.maximum(variances, 0), axes

    def factors(self, enrolments: Array, counts: Array, tests: Array) -> tuple[Array, Array]:
        """Two matrices whose rows' dot products are the log-likelihood ratios.

        `enrolments` holds the mean of each model's `counts` vectors.
        """
        variances, axes = self.diagonalised()
        enrolments, tests = (enrolments - self.mean) @ axes, (tests - self.mean) @ axes
        # The variances are the same for all enrolments of one size.
        sizes, size_of = np.unique(counts, return_inverse=True)
        uncertainty = variances / (1 + sizes[:, None] * variances)
        same, different = 1 + uncertainty, 1 + variances
        centres = (sizes[:, None] * uncertainty)[size_of] * enrolments
        linear = centres * (1 / same)[size_of]
        constant = (np.log(different / same).sum(axis=1)[size_of] - np.vecdot(centres, linear)) / 2
        squares = tests**2 @ (1 / different - 1 / same).T / 2
        left = np.column_stack([linear, np.eye(len(sizes))[size_of], constant])
        return left, np.column_stack([tests, squares, np.ones(len(tests))])


def _condensed(means: Array, size_of: Array) -> tuple[Array, Array, Array]:
    """Rows of [1, mean], few but with the same sums of products for each number of vectors."""
    rows = np.column_stack([np.ones(len(means)), means])
    groups = [rows[size_of == size] for size in range(size_of.max() + 1)]
    groups = [np.linalg.qr(own, "r") if len(own) > rows.shape[1] else own for own in groups]
    ones, means = np.hsplit(np.vstack(groups), [1])
    return ones, means, np.repeat(np.arange(len(groups)), list(map(len, groups)))


def train_plda(sums: SpeakerSums, iterations: int) -> Iterator[tuple[Plda, float]]:
    """Yield each iteration's model, with the log-likelihood per vector of the one before."""
    total, (speakers, dim) = sums.counts.sum(), sums.sums.shape
    means, scatter, ridge = sums.speaker_means, sums.within_scatter, _RIDGE * np.eye(dim)
    offsets = means - means.mean(axis=0)
    within = scatter / max(total - speakers, 1) + ridge
    model = Plda(means.mean(axis=0), offsets.T @ offsets / speakers, within)
    # The posterior variances are the same for all speakers who have as many vectors.
    sizes, size_of, repeats = np.unique(sums.counts, return_inverse=True, return_counts=True)
    ones, means, size_of = _condensed(means, size_of)
    counts = sizes[size_of]
    for _ in range(iterations):
        variances, axes = model.diagonalised()
        back = axes.T @ model.within  # their inverse
        observed, spread = (means - ones * model.mean) @ axes, 1 + sizes[:, None] * variances
        errors = observed * (1 / spread)[size_of]
        latent, uncertainty = observed - errors, variances / spread
        misfit = repeats @ np.log(spread).sum(axis=1) + counts @ np.vecdot(observed, errors)
        log_likelihood = np.linalg.slogdet(axes)[1] - dim * np.log(2 * np.pi) / 2
        log_likelihood -= (misfit + np.vdot(axes, scatter @ axes)) / (2 * total)
        latent -= ones * (shift := ones[:, 0] @ latent / speakers)
        errors *= np.sqrt(counts)[:, None]
        between = latent.T @ latent + np.diag(repeats @ uncertainty)
        within = errors.T @ errors + np.diag(repeats * sizes @ uncertainty)
        model = Plda(
            model.mean + shift @ back,
            back.T @ between @ back / speakers,
            (scatter + back.T @ within @ back) / total + ridge,
        )
        yield model, float(log_likelihood)
