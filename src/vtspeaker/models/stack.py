"""One small block-diagonal matrix for each mixture component, in the layout of `lanes`."""

from dataclasses import dataclass

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models.lanes import invert_cholesky, multiply
from vtspeaker.models.simd import LANES, aligned

# Freeing one large block teaches glibc to keep blocks of that size. Otherwise it hands every
# temporary stack back to the system, and the page faults cost as much as the arithmetic.
np.empty(31 << 20, np.uint8)


@dataclass(frozen=True)
class Stack:
    """Stands for an array (n_components, n_blocks, rows, columns). Vectors have one column.

    A stack with one block, or made by `shared`, broadcasts. Spare lanes repeat the last component.
    """

    tiles: Array
    count: int

    @classmethod
    def of(cls, array: Array) -> Stack:
        count = len(array)
        if count % LANES:
            array = np.concatenate([array, np.repeat(array[-1:], -count % LANES, axis=0)])
        source = array.reshape(-1, LANES, *array.shape[1:]).transpose(0, 2, 3, 4, 1)
        tiles = aligned(source.shape)
        tiles[...] = source
        return cls(tiles, count)

    @classmethod
    def of_vectors(cls, vectors: Array, blocks: int) -> Stack:
        return cls.of(vectors.reshape(len(vectors), blocks, -1, 1))

    @classmethod
    def shared(cls, blocks: Array) -> Stack:
        """The same (n_blocks, rows, columns) for all components."""
        return cls.of(blocks[None])

    def array(self) -> Array:
        return self.tiles.transpose(0, 4, 1, 2, 3).reshape(-1, *self.shape)[: self.count]

    def vectors(self) -> Array:
        return self.array().reshape(self.count, -1)

    def entries(self, rows: Array, columns: Array) -> Array:
        """Shape (n_blocks, n_entries, n_components)."""
        tiles, blocks, height, width, _ = self.tiles.shape
        within = np.arange(blocks)[:, None] * height * width + rows * width + columns
        index = within[..., None] + np.arange(tiles) * blocks * height * width
        picked = self.tiles.reshape(-1, LANES).take(index, axis=0)
        return picked.reshape(blocks, len(rows), -1)[..., : self.count]

    def diagonal(self) -> Array:
        index = np.arange(self.shape[1])
        return self.entries(index, index)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tiles.shape[1:4]

    @property
    def T(self) -> Stack:
        return Stack(self.tiles.swapaxes(2, 3), self.count)

    def block(self, index: int) -> Stack:
        return Stack(self.tiles[:, index : index + 1], self.count)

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

    def times(self, other: Stack, *, symmetric: bool) -> Stack:
        if self.shape[2] != other.shape[1] or (symmetric and self.shape[1] != other.shape[2]):
            raise ValueError(f"cannot multiply stacks of shapes {self.shape} and {other.shape}")
        leading = map(max, self.tiles.shape[:2], other.tiles.shape[:2], strict=True)
        out = aligned((*leading, self.shape[1], other.shape[2], LANES))
        multiply(self.tiles, other.tiles, out, symmetric)
        return Stack(out, max(self.count, other.count))

    def __matmul__(self, other: Stack) -> Stack:
        return self.times(other, symmetric=False)

    def gram(self) -> Stack:
        return self.T.times(self, symmetric=True)

    def around(self, symmetric: Stack) -> Stack:
        """self @ symmetric @ self.T"""
        return (self @ symmetric).times(self.T, symmetric=True)

    def whitener(self) -> Stack:
        """The inverse of the lower Cholesky factor."""
        out = aligned(self.tiles.shape)
        invert_cholesky(self.tiles, out)
        return Stack(out, self.count)

    def total(self) -> Array:
        """Sum over components, shape (n_blocks, rows, columns)."""
        used = (self.count - 1) % LANES + 1
        total = self.tiles[:-1].sum(axis=0)
        total[..., :used] += self.tiles[-1, ..., :used]
        return total @ np.ones(LANES)
