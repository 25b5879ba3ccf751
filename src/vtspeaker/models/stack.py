"""One small block-diagonal matrix for each mixture component, in the layout of `lanes`."""

from dataclasses import dataclass

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models import lanes
from vtspeaker.models.lanes import FULL, LOWER
from vtspeaker.models.simd import LANES, aligned

_ZERO = np.empty((0, 0, 0, 0, LANES), np.float32)


@dataclass(frozen=True)
class Stack:
    """Stands for an array (n_components, n_blocks, rows, columns). Vectors have one column.

    A stack with one block, or made by `shared`, broadcasts. Spare lanes repeat the last component.
    """

    tiles: Array
    count: int
    part: int = FULL  # products skip the zeros of triangular matrices

    @classmethod
    def of(cls, array: Array, part: int = FULL) -> Stack:
        count = len(array)
        if count % LANES:
            array = np.concatenate([array, np.repeat(array[-1:], -count % LANES, axis=0)])
        source = array.reshape(-1, LANES, *array.shape[1:]).transpose(0, 2, 3, 4, 1)
        tiles = aligned(source.shape)
        tiles[...] = source
        return cls(tiles, count, part)

    @classmethod
    def of_vectors(cls, vectors: Array, blocks: int) -> Stack:
        return cls.of(vectors.reshape(len(vectors), blocks, -1, 1))

    @classmethod
    def shared(cls, blocks: Array, part: int = FULL) -> Stack:
        """The same (n_blocks, rows, columns) for all components."""
        return cls.of(blocks[None], part)

    def array(self) -> Array:
        return self.tiles.transpose(0, 4, 1, 2, 3).reshape(-1, *self.shape)[: self.count]

    def vectors(self) -> Array:
        return self.array().reshape(self.count, -1)

    def diagonal(self) -> Array:
        """Shape (n_components, n_blocks, size)."""
        entries = self.tiles.diagonal(axis1=2, axis2=3).transpose(0, 2, 1, 3)
        return entries.reshape(-1, *self.shape[:2])[: self.count]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tiles.shape[1:4]

    @property
    def T(self) -> Stack:
        return Stack(self.tiles.swapaxes(2, 3), self.count, -self.part)

    def block(self, index: int) -> Stack:
        return Stack(self.tiles[:, index : index + 1], self.count, self.part)

    def take(self, components: Array) -> Stack:
        index = np.pad(components, (0, -len(components) % LANES), "edge")
        out = aligned((len(index) // LANES, *self.tiles.shape[1:]))
        source, target = (own.reshape(len(own), -1, LANES) for own in (self.tiles, out))
        lanes.pick(source, index, target)
        return Stack(out, len(components), self.part)

    def _combine(self, other: Stack, operation: np.ufunc) -> Stack:
        out = aligned(np.broadcast_shapes(self.tiles.shape, other.tiles.shape))
        return Stack(operation(self.tiles, other.tiles, out=out), max(self.count, other.count))

    def __add__(self, other: Stack) -> Stack:
        return self._combine(other, np.add)

    def __sub__(self, other: Stack) -> Stack:
        return self._combine(other, np.subtract)

    def __mul__(self, other: Stack) -> Stack:
        return self._combine(other, np.multiply)

    def scaled(self, weights: Array) -> Stack:
        return self * Stack.of_vectors(weights, 1)

    def times(self, other: Stack, *, symmetric: bool, plus: Stack | None = None) -> Stack:
        if self.shape[2] != other.shape[1] or (symmetric and self.shape[1] != other.shape[2]):
            raise ValueError(f"cannot multiply stacks of shapes {self.shape} and {other.shape}")
        leading = map(max, self.tiles.shape[:2], other.tiles.shape[:2], strict=True)
        out = aligned((*leading, self.shape[1], other.shape[2], LANES))
        start = _ZERO if plus is None else np.broadcast_to(plus.tiles, out.shape)
        lanes.multiply(self.tiles, other.tiles, start, out, self.part, other.part, symmetric)
        part = self.part if self.part == other.part and plus is None else FULL
        return Stack(out, max(self.count, other.count), part)

    def __matmul__(self, other: Stack) -> Stack:
        return self.times(other, symmetric=False)

    def gram(self, plus: Stack | None = None) -> Stack:
        return self.T.times(self, symmetric=True, plus=plus)

    def around(self, symmetric: Stack) -> Stack:
        """self @ symmetric @ self.T"""
        return (self @ symmetric).times(self.T, symmetric=True)

    def _factorised(self, *, invert: bool) -> Stack:
        out = aligned(self.tiles.shape)
        lanes.factorise(self.tiles, out, invert)
        return Stack(out, self.count, LOWER)

    def root(self) -> Stack:
        """The lower Cholesky factor."""
        return self._factorised(invert=False)

    def whitener(self) -> Stack:
        """The inverse of the root."""
        return self._factorised(invert=True)

    def inner(self, other: Stack) -> Array:
        """The trace of self.T @ other, shape (n_components, n_blocks). `other` may be shared."""
        out = aligned((*self.tiles.shape[:2], 1, 1, LANES))
        lanes.inner(self.tiles, other.tiles, out)
        return Stack(out, self.count).vectors()

    def totals(self, *weights: Array) -> Array:
        """Weighted sums over components, shape (len(weights), n_blocks, rows, columns).

        Weights have the shape (n_components, n_blocks) or (n_components,).
        """
        padded = np.zeros((len(self.tiles) * LANES, self.shape[0], len(weights), 1), np.float32)
        for n, own in enumerate(weights):
            padded[: self.count, :, n, 0] = own.reshape(self.count, -1)
        out = aligned((len(weights), *self.tiles.shape[1:]), 0)
        lanes.add_tiles(self.tiles, Stack.of(padded).tiles, out)
        return out @ np.ones(LANES)
