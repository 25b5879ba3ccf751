"""Decode a shard of segments at the project's rate."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.corpus.segments import Piece
from vtspeaker.progress import progress
from vtspeaker.signal.audio import excerpt, read_audio
from vtspeaker.storage.records import write_records


def run(output: Path, segments: dict[str, list[Piece]]) -> None:
    read = lru_cache(1)(read_audio)

    def samples(pieces: list[Piece]) -> Array:
        return np.concatenate([excerpt(read(p.path, p.channel), p.start, p.end) for p in pieces])

    # A recording's segments together, in an order that does not depend on its path.
    places: dict[tuple[Path, int | None], list[str]] = {}
    for name, pieces in segments.items():
        places.setdefault((pieces[0].path, pieces[0].channel), []).append(name)
    names = progress([name for own in places.values() for name in own], "segment")
    write_records(output, ({"id": name, "samples": samples(segments[name])} for name in names))
