"""Symmetric float32 matrices in LAPACK's rectangular full packed format.

A weighted sum of them is a matrix product, and needs no unpacking before it is factorised.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address
from scipy.linalg import lapack

from vtspeaker.arrays import Array


@cache
def packed_identity(size: int) -> Array:
    return lapack.strttf(np.eye(size, dtype=np.float32))[0]


def unpack(size: int, packed: Array) -> Array:
    upper = np.triu(lapack.stfttr(size, packed)[0])
    return upper + np.triu(upper, 1).T


def _in_place(name: str) -> Callable[[int, Array], None]:
    """SciPy's own wrappers of these routines hold the GIL, which leaves other threads idle."""
    text, number = ctypes.c_char_p, ctypes.POINTER(ctypes.c_int)
    signature = ctypes.CFUNCTYPE(None, text, text, number, ctypes.POINTER(ctypes.c_float), number)
    routine = signature(get_cython_function_address("scipy.linalg.cython_lapack", name))

    def call(size: int, packed: Array) -> None:
        entries = (ctypes.c_float * (size * (size + 1) // 2)).from_buffer(packed.data)
        routine(b"N", b"U", ctypes.c_int(size), entries, ctypes.c_int())

    return call


factorise = _in_place("spftrf")  # to its Cholesky factor
invert_factorised = _in_place("spftri")
