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
        uncertainty = variances / (1 + counts[:, None] * variances)
        centres = counts[:, None] * uncertainty * enrolments
        same, different = 1 + uncertainty, 1 + variances
        constant = (np.log(different / same) - centres**2 / same).sum(axis=1) / 2
        # The term in the tests' squares is the same for all enrolments of one size.
        _, examples, sizes = np.unique(counts, return_index=True, return_inverse=True)
        squares = tests**2 @ (1 / different - 1 / same[examples]).T / 2
        left = np.column_stack([centres / same, np.eye(len(examples))[sizes], constant])
        return left, np.column_stack([tests, squares, np.ones(len(tests))])


def train_plda(sums: SpeakerSums, iterations: int) -> Iterator[tuple[Plda, float]]:
    """Yield each iteration's model, with the log-likelihood per vector of the one before."""
    counts, total = sums.counts[:, None], sums.counts.sum()
    speakers, dim = sums.sums.shape
    means, scatter, ridge = sums.speaker_means, sums.within_scatter, _RIDGE * np.eye(dim)
    offsets = means - means.mean(axis=0)
    within = scatter / max(total - speakers, 1) + ridge
    model = Plda(means.mean(axis=0), offsets.T @ offsets / speakers, within)
    for _ in range(iterations):
        variances, axes = model.diagonalised()
        back = axes.T @ model.within  # their inverse
        observed, spread = (means - model.mean) @ axes, 1 + counts * variances
        log_likelihood = np.linalg.slogdet(axes)[1] - dim * np.log(2 * np.pi) / 2
        misfit = (np.log(spread) + counts * observed**2 / spread).sum()
        log_likelihood -= (misfit + np.sum(axes * (scatter @ axes))) / (2 * total)
        uncertainty = variances / spread
        latent = counts * uncertainty * observed
        shift, errors = latent.mean(axis=0), np.sqrt(counts) * (observed - latent)
        latent -= shift
        between = latent.T @ latent + np.diag(uncertainty.sum(axis=0))
        within = errors.T @ errors + np.diag((counts * uncertainty).sum(axis=0))
        model = Plda(
            model.mean + shift @ back,
            back.T @ between @ back / speakers,
            (scatter + back.T @ within @ back) / total + ridge,
        )
        yield model, float(log_likelihood)
