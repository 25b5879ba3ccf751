"""Fit one calibration for all conditions, and turn the evaluation scores into ratios."""

import json
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.backend.calibration import Calibration, apply, cross_validate, empirical_bounds, fit
from vtspeaker.backend.side_information import calibration_inputs
from vtspeaker.corpus.trials import Trials
from vtspeaker.settings import CalibrationSettings
from vtspeaker.storage.records import (
    Record,
    build,
    fields_of,
    read_record,
    read_records,
    write_records,
)


def _sides(trials: Trials, record: Record) -> tuple[Array, Array]:
    """Each trial's qualities. An enrolment has the mean of its segments'."""
    enrolled, tests = record["quality"]
    sums = np.add.reduceat(enrolled[trials.members], trials.starts[:-1])
    return (sums / np.diff(trials.starts)[:, None])[trials.enrol], tests[trials.test]


def _fitted(
    split: str, trials: Trials, records: list[Record], settings: CalibrationSettings
) -> tuple[Calibration, Array] | None:
    """With the trials' ratios by folds."""
    used, targets = settings.side_information, trials.targets
    inputs = np.array(
        [calibration_inputs(r["scores"], _sides(trials, r) if used else None) for r in records]
    )
    weights = fit(inputs, targets, settings.prior)
    if (llrs := cross_validate(inputs, trials.sides, settings)) is None:
        if split != "dev":
            return None
        llrs = apply(weights, inputs)
    quality = np.reshape([record["quality"] for record in records], (-1, 2))
    seconds, snr = np.array([np.fmin.reduce(quality), np.fmax.reduce(quality)]).T.tolist()
    sizes, speakers = np.diff(trials.starts), len(np.unique(np.concatenate(trials.sides)))
    data = (
        f"{split} split: {speakers} speakers, {targets.sum():,} target and "
        f"{(~targets).sum():,} non-target trials"
    )
    ranges = seconds, snr, (int(sizes.min()), int(sizes.max()))
    return Calibration(weights.tolist(), empirical_bounds(llrs, targets), data, *ranges), llrs


def run(
    output: Path,
    scores: dict[str, Path],
    trials: dict[str, Path],
    settings: CalibrationSettings | None,
    saved: Calibration | None,
) -> None:
    """With too few speakers for folds, the record holds no ratios and the summary is null.

    Without settings, the scores are ratios already.
    """
    data = {split: build(Trials, read_record(path)) for split, path in trials.items()}
    records = {split: list(read_records(path)) for split, path in scores.items()}

    def ratios(calibration: Calibration) -> Array:
        return np.array(
            [calibration.ratios(r["scores"], _sides(data["eval"], r)) for r in records["eval"]]
        )

    split, summary, llrs = "dev" if "dev" in scores else "eval", None, np.empty(0)
    if settings is None:
        llrs = np.array([record["scores"] for record in records["eval"]])
    elif fitted := _fitted(split, data[split], records[split], settings):
        summary, llrs = fields_of(fitted[0]), ratios(fitted[0]) if split == "dev" else fitted[1]
    as_saved = ratios(saved) if saved else np.empty(0)
    record = {"llrs": llrs.astype(np.float32), "as_saved": as_saved.astype(np.float32)}
    write_records(output, [record | {"summary": json.dumps(summary)}])
