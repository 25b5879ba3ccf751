"""Preconditioned conjugate gradients for many independent systems at once."""

from collections.abc import Callable

import numpy as np

from vtspeaker.arrays import Array

Operator = Callable[[Array, Array], Array]  # (vectors, the systems that they belong to) -> vectors


def solve(
    multiply: Operator,
    precondition: Operator,
    targets: Array,
    unfinished: Callable[[Array, Array], Array],
    max_steps: int,
) -> Array:
    """Maximise b.x - x.Ax / 2 from zero for each b along the first axis of `targets`.

    `unfinished(remaining, gained)` says which systems go on, from the gain that the preconditioner
    predicts and the gain so far. Every step raises every system's objective.
    """

    def dot(left: Array, right: Array) -> Array:
        return np.vecdot(left.reshape(len(left), -1), right.reshape(len(left), -1)).astype(float)

    def scale(factors: Array, vectors: Array) -> Array:
        return factors.astype(vectors.dtype).reshape(-1, *[1] * (vectors.ndim - 1)) * vectors

    solution, residual = np.zeros_like(targets), targets.copy()
    direction = precondition(residual, np.arange(len(targets)))
    energy, gained = dot(residual, direction), np.zeros(len(targets))
    for _ in range(max_steps):
        active = np.flatnonzero(unfinished(energy / 2, gained) & (energy > 1e-20))
        if not len(active):
            break
        image = multiply(direction[active], active)
        length = energy[active] / np.maximum(dot(direction[active], image), 1e-30)
        solution[active] += scale(length, direction[active])
        residual[active] -= scale(length, image)
        gained[active] += length * energy[active] / 2
        guess = precondition(residual[active], active)
        new_energy = dot(residual[active], guess)
        direction[active] = guess + scale(new_energy / energy[active], direction[active])
        energy[active] = new_energy
    return solution
