"""Fuse systems' scores into likelihood ratios, a condition at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.fusion import Scored, categories, fuse, segment_kinds
from vtspeaker.corpus.trials import Trials
from vtspeaker.settings import CalibrationSettings, FusionSettings
from vtspeaker.storage.records import build, read_record, read_records, write_records


@dataclass(frozen=True)
class Side:
    segmentation: list[Path]
    words: list[Path]

    def measures(self, trials: Trials) -> Array:
        """Each segment's estimated SNR and number of words; NaN if this side does not use it."""
        snrs = {r["id"].item(): r["quality"][1] for r in read_records(*self.segmentation)}
        words = {r["id"].item(): len(r["labels"]) for r in read_records(*self.words)}
        names = trials.segments.tolist()
        return np.array([[own.get(name, np.nan) for own in (snrs, words)] for name in names])


@dataclass(frozen=True)
class Split:
    trials: Path
    scores: list[Path]  # of each system
    sides: list[tuple[Side, Side]]  # of each condition; none without side information

    def _categories(self, condition: int, trials: Trials, settings: FusionSettings) -> Array | None:
        if not self.sides:
            return None
        enrolled, tests = (side.measures(trials) for side in self.sides[condition])
        snrs, words = np.add.reduceat(enrolled[trials.members], trials.starts[:-1]).T
        models = segment_kinds(snrs / np.diff(trials.starts), words, settings)
        tested = segment_kinds(tests[:, 0], tests[:, 1], settings)
        return categories(models[trials.enrol], tested[trials.test])

    def conditions(self, settings: FusionSettings) -> Iterator[Scored]:
        trials = build(Trials, read_record(self.trials))
        for condition, records in enumerate(zip(*map(read_records, self.scores), strict=True)):
            scores = np.column_stack([record["scores"] for record in records])
            kinds = self._categories(condition, trials, settings)
            yield Scored(scores, kinds, trials.sides, trials.groups)


def conditions(
    splits: dict[str, Split], settings: FusionSettings
) -> Iterator[tuple[Scored, Scored | None]]:
    """The evaluation trials, with the dev trials if there are any."""
    dev = splits["dev"].conditions(settings) if "dev" in splits else repeat(None)
    return zip(splits["eval"].conditions(settings), dev, strict=False)


def run(
    output: Path,
    splits: dict[str, Split],
    calibration: CalibrationSettings,
    settings: FusionSettings,
) -> None:
    systems = list(range(len(splits["eval"].scores)))
    fused = (fuse(*own, systems, calibration, settings) for own in conditions(splits, settings))
    write_records(output, ({"scores": llrs} for llrs in fused))
