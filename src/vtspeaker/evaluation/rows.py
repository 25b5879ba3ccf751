"""One system with one back end in one condition: what tables and plots are made from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.evaluation.bootstrap import interval
from vtspeaker.evaluation.metrics import METRICS

Estimate = tuple[float, float, float]  # a value and its interval


@dataclass(frozen=True)
class Measured:
    system: str
    backend: str
    condition: str
    values: dict[str, float]
    draws: Array | None  # (n_draws, len(METRICS))
    trials: str  # rows with the same digest have paired draws

    @property
    def name(self) -> str:
        return f"{self.system}, {self.backend} back end"

    @np.errstate(divide="ignore", invalid="ignore")
    def _paired(self, other: Measured, metric: str, contrast: np.ufunc) -> Estimate:
        """With its interval on the same draws (NaN if the trials differ)."""
        bounds = (float("nan"), float("nan"))
        if self.draws is not None and other.draws is not None and self.trials == other.trials:
            bounds = interval(contrast(self.draws, other.draws)[:, METRICS.index(metric)])
        return float(contrast(self.values[metric], other.values[metric])), *bounds

    def minus(self, other: Measured, metric: str) -> Estimate:
        return self._paired(other, metric, np.subtract)

    def over(self, other: Measured, metric: str) -> Estimate:
        return self._paired(other, metric, np.divide)


@dataclass(frozen=True)
class Row(Measured):
    base: str
    noisy: bool
    snr: float | None  # of both sides, inf if clean; None if the SNR is not all that varies
    swept: dict[str, Any]
    det: Array
    tippett: Array
    bayes: Array


def by(rows: Iterable[Row], attribute: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(getattr(row, attribute), []).append(row)
    return groups
