"""Fit one calibration for all conditions, and turn the evaluation scores into ratios."""

import json
from pathlib import Path

import numpy as np

from vtspeaker.backend.calibration import apply, cross_validate, empirical_bounds, fit
from vtspeaker.corpus.trials import Trials
from vtspeaker.settings import CalibrationSettings
from vtspeaker.storage.records import build, read_record, read_records, write_records


def run(
    output: Path, scores: dict[str, Path], trials: dict[str, Path], settings: CalibrationSettings
) -> None:
    """With too few speakers for folds, the record holds no ratios and the summary is null."""
    split = "dev" if "dev" in scores else "eval"
    data, records = build(Trials, read_record(trials[split])), list(read_records(scores[split]))
    inputs, targets = (
        np.array([record.pop("scores") for record in records])[..., None],
        data.targets,
    )
    weights = fit(inputs, targets, settings.prior)
    llrs = held_out = cross_validate(inputs, data.sides, settings)
    if split == "dev":
        held_out = apply(weights, inputs) if held_out is None else held_out
        llrs = apply(
            weights, np.array([r["scores"] for r in read_records(scores["eval"])])[..., None]
        )
    if llrs is None or held_out is None:
        write_records(output, [{"summary": "null", "llrs": np.empty(0)}])
        return
    quality = np.concatenate([side for record in records for side in record.values()])
    seconds, snr = np.array([quality.min(axis=0), quality.max(axis=0)]).T.tolist()
    sizes, speakers = np.diff(data.starts), len(np.unique(np.concatenate(data.sides)))
    summary = {
        "weights": weights.tolist(),
        "bounds": empirical_bounds(held_out, targets),
        "data": f"{split} split: {speakers} speakers, {targets.sum():,} target and "
        f"{(~targets).sum():,} non-target trials",
        "speech_seconds": seconds,
        "snr": snr,
        "enrolment_sizes": [int(sizes.min()), int(sizes.max())],
    }
    write_records(output, [{"summary": json.dumps(summary), "llrs": llrs.astype(np.float32)}])
