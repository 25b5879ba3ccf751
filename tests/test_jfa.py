"""Joint factor analysis and ZT-norm, against known parameters and literal float64 versions."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles

from vtspeaker.backend.normalisation import Cohort, zt_norm
from vtspeaker.models.jfa import Jfa, train_jfa
from vtspeaker.models.subspace import Evidence

SHAPE = (12, 6)


def known_model(random, diagonal):
    voices, channels = (0.4 * random.normal(size=(*SHAPE, rank)) for rank in (3, 4))
    return Jfa(
        *(np.float32(a) for a in (voices, channels, diagonal * random.uniform(0.5, 1, SHAPE)))
    )


def speaker_offset(model, random):
    return model.voices @ random.normal(size=3) + model.diagonal * random.normal(size=SHAPE)


def session(offset, channels, random):
    counts = random.gamma(4, 10, SHAPE[0])
    mean = offset + channels @ random.normal(size=channels.shape[2])
    first = counts[:, None] * mean + np.sqrt(counts)[:, None] * random.normal(size=SHAPE)
    return Evidence(np.float32(counts), np.float32(first))


def flat(matrix):
    return matrix.reshape(-1, matrix.shape[2]).astype(float)


def widest_angle(found, known):
    return np.degrees(subspace_angles(flat(found), flat(known)).max())


def test_training_recovers_voices_stacked_channels_and_the_diagonal():
    random = np.random.default_rng(0)
    known = known_model(random, 0.3)
    kinds = known.channels[..., :2], known.channels[..., 2:]
    offsets = [speaker_offset(known, random) for _ in range(400)]
    sets = [
        [(k, session(own, kind, random)) for k, own in enumerate(offsets) for _ in range(8)]
        for kind in (kinds[0], kinds[1])
    ]
    sets = [own[half * 1600 : (half + 1) * 1600] for half, own in enumerate(sets)]
    found = train_jfa(
        lambda: sets[0] + sets[1], [sets[0].copy, sets[1].copy], (3, 2), 1, 10, random
    )
    assert widest_angle(found.voices, known.voices) < 10
    assert widest_angle(found.channels[..., :2], kinds[0]) < 5
    assert widest_angle(found.channels[..., 2:], kinds[1]) < 5
    assert np.corrcoef(found.diagonal.ravel(), known.diagonal.ravel())[0, 1] > 0.85
    assert found.diagonal.mean() == pytest.approx(known.diagonal.mean(), rel=0.1)


def literal_score(model, enrolment, test):
    """The joint posterior of (y, x, z) by one dense solve, then Glembek's linear score."""

    def posterior_mean(loadings, evidence):
        counts = np.diag(np.repeat(evidence.counts, SHAPE[1]).astype(float))
        precision = np.eye(loadings.shape[1]) + loadings.T @ counts @ loadings
        return np.linalg.solve(precision, loadings.T @ evidence.first.ravel()), counts

    speaker = np.hstack([flat(model.voices), np.diag(model.diagonal.ravel())])
    channels = flat(model.channels)
    factors, _ = posterior_mean(np.hstack([speaker, channels]), enrolment)
    channel, counts = posterior_mean(channels, test)
    compensated = test.first.ravel() - counts @ channels @ channel
    return speaker @ factors[: speaker.shape[1]] @ compensated / test.counts.sum()


@pytest.mark.parametrize("diagonal", [0, 0.3])
def test_scores_match_the_literal_version(diagonal):
    random = np.random.default_rng(1)
    model = known_model(random, diagonal)
    segments = [session(speaker_offset(model, random), model.channels, random) for _ in range(6)]
    scores = np.array(list(model.speakers(segments))) @ np.array(list(model.tests(segments))).T
    literal = np.array([[literal_score(model, e, t) for t in segments] for e in segments])
    np.testing.assert_allclose(scores, literal, atol=3e-3 * literal.std())


def test_zt_norm_matches_loops():
    random = np.random.default_rng(2)
    models, tests, t_models, z_tests = (random.normal(1, 1, (n, 5)) for n in (3, 4, 9, 12))
    t_speakers, z_speakers = np.arange(9) % 4, np.arange(12) % 6

    def z_normed(model, test, speaker=None):
        impostors = [
            model @ own for own, k in zip(z_tests, z_speakers, strict=True) if k != speaker
        ]
        return (model @ test - np.mean(impostors)) / np.std(impostors)

    def literal(model, test):
        cohort = [z_normed(own, test, k) for own, k in zip(t_models, t_speakers, strict=True)]
        return (z_normed(model, test) - np.mean(cohort)) / np.std(cohort)

    found = zt_norm(models, tests, Cohort(t_models, t_speakers), Cohort(z_tests, z_speakers))
    expected = [[literal(model, test) for test in tests] for model in models]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_recording_with_no_frames_scores_zero():
    random = np.random.default_rng(3)
    model = known_model(random, 0.3)
    segments = [session(speaker_offset(model, random), model.channels, random) for _ in range(8)]
    segments[0] = Evidence(np.zeros(SHAPE[0], "f"), np.zeros(SHAPE, "f"))
    models, tests = np.array(list(model.speakers(segments))), np.array(list(model.tests(segments)))
    scores = zt_norm(models, tests, Cohort(models, np.arange(8)), Cohort(tests, np.arange(8)))
    assert not scores[0].any() and not scores[:, 0].any()
    assert np.isfinite(scores).all() and scores[1:, 1:].all()
