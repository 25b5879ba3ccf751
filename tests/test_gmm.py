from itertools import product

import numpy as np
import oracles
import pytest
from small_models import analysis, method, split_frames

from vtspeaker.arrays import seeded
from vtspeaker.models import gmm, moments
from vtspeaker.models.lanes import FULL, LOWER, UPPER
from vtspeaker.models.stack import Stack
from vtspeaker.models.ubm import em_step, train_ubm
from vtspeaker.parallel import workers
from vtspeaker.settings import UbmSettings

COVARIANCES = pytest.mark.parametrize("covariance", ["diagonal", "block"])


SHAPES = pytest.mark.parametrize(("count", "size"), [(1, 1), (16, 4), (21, 5), (3, 14), (9, 20)])
CLOSE = {"rtol": 1e-3, "atol": 1e-3}


@SHAPES
def test_stacks_multiply_like_numpy_whichever_parts_are_zero(count, size):
    left, right, start = seeded(count).normal(size=(3, count, 3, size, size))
    parts = {FULL: np.asarray, LOWER: np.tril, UPPER: np.triu}
    for (one, cut), (other, other_cut) in product(parts.items(), repeat=2):
        ours = Stack.of(cut(left), one) @ Stack.of(other_cut(right), other)
        expected = cut(left) @ other_cut(right)
        np.testing.assert_allclose(ours.array(), expected, **CLOSE)
        gram = ours.T.gram(plus=Stack.of(start + start.mT)).array()
        np.testing.assert_allclose(gram, expected @ expected.mT + start + start.mT, **CLOSE)


@SHAPES
def test_stacks_factorise_pick_and_add_up_like_numpy(count, size):
    random = seeded(count)
    left, weights = random.normal(size=(count, 3, size, size)), random.random((count, 3))
    positive = left @ left.mT + np.eye(size)
    stack, root, chosen = Stack.of(positive), np.linalg.cholesky(positive), np.arange(count)[::-2]
    for ours, expected in [
        (stack.root().array(), root),
        (stack.whitener().array(), np.linalg.inv(root)),
        (Stack.of(left).around(stack).array(), left @ positive @ left.mT),
        (stack.take(chosen).array(), positive[chosen]),
        (stack.diagonal(), np.einsum("mbii->mbi", positive)),
        (stack.inner(Stack.of(left)), np.einsum("mbij,mbij->mb", positive, left)),
        (stack.totals(weights)[0], np.einsum("mb,mbij->bij", weights, positive)),
    ]:
        np.testing.assert_allclose(ours, expected, **CLOSE)


@pytest.mark.parametrize(
    ("count", "blocks", "size", "length"),
    [(20, 24, 1, 500), (70, 3, 20, 449), (5, 3, 14, 1), (3, 3, 2, 6400), (33, 3, 16, 128)],
)
def test_unpruned_statistics_match_scipy(count, blocks, size, length, monkeypatch):
    for name in ("BEAM", "ROUGH_BEAM"):
        monkeypatch.setattr(moments, name, 80.0)
    random = seeded(count)
    roots = random.normal(size=(count, blocks, size, size)) / size
    means = 0.3 * random.normal(size=(count, blocks * size))
    ubm = gmm.Gmm(random.dirichlet(np.ones(count)), means, roots @ roots.mT + np.eye(size))
    frames = random.normal(size=(length, blocks * size))
    gamma, log_likelihood = oracles.posteriors(oracles.clean_mixture(ubm), frames)
    found = moments.accumulate(ubm.density, frames, second_order=True)
    assert found.log_likelihood == pytest.approx(log_likelihood, rel=1e-5)
    np.testing.assert_allclose(found.counts, gamma.sum(axis=0), **CLOSE)
    np.testing.assert_allclose(found.first, gamma.T @ frames, **CLOSE)
    residuals = (frames - means[:, None]).reshape(count, length, blocks, size)
    scatter = np.einsum("tm,mtbi,mtbj->mbij", gamma, residuals, residuals)
    np.testing.assert_allclose(found.scatter, scatter, **CLOSE)


def test_shortlists_leave_out_much_of_the_work_and_little_of_the_speech():
    ubm, (frames, _) = method("vts").ubm, split_frames(analysis(50))
    gamma, _ = oracles.posteriors(oracles.clean_mixture(ubm), frames)
    first = moments.accumulate(ubm.density, frames)
    again = moments.accumulate(ubm.density, frames, shortlist=first.shortlist)
    assert np.bitwise_count(first.shortlist).sum() < gamma.size / 2
    assert np.abs(first.counts - gamma.sum(axis=0)).sum() < 0.01 * len(frames)
    np.testing.assert_allclose(again.first, first.first, atol=2e-2)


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
