"""The work folder's one format: a stream of records, each some named arrays.

A file is the names as a .npy array, then one .npy array per name for each record, so it is written
and read a record at a time.
"""

import dataclasses
import io
import math
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.format import MAGIC_LEN, read_array_header_1_0, write_array

from vtspeaker.arrays import Array
from vtspeaker.storage.atomic import replacing

Record = dict[str, Array]


def write_records(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    with replacing(path) as file:
        # Given the file itself, NumPy would write past Python and lose the cause of an error.
        writer: Any = SimpleNamespace(write=file.write)
        names: list[str] = []
        for record in records:
            if not names:
                names = list(record)
                write_array(writer, np.array(names))
            for name in names:
                write_array(writer, np.asarray(record[name]), allow_pickle=False)


@lru_cache(256)
def _layout(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    return read_array_header_1_0(io.BytesIO(header))


def _read_array(file: io.BufferedReader[io.FileIO]) -> Array:
    """NumPy's reader parses each header anew, which takes far longer than reading a small array."""
    length = file.read(MAGIC_LEN + 2)[MAGIC_LEN:]
    shape, transposed, dtype = _layout(length + file.read(int.from_bytes(length, "little")))
    buffer = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
    values = buffer[: file.readinto(buffer.data)].view(dtype)  # refuses objects
    return values.reshape(shape, order="F" if transposed else "C")


def read_records(*paths: Path) -> Iterator[Record]:
    for path in paths:
        size = path.stat().st_size
        with io.BufferedReader(io.FileIO(path)) as file:
            names = _read_array(file).tolist() if size else []
            while file.tell() < size:
                yield {name: _read_array(file) for name in names}


def read_record(path: Path) -> Record:
    return next(read_records(path))


def records_named(ids: Iterable[str], *paths: Path) -> Iterator[Record]:
    wanted = set(ids)
    return (record for record in read_records(*paths) if record["id"].item() in wanted)


def by_id(*paths: Path) -> dict[str, Record]:
    return {record["id"].item(): record for record in read_records(*paths)}


def fields_of(model: Any) -> Record:
    return {field.name: getattr(model, field.name) for field in dataclasses.fields(model)}


def write_trained(path: Path, steps: Iterable[tuple[Any, float]]) -> None:
    """The last model of an EM run, with the log-likelihood at each step."""
    history = []
    for step in steps:
        history.append(step[1])
    write_records(path, [fields_of(step[0]) | {"log_likelihoods": history}])


def build[Model](kind: type[Model], record: Mapping[str, Array]) -> Model:
    """A dataclass from the arrays that its fields name."""
    return kind(**{f.name: record[f.name] for f in dataclasses.fields(kind)})  # type: ignore[arg-type]
