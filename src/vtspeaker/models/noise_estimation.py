"""EM for a segment's additive noise and channel (Lei et al. 2013, section 2.2)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.linalg import lapack

from vtspeaker.arrays import Array
from vtspeaker.models.gmm import Moments, accumulate, triangle_index, upper_triangle
from vtspeaker.models.stack import Stack
from vtspeaker.models.ubm import STREAMS
from vtspeaker.models.vts import CleanModel, Distortion, NoisyModel
from vtspeaker.settings import VtsSettings

MEAN_DAMPING = 1.0  # a precision added to eqs. 11 and 12: masked bands say nothing about a mean
LARGEST_MEAN_STEP = 4.0  # nats in any band; the expansion does not hold further out
BACK_OFFS = (1.0, 0.4, 0.1)
FIRST_BEAM, LATER_BEAM = 11.0, 8.0  # for shortlists after a step of the means
_VARIANCE_FLOOR = 1e-4
_LARGEST_SHRINK = 0.25  # of a noise variance in one step, which keeps it positive
_LEAST_MEAN_GAIN = 5e-3  # nats a frame; a step that promises less is not worth a pass
_LEAST_COVARIANCE_GAIN = 1e-2  # nats a frame; a step that gains less is the last


def initial_distortion(pauses: Array) -> Distortion:
    """From non-speech frames of shape (n_frames, STREAMS * n_cepstra)."""
    blocks = pauses.reshape(len(pauses), STREAMS, -1).swapaxes(0, 1).astype(np.float64)
    mean = blocks[0].mean(axis=0)
    blocks[0] -= mean  # the derivatives of stationary noise have mean zero
    scatter = blocks.mT @ blocks
    size = len(mean)
    # As many frames' worth of the diagonal as there are cepstra: few pauses still give full rank.
    diagonal = (scatter / len(pauses) + _VARIANCE_FLOOR) * np.eye(size)
    return Distortion(mean, np.zeros(size), (scatter + size * diagonal) / (len(pauses) + size))


def mean_step(model: NoisyModel, moments: Moments, dct: Array) -> tuple[Array, float]:
    """Eqs. 11 and 12 as one system, since each alone would explain the whole residual.

    Returns the steps of the additive and the channel mean, and the slope of eq. 10 along them.
    """
    whitener = model.density.whitener.block(0)
    residual = Stack.of_vectors(moments.centred(model.means.vectors()), STREAMS).block(0)
    residual = whitener @ residual
    noise, speech = whitener @ model.noise_jacobian, whitener @ model.speech_jacobian
    weighted_noise, weighted_speech = noise.scaled(moments.counts), speech.scaled(moments.counts)
    both = (weighted_noise.T @ speech).total()[0]
    normal = np.block(
        [
            [weighted_noise.T.times(noise, symmetric=True).total()[0], both],
            [both.T, weighted_speech.T.times(speech, symmetric=True).total()[0]],
        ]
    )
    gradient = np.concatenate([(part.T @ residual).total().ravel() for part in (noise, speech)])
    steps = np.linalg.solve(normal + MEAN_DAMPING * np.eye(len(normal)), gradient).reshape(2, -1)
    steps /= np.maximum(1, np.abs(steps @ dct).max(axis=1, keepdims=True) / LARGEST_MEAN_STEP)
    return steps, float(steps.ravel() @ gradient)


@cache
def _fisher_layout(size: int) -> tuple[Array, Array]:
    """For entries (i, j) and (k, l), where A_ik A_jl and A_il A_jk stand among packed products."""
    rows, columns = upper_triangle(size)
    index = triangle_index(size)
    straight = index[rows][:, rows] * len(rows) + index[columns][:, columns]
    crossed = index[rows][:, columns] * len(rows) + index[columns][:, rows]
    return straight, crossed


def _scoring_step(model: NoisyModel, counts: Array, scatter: Stack) -> Array:
    """Fisher scoring's D, for new noise covariances root (I + D) root.T (compare eq. 13)."""
    loading = model.noise_loading
    size = loading.shape[1]
    rows, columns = upper_triangle(size)
    weighted = loading.T @ model.density.precisions
    information = weighted.times(loading, symmetric=True).entries(rows, columns)
    counts = counts.astype(np.float32)
    gradient = weighted.around(scatter).total()[:, rows, columns] - information @ counts
    straight, crossed = _fisher_layout(size)
    twice_diagonal = np.where(rows == columns, 2, 1)
    steps = np.zeros(gradient.shape)
    for stream, packed in enumerate(information * np.sqrt(counts)):
        products = (packed @ packed.T).ravel()
        fisher = products.take(straight) + products.take(crossed)
        # One frame's information, or rounding's worth, for directions that speech masks.
        fisher.flat[:: len(rows) + 1] += twice_diagonal * (1 + 1e-5 * fisher.max())
        _, steps[stream], _ = lapack.sposv(fisher.T, gradient[stream], overwrite_a=True, lower=True)
    return (steps * twice_diagonal)[:, triangle_index(size)]


