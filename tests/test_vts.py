from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import oracles
import pytest
from small_models import FEATURES, analysis, cosine, method, speech, split_frames, subspace

from vtspeaker.arrays import seeded
from vtspeaker.features.analysis import analyse
from vtspeaker.features.mfcc import dct_matrix
from vtspeaker.models import moments, noise_covariances
from vtspeaker.models.moments import accumulate
from vtspeaker.models.noise_covariances import update_covariances
from vtspeaker.models.noise_estimation import MEAN_DAMPING, fit_noise, initial_distortion, mean_step
from vtspeaker.models.vts import Distortion
from vtspeaker.settings import VtsSettings
from vtspeaker.systems.extractor import ivectors

DCT = dct_matrix(FEATURES)


@pytest.fixture(params=[("diagonal", 0.0), ("block", 1.0)], ids=["paper", "default"])
def system(request):
    return method("vts", *request.param)


def literal_mixture(system, noise):
    return oracles.adapt(system.ubm, DCT, noise, system.settings.phase_factor)


def test_adaptation_matches_eqs_2_to_9(system):
    noise = initial_distortion(list(split_frames(analysis(50, 8)))[1])
    noise = replace(noise, channel_mean=0.3 * seeded(0).normal(size=len(DCT)))
    model, literal = system.clean.adapt(noise), literal_mixture(system, noise)
    np.testing.assert_allclose(model.means.vectors(), literal.means, atol=1e-4)
    jacobians = literal.jacobians[:, : len(DCT), : len(DCT)]
    np.testing.assert_allclose(model.speech_jacobian.array()[:, 0], jacobians, atol=1e-5)
    precisions = oracles.full(model.density.whitener.gram().array())
    identity = np.broadcast_to(np.eye(3 * len(DCT)), precisions.shape)
    np.testing.assert_allclose(precisions @ literal.covariances, identity, atol=1e-3)


def test_the_jacobian_is_the_slope_of_the_adapted_mean(system):
    noise = initial_distortion(list(split_frames(analysis(50, 8)))[1])
    step = 0.01 * seeded(0).normal(size=len(DCT))
    before, after = (system.clean.adapt(replace(noise, channel_mean=s)) for s in (0 * step, step))
    moved = (after.means.vectors() - before.means.vectors())[:, : len(DCT)]
    np.testing.assert_allclose(moved, before.speech_jacobian.array()[:, 0] @ step, atol=1e-4)


def test_the_mean_step_solves_eqs_11_and_12(system, monkeypatch):
    for name in ("BEAM", "ROUGH_BEAM"):
        monkeypatch.setattr(moments, name, 80.0)
    frames, pauses = split_frames(analysis(50, 8))
    model = system.clean.adapt(initial_distortion(pauses))
    literal = literal_mixture(system, model.distortion)
    gamma, _ = oracles.posteriors(literal, frames)
    normal, gradient = oracles.mean_equations(literal, gamma, frames)
    steps, _ = mean_step(model, accumulate(model.density, frames), DCT)
    expected = np.linalg.solve(normal + MEAN_DAMPING * np.eye(len(normal)), gradient)
    np.testing.assert_allclose(steps.ravel(), expected, atol=2e-3)


def drawn(system, level, count=2000, matrix=None):
    """A distortion, and speech and pauses drawn from eq. 15 under it.

    Pauses are a little quieter and steadier than the noise under the speech, as in babble.
    """
    random, size = seeded(level, count), len(DCT)
    covariances = np.array([scale * (np.eye(size) + 0.3) for scale in (0.3, 0.03, 0.005)])
    additive, channel = 0.5 * random.normal(size=(2, size))
    truth = Distortion(additive + level * np.eye(size)[0], channel, covariances)
    noisy = literal_mixture(system, truth)
    if matrix is not None:
        offsets = matrix @ random.normal(size=(matrix.shape[2], 1))
        noisy.means += 0.3 * (noisy.jacobians @ offsets)[..., 0]
    counts = random.multinomial(count, noisy.weights)
    parts = zip(noisy.means, noisy.covariances, counts, strict=True)
    frames = np.concatenate([random.multivariate_normal(*part) for part in parts])
    start = np.pad(truth.additive_mean - 0.4, (0, 2 * size))
    return truth, frames, random.multivariate_normal(start, oracles.full([covariances])[0] / 2, 200)


