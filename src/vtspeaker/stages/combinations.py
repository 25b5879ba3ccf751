"""Measure the fusion of every small set of a fusion's parts, for Figure 1 of Scheffer et al."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from vtspeaker.backend.fusion import fuse
from vtspeaker.corpus.trials import Trials
from vtspeaker.evaluation.metrics import FALSE_ALARM_WEIGHTS, Roc
from vtspeaker.progress import progress
from vtspeaker.settings import CalibrationSettings, FusionSettings
from vtspeaker.stages.fusion import Split, conditions
from vtspeaker.storage.records import build, read_record, write_records


def run(
    output: Path,
    splits: dict[str, Split],
    calibration: CalibrationSettings,
    settings: FusionSettings,
) -> None:
    """A record for each condition. `costs` is (n_labels, n_sets, 2): minimum oldDCF and newDCF."""
    trials, count = build(Trials, read_record(splits["eval"].trials)), len(splits["eval"].scores)
    sizes = dict.fromkeys([*range(1, min(settings.combinations, count) + 1), count])
    sets = [list(own) for size in sizes for own in combinations(range(count), size)]
    subsets, targets = list(map(trials.subset, range(len(trials.labels)))), trials.targets

    def records() -> Iterator[dict[str, Any]]:
        for scored in conditions(splits, settings):
            costs = np.empty((len(subsets), len(sets), len(FALSE_ALARM_WEIGHTS)))
            for k, systems in enumerate(progress(sets, "combination")):
                llrs = fuse(*scored, systems, calibration, settings)
                rocs = (Roc.of(llrs[chosen], targets[chosen]) for chosen in subsets)
                costs[:, k] = [
                    list(map(roc.min_cost, FALSE_ALARM_WEIGHTS.values())) for roc in rocs
                ]
            yield {"members": [np.isin(range(count), own) for own in sets], "costs": costs}

    write_records(output, records())
