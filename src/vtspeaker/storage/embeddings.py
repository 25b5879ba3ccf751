"""Vectors in other toolkits' files: Kaldi ark and scp, and npz."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.corpus.kaldi import locate
from vtspeaker.corpus.text import numbered_lines
from vtspeaker.errors import InputError
from vtspeaker.storage.atomic import replacing

_LONGEST = 100_000


def _kaldi_vector(file: BufferedReader) -> Array:
    """Only plain vectors: other Kaldi readers also run pipes and load pickles."""
    start = file.read(2)
    if start != b"\0B":
        text = start + file.readline()
        if text.strip() == b"[":  # a matrix of one row
            text += file.readline()
        if not (found := re.fullmatch(rb"\s*\[([^]]*)\]\s*", text)):
            raise ValueError("not a vector")
        return np.array(found[1].split(), float)
    kind = file.read(3)
    if kind not in (b"FV ", b"DV ", b"FM ", b"DM "):
        raise ValueError("not a vector")
    shape = [int.from_bytes(file.read(5)[1:], "little") for _ in range(1 + (kind[1:] == b"M "))]
    if shape[:-1] not in ([], [1]) or shape[-1] > _LONGEST:
        raise ValueError("a matrix, not a vector")
    dtype = np.dtype("<f4" if kind[:1] == b"F" else "<f8")
    return np.frombuffer(file.read(shape[-1] * dtype.itemsize), dtype, shape[-1])


def _read_ark(path: Path) -> Iterator[tuple[str, Array]]:
    with path.open("rb") as file:
        name = b""
        while byte := file.read(1):
            if not byte.isspace():
                name += byte
            elif name:
                yield name.decode("utf-8-sig"), _kaldi_vector(file)
                name = b""
        if name:
            raise ValueError("cut short")


def _read_scp(path: Path) -> Iterator[tuple[str, Array]]:
    with ExitStack() as stack:
        current = None
        for place, line in numbered_lines(path):
            if not (entry := re.fullmatch(r"(\S+)\s+([^|]+):(\d+)", line)):
                raise InputError(f"{place}: write it as `id file.ark:offset`; no command is run")
            if entry[2] != current:
                stack.close()
                file = stack.enter_context(locate(current := entry[2], path.parent).open("rb"))
            file.seek(int(entry[3]))
            yield entry[1], _kaldi_vector(file)


def _read_npz(path: Path) -> Iterator[tuple[str, Array]]:
    with np.load(path, allow_pickle=False) as arrays:
        if set(arrays) == {"ids", "vectors"}:
            yield from zip(arrays["ids"].astype(str).tolist(), arrays["vectors"], strict=True)
        else:
            yield from arrays.items()


def read_embeddings(paths: Iterable[Path]) -> dict[str, Array]:
    readers = {".ark": _read_ark, ".txt": _read_ark, ".scp": _read_scp, ".npz": _read_npz}
    vectors: dict[str, Array] = {}
    for path in paths:
        if path.suffix.lower() not in readers:
            raise InputError(f"{path}: give embeddings as .ark, .scp or .npz")
        try:
            for name, stored in readers[path.suffix.lower()](path):
                vector = np.atleast_1d(np.squeeze(stored)).astype(np.float32)
                if vector.ndim != 1 or not np.isfinite(vector).all():
                    raise InputError(f"{path}: {name} is not one finite vector; extract it again")
                if not np.array_equal(vectors.setdefault(name, vector), vector):
                    raise InputError(f"{path}: {name} has two different vectors; remove one")
        except InputError:
            raise
        except (OSError, EOFError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{path} cannot be read ({error}); it must hold one uncompressed vector of numbers "
                "for each id, and no pickles"
            ) from None
    if len(sizes := {len(vector): name for name, vector in vectors.items()}) > 1:
        examples = ", ".join(f"{name} has {size}" for size, name in sizes.items())
        raise InputError(f"the embeddings differ in size ({examples}); use one model for all")
    return vectors


def check_destination(path: Path, ids: Iterable[str]) -> None:
    if path.suffix.lower() not in (".npz", ".ark"):
        raise InputError(f"{path}: end the name in .npz or .ark")
    if path.suffix.lower() == ".ark" and (bad := [name for name in ids if len(name.split()) > 1]):
        raise InputError(f"id {bad[0]!r} holds a space, which an ark cannot; write an .npz file")


def write_embeddings(path: Path, vectors: dict[str, Array]) -> None:
    """One array for each id."""
    check_destination(path, vectors)
    with replacing(path) as file:
        if path.suffix.lower() == ".ark":
            for name, vector in vectors.items():
                file.write(f"{name} \0BFV \4".encode() + len(vector).to_bytes(4, "little"))
                file.write(vector.astype("<f4").tobytes())
            return
        with zipfile.ZipFile(file, "w") as archive:  # np.savez has names that an id could take
            for name, vector in vectors.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, vector)
