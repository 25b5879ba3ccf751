"""The result tables."""

import math
from collections.abc import Callable, Sequence
from itertools import product

from vtspeaker.evaluation.markup import FEW, Table
from vtspeaker.evaluation.metrics import FEW_ERRORS
from vtspeaker.evaluation.rows import Measured, Row, by

TITLES = {
    "eer": "EER (%)",
    "min_dcf_old": "Minimum oldDCF",
    "min_dcf_new": "Minimum newDCF",
    "min_cllr": "Minimum Cllr",
    "cllr": "Cllr",
    "act_dcf_old": "Actual oldDCF",
    "act_dcf_new": "Actual newDCF",
}
# Table 1 of Lei, Burget and Scheffer (2013): newDCF on PRISM.
_PAPER = {
    ("MVN", "clean"): {"clean": 0.082, "20": 0.350, "15": 0.661, "8": 0.975},
    ("MVN", "multistyle"): {"clean": 0.086, "20": 0.260, "15": 0.437, "8": 0.810},
    ("VTS", "clean"): {"clean": 0.146, "20": 0.179, "15": 0.269, "8": 0.639},
    ("VTS", "multistyle"): {"clean": 0.145, "20": 0.170, "15": 0.234, "8": 0.480},
}
_INTERVALS = "In parentheses, the 95% interval from resampling speakers."
_FEW = f"{FEW} rests on fewer than {FEW_ERRORS} errors of one kind."


def shown(metric: str, value: float, sign: str = "") -> str:
    if math.isnan(value):
        return "n/a"
    return f"{100 * value:{sign}.2f}" if metric == "eer" else f"{value:{sign}.3f}"


def shown_difference(metric: str, difference: float, low: float, high: float) -> str:
    bounds = (
        "" if math.isnan(low) else f" ({shown(metric, low, '+')} to {shown(metric, high, '+')})"
    )
    return shown(metric, difference, "+") + bounds


def heading(condition: str) -> str:
    return f"{condition} dB" if condition.lstrip("-").replace(".", "", 1).isdecimal() else condition


def figure(row: Measured, metric: str) -> str:
    values, errors = row.values, math.inf
    if metric == "eer":
        errors = values["eer"] * min(values["n_target"], values["n_nontarget"])
    elif metric.startswith("min_dcf"):
        errors = min(values[f"{kind}_{metric[-3:]}"] for kind in ("misses", "false_alarms"))
    return shown(metric, values[metric]) + (FEW if errors < FEW_ERRORS else "")


def _with_interval(row: Measured, metric: str) -> str:
    low, high = (shown(metric, row.values[f"{metric}_{end}"]) for end in ("low", "high"))
    return f"{figure(row, metric)} ({low}–{high})"


def _grid(rows: Sequence[Row], title: str, caption: str, cell: Callable[[Row], str]) -> Table:
    header = ["System", "Back end", *map(heading, by(rows, "condition"))]
    body = [[own[0].system, own[0].backend, *map(cell, own)] for own in by(rows, "name").values()]
    return Table(title, caption, header, body)


def main_tables(rows: Sequence[Row], corpus: str) -> list[Table]:
    """The paper's Table 1, then the same in the two metrics that rest on more errors."""
    new = _grid(
        rows,
        f"Table 1. Minimum newDCF on {corpus}",
        f"newDCF = Pmiss + 999 Pfa. In parentheses, the false alarms at that threshold. {_FEW}",
        lambda row: f"{figure(row, 'min_dcf_new')} ({row.values['false_alarms_new']})",
    )
    conditions = list(by(rows, "condition"))
    if len(set(conditions) & {"clean", "20", "15", "8"}) > 1:
        paper = [
            [f"Paper's {system} (other data)", backend]
            + [f"{figures[c]:.3f}" if c in figures else "" for c in conditions]
            for (system, backend), figures in _PAPER.items()
        ]
        source = " The paper's rows are those that Lei, Burget and Scheffer (2013) report on PRISM."
        new = Table(new.title, new.caption + source, new.header, new.rows + paper)
    eer = _grid(
        rows, f"EER (%) on {corpus}", f"{_INTERVALS} {_FEW}", lambda r: _with_interval(r, "eer")
    )
    old = _grid(
        rows,
        f"Minimum oldDCF on {corpus}",
        f"oldDCF = Pmiss + 9.9 Pfa. {_INTERVALS} {_FEW}",
        lambda row: _with_interval(row, "min_dcf_old"),
    )
    return [new, eer, old]


def calibration_tables(rows: Sequence[Row], corpus: str) -> list[Table]:
    def table(title: str, caption: str, *metrics: str) -> Table:
        return _grid(
            rows,
            f"{title} on {corpus}",
            caption,
            lambda row: " / ".join(shown(metric, row.values[metric]) for metric in metrics),
        )

    shared = "One calibration serves all conditions, and is not told the SNR."
    tables = [
        table("Cllr / its minimum", shared, "cllr", "min_cllr"),
        table(
            "Actual oldDCF / its minimum", "At the Bayes threshold.", "act_dcf_old", "min_dcf_old"
        ),
    ]
    if "cllr_as_saved" in rows[0].values:
        caption = "With the calibration that came in the saved system, and with this corpus's."
        tables.append(table("Cllr as saved / recalibrated", caption, "cllr_as_saved", "cllr"))
    return tables


def comparisons(rows: Sequence[Row], pairs: Sequence[Sequence[str]], corpus: str) -> list[Table]:
    """For each pair of systems, every back end of one against every back end of the other."""
    metrics, named = ("eer", "min_dcf_old", "cllr"), by(rows, "name").values()
    body = [
        [
            a.name,
            b.name,
            heading(a.condition),
            "{:.2f} ({:.2f} to {:.2f})".format(*a.over(b, "eer")),
        ]
        + [shown_difference(metric, *a.minus(b, metric)) for metric in metrics]
        for pair in pairs
        for both in product(*([own for own in named if own[0].system == name] for name in pair))
        for a, b in zip(*both, strict=True)
    ]
    header = ["A", "B", "Condition", "EER, A / B", *(f"{TITLES[m]}, A - B" for m in metrics)]
    caption = "In parentheses, the 95% interval on the same speaker draws."
    return [Table(f"Paired comparisons on {corpus}", caption, header, body)] if body else []


def trial_counts(rows: Sequence[Row], title: str = "Trials") -> Table:
    body = [
        [heading(name), f"{own[0].values['n_target']:,}", f"{own[0].values['n_nontarget']:,}"]
        for name, own in by(rows, "condition").items()
    ]
    return Table(title, "", ["Condition", "Target", "Non-target"], body)


def sweep_table(rows: Sequence[Row], corpus: str) -> Table:
    keys = list(dict.fromkeys(key for row in rows for key in row.swept))
    metrics = ("eer", "min_dcf_old")
    body = [
        [str(row.swept.get(key, "")) for key in keys] + [_with_interval(row, m) for m in metrics]
        for row in rows
    ]
    header = [*keys, *(TITLES[metric] for metric in metrics)]
    return Table(f"Sweep on {corpus}", f"{_INTERVALS} {_FEW}", header, body)
