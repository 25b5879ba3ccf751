"""Our models and frames in Kaldi's binary formats, so that both sides do the same sums."""

import re
import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.models.gmm import Gmm

_OFFSET = 100.0  # Kaldi keeps the means in a first column, whose factor has this prior mean


def _number(value: int) -> bytes:
    return struct.pack("<bi", 4, value)


def _array(values: Array, kind: str) -> bytes:
    token = f"{kind}{'V' if values.ndim == 1 else 'M'} ".encode()
    return token + b"".join(map(_number, values.shape)) + values.astype(kind.lower()).tobytes()


def write_frames(path: Path, segments: Iterable[tuple[str, Array]]) -> None:
    path.write_bytes(b"".join(f"{name} \0B".encode() + _array(own, "F") for name, own in segments))


def write_ubm(path: Path, ubm: Gmm) -> None:
    precisions = 1 / ubm.covariances.reshape(ubm.means.shape)
    parts = {
        "WEIGHTS": ubm.weights,
        "MEANS_INVVARS": ubm.means * precisions,
        "INV_VARS": precisions,
    }
    body = b"".join(f"<{name}> ".encode() + _array(own, "F") for name, own in parts.items())
    path.write_bytes(b"\0B<DiagGMM> " + body + b"</DiagGMM> ")


def write_extractor(path: Path, ubm: Gmm, whitened: Array) -> None:
    variances = ubm.covariances.reshape(ubm.means.shape)
    matrices = np.dstack([ubm.means / _OFFSET, np.sqrt(variances)[..., None] * whitened])
    lower, size = np.tril_indices(variances.shape[1]), _number(variances.shape[1])
    parts = [
        b"\0B<IvectorExtractor> <w> " + _array(np.empty((0, 0)), "D"),
        b"<w_vec> " + _array(ubm.weights, "D") + b"<M> " + _number(len(matrices)),
        *(_array(own, "D") for own in matrices),
        b"<SigmaInv> ",
        *(b"DP " + size + np.diag(1 / own)[lower].astype("d").tobytes() for own in variances),
        b"<IvectorOffset> " + struct.pack("<bd", 8, _OFFSET) + b"</IvectorExtractor> ",
    ]
    path.write_bytes(b"".join(parts))


def read_matrices(path: Path, kind: str) -> list[Array]:
    """Every matrix of an archive or a model that is not empty, of floats (F) or doubles (D)."""
    data, matrices, start = path.read_bytes(), [], 0
    header = re.compile(kind.encode() + rb"M \x04(.{4})\x04(.{4})", re.DOTALL)
    while found := header.search(data, start):
        rows, columns = (int.from_bytes(own, "little") for own in found.groups())
        matrix = np.frombuffer(data, kind.lower(), rows * columns, found.end())
        start = found.end() + matrix.nbytes
        matrices += [matrix.reshape(rows, columns)] if matrix.size else []
    return matrices