@pytest.mark.parametrize("level", [-6, 0])
def test_fisher_scoring_gains_what_lbfgs_does(system, level, monkeypatch):
    _, frames, pauses = drawn(system, level)
    model = system.clean.adapt(initial_distortion(pauses))
    start = literal_mixture(system, model.distortion)
    gamma, _ = oracles.posteriors(start, frames)
    sums = accumulate(model.density, frames, second_order=True)
    best = oracles.covariances_by_lbfgs(start, model.distortion, gamma, frames)
    stopped = update_covariances(model, sums, system.settings.covariance_steps).distortion
    monkeypatch.setattr(noise_covariances, "LEAST_GAIN", 0)
    converged = update_covariances(model, sums, 100).distortion
    before, most, early, late = (
        oracles.auxiliary(literal_mixture(system, noise), gamma, frames)
        for noise in (model.distortion, best, stopped, converged)
    )
    assert (late - before) / (most - before) > 0.999
    assert (early - before) / (most - before) > 0.99


@pytest.mark.parametrize("snr", [None, 15, 0])
def test_noise_em_never_lowers_the_exact_likelihood(system, snr):
    frames, pauses = split_frames(analysis(52, snr))
    steps = fit_noise(system.clean, frames, pauses, system.settings)
    values = [
        oracles.posteriors(literal_mixture(system, m.distortion), frames)[1] for m, _ in steps
    ]
    assert len(values) == 5
    assert (np.diff(values) >= 0).all()
    assert values[-1] > values[0]


def test_a_known_noise_and_channel_are_recovered(system):
    truth, frames, pauses = drawn(system, -1, 30_000)
    settings = VtsSettings(schedule=("means", "covariances", "means") * 4)
    *_, (model, _) = fit_noise(system.clean, frames, pauses, settings)
    np.testing.assert_allclose(model.distortion.additive_mean, truth.additive_mean, atol=0.12)
    np.testing.assert_allclose(model.distortion.channel_mean, truth.channel_mean, atol=0.12)
    ratios = np.linalg.eigvals(model.distortion.covariances @ np.linalg.inv(truth.covariances))
    np.testing.assert_allclose(ratios.real, 1, atol=0.2)


@pytest.mark.parametrize("level", [-12, -9, -6, -3, 0, 3])
def test_all_shortcuts_together_keep_the_literal_ivector(system, level):
    matrix = oracles.plain_matrix(subspace(system))
    _, frames, pauses = drawn(system, level, matrix=matrix)
    both = np.vstack([frames, pauses]).astype(np.float32)
    one = SimpleNamespace(frames=lambda: both, speech=np.arange(len(both)) < len(frames))
    ours = next(ivectors(system, subspace(system), [system.collect(one)]))
    noise = oracles.fit_noise(system.ubm, DCT, frames, pauses, system.settings)
    statistics = oracles.statistics(literal_mixture(system, noise), frames)
    assert cosine(ours, oracles.posterior(matrix, *statistics)[0]) > 0.995


@pytest.mark.parametrize(("number", "snr"), [(50, None), (52, 20), (53, 0)])
def test_they_keep_it_where_the_model_does_not_fit_the_speech(number, snr):
    """With little noise, the best noise covariances are singular."""
    system, one = method("vts"), analysis(number, snr)
    frames, pauses = split_frames(one)
    ours = next(ivectors(system, subspace(system), [system.collect(one)]))
    noise = oracles.fit_noise(system.ubm, DCT, frames, pauses, system.settings)
    statistics = oracles.statistics(literal_mixture(system, noise), frames)
    literal = oracles.posterior(oracles.plain_matrix(subspace(system)), *statistics)[0]
    assert cosine(ours, literal) > 0.998


def test_svts_whitens_by_the_adapted_covariances():
    system = method("svts")
    statistics = system.collect(analysis(50, 8))
    literal = literal_mixture(system, system.noisy_model(statistics).distortion)
    roots = np.linalg.cholesky(literal.covariances)
    expected = np.linalg.solve(roots, statistics["centred"][..., None])[..., 0]
    np.testing.assert_allclose(system.evidence(statistics).first, expected, atol=1e-2)


TIME, VOICE = np.arange(24_000) / 8000, speech(70)
ODD_RECORDINGS = {
    "clipped": np.clip(40 * VOICE, -1, 1),
    "digital silence": np.pad(VOICE, 40_000),
    "gated": VOICE * (np.abs(VOICE) > 0.02),
    "no pauses": seeded(0).normal(size=24_000),
    "tone": np.sin(2 * np.pi * 1000 * TIME),
    "square wave": np.sign(np.sin(2 * np.pi * 100 * TIME + 0.1)),
    "offset": VOICE + 0.9,
    "integer scale": 3e9 * VOICE,
    "half a second": VOICE[:4000],
    "one click": 1e-4 * VOICE + (np.arange(len(VOICE)) == 9000),
}


@pytest.mark.parametrize("name", ODD_RECORDINGS)
def test_odd_recordings_give_finite_ivectors(system, name):
    samples = ODD_RECORDINGS[name]
    for own in (system, method("mvn", "diagonal")):
        statistics = own.collect(analyse(samples.astype(np.float32), FEATURES))
        assert np.isfinite(next(ivectors(own, subspace(own), [statistics]))).all(), name
