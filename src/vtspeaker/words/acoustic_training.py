"""Training the acoustic model on fixed alignments."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.lda import SpeakerSums, train_lda
from vtspeaker.features.plp import WARPS
from vtspeaker.models.transforms import mllt
from vtspeaker.models.ubm import train_ubm
from vtspeaker.settings import UbmSettings
from vtspeaker.words.acoustic import STATES_PER_PHONE, AcousticModel, Aligned
from vtspeaker.words.phones import PHONES

DIM = 39
_WARP_ROUNDS = 2
_PRIOR_FRAMES = 50  # of all the speech, for a rare state
_LEAST_FRAMES_PER_COMPONENT = 20


def _gaussians(frames: Array, states: Array) -> tuple[Array, Array]:
    """Each state's means and precisions, for frames of mean 0 and variance 1."""
    size = STATES_PER_PHONE * len(PHONES)
    counts = np.bincount(states, minlength=size)[:, None] + _PRIOR_FRAMES
    first, second = (
        np.column_stack([np.bincount(states, column, size) for column in power.T])
        for power in (frames, frames**2)
    )
    means = first / counts
    return means.astype("f"), (1 / ((second + _PRIOR_FRAMES) / counts - means**2)).astype("f")


def _projection(frames: Array, states: Array) -> Array:
    """LDA among the states, then MLLT."""
    groups = [frames[states == state] for state in np.unique(states)]
    counts = np.array([len(own) for own in groups], float)
    totals = np.array([own.sum(axis=0, dtype=float) for own in groups])
    squares = np.array([own.T @ own for own in groups], float)
    lda = train_lda(SpeakerSums(counts, totals, squares.sum(axis=0)), DIM, 0)
    scatters = lda.T @ (squares - totals[..., None] * (totals / counts[:, None])[:, None]) @ lda
    covariances = scatters + _PRIOR_FRAMES * np.eye(DIM)  # LDA leaves their mean at the identity
    covariances /= counts[:, None, None] + _PRIOR_FRAMES
    return (lda @ mllt(counts, covariances).T).astype(np.float32)


def train_acoustic_model(
    recordings: Sequence[Aligned], components: int, random: np.random.Generator
) -> AcousticModel:
    states = np.concatenate([own.states[own.states >= 0] for own in recordings])
    warps = [WARPS.index(1.0)] * len(recordings)
    for _ in range(_WARP_ROUNDS):
        cepstra = [r.cepstra[k, r.states >= 0] for r, k in zip(recordings, warps, strict=True)]
        reference = _gaussians(np.concatenate(cepstra), states)
        warps = [recording.best_warp(*reference) for recording in recordings]
    frames = np.concatenate(
        [r.derivatives(k)[r.states >= 0] for r, k in zip(recordings, warps, strict=True)]
    )
    projection = _projection(frames, states)
    frames, weights, means, variances = frames @ projection, [], [], []
    for phone in range(len(PHONES)):
        own = frames[states // STATES_PER_PHONE == phone]
        lacking = max(0, _LEAST_FRAMES_PER_COMPONENT * components - len(own))
        own = np.concatenate([own, frames[random.integers(len(frames), size=lacking)]])
        settings = UbmSettings(components, "diagonal", iterations=4, variance_floor=0.1)
        gmm, _ = deque(train_ubm(own, settings, random), 1)[0]
        weights.append(len(own) * gmm.weights)
        means.append(gmm.means)
        variances.append(gmm.covariances.reshape(gmm.means.shape))
    shares = np.array(weights) / np.sum(weights)
    gaussians = (np.array(own, np.float32) for own in (shares, means, np.reciprocal(variances)))
    return AcousticModel(*reference, projection, *gaussians)
