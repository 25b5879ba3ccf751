"""Results kept under a digest of the arrays that they came from.

Slow work on a segment is then done once, in whatever shard, version or experiment the same audio
comes up, and a job that was stopped goes on where it was.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path

from vtspeaker.arrays import Array
from vtspeaker.storage.records import Record, read_record, write_records


def remembered(folder: Path, inputs: list[Array], compute: Callable[[], Record]) -> Record:
    """`folder` stands for the code and the settings."""
    key = hashlib.sha256()
    for array in inputs:
        key.update(f"{array.dtype} {array.shape}".encode() + array.tobytes())
    path = folder / f"{key.hexdigest()[:32]}.rec"
    if not path.exists():
        write_records(path, [compute()])
    return read_record(path)
