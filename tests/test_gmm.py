import numpy as np
import oracles
import pytest
from small_models import analysis, method, split_frames

from vtspeaker.arrays import seeded
from vtspeaker.models import gmm
from vtspeaker.models.stack import Stack
from vtspeaker.models.ubm import em_step, train_ubm
from vtspeaker.parallel import workers
from vtspeaker.settings import UbmSettings

COVARIANCES = pytest.mark.parametrize("covariance", ["diagonal", "block"])


@pytest.mark.parametrize(("count", "size"), [(1, 1), (16, 4), (21, 5)])
def test_stacks_multiply_and_factorise_like_numpy(count, size):
    left, right = seeded(count).normal(size=(2, count, 3, size, size))
    positive = left @ left.mT + np.eye(size)
    close = {"rtol": 1e-3, "atol": 1e-4}
    np.testing.assert_allclose((Stack.of(left) @ Stack.of(right)).array(), left @ right, **close)
    around = Stack.of(right).around(Stack.of(positive))
    np.testing.assert_allclose(around.array(), right @ positive @ right.mT, **close)
    whitener = np.linalg.inv(np.linalg.cholesky(positive))
    np.testing.assert_allclose(Stack.of(positive).whitener().array(), whitener, **close)
    np.testing.assert_allclose(Stack.of(left).total(), left.sum(axis=0), **close)


@COVARIANCES
def test_unpruned_statistics_match_scipy(covariance, monkeypatch):
    monkeypatch.setattr(gmm, "BEAM", 80.0)
    ubm, (frames, _) = method("vts", covariance).ubm, split_frames(analysis(50))
    gamma, log_likelihood = oracles.posteriors(oracles.clean_mixture(ubm), frames)
    moments = gmm.accumulate(ubm.density, frames, second_order=True)
    assert moments.log_likelihood == pytest.approx(log_likelihood, abs=0.05)
    np.testing.assert_allclose(moments.counts, gamma.sum(axis=0), atol=2e-3)
    np.testing.assert_allclose(moments.first, gamma.T @ frames, atol=2e-2)
    residuals = frames - ubm.means[:, None]
    scatter = (gamma.T[..., None] * residuals).mT @ residuals
    ours = oracles.full(moments.scatter(ubm.means).array())
    np.testing.assert_allclose(ours[ours != 0], scatter[ours != 0], rtol=1e-3, atol=0.05)


def test_a_shortlist_from_the_same_model_changes_nothing():
    ubm, (frames, _) = method("vts").ubm, split_frames(analysis(50))
    dense = gmm.accumulate(ubm.density, frames, shortlist_beam=gmm.BEAM)
    listed = gmm.accumulate(ubm.density, frames, shortlist=dense.shortlist)
    assert np.bitwise_count(dense.shortlist).mean() < len(ubm.weights) / 2
    np.testing.assert_allclose(listed.first, dense.first, atol=2e-2)


@COVARIANCES
def test_em_never_lowers_the_likelihood(covariance):
    frames = np.concatenate([analysis(k).frames() for k in range(10)])
    values = [value for _, value in train_ubm(frames, UbmSettings(12, covariance), seeded(0))]
    assert (np.diff(values) > 0).all()


def test_a_known_mixture_is_recovered():
    random = seeded(0)
    means, labels = 6 * random.normal(size=(2, 6)), random.random(20_000) < 0.3
    frames = means[labels.astype(int)] + random.normal(size=(len(labels), 6)) * [1, 2, 1, 1, 1, 1]
    *_, (found, _) = train_ubm(frames, UbmSettings(2, "block"), random)
    order = np.argsort(-found.weights)
    np.testing.assert_allclose(found.weights[order], [0.7, 0.3], atol=0.02)
    np.testing.assert_allclose(found.means[order], means, atol=0.1)
    np.testing.assert_allclose(found.covariances[:, 0], [np.diag([1, 4])] * 2, atol=0.2)


def test_covariances_stop_at_the_floor():
    frames = np.repeat(seeded(0).normal(size=(500, 3)), 2, axis=1)
    start = gmm.Gmm(np.ones(1), np.zeros((1, 6)), np.tile(np.eye(2), (1, 3, 1, 1)))
    found, _ = em_step(start, frames, np.full(6, 0.01))
    np.testing.assert_allclose(np.linalg.eigvalsh(found.covariances)[..., 0], 0.01, rtol=1e-3)


def test_two_workers_give_the_same_bits_as_one():
    frames, means = np.concatenate([analysis(k).frames() for k in range(40)]), []
    for count in (1, 2):
        with workers(count):
            means.append(list(train_ubm(frames, UbmSettings(8, "block"), seeded(0)))[-1][0].means)
    np.testing.assert_array_equal(*means)
