"""EM for a segment's additive noise and channel (Lei et al. 2013, section 2.2)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models.moments import Moments, accumulate, shortlisted
from vtspeaker.models.noise_covariances import VARIANCE_FLOOR, update_covariances
from vtspeaker.models.stack import Stack
from vtspeaker.models.ubm import STREAMS
from vtspeaker.models.vts import CleanModel, Distortion, NoisyModel
from vtspeaker.settings import VtsSettings

MEAN_DAMPING = 1.0  # a precision added to eqs. 11 and 12: masked bands say nothing about a mean
LARGEST_MEAN_STEP = 4.0  # nats in any band; the expansion does not hold further out
BACK_OFFS = (1.0, 0.4, 0.1)
# For shortlists: at the start, and to add after a long step of the means and after new covariances.
FIRST_BEAM, STEP_BEAM, COVARIANCE_BEAM = 22.0, 12.0, 25.0
LONG_STEP = 0.05  # nats a frame that it promises
LEAST_MEAN_GAIN = 5e-3  # likewise; a step that promises less is not worth a pass

_Candidate = tuple[NoisyModel, float | None]  # with the beam for its shortlist, if it needs one


def initial_distortion(pauses: Array) -> Distortion:
    """From non-speech frames of shape (n_frames, STREAMS * n_cepstra)."""
    blocks = pauses.reshape(len(pauses), STREAMS, -1).swapaxes(0, 1).astype(np.float64)
    mean = blocks[0].mean(axis=0)
    blocks[0] -= mean  # the derivatives of stationary noise have mean zero
    scatter = blocks.mT @ blocks
    size = len(mean)
    # As many frames' worth of the diagonal as there are cepstra: few pauses still give full rank.
    diagonal = (scatter / len(pauses) + VARIANCE_FLOOR) * np.eye(size)
    return Distortion(mean, np.zeros(size), (scatter + size * diagonal) / (len(pauses) + size))


def mean_step(model: NoisyModel, moments: Moments, dct: Array) -> tuple[Array, float]:
    """Eqs. 11 and 12 as one system, since each alone would explain the whole residual.

    Returns the steps of the additive and the channel mean, and the slope of eq. 10 along them.
    """
    whitener = model.density.whitener.block(0)
    residual = Stack.of_vectors(moments.centred(model.means.vectors()), STREAMS).block(0)
    residual = whitener @ residual
    noise, speech = whitener @ model.noise_jacobian, whitener @ model.speech_jacobian
    parts = (noise.gram(), noise.T @ speech, speech.gram())
    additive, both, channel = (part.totals(moments.counts)[0, 0] for part in parts)
    normal = np.block([[additive, both], [both.T, channel]])
    gradient = np.hstack([(part.T @ residual).vectors() for part in (noise, speech)]).sum(axis=0)
    steps = np.linalg.solve(normal + MEAN_DAMPING * np.eye(len(normal)), gradient).reshape(2, -1)
    steps /= np.maximum(1, np.abs(steps @ dct).max(axis=1, keepdims=True) / LARGEST_MEAN_STEP)
    return steps, float(steps.ravel() @ gradient)


def _moved(clean: CleanModel, model: NoisyModel, moments: Moments) -> Iterator[_Candidate]:
    """Ever shorter steps of the means."""
    (additive, channel), slope = mean_step(model, moments, clean.dct)
    old = model.distortion
    for share in BACK_OFFS:
        if (gain := share * slope / 2 / moments.counts.sum()) < LEAST_MEAN_GAIN:
            return
        new = replace(
            old,
            additive_mean=old.additive_mean + share * additive,
            channel_mean=old.channel_mean + share * channel,
        )
        yield clean.adapt(new), STEP_BEAM if gain > LONG_STEP else None


def fit_noise(
    clean: CleanModel, speech: Array, pauses: Array, settings: VtsSettings
) -> Iterator[tuple[NoisyModel, Moments]]:
    """Yield the adapted model and its statistics at the start and after each iteration.

    A step that lowers the likelihood is shortened, and in the end not taken.
    """
    needs_scatter = [update == "covariances" for update in settings.schedule] + [False]
    model = clean.adapt(initial_distortion(pauses))
    shortlist = shortlisted(model.density, speech, FIRST_BEAM)
    moments = accumulate(model.density, speech, second_order=needs_scatter[0], shortlist=shortlist)
    shortlist, stuck = moments.shortlist, False
    yield model, moments
    for update, second_order in zip(settings.schedule, needs_scatter[1:], strict=True):
        if update == "means":
            candidates: Iterable[_Candidate] = [] if stuck else _moved(clean, model, moments)
        else:
            updated = update_covariances(model, moments, settings.covariance_steps)
            candidates = [(updated, COVARIANCE_BEAM)]
        e_step = partial(accumulate, frames=speech, second_order=second_order)
        for candidate, beam in candidates:
            more = shortlisted(candidate.density, speech, beam) if beam else shortlist
            trial = e_step(candidate.density, shortlist=shortlist | more)
            if trial.log_likelihood >= moments.log_likelihood:
                model, moments, stuck = candidate, trial, False
                shortlist = trial.shortlist if beam else shortlist
                break
        else:
            stuck = update == "means"  # the next step of the means would be the same
            if second_order:
                moments = e_step(model.density, shortlist=shortlist)
        yield model, moments
