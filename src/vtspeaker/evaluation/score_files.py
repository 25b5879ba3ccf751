"""Metrics for anyone's score file and key."""

import os
from dataclasses import dataclass
from pathlib import Path

from vtspeaker.arrays import Array
from vtspeaker.corpus.trial_files import read_key, scores_for
from vtspeaker.errors import InputError
from vtspeaker.evaluation.curves import det_points
from vtspeaker.evaluation.metrics import Roc, measure


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, float]  # named as in metrics.tsv
    det: Array  # false alarm and miss rates
    unused_scores: int  # of trials that the key does not list


def evaluate(scores: str | os.PathLike[str], key: str | os.PathLike[str]) -> Evaluation:
    """For cllr and the actual costs, the scores are taken as natural-log likelihood ratios."""
    values, targets, unused = scores_for(read_key(Path(key)), Path(scores))
    if targets.all() or not targets.any():
        kind = "non-target" if targets.all() else "target"
        raise InputError(f"{key} has no {kind} trials; the metrics need both kinds")
    return Evaluation(measure(values, targets, values), det_points(Roc.of(values, targets)), unused)
