"""Detection metrics. Tied scores move together, and the EER is the ROC convex hull's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import isotonic_regression

from vtspeaker.arrays import Array

FALSE_ALARM_WEIGHTS = {"old": 9.9, "new": 999.0}  # normalised costs of SRE08 and SRE10
DISCRIMINATION = ("eer", "min_dcf_old", "min_dcf_new", "min_cllr")
CALIBRATION = ("cllr", "act_dcf_old", "act_dcf_new")
METRICS = DISCRIMINATION + CALIBRATION
FEW_ERRORS = 30


def score_bins(scores: Array, targets: Array) -> Array:
    """Ranks that keep apart only what a target's score separates, so most trials share one."""
    levels = np.unique(scores[targets])
    below = np.searchsorted(levels, scores)
    return 2 * below + (np.append(levels, np.nan)[below] == scores)


@dataclass(frozen=True)
class Roc:
    """Weights of target and non-target trials in bins of rising score."""

    targets: Array
    nontargets: Array

    @classmethod
    def of(cls, scores: Array, targets: Array) -> Roc:
        levels, counts = np.unique(scores[targets], return_counts=True)
        others = np.sort(scores[~targets])
        edges = np.column_stack(
            [np.searchsorted(others, levels, side) for side in ("left", "right")]
        )
        binned = np.zeros(2 * len(levels) + 1)
        binned[1::2] = counts
        return cls(binned, np.diff(edges.ravel(), prepend=0, append=len(others)).astype(float))

    @cached_property
    def errors(self) -> tuple[Array, Array]:
        """Misses and false alarms at each threshold."""
        misses, rejected = (np.append(0, np.cumsum(w)) for w in (self.targets, self.nontargets))
        return misses, rejected[-1] - rejected

    @cached_property
    def rates(self) -> tuple[Array, Array]:
        misses, false_alarms = self.errors
        return misses / misses[-1], false_alarms / false_alarms[0]

    @cached_property
    def hull(self) -> Roc:
        total = self.targets + self.nontargets
        used = total > 0
        fit = isotonic_regression(self.targets[used] / total[used], weights=total[used])
        pooled = (
            np.add.reduceat(w[used], fit.blocks[:-1]) for w in (self.targets, self.nontargets)
        )
        return Roc(*pooled)

    def best_threshold(self, weight: float) -> int:
        misses, false_alarms = self.rates
        return int(np.argmin(misses + weight * false_alarms))

    def min_cost(self, weight: float) -> float:
        best = self.best_threshold(weight)
        return float(self.rates[0][best] + weight * self.rates[1][best])

    def discrimination(self) -> list[float]:
        """In the order of DISCRIMINATION."""
        hull = self.hull
        misses, false_alarms = hull.rates
        shares = np.array([np.diff(misses), -np.diff(false_alarms)]).clip(1e-300)
        min_cllr = float(np.sum(shares * np.log2(shares.sum(axis=0) / shares)) / 2)
        eer = float(np.interp(0, misses - false_alarms, misses))
        return [eer, *map(hull.min_cost, FALSE_ALARM_WEIGHTS.values()), min_cllr]


def trial_costs(llrs: Array, targets: Array) -> Array:
    """Shape (len(CALIBRATION), n_trials). A metric is the two classes' mean costs, added."""
    llrs = llrs.astype(np.float64)
    costs = [np.logaddexp(0, np.where(targets, -llrs, llrs)) / np.log(4)]
    for weight in FALSE_ALARM_WEIGHTS.values():
        accepted = llrs >= np.log(weight)
        costs.append(np.where(targets, ~accepted, weight * accepted))
    return np.array(costs)


def measure(scores: Array, targets: Array, llrs: Array | None) -> dict[str, float]:
    """The columns of metrics.tsv, without intervals. `llrs` are natural logs."""
    roc = Roc.of(scores, targets)
    n_target, n_nontarget = int(roc.targets.sum()), int(roc.nontargets.sum())
    actual = np.full(len(CALIBRATION), np.nan)
    if llrs is not None:
        actual = trial_costs(llrs, targets) @ np.where(targets, 1 / n_target, 1 / n_nontarget)
    row: dict[str, float] = {"n_target": n_target, "n_nontarget": n_nontarget}
    row |= dict(zip(METRICS, [*roc.discrimination(), *actual.tolist()], strict=True))
    for name, weight in FALSE_ALARM_WEIGHTS.items():
        misses, false_alarms = (int(e[roc.hull.best_threshold(weight)]) for e in roc.hull.errors)
        row |= {f"misses_{name}": misses, f"false_alarms_{name}": false_alarms}
    return row
