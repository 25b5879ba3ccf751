"""Joint factor analysis: a recording's supervector is m + V y + D z + U x.

Evidence is centred on m and whitened, and V and U are trained as total variability matrices are.
"""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models.stack import Stack
from vtspeaker.models.subspace import BATCH, Evidence, Posterior, Subspace, product
from vtspeaker.models.subspace_training import EvidenceSource, train_subspace
from vtspeaker.parallel import batches
from vtspeaker.settings import IvectorSettings

Sessions = Callable[[], Iterable[tuple[int, Evidence]]]  # each with its speaker's number

_RELEVANCE = 4.0  # frames, for the speakers' means that eigenchannels are trained about
_DIAGONAL_ITERATIONS = 50


def _subspace(matrix: Array) -> Subspace:
    return Subspace(matrix, np.empty(0))


def _offsets(subspace: Subspace, segments: Iterable[Evidence]) -> Iterator[tuple[Evidence, Array]]:
    """Each segment with its most probable offset within the subspace."""
    for batch in batches(segments, BATCH):
        offsets = product(Posterior(subspace, batch).means, subspace.flat.T)
        yield from zip(batch, offsets.reshape(len(batch), *batch[0].first.shape), strict=True)


def _less(evidence: Evidence, offsets: Array) -> Evidence:
    return Evidence(evidence.counts, evidence.first - evidence.counts[:, None] * offsets)


@dataclass(frozen=True)
class Jfa:
    voices: Array  # V, (n_components, n_features, rank)
    channels: Array  # U, likewise
    diagonal: Array  # D, (n_components, n_features); zero without that term

    @cached_property
    def _both(self) -> Subspace:
        return _subspace(np.concatenate([self.voices, self.channels], axis=2))

    @cached_property
    def _channels(self) -> Subspace:
        return _subspace(self.channels)

    def _without_z(self, evidence: Evidence) -> Evidence:
        """What it says of y and x once z is integrated out."""
        if not self.diagonal.any():
            return evidence
        shares = 1 / (1 + evidence.counts[:, None] * self.diagonal**2)
        precisions = evidence.counts[:, None] * shares
        stack = Stack.of_vectors(precisions, precisions.shape[1])
        return Evidence(precisions.mean(axis=1), evidence.first * shares, stack)

    def speakers(self, segments: Iterable[Evidence]) -> Iterator[Array]:
        """V y + D z for each segment, at the joint posterior mean of y, z and x."""
        rank, variances = self.voices.shape[2], self.diagonal**2
        for batch in batches(segments, BATCH):
            factors = Posterior(self._both, [self._without_z(one) for one in batch]).means
            voices = product(factors[:, :rank], self.voices.reshape(-1, rank).T)
            channels = product(factors[:, rank:], self._channels.flat.T)
            for evidence, voice, channel in zip(batch, voices, channels, strict=True):
                residual = _less(evidence, (voice + channel).reshape(variances.shape)).first
                yield (
                    voice
                    + (variances * residual / (1 + evidence.counts[:, None] * variances)).ravel()
                )

    def tests(self, segments: Iterable[Evidence]) -> Iterator[Array]:
        """Their dot products with `speakers` are the linear scores of Glembek et al. (2009)."""
        for evidence, channel in _offsets(self._channels, segments):
            yield _less(evidence, channel).first.ravel() / max(float(evidence.counts.sum()), 1e-6)


def _pooled(sessions: Iterable[tuple[int, Evidence]]) -> dict[int, Evidence]:
    pooled: dict[int, Evidence] = {}
    for speaker, own in sessions:
        if so_far := pooled.get(speaker):
            own = Evidence(so_far.counts + own.counts, so_far.first + own.first)
        pooled[speaker] = own
    return pooled


def _trained(
    source: EvidenceSource, rank: int, iterations: int, random: np.random.Generator
) -> Array:
    steps = train_subspace(source, IvectorSettings(rank, iterations), random, io.BytesIO())
    return deque(steps, 1)[0][0].matrix


def _diagonal(speakers: Sequence[Evidence]) -> Array:
    """EM for D, from what V and U leave of each speaker's evidence."""
    counts = np.array([own.counts for own in speakers])[..., None]
    first = np.array([own.first for own in speakers])
    diagonal = np.full(first.shape[1:], _RELEVANCE**-0.5, np.float32)
    for _ in range(_DIAGONAL_ITERATIONS):
        variances = 1 / (1 + counts * diagonal**2)
        means = variances * diagonal * first
        diagonal = (first * means).sum(axis=0) / (
            (counts * (variances + means**2)).sum(axis=0) + 1e-6
        )
    return diagonal


def train_jfa(
    sessions: Sessions,
    channel_sets: Sequence[Sessions],
    ranks: tuple[int, int],
    diagonal_scale: float,
    iterations: int,
    random: np.random.Generator,
) -> Jfa:
    """V, then a U of the second rank from each set of sessions, then D (Kenny et al., 2008)."""
    pooled = _pooled(sessions())
    voices = _trained(pooled.values, ranks[0], iterations, random)
    voice_of, centre_of = {}, {}
    for speaker, (own, voice) in zip(
        pooled, _offsets(_subspace(voices), pooled.values()), strict=True
    ):
        voice_of[speaker] = voice
        centre_of[speaker] = voice + _less(own, voice).first / (own.counts[:, None] + _RELEVANCE)

    def centred(chosen: Sessions, centres: dict[int, Array]) -> EvidenceSource:
        return lambda: (_less(own, centres[speaker]) for speaker, own in chosen())

    sources = (centred(own, centre_of) for own in channel_sets)
    channels = np.concatenate([_trained(own, ranks[1], iterations, random) for own in sources], 2)
    if not diagonal_scale:
        return Jfa(voices, channels, np.zeros(voices.shape[:2], np.float32))
    found = zip(
        sessions(), _offsets(_subspace(channels), centred(sessions, voice_of)()), strict=True
    )
    left = _pooled((speaker, _less(*own)) for (speaker, _), own in found)
    return Jfa(voices, channels, diagonal_scale * _diagonal(list(left.values())))
