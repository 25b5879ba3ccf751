"""One system with one back end in one condition: what tables and plots are made from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from vtspeaker.arrays import Array
from vtspeaker.evaluation.bootstrap import interval
from vtspeaker.evaluation.metrics import METRICS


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

    def minus(self, other: "Measured", metric: str) -> tuple[float, float, float]:
        """The difference, and its interval on the same draws (NaN if the trials differ)."""
        bounds = (float("nan"), float("nan"))
        if self.draws is not None and other.draws is not None and self.trials == other.trials:
            bounds = interval((self.draws - other.draws)[:, METRICS.index(metric)])
        return self.values[metric] - other.values[metric], *bounds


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
