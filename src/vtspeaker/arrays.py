"""The array type, and random numbers that depend on labels and not on the order of work."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Freeing one large block teaches glibc to keep blocks of that size. Otherwise it hands every
# temporary array back to the system, and the page faults cost as much as the arithmetic.
np.empty(31 << 20, np.uint8)


def seeded(*labels: object) -> np.random.Generator:
    key = hashlib.sha256("\0".join(map(str, labels)).encode()).digest()
    return np.random.default_rng(int.from_bytes(key[:16]))
