import io
from functools import cache

import numpy as np
import oracles
import pytest
from scipy.linalg import subspace_angles
from small_models import FEATURES, analysis, cosine, method, split_frames, subspace, train

from vtspeaker.arrays import seeded
from vtspeaker.features.mfcc import dct_matrix
from vtspeaker.models import moments, noise_estimation
from vtspeaker.models.subspace import Evidence
from vtspeaker.models.subspace_training import EmStep, initial_subspace
from vtspeaker.parallel import workers
from vtspeaker.systems.extractor import ivectors

MODELS = pytest.mark.parametrize(
    "model", [("diagonal", 0.0), ("block", 1.0)], ids=["paper", "default"]
)


@cache
def corpus(system, snrs):
    """Our statistics, and eq. 16's under the same noise estimates."""
    ours, literal = [], []
    for k in range(40):
        one = analysis(k, snrs[k % len(snrs)])
        with pytest.MonkeyPatch.context() as patch:  # pruning has its own test
            for name in ("BEAM", "KEPT_BEAM"):
                patch.setattr(moments, name, 80.0)
            patch.setattr(noise_estimation, "COVARIANCE_BEAM", 255.0)
            ours.append(system.collect(one))
        noise = system.noisy_model(ours[-1]).distortion
        mixture = oracles.adapt(
            system.ubm, dct_matrix(FEATURES), noise, system.settings.phase_factor
        )
        literal.append(oracles.statistics(mixture, next(split_frames(one))))
    return ours, literal


@MODELS
def test_extraction_matches_eq_17(model):
    system = method("vts", *model)
    ours, literal = corpus(system, (None, 20, 8))
    matrix = oracles.plain_matrix(subspace(system))
    for vector, statistics in zip(ivectors(system, subspace(system), ours), literal, strict=True):
        expected = oracles.posterior(matrix, *statistics)[0]
        assert np.linalg.norm(vector - expected) < 0.02 * np.linalg.norm(expected)


def test_the_mvn_ivector_matches_the_textbook():
    system, one = method("mvn", "diagonal"), analysis(50, 15)
    frames, mixture = next(split_frames(one)), oracles.clean_mixture(system.ubm)
    statistics = oracles.statistics(mixture, (frames - frames.mean(axis=0)) / frames.std(axis=0))
    matrix = np.linalg.cholesky(mixture.covariances) @ subspace(system).matrix
    ours = next(ivectors(system, subspace(system), [system.collect(one)]))
    assert cosine(ours, oracles.posterior(matrix, *statistics)[0]) > 0.9999


@MODELS
@pytest.mark.parametrize("snrs", [(None,), (None, 20, 8)], ids=["clean", "mixed"])
@pytest.mark.parametrize("earlier", [0, 2])
def test_the_m_step_gains_what_the_kronecker_solve_does(model, snrs, earlier):
    system = method("vts", *model)
    ours, literal = corpus(system, snrs)
    evidence = [system.evidence(statistics) for statistics in ours]
    start = initial_subspace(lambda: evidence, 8, seeded(0))
    start = train(evidence, iterations=earlier)[-1][0] if earlier else start
    old = oracles.plain_matrix(start)
    new = oracles.full(start.basis) @ EmStep(start, lambda: evidence, io.BytesIO()).maximise()
    left, right = oracles.kronecker_systems(old, literal)

    def auxiliary(x):
        return np.sum(x * (right - (left @ x[..., None])[..., 0] / 2))

    before, best = auxiliary(oracles.vec(old)), np.linalg.solve(left, right[..., None])[..., 0]
    assert (auxiliary(oracles.vec(new)) - before) / (auxiliary(best) - before) > 0.99


@MODELS
@pytest.mark.parametrize("minimum_divergence", [False, True])
def test_noise_aware_em_never_lowers_the_exact_likelihood(model, minimum_divergence):
    system = method("vts", *model)
    ours, literal = corpus(system, (None, 20, 8))
    steps = train([system.evidence(statistics) for statistics in ours], 8, 5, minimum_divergence)
    matrices = [oracles.plain_matrix(found) for found, _ in steps]
    values = [sum(oracles.posterior(matrix, *s)[2] for s in literal) for matrix in matrices]
    assert (np.diff(values) > 0).all()


def test_ordinary_em_rises_to_a_known_subspace():
    random = seeded(0)
    truth, evidence = 0.3 * random.normal(size=(10, 6, 3)), []
    for _ in range(600):
        counts = random.uniform(5, 60, 10)[:, None]
        first = counts * (truth @ random.normal(size=3)) + counts**0.5 * random.normal(size=(10, 6))
        evidence.append(Evidence(counts[:, 0], first))
    with workers(2):
        steps = train(evidence, 3, 8)
    found, truth = steps[-1][0].flat, truth.reshape(-1, 3)
    assert (np.diff([value for _, value in steps]) > -1e-3).all()
    assert subspace_angles(found, truth).max() < 0.05
    np.testing.assert_allclose(found @ found.T, truth @ truth.T, atol=0.15)
