"""A small acoustic model of phones on PLP features, and a recording's transforms against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from vtspeaker.arrays import Array
from vtspeaker.features.analysis import delta, standardised
from vtspeaker.features.plp import WARPS, plp
from vtspeaker.models import transforms
from vtspeaker.words.phones import CLASS_OF, CLASSES, PHONES
from vtspeaker.words.timed import Timed

STATES_PER_PHONE = 3
_NUMBER_OF = {phone: number for number, phone in enumerate(PHONES)}


@dataclass(frozen=True)
class Aligned:
    """A recording as the model sees it."""

    cepstra: Array  # (n_warps, n_frames, n_cepstra), standardised over the speech
    speech: Array  # (n_frames,), bool
    states: Array  # (n_frames,), the third of a phone that each lies in, or -1

    @classmethod
    def of(cls, samples: Array, speech: Array, phones: Timed) -> Aligned:
        states = np.full(len(speech), -1)
        for phone, (start, end) in zip(phones.labels.tolist(), phones.spans.tolist(), strict=True):
            thirds = STATES_PER_PHONE * np.arange(end - start) // max(end - start, 1)
            own = states[start:end]
            own[:] = STATES_PER_PHONE * _NUMBER_OF[phone] + thirds[: len(own)]
        states[~speech] = -1
        return cls(np.array([standardised(own, speech) for own in plp(samples)]), speech, states)

    def best_warp(self, means: Array, precisions: Array) -> int:
        """Against a Gaussian for each state. Standardised features need no Jacobian."""
        if not (used := self.states >= 0).any():
            return WARPS.index(1.0)
        states = self.states[used]
        distances = np.square(self.cepstra[:, used] - means[states]) * precisions[states]
        return int(distances.sum(axis=(1, 2)).argmin())

    def derivatives(self, warp: int) -> Array:
        """The cepstra with three orders of derivatives, standardised."""
        orders = [self.cepstra[warp]]
        for _ in range(3):
            orders.append(delta(orders[-1]))
        return standardised(np.hstack(orders), self.speech)


@dataclass(frozen=True)
class AcousticModel:
    warp_means: Array  # (n_states, n_cepstra)
    warp_precisions: Array
    projection: Array  # (52, 39): LDA, then MLLT
    weights: Array  # (n_phones, n_components); they sum to 1 over all phones
    means: Array  # (n_phones, n_components, 39)
    precisions: Array

    def features(self, recording: Aligned) -> Array:
        warp = recording.best_warp(self.warp_means, self.warp_precisions)
        return recording.derivatives(warp) @ self.projection

    def _posteriors(self, features: Array, states: Array) -> Iterator[tuple[int, Array, Array]]:
        """Each phone, the numbers of its frames, and their posteriors over its components."""
        phones = states // STATES_PER_PHONE
        for phone in np.unique(phones[states >= 0]).tolist():
            own, means, precisions = phones == phone, self.means[phone], self.precisions[phone]
            scores = features[own] @ (means * precisions).T - features[own] ** 2 @ precisions.T / 2
            scores += (np.log(precisions) - means**2 * precisions).sum(axis=1) / 2
            yield phone, own, softmax(scores + np.log(self.weights[phone]), axis=1)

    def _flat(self, arrays: Sequence[Array], phones: Array | slice = slice(None)) -> list[Array]:
        return [array[phones].reshape(-1, *array.shape[2:]).astype(float) for array in arrays]

    @cached_property
    def _expected(self) -> tuple[Array, Array]:
        gaussians = self._flat([self.weights, self.means, self.precisions])
        return transforms.expected_cmllr_sums(*gaussians)

    def adapted_features(self, recording: Aligned, prior: float) -> Array:
        """After constrained MLLR."""
        features, used = self.features(recording), recording.states >= 0
        precisions, weighted = np.zeros((2, *features.shape), np.float32)
        for phone, own, posteriors in self._posteriors(features, recording.states):
            precisions[own] = posteriors @ self.precisions[phone]
            weighted[own] = posteriors @ (self.precisions[phone] * self.means[phone])
        sums = features[used], precisions[used], weighted[used]
        transform = transforms.cmllr(*sums, self._expected, prior)
        return transforms.extended(features) @ transform.T.astype(np.float32)

    def mean_transforms(self, recording: Aligned, prior: float) -> Array:
        """MLLR for each class of phones, less the identity: (8, 39, 40)."""
        features = self.features(recording)
        counts, sums = np.zeros(self.weights.shape), np.zeros(self.means.shape)
        for phone, own, posteriors in self._posteriors(features, recording.states):
            counts[phone], sums[phone] = posteriors.sum(axis=0), posteriors.T @ features[own]
        arrays = counts, sums, self.means, self.precisions
        mllr = partial(transforms.mllr, prior=prior)
        classes = (np.flatnonzero(k == CLASS_OF) for k in range(len(CLASSES)))
        return np.array([mllr(*self._flat(arrays, own)) for own in classes], "f")
