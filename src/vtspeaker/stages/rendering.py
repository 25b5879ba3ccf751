"""A shard's segments as one version has them. Features and the export both start here."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vtspeaker.arrays import Array
from vtspeaker.progress import progress
from vtspeaker.settings import Degradation
from vtspeaker.signal.band import HOP
from vtspeaker.signal.mixing import NoiseTrack, degrade, kept
from vtspeaker.storage.records import read_records, records_named


@dataclass(frozen=True)
class Rendering:
    audio: Path
    ids: list[str]
    degradation: Degradation
    noise: Path | None
    seed: int

    def placed(self) -> Iterator[tuple[str, Array, int]]:
        """With the frame of the whole segment at which each begins."""
        noises = [NoiseTrack(r["samples"]) for r in read_records(self.noise)] if self.noise else []
        for record in progress(records_named(self.ids, self.audio), "segment", len(self.ids)):
            name, samples, how = record["id"].item(), record["samples"], self.degradation
            start = kept(samples, name, how, self.seed).start // HOP
            yield name, degrade(samples, name, how, noises, self.seed), start

    def segments(self) -> Iterator[tuple[str, Array]]:
        return ((name, samples) for name, samples, _ in self.placed())
