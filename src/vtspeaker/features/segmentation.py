"""Segmentation as in §2.2 of Scheffer et al.: an HMM decoder, and the rule for interviews."""

import numba
import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.features.mfcc import mfcc
from vtspeaker.settings import FeatureSettings, SegmentationSettings
from vtspeaker.signal.band import HOP, RATE, sounding
from vtspeaker.signal.spans import mask_of, merged, spans_of
from vtspeaker.signal.speech import detect_speech, estimate_snr

_FEATURES = FeatureSettings(cepstra=7, low_hz=200, high_hz=3400)
_FIRST_THRESHOLD = 0.3
_SWITCH_PENALTY = 10.0  # nats
_LEAST_FRAMES = 10  # of a class, for a model of it
_LEAST_SHARE = 0.4  # of an interview


@numba.njit(cache=True)
def viterbi(log_likelihoods: Array, least: Array, penalty: float) -> Array:
    """The best path through two states (n_frames, 2), which last `least` frames or more.

    Only a stay that the start or the end of the recording cuts may be shorter.
    """
    count = len(log_likelihoods)
    totals = np.zeros((count + 1, 2))
    best = np.zeros((count + 1, 2))  # of paths that may leave the state after so many frames
    entered = np.zeros((count + 1, 2), np.int64)
    for end in range(1, count + 1):
        totals[end] = totals[end - 1] + log_likelihoods[end - 1]
        for state in range(2):
            best[end, state] = best[end - 1, state] + log_likelihoods[end - 1, state]
            entered[end, state] = entered[end - 1, state]
            latest = end - (least[state] if end < count else 1)
            for start in range(max(1, end - least[state]), latest + 1):
                stay = totals[end, state] - totals[start, state]
                score = best[start, 1 - state] - penalty + stay
                if score > best[end, state]:
                    best[end, state], entered[end, state] = score, start
    path, state = np.zeros(count, np.bool_), best[count].argmax()
    while count:
        path[entered[count, state] : count] = state
        count, state = entered[count, state], 1 - state
    return path


def _log_likelihoods(frames: Array, own: Array) -> Array:
    root = np.linalg.cholesky(np.cov(own.T) + 0.05 * np.eye(own.shape[1]))
    whitened = (frames - own.mean(axis=0)) @ np.linalg.inv(root).T
    return -np.vecdot(whitened, whitened) / 2 - np.log(root.diagonal()).sum()


def _frames(seconds: float) -> int:
    return round(seconds * RATE / HOP)


def _decoded(cepstra: Array, speech: Array, settings: SegmentationSettings) -> Array:
    """Viterbi training on the recording itself, from the first marks in `speech`."""
    least = np.array([_frames(settings.least_pause), _frames(settings.least_speech)]).clip(1)
    for _ in range(2):
        if min(speech.sum(), (~speech).sum()) < _LEAST_FRAMES:
            break
        scores = np.column_stack([_log_likelihoods(cepstra, cepstra[k]) for k in (~speech, speech)])
        if (path := viterbi(scores, least, _SWITCH_PENALTY)).sum() >= _LEAST_FRAMES:
            speech = path
    return speech


def without_cross_talk(decoded: Array, own: Array | None, other: Array) -> Array:
    """Steps 1 to 4, given the spans of the words on this channel, if known, and on the other."""
    alone = decoded & ~mask_of(other, len(decoded))
    if own is None:
        return alone
    spoken = mask_of(own, len(decoded))
    return next((m for m in (spoken & alone, spoken) if m.mean() >= _LEAST_SHARE), alone)


def merged_and_padded(speech: Array, settings: SegmentationSettings) -> Array:
    pad = _frames(settings.pad) * np.array([-1, 1])
    return mask_of(merged(spans_of(speech), _frames(settings.merge)) + pad, len(speech))


def segment(
    samples: Array,
    settings: SegmentationSettings,
    own_words: Array | None = None,
    other_words: Array | None = None,
) -> tuple[Array, Array]:
    """Which frames are speech; then the seconds of speech and the estimated SNR in dB."""
    cepstra, power = mfcc(samples, _FEATURES, timed=True)
    heard = sounding(samples)[: len(power)]
    heard |= heard.sum() < 2
    speech, loud = np.zeros(len(power), bool), detect_speech(power[heard], _FIRST_THRESHOLD)
    speech[heard] = _decoded(cepstra[heard].astype(float), loud, settings)
    if other_words is not None:
        speech = without_cross_talk(speech, own_words, other_words)
    speech = merged_and_padded(speech, settings) & heard
    return speech, np.array([speech.sum() * HOP / RATE, estimate_snr(power[heard], loud)])
