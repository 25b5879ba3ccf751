"""The array type, and random numbers that depend on labels and not on the order of work."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def seeded(*labels: object) -> np.random.Generator:
    key = hashlib.sha256("\0".join(map(str, labels)).encode()).digest()
    return np.random.default_rng(int.from_bytes(key[:16]))
