"""Fusion and the SVMs, against scikit-learn on explicit inputs."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from vtspeaker.backend.fusion import Scored, categories, fuse, segment_kinds
from vtspeaker.backend.svm import Compensation, hyperplanes
from vtspeaker.evaluation.metrics import measure
from vtspeaker.settings import CalibrationSettings, FusionSettings

CALIBRATION, SETTINGS = CalibrationSettings(prior=0.09), FusionSettings(regularisation=2)


def scored(seed, count=6000):
    """Two systems, whose scores a trial's category shifts."""
    random = np.random.default_rng(seed)
    first, kinds = random.integers(40, size=count), random.integers(16, size=count)
    second = np.where(random.random(count) < 0.2, first, random.integers(40, size=count))
    scores = (first == second)[:, None] * [3, 20] + random.normal(size=(count, 2)) * [1, 10]
    scores += (kinds[:, None] - 8) * [0.2, 2]
    return Scored(scores, kinds, (first, second), {"all": np.ones(count, bool)})


def test_weights_match_regularised_logistic_regression():
    dev, trials = scored(0), scored(1)
    targets, prior = np.equal(*dev.sides), CALIBRATION.prior
    counts = np.where(targets, targets.sum(), (~targets).sum())
    weights = np.where(targets, 1, (1 - prior) / prior) * targets.sum() / counts
    wrong = 1 / (counts + 2)

    def design(own):
        flags = np.eye(16)[own.categories] / np.sqrt(SETTINGS.regularisation)
        return np.hstack([own.scores / dev.scores.std(axis=0), flags])

    model = LogisticRegression(tol=1e-10, max_iter=1000).fit(
        np.tile(design(dev), (2, 1)),
        np.append(targets, ~targets),
        np.append(weights * (1 - wrong), weights * wrong),
    )
    expected = model.decision_function(design(trials)) - np.log(prior / (1 - prior))
    found = fuse(trials, dev, [0, 1], CALIBRATION, SETTINGS)
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_side_information_removes_the_categories_biases():
    trials = scored(2)
    costs = [
        measure(llrs := fuse(own, None, [0, 1], CALIBRATION, SETTINGS), np.equal(*own.sides), llrs)
        for own in (trials, replace(trials, categories=None))
    ]
    assert costs[0]["min_dcf_old"] < 0.7 * costs[1]["min_dcf_old"]
    assert costs[0]["act_dcf_old"] == pytest.approx(costs[0]["min_dcf_old"], rel=0.15)


def test_no_weight_depends_on_the_speakers_that_it_scores():
    trials = scored(3)
    own = (trials.sides[0] == 0) | (trials.sides[1] == 0)
    watched, changed = np.flatnonzero(own)[::2], trials.scores.copy()
    changed[np.flatnonzero(own)[1::2]] += 30
    before, after = (
        fuse(replace(trials, scores=scores), None, [0, 1], CALIBRATION, SETTINGS)
        for scores in (trials.scores, changed)
    )
    np.testing.assert_array_equal(before[watched], after[watched])
    assert np.abs(before - after)[~own].max() > 1


def test_each_of_a_lists_conditions_has_its_own_weights():
    trials = scored(4)
    odd = np.arange(len(trials.scores)) % 2 == 1
    trials = replace(trials, groups={"odd": odd, "even": ~odd})
    moved = replace(trials, scores=np.where(odd[:, None], 5 * trials.scores + 7, trials.scores))
    before, after = (fuse(own, None, [0, 1], CALIBRATION, SETTINGS) for own in (trials, moved))
    np.testing.assert_allclose(before, after, atol=0.01)


def test_there_are_sixteen_categories():
    kinds = segment_kinds(np.array([14, 14, 15, 15]), np.array([199, 200, 199, 200]), SETTINGS)
    assert sorted(categories(kinds[:, None], kinds).ravel()) == list(range(16))


def test_dot_products_are_the_svms_decisions():
    random = np.random.default_rng(5)
    background, vectors, tests = (random.normal(size=(n, 30)).astype("f") for n in (50, 4, 7))
    enrolments = [np.array([2]), np.array([0, 1, 3]), np.array([1])]
    planes = hyperplanes(background, vectors, enrolments, 0.5)
    for plane, rows in zip(planes, enrolments, strict=True):
        both = np.vstack([background, vectors[rows]])
        svm = SVC(C=0.5, kernel="linear").fit(both, np.arange(len(both)) >= 50)
        np.testing.assert_allclose(
            tests @ plane[:-1] + plane[-1], svm.decision_function(tests), atol=5e-3
        )


def test_compensation_removes_what_varies_within_speakers():
    random = np.random.default_rng(6)
    speakers, nuisance = np.arange(200) // 5, random.normal(size=(2, 60))
    vectors = random.normal(size=(40, 60))[speakers] + 2 * random.normal(size=(200, 2)) @ nuisance

    def likeness(rank):
        own = Compensation.trained(vectors[:150], speakers[:150], rank)(vectors[150:])
        return np.vecdot(own[::5], own[1::5]).mean()

    assert likeness(0) < 0.6 and likeness(2) > 0.95
