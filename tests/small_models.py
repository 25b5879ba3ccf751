"""Small models trained on synthetic speech, made once for all the numerical tests."""

import io
from functools import cache

import numpy as np

from vtspeaker.arrays import seeded
from vtspeaker.features.analysis import analyse
from vtspeaker.models.subspace_training import train_subspace
from vtspeaker.models.ubm import train_ubm
from vtspeaker.settings import (
    Degradation,
    FeatureSettings,
    FrontEnd,
    IvectorSettings,
    UbmSettings,
    VtsSettings,
)
from vtspeaker.signal.mixing import NoiseTrack, degrade, make_babble
from vtspeaker.signal.synthesis import synthesise
from vtspeaker.systems.method import method_named

FEATURES = FeatureSettings(cepstra=8, filters=12, speech_threshold=0.4)


@cache
def speech(number):
    return synthesise(str(number), "fm"[number % 2], "1", 6, 0)


@cache
def babble():
    return NoiseTrack(make_babble([speech(900 + k) for k in range(4)], 16, 80_000, seeded(0)))


@cache
def analysis(number, snr=None):
    samples = degrade(speech(number), str(number), Degradation(snr, "test"), [babble()], 0)
    return analyse(samples, FEATURES)


def split_frames(one):
    return (one.frames()[chosen].astype(float) for chosen in (one.speech, ~one.speech))


@cache
def method(base, covariance="block", phase_factor=1.0):
    kind = method_named(base)
    frames = np.concatenate([kind.speech_frames(analysis(k)) for k in range(40)])
    *_, (ubm, _) = train_ubm(frames, UbmSettings(20, covariance), seeded(0))  # not 16 lanes
    return kind(ubm, FrontEnd(base, FEATURES, VtsSettings(phase_factor)))


def train(evidence, dim=8, iterations=3, minimum_divergence=True):
    settings = IvectorSettings(dim, iterations, minimum_divergence)
    return list(train_subspace(lambda: evidence, settings, seeded(0), io.BytesIO()))


@cache
def subspace(system):
    return train([system.evidence(system.collect(analysis(k))) for k in range(60)], 30)[-1][0]


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)
