"""What calibration may know of a trial besides its score: both sides' length and estimated SNR."""

import numpy as np

from vtspeaker.arrays import Array


def calibration_inputs(scores: Array, sides: tuple[Array, Array] | None) -> Array:
    """Shape (n_trials, n_inputs). Each side is (n_trials, 2): seconds of speech, and dB.

    With them, the slope and the offset both vary with how short and how noisy the trial is.
    """
    if sides is None:
        return scores[:, None]
    short = [np.maximum(side[:, 0], 1) ** -0.5 for side in sides]
    noisy = [(1 + 10 ** (side[:, 1] / 10)) ** -0.5 for side in sides]
    sums = [first + second for first, second in (short, noisy)]
    products = [first * second for first, second in (short, noisy)]
    columns = [scores, *(scores * own for own in sums), *sums, *products]
    return np.stack(columns, axis=1, dtype=np.float32)
