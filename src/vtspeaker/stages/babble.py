"""Mix one pool's talkers into a track of babble."""

from pathlib import Path

import numpy as np

from vtspeaker.arrays import seeded
from vtspeaker.signal.band import RATE
from vtspeaker.signal.mixing import make_babble
from vtspeaker.storage.records import read_records, write_records

_LENGTH = 300 * RATE


def run(
    output: Path, audio: Path, talkers: list[list[str]], streams: int, pool: str, seed: int
) -> None:
    samples = {record["id"].item(): record["samples"] for record in read_records(audio)}
    voices = [np.concatenate([samples.pop(name) for name in own]) for own in talkers]
    babble = make_babble(voices, streams, _LENGTH, seeded(seed, "babble", pool))
    write_records(output, [{"samples": babble}])
