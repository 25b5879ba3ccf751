"""PLP, vocal tract length and the linear transforms, against literal versions and known answers."""

import numpy as np
import pytest
import soxr
from scipy.linalg import solve_toeplitz
from scipy.optimize import minimize

from vtspeaker.features.plp import WARPS, all_pole_cepstra
from vtspeaker.models import transforms
from vtspeaker.signal.synthesis import synthesise
from vtspeaker.words.acoustic import Aligned
from vtspeaker.words.timed import Timed


def test_all_pole_cepstra_are_those_of_the_model_spectrum():
    noise = np.convolve(np.random.default_rng(0).normal(size=400), [1, 0.8, -0.3, 0.2])
    lags = np.correlate(noise, noise, "full")[len(noise) - 1 :][:13]
    predictor = np.append(1, -solve_toeplitz(lags[:-1], lags[1:]))
    spectrum = lags @ predictor / np.abs(np.fft.rfft(predictor, 4096)) ** 2
    found = all_pole_cepstra(lags[:, None])[:, 0]
    np.testing.assert_allclose(found, np.fft.irfft(np.log(spectrum))[:13], atol=1e-9)


@pytest.mark.parametrize(("speed", "warp"), [(0.925, 1.08), (1, 1), (1.085, 0.92)])
def test_the_best_warp_undoes_a_change_of_scale(speed, warp):
    samples = synthesise("a", "m", "1", 5, 0)

    def aligned(own):
        return Aligned.of(own, np.ones((len(own) - 200) // 80 + 1, bool), Timed.of([]))

    reference = aligned(samples).cepstra[WARPS.index(1)]
    scaled = aligned(soxr.resample(samples, 8000 * speed, 8000))
    scaled.states[:] = np.rint(speed * np.arange(len(scaled.states))).clip(0, len(reference) - 1)
    assert WARPS[scaled.best_warp(reference, np.ones(reference.shape))] == warp


def gaussians(random, count=30, size=4):
    return 3 * random.normal(size=(count, size)), random.uniform(0.5, 2, (count, size))


def test_mllr_matches_weighted_ridge_regression_on_the_frames():
    random = np.random.default_rng(1)
    (means, precisions), owners = gaussians(random), random.integers(30, size=3000)
    known = 0.2 * random.normal(size=(4, 5))
    points = transforms.extended(means)[owners]
    frames = (
        means[owners]
        + points @ known.T
        + random.normal(size=(3000, 4)) / np.sqrt(precisions[owners])
    )
    sums = np.array([frames[owners == k].sum(axis=0) for k in range(30)])
    found = transforms.mllr(np.bincount(owners), sums, means, precisions, 7.0)
    for i, row in enumerate(found):
        roots = np.sqrt(precisions[owners, i])
        design = np.vstack([points * roots[:, None], np.sqrt(7) * np.eye(5)])
        wanted = np.append((frames - means[owners])[:, i] * roots, np.zeros(5))
        np.testing.assert_allclose(row, np.linalg.lstsq(design, wanted)[0], atol=1e-9)
    np.testing.assert_allclose(found, known, atol=0.07)


def test_cmllr_reaches_the_maximum_of_the_likelihood_and_undoes_a_transform():
    random = np.random.default_rng(2)
    (means, precisions), owners = gaussians(random), random.integers(30, size=4000)
    known = np.eye(4, 5) + 0.15 * random.normal(size=(4, 5))
    drawn = means[owners] + random.normal(size=(4000, 4)) / np.sqrt(precisions[owners])
    frames = (drawn - known[:, 4]) @ np.linalg.inv(known[:, :4]).T
    expected = transforms.expected_cmllr_sums(np.full(30, 1 / 30), means, precisions)

    def cost(entries):
        rows = entries.reshape(4, 5)
        errors = (transforms.extended(frames) @ rows.T - means[owners]) ** 2 * precisions[owners]
        return errors.sum(axis=1).mean() / 2 - np.linalg.slogdet(rows[:, :4])[1]

    sums = frames, precisions[owners], (precisions * means)[owners]
    found = transforms.cmllr(*sums, expected, 1e-9)
    np.testing.assert_allclose(found.ravel(), minimize(cost, np.eye(4, 5).ravel()).x, atol=1e-3)
    np.testing.assert_allclose(found, known, atol=0.06)
    no_frames = transforms.cmllr(*(own[:0] for own in sums), expected, 100)
    np.testing.assert_allclose(no_frames, np.eye(4, 5), atol=1e-9)


def test_mllt_makes_covariances_diagonal_when_one_transform_can():
    random = np.random.default_rng(3)
    mixing = np.eye(5) + 0.3 * random.normal(size=(5, 5))
    covariances = mixing * random.uniform(0.2, 3, (12, 1, 5)) @ mixing.T
    rows = transforms.mllt(random.uniform(50, 100, 12), covariances)
    after = rows @ covariances @ rows.T
    roots = np.sqrt(np.diagonal(after, axis1=1, axis2=2))
    assert np.abs(after / roots[:, None] / roots[..., None] - np.eye(5)).max() < 0.02
