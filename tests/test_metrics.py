import numpy as np
import pytest
from llreval.bayes_error_rate import fast_Bayes_error_rate
from llreval.pav_rocch import PAV, ROCCH
from llreval.quick_eval import tarnon_2_eer_cllr_mincllr

from vtspeaker.arrays import seeded
from vtspeaker.evaluation.bootstrap import DRAWS, bootstrap, interval
from vtspeaker.evaluation.claims import verdict
from vtspeaker.evaluation.metrics import METRICS, measure


@pytest.mark.parametrize("seed", range(12))
def test_metrics_match_llreval(seed):
    random = seeded(seed)
    targets = np.arange(random.integers(300, 20_000)) < random.integers(5, 200)
    scores = 3 * random.normal(size=len(targets)) + random.uniform(1, 6) * (2 * targets - 1)
    scores = scores.round() if seed % 2 else scores
    ours = measure(scores, targets, scores)
    expected = tarnon_2_eer_cllr_mincllr(scores[targets], scores[~targets])
    np.testing.assert_allclose([ours[m] for m in ("eer", "cllr", "min_cllr")], expected, atol=1e-5)
    for name, weight in (("old", 9.9), ("new", 999)):
        odds = np.array([-np.log(weight)])
        least = ROCCH(PAV(scores, targets * 1)).Bayes_error_rate(odds)[0] * (1 + weight)
        actual = fast_Bayes_error_rate(scores, targets * 1, odds)[0] * (1 + weight)
        assert [ours[f"min_dcf_{name}"], ours[f"act_dcf_{name}"]] == pytest.approx([least, actual])
        errors = ours[f"misses_{name}"] / ours["n_target"], ours[f"false_alarms_{name}"]
        assert errors[0] + weight * errors[1] / ours["n_nontarget"] == pytest.approx(least)


def test_tied_scores_are_chance_and_separated_ones_are_perfect():
    targets = np.arange(100) < 10
    tied, apart = measure(np.zeros(100), targets, None), measure(1.0 * targets, targets, None)
    assert [tied[m] for m in METRICS[:4]] == pytest.approx([0.5, 1, 1, 1])
    assert [apart[m] for m in METRICS[:4]] == pytest.approx([0, 0, 0, 0])


def test_a_draw_is_the_metrics_of_the_repeated_trials():
    random = seeded(0)
    sides = random.integers(12, size=(2, 3000))
    targets = sides[0] == sides[1]
    scores = (random.normal(size=3000) + 3 * targets).round(1)
    draws = bootstrap(scores, sides, scores)
    copies = seeded("bootstrap").multinomial(12, np.full(12, 1 / 12), DRAWS)
    for draw in (0, 1, DRAWS - 1):
        repeats = copies[draw, sides[0]] * np.where(targets, 1, copies[draw, sides[1]])
        again = np.repeat(scores, repeats)
        expected = measure(again, np.repeat(targets, repeats), again)
        np.testing.assert_allclose(draws[draw], [expected[metric] for metric in METRICS])


def test_intervals_widen_when_the_errors_belong_to_few_speakers():
    random = seeded(0)
    sides = random.integers(20, size=(2, 40_000))
    targets = sides[0] == sides[1]
    widths = []
    for hard in (random.random(40_000) < 0.1, sides[0] < 2):
        scores = random.normal(size=40_000) + 6 * (targets & ~hard)
        widths.append(np.ptp(interval(bootstrap(scores, sides, None)[:, 0])))
    assert widths[1] > 3 * widths[0]


def test_a_claim_needs_intervals_that_exclude_zero():
    win, tie, loss = (-2, -3, -1), (-1, -3, 1), (2, 1, 3)
    cases = [[win, win], [win, tie], [tie, tie], [win, loss], [tie, loss]]
    assert list(map(verdict, cases)) == [
        "reproduces",
        "in part",
        "not shown",
        "mixed",
        "contradicted",
    ]
