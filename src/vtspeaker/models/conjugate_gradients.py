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
        own = slice(None) if len(active) == len(targets) else active  # a slice needs no copies
        image = multiply(direction[own], active)
        length = energy[own] / np.maximum(dot(direction[own], image), 1e-30)
        solution[own] += scale(length, direction[own])
        residual[own] -= scale(length, image)
        gained[own] += length * energy[own] / 2
        guess = precondition(residual[own], active)
        new_energy = dot(residual[own], guess)
        direction[own] = guess + scale(new_energy / energy[own], direction[own])
        energy[own] = new_energy
        del image, guess  # in eq. 18 each is as large as T
    return solution
