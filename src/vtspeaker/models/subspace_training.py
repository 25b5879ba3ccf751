"""EM for the total variability matrix, with the noise-aware M-step of eq. 18.

Eq. 18 is never formed. Conjugate gradients need only its product with T, in which the posterior
means meet each segment's own precisions and the posterior covariances are pooled per component.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import numpy as np
from scipy.linalg import lapack

from vtspeaker.arrays import Array
from vtspeaker.models import conjugate_gradients
from vtspeaker.models.packed import factorise, packed_identity, unpack
from vtspeaker.models.stack import Stack
from vtspeaker.models.subspace import BATCH, Evidence, Posterior, Subspace, product
from vtspeaker.parallel import batches, each, slices, stream
from vtspeaker.settings import IvectorSettings

EvidenceSource = Callable[[], Iterable[Evidence]]  # gives the same segments at every call

_INITIAL_SPREAD = 0.1  # of a component's mean, in its own standard deviations
_RIDGE = 1e-3  # frames' worth, for components that no segment uses
_TOLERANCE = 3e-3  # share of the M-step's gain that conjugate gradients may leave


def initial_subspace(source: EvidenceSource, dim: int, random: np.random.Generator) -> Subspace:
    segments = iter(source())
    first = next(segments)
    basis = np.empty(0)
    if first.precisions is not None:
        total, counts = first.precisions, first.counts.astype(float)
        for evidence in segments:
            assert evidence.precisions is not None
            total, counts = total + evidence.precisions, counts + evidence.counts
        mean = total.array() / np.maximum(counts, _RIDGE)[:, None, None, None]
        ridge = 1e-4 * np.einsum("mbii->bi", mean) / len(mean)
        mean += ridge[:, None] * np.eye(mean.shape[2])
        basis = np.linalg.inv(np.linalg.cholesky(mean)).mT.astype(np.float32)
    matrix = random.standard_normal((*first.first.shape, dim), np.float32)
    return Subspace(matrix * np.float32(_INITIAL_SPREAD / np.sqrt(dim)), basis)


def _add_product(total: Array, left: Array, right: Array) -> None:
    """total += left.T @ right, in pieces that stay in the cache."""

    def add(part: tuple[slice, slice]) -> None:
        total[part] += left[:, part[0]].T @ right[:, part[1]]

    rows, columns = slices(total.shape[0], 1024), slices(total.shape[1], 1024)
    each(add, [(some, others) for some in rows for others in columns])


class _Spool:
    """Every segment's precisions, a byte an entry: ten times quicker to read than to rebuild.

    They steer the M-step's search only. Its gradient uses the exact ones.
    """

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.file.seek(0)

    def append(self, batch: list[Evidence]) -> None:
        def pack(evidence: Evidence) -> bytes:
            assert evidence.precisions is not None
            tiles = evidence.precisions.tiles
            self.shape, self.count = tiles.shape, evidence.precisions.count
            scales = np.einsum("tbiil->tbil", tiles).max(axis=2) / 127 + np.float32(1e-30)
            entries = np.rint(tiles / scales[:, :, None, None]).astype(np.int8)
            return evidence.counts.astype("f").tobytes() + scales.tobytes() + entries.tobytes()

        for packed in stream(pack, batch):
            self.size = self.file.write(packed)

    def batches(self, sizes: Iterable[int]) -> Iterator[Callable[[int], Evidence]]:
        self.file.seek(0)
        for size in sizes:
            packed = [self.file.read(self.size) for _ in range(size)]
            yield lambda k, packed=packed: self._unpack(packed[k])  # type: ignore[misc]

    def _unpack(self, packed: bytes) -> Evidence:
        split = self.size - int(np.prod(self.shape))
        floats = np.frombuffer(packed, np.float32, split // 4)
        tiles = np.frombuffer(packed, np.int8, offset=split).reshape(self.shape).astype(np.float32)
        tiles *= floats[self.count :].reshape(*self.shape[:2], 1, 1, -1)
        return Evidence(floats[: self.count], np.empty(0), Stack(tiles, self.count))


def _deviations(matrix: Array, means: Array, segment: Callable[[int], Evidence]) -> Array:
    """(precisions - effective counts) T w for each segment: what the ordinary M-step leaves out."""
    offsets = product(means, matrix.reshape(-1, matrix.shape[2]).T)

    def deviation(k: int) -> Array:
        evidence = segment(k)
        return evidence.weigh(offsets[k]) - np.repeat(evidence.counts, matrix.shape[1]) * offsets[k]

    return np.array(each(deviation, range(len(means))))


class EmStep:
    """The E-step's sums, and the M-step that follows from them."""

    def __init__(self, subspace: Subspace, source: EvidenceSource, scratch: BinaryIO) -> None:
        self.subspace, self.spool = subspace, _Spool(scratch)
        subspace = replace(subspace)  # so that its cached products are freed before the M-step
        identity = packed_identity(subspace.dim)
        self.second = np.tile(_RIDGE * identity, (len(subspace.matrix), 1))
        self.cross = np.zeros_like(subspace.matrix)
        self.means: list[Array] = []
        overall, log_likelihood = np.zeros(len(identity)), 0.0
        for batch in batches(stream(subspace.in_basis, source()), BATCH):
            posterior = Posterior(subspace, batch)
            moments, first = posterior.second_moments(), posterior.first
            if subspace.basis.size:
                first = first - _deviations(subspace.matrix, posterior.means, batch.__getitem__)
                self.spool.append(batch)
            _add_product(self.second, posterior.counts, moments)
            _add_product(self.cross.reshape(-1, subspace.dim), first, posterior.means)
            overall += moments.sum(axis=0)
            log_likelihood += posterior.log_likelihood()
            self.means.append(posterior.means)
            batch.clear()
        count = sum(map(len, self.means))
        self.log_likelihood = log_likelihood / count
        self.latent_covariance = unpack(subspace.dim, (overall / count).astype(np.float32))

    def _pooled_product(self, matrices: Array, components: Array) -> Array:
        dim = self.subspace.dim

        def multiply(k: int) -> Array:
            upper = lapack.stfttr(dim, self.second[components[k]])[0]
            rows = matrices[k]
            return rows @ upper + rows @ upper.T - rows * upper.diagonal()

        return np.array(each(multiply, range(len(components))))

    def _product(self, matrices: Array, components: Array) -> Array:
        """The left side of eq. 18 applied to some components' matrices, in one pass."""
        whole = np.zeros_like(self.cross)
        whole[components] = matrices
        total = np.zeros_like(self.subspace.flat)
        for means, batch in zip(self.means, self.spool.batches(map(len, self.means)), strict=True):
            _add_product(total, _deviations(whole, means, batch), means)
        del whole
        total = total.reshape(self.cross.shape)[components]
        total += self._pooled_product(matrices, components)
        return total

    def maximise(self) -> Array:
        dim, old = self.subspace.dim, self.subspace.matrix
        components = np.arange(len(old))
        factors = self.second.copy()
        each(partial(factorise, dim), factors)

        def divide(matrices: Array, components: Array) -> Array:
            def solve(k: int) -> Array:
                return lapack.spftrs(dim, factors[components[k]], matrices[k].T)[0].T

            return np.array(each(solve, range(len(components))))

        if not self.subspace.basis.size:
            return divide(self.cross, components)
        return old + conjugate_gradients.solve(
            self._product,
            divide,
            self.cross - self._pooled_product(old, components),
            lambda remaining, gained: np.full(
                len(old), remaining.sum() > _TOLERANCE * gained.sum()
            ),
            max_steps=30,
        )


def train_subspace(
    source: EvidenceSource,
    settings: IvectorSettings,
    random: np.random.Generator,
    scratch: BinaryIO,
) -> Iterator[tuple[Subspace, float]]:
    """Yield each iteration's subspace, with the log-likelihood per segment of the one before."""
    subspace = initial_subspace(source, settings.dim, random)
    for _ in range(settings.iterations):
        step = EmStep(subspace, source, scratch)
        matrix, log_likelihood = step.maximise(), step.log_likelihood
        if settings.minimum_divergence:
            matrix = matrix @ np.linalg.cholesky(step.latent_covariance)
        del step
        subspace = Subspace(matrix, subspace.basis)
        yield subspace, log_likelihood
