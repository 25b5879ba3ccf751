"""Measure each condition, and each subset that the trial list names, with intervals and curves."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.corpus.trials import Trials
from vtspeaker.evaluation.bootstrap import bootstrap, interval
from vtspeaker.evaluation.curves import bayes_errors, det_points, tippett_points
from vtspeaker.evaluation.metrics import METRICS, Roc, measure
from vtspeaker.progress import progress
from vtspeaker.storage.records import build, read_record, read_records, write_records


def _trials_digest(trials: Trials, chosen: Array) -> str:
    """Equal for trials whose bootstrap draws are paired, in whatever order they were listed."""

    def numbered(names: Array) -> Array:
        digests = b"".join(hashlib.sha256(name.encode()).digest()[:8] for name in names.tolist())
        return np.frombuffer(digests, np.uint64)

    sides = [side[chosen] for side in trials.sides]
    present = np.flatnonzero(np.bincount(np.concatenate(sides)))
    enrol, test = (np.searchsorted(present, side).astype(np.uint64) for side in sides)
    enrol += numbered(trials.models)[trials.enrol[chosen]]
    test += numbered(trials.segments)[trials.test[chosen]]
    return f"{(enrol * test).sum():016x}"


def run(output: Path, scores: Path, calibration: Path, trials: Path) -> None:
    data, ratios = build(Trials, read_record(trials)), read_record(calibration)
    all_sides, calibrated = data.sides, ratios["llrs"]

    def rows() -> Iterator[dict[str, Any]]:
        for condition, record in enumerate(read_records(scores)):
            for label in range(len(data.labels)):
                chosen = data.subset(label)
                own, sides = record["scores"][chosen], (all_sides[0][chosen], all_sides[1][chosen])
                llrs = calibrated[condition, chosen] if calibrated.size else None
                targets, draws = sides[0] == sides[1], bootstrap(own, sides, llrs)
                values, roc = measure(own, targets, llrs), Roc.of(own, targets)
                for name, column in zip(METRICS, draws.T, strict=True):
                    values[f"{name}_low"], values[f"{name}_high"] = interval(column)
                if ratios["as_saved"].size:
                    as_saved = ratios["as_saved"][condition, chosen]
                    values["cllr_as_saved"] = measure(own, targets, as_saved)["cllr"]
                yield {
                    "place": [condition, label],
                    "values": json.dumps(values),
                    "trials": _trials_digest(data, chosen),
                    "draws": draws,
                    "det": det_points(roc),
                    "tippett": [] if llrs is None else tippett_points(llrs, targets),
                    "bayes": [] if llrs is None else bayes_errors(llrs, targets, roc),
                }

    write_records(output, progress(rows(), "condition"))
