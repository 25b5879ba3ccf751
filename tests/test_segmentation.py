"""The speech decoder, the rule for interviews, and conditions that vary from segment to segment."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from vtspeaker.features.segmentation import merged_and_padded, segment, viterbi, without_cross_talk
from vtspeaker.settings import Degradation, SegmentationSettings
from vtspeaker.signal.mixing import NoiseTrack, degrade
from vtspeaker.signal.spans import mask_of, spans_of
from vtspeaker.signal.synthesis import synthesise

SETTINGS = SegmentationSettings()


@pytest.mark.parametrize("seed", range(8))
def test_the_decoder_finds_the_best_path_that_keeps_the_durations(seed):
    scores, least = 3 * np.random.default_rng(seed).normal(size=(11, 2)), np.array([2, 3])

    def value(path):
        edges = 1 + np.flatnonzero(np.diff(path))
        if (np.diff(edges) < least[path[edges[:-1]]]).any():
            return -np.inf
        return scores[np.arange(11), path].sum() - 0.5 * len(edges)

    best = max(value(np.array(path)) for path in product((0, 1), repeat=11))
    assert value(viterbi(scores, least, 0.5).astype(int)) == pytest.approx(best)


def test_speech_is_found_in_noise_at_its_own_time():
    talk = synthesise("a", "f", "1", 3, 0)
    samples = np.concatenate([np.zeros(16000), talk, np.zeros(12000), talk, np.zeros(8000)])
    samples += 0.005 * np.random.default_rng(0).normal(size=len(samples))
    samples[:8000] = 0
    speech, (seconds, snr) = segment(samples.astype("f"), SETTINGS)
    assert not speech[:190].any() and not speech[515:640].any() and not speech[965:].any()
    assert speech[200:500].mean() > 0.8 and speech[650:950].mean() > 0.8
    assert seconds == speech.sum() / 100 and 15 < snr < 27


def test_merging_and_padding():
    speech = mask_of(np.array([[2, 20], [70, 80], [131, 150]]), 152)
    assert spans_of(merged_and_padded(speech, SETTINGS)).tolist() == [[0, 84], [127, 152]]


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        ([[0, 60]], [[50, 70]], [[10, 50]]),  # step 3
        ([[0, 60]], [[40, 70]], [[0, 60]]),  # step 1
        ([[0, 30]], [[40, 70]], [[10, 40], [70, 90]]),  # step 2
        (None, [[50, 70]], [[10, 50], [70, 90]]),
    ],
)
def test_the_cross_talk_rule(own, other, expected):
    decoded = mask_of(np.array([[10, 90]]), 100)
    found = without_cross_talk(decoded, own and np.array(own), np.array(other))
    assert spans_of(found).tolist() == expected


def test_a_mixed_side_draws_among_the_plain_ones():
    samples = synthesise("a", "f", "1", 3, 0)
    noises = [NoiseTrack(np.random.default_rng(0).normal(size=40000).astype("f"))]
    kinds = list(product((None, 5.0), (1.0, None)))

    def drawn(name, pool):
        found = degrade(samples, name, Degradation((None, 5.0), pool, (1.0, None)), noises, 0)
        plain = (degrade(samples, name, Degradation(a, pool, b), noises, 0) for a, b in kinds)
        return [np.array_equal(found, own) for own in plain].index(True)

    enrolled, tests = ([drawn(str(k), pool) for k in range(60)] for pool in ("enrol", "test"))
    assert min(Counter(enrolled)[k] for k in range(4)) > 5
    assert np.mean(np.equal(enrolled, tests)) < 0.5