def update_covariances(model: NoisyModel, moments: Moments, steps: int) -> NoisyModel:
    """Raise eq. 10 in the three noise covariances."""
    scatter = moments.scatter(model.means.vectors())

    def auxiliary(model: NoisyModel) -> Array:
        distance = (model.density.precisions * scatter).total().sum(axis=(1, 2))
        return -(model.density.log_determinants @ moments.counts + distance) / 2

    value, length = auxiliary(model), np.ones(STREAMS)
    for _ in range(steps):
        old = model.distortion.covariances
        changes, axes = np.linalg.eigh(_scoring_step(model, moments.counts, scatter))
        axes = np.linalg.cholesky(old) @ axes
        factors = np.maximum(1 + length[:, None] * changes, _LARGEST_SHRINK)
        variances, axes = np.linalg.eigh((axes * factors[:, None]) @ axes.mT)
        new = (axes * np.maximum(variances, _VARIANCE_FLOOR)[:, None]) @ axes.mT
        model = model.with_noise_covariances(new)
        gain = auxiliary(model) - value
        better = gain >= 0
        value = np.where(better, value + gain, value)
        length = np.where(better, np.minimum(1, 2 * length), length / 4)
        if not better.all():
            model = model.with_noise_covariances(np.where(better[:, None, None], new, old))
        if np.abs(gain).sum() < _LEAST_COVARIANCE_GAIN * moments.counts.sum():
            break
    return model


def _moved(clean: CleanModel, model: NoisyModel, moments: Moments) -> Iterator[NoisyModel]:
    (additive, channel), slope = mean_step(model, moments, clean.dct)
    old = model.distortion
    for share in BACK_OFFS:
        if share * slope / 2 < _LEAST_MEAN_GAIN * moments.counts.sum():
            return
        yield clean.adapt(
            replace(
                old,
                additive_mean=old.additive_mean + share * additive,
                channel_mean=old.channel_mean + share * channel,
            )
        )


def fit_noise(
    clean: CleanModel, speech: Array, pauses: Array, settings: VtsSettings
) -> Iterator[tuple[NoisyModel, Moments]]:
    """Yield the adapted model and its statistics at the start and after each iteration.

    A step that lowers the likelihood is shortened, and in the end not taken. Every component is
    scored at the start and after new covariances; a step of the means needs only a shortlist.
    """
    needs_scatter = [update == "covariances" for update in settings.schedule] + [False]
    model = clean.adapt(initial_distortion(pauses))
    moments = accumulate(
        model.density, speech, second_order=needs_scatter[0], shortlist_beam=FIRST_BEAM
    )
    shortlist = moments.shortlist
    yield model, moments
    for update, second_order in zip(settings.schedule, needs_scatter[1:], strict=True):
        e_step = partial(accumulate, frames=speech, second_order=second_order)
        if update == "means":
            e_step = partial(e_step, shortlist=shortlist)
            candidates = _moved(clean, model, moments)
        else:
            e_step = partial(e_step, shortlist_beam=LATER_BEAM)
            candidates = iter([update_covariances(model, moments, settings.covariance_steps)])
        for candidate in candidates:
            trial = e_step(candidate.density)
            if trial.log_likelihood >= moments.log_likelihood:
                model, moments = candidate, trial
                break
        else:
            if second_order:
                moments = e_step(model.density)
        shortlist = moments.shortlist if moments.shortlist.size else shortlist
        yield model, moments
