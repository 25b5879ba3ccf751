"""A clean mixture adapted to noise by a vector Taylor series (Lei et al. 2013, section 2.1)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models.gmm import Density, Gmm
from vtspeaker.models.lanes import LOWER
from vtspeaker.models.stack import Stack
from vtspeaker.models.ubm import STREAMS, as_blocks


@dataclass(frozen=True)
class Distortion:
    additive_mean: Array  # (n_cepstra,)
    channel_mean: Array  # (n_cepstra,)
    covariances: Array  # of the additive noise, (STREAMS, n_cepstra, n_cepstra)


def noisy_covariances(speech: Stack, noise_jacobian: Stack, noise: Array) -> Stack:
    """Eqs. 7 and 9, from their first term."""
    roots = Stack.shared(np.linalg.cholesky(noise), LOWER)
    return (noise_jacobian @ roots).T.gram(plus=speech)


@dataclass(frozen=True)
class NoisyModel:
    """The expansion about a distortion. G and F are symmetric, as the DCT is orthonormal."""

    distortion: Distortion
    weights: Array
    means: Stack
    speech_jacobian: Stack  # G
    noise_jacobian: Stack  # F
    speech_covariances: Stack  # the first term of eqs. 7 and 9

    @cached_property
    def density(self) -> Density:
        noise = self.distortion.covariances
        covariances = noisy_covariances(self.speech_covariances, self.noise_jacobian, noise)
        return Density(self.weights, self.means, covariances)

    def with_noise_covariances(self, covariances: Array) -> NoisyModel:
        return replace(self, distortion=replace(self.distortion, covariances=covariances))


class CleanModel:
    """A UBM, with the front end's DCT of shape (n_cepstra, n_bands) and the phase factor."""

    def __init__(self, ubm: Gmm, dct: Array, phase_factor: float) -> None:
        self.weights, self.dct, self.phase_factor = ubm.weights, dct, phase_factor
        self._static_means = ubm.means[:, : len(dct)]
        self._means = Stack.of_vectors(ubm.means, STREAMS)
        self._roots = Stack.of(np.linalg.cholesky(as_blocks(ubm).covariances), LOWER)
        self._dct = Stack.shared(dct[None])
        self._identity = Stack.shared(np.eye(len(dct))[None])

    def adapt(self, distortion: Distortion) -> NoisyModel:
        filtered = self._static_means + distortion.channel_mean
        log_ratio = (distortion.additive_mean - filtered) @ self.dct
        amplitude = np.exp(np.clip(log_ratio, -60, 60) / 2)
        power = 1 + amplitude * (amplitude + 2 * self.phase_factor)
        static = filtered + np.log(power) @ self.dct.T  # eqs. 2 and 6
        # The floor keeps products of gains clear of denormal numbers, which are slow.
        gain = np.maximum((1 + self.phase_factor * amplitude) / power, 1e-7)
        scaled_dct = self._dct * Stack.of_vectors(gain, 1).T
        speech = scaled_dct.times(self._dct.T, symmetric=True)  # eq. 4
        means = speech @ self._means  # eq. 8
        means.tiles[:, :1] = Stack.of_vectors(static, 1).tiles
        noise = self._identity - speech  # eq. 5
        covariances = (speech @ self._roots).T.gram()
        return NoisyModel(distortion, self.weights, means, speech, noise, covariances)
