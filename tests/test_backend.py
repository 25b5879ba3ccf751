import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal

from vtspeaker.arrays import seeded
from vtspeaker.backend import calibration, scorer
from vtspeaker.backend.lda import SpeakerSums, train_lda
from vtspeaker.backend.plda import Plda, train_plda
from vtspeaker.settings import CalibrationSettings, LdaSettings, PldaSettings

TRUTH = Plda(
    np.array([1.0, -2, 0]),
    np.array([[4.0, 1, 0], [1, 2, 0], [0, 0, 0.1]]),
    np.array([[1.0, 0.3, 0], [0.3, 1, 0.2], [0, 0.2, 2]]),
)


def drawn(speakers):
    random = seeded(speakers)
    labels = np.repeat(np.arange(speakers), random.integers(1, 6, speakers))
    vectors = random.multivariate_normal(TRUTH.mean, TRUTH.between, speakers)[labels]
    vectors += random.multivariate_normal(np.zeros(3), TRUTH.within, len(labels))
    sums = SpeakerSums.empty(speakers, 3)
    sums.add(vectors, labels)
    return vectors, labels, sums


def one_speaker(model, vectors):
    count = len(vectors)
    spread = np.kron(np.ones((count, count)), model.between) + np.kron(np.eye(count), model.within)
    return multivariate_normal(np.tile(model.mean, count), spread).logpdf(np.ravel(vectors))


def test_plda_em_rises_to_the_known_covariances():
    steps = list(train_plda(drawn(5000)[2], 60))
    assert (np.diff([value for _, value in steps]) > -1e-9).all()
    np.testing.assert_allclose(steps[-1][0].between, TRUTH.between, atol=0.2)
    np.testing.assert_allclose(steps[-1][0].within, TRUTH.within, atol=0.06)


def test_plda_reports_the_exact_likelihood():
    vectors, labels, sums = drawn(30)
    (model, _), (_, reported) = train_plda(sums, 2)
    exact = sum(one_speaker(model, vectors[labels == speaker]) for speaker in range(30))
    assert reported == pytest.approx(exact / len(vectors))


def test_lda_whitens_speakers_and_orders_their_differences():
    projection = train_lda(drawn(5000)[2], 2, 0)
    within, between = (projection.T @ c @ projection for c in (TRUTH.within, TRUTH.between))
    np.testing.assert_allclose(within / within[0, 0], np.eye(2), atol=0.06)
    assert between[0, 0] > between[1, 1] > 1


def test_scores_are_the_ratio_of_joint_densities_in_any_blocks(monkeypatch):
    monkeypatch.setattr(scorer, "_SCORES_PER_BLOCK", 10)
    monkeypatch.setattr(scorer, "_LEAST_ROWS", 2)
    vectors, labels, _ = drawn(50)
    *_, (trained, _) = scorer.train_scorer(
        lambda: [(vectors, labels)], 50, LdaSettings(2), PldaSettings()
    )
    models = [np.array(rows) for rows in ([0], [1, 2], [3, 4, 5])]
    pairs = np.array([2, 0, 1, 0, 2]), np.array([9, 7, 7, 8, 6])
    projected = (vectors - trained.centre) @ trained.projection
    unit = projected * np.sqrt(2) / np.linalg.norm(projected, axis=1, keepdims=True)
    expected = [
        one_speaker(trained, unit[[*models[m], t]])
        - one_speaker(trained, unit[models[m]])
        - one_speaker(trained, unit[[t]])
        for m, t in zip(*pairs, strict=True)
    ]
    np.testing.assert_allclose(trained.score(vectors, models, vectors, pairs), expected, atol=1e-5)


def gaussian_trials(targets, others):
    """The true log-likelihood ratio is 2 * score - 2."""
    labels = np.arange(targets + others) < targets
    return (seeded(0).normal(size=len(labels)) + 2 * labels)[None, :, None], labels


@pytest.mark.parametrize("prior", [0.5, 0.05])
def test_calibration_minimises_the_weighted_loss_and_finds_the_true_ratio(prior):
    scores, targets = gaussian_trials(20_000, 100_000)

    def loss(weights):
        odds = weights[0] * scores.ravel() + weights[1] + np.log(prior / (1 - prior))
        missed, accepted = np.logaddexp(0, -odds[targets]), np.logaddexp(0, odds[~targets])
        return prior * missed.mean() + (1 - prior) * accepted.mean()

    weights = calibration.fit(scores, targets, prior)
    np.testing.assert_allclose(weights, minimize(loss, [1, 0]).x, atol=5e-3)
    np.testing.assert_allclose(weights, [2, -2], atol=0.05)


def test_separable_trials_give_modest_ratios():
    scores, targets = gaussian_trials(20, 100)
    scores = scores + 50 * targets[:, None]
    assert np.abs(calibration.apply(calibration.fit(scores, targets, 0.5), scores)).max() < 6


def test_folds_never_learn_from_either_speaker_of_a_trial():
    random = seeded(0)
    sides = random.integers(20, size=(2, 4000))
    scores = (random.normal(size=4000) + 2 * (sides[0] == sides[1]))[None, :, None]
    before = calibration.cross_validate(scores, sides, CalibrationSettings())[0]
    for trial in [*np.flatnonzero(sides[0] == sides[1])[:2], *range(4)]:
        spoilt = np.isin(sides, sides[:, trial]).any(axis=0) & (np.arange(4000) != trial)
        after = calibration.cross_validate(
            scores + 5 * spoilt[:, None], sides, CalibrationSettings()
        )
        assert after[0, trial] == before[trial]
        assert not np.allclose(after[0, ~spoilt], before[~spoilt]) or (~spoilt).sum() == 1


def test_two_speakers_are_too_few_for_folds():
    sides = np.array([[0, 0, 1], [0, 1, 1]])
    assert calibration.cross_validate(np.ones((1, 3, 1)), sides, CalibrationSettings()) is None


@pytest.mark.parametrize("copies", [1, 4])
def test_bounds_claim_no_more_than_the_number_of_trials(copies):
    targets = np.arange(1100) < 100
    llrs = np.tile(np.where(targets, 30.0, -30.0), (copies, 1))
    low, high = calibration.empirical_bounds(llrs, targets)
    assert np.exp(-low) == pytest.approx(101, rel=0.03)
    assert np.exp(high) == pytest.approx(1001, rel=0.03)
    assert calibration.empirical_bounds(-llrs, targets) == (0, 0)
