"""Collect a shard's whitened statistics for each stream of a JFA system."""

from pathlib import Path

import numpy as np

from vtspeaker.models.gmm import Gmm
from vtspeaker.models.moments import accumulate
from vtspeaker.progress import progress
from vtspeaker.storage.records import Record, build, read_records, write_records


def run(output: Path, frames: Path, mixtures: dict[str, Path], branches: dict[str, str]) -> None:
    ubms = {name: [build(Gmm, r) for r in read_records(path)] for name, path in mixtures.items()}

    def sums(record: Record) -> Record:
        found = {"id": record["id"], "quality": record["quality"]}
        for k, ubm in enumerate(ubms[branches[record["id"].item()]]):
            counts, first = np.zeros(len(ubm.weights)), np.zeros(ubm.means.shape)
            if len(own := record[f"frames{k}"]):
                moments = accumulate(ubm.density, own)
                deviations = np.sqrt(ubm.covariances).reshape(first.shape)
                counts, first = moments.counts, moments.centred(ubm.means) / deviations
            found |= {f"counts{k}": counts.astype("f"), f"first{k}": first.astype("f")}
        return found

    write_records(output, map(sums, progress(read_records(frames), "segment", len(branches))))
