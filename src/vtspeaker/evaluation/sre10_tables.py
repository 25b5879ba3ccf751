"""The tables and the figure of Scheffer et al. (2011), and the recogniser's errors."""

from collections.abc import Mapping, Sequence

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.evaluation.markup import FEW, Table
from vtspeaker.evaluation.metrics import FEW_ERRORS
from vtspeaker.evaluation.rows import Row, by
from vtspeaker.evaluation.tables import figure, heading, shown

# Table 2 of the paper, condition 5.
_PAPER = {
    "cep": (0.47, 0.14),
    "plp": (0.47, 0.14),
    "foc": (0.57, 0.16),
    "mllr": (0.47, 0.18),
    "ngram": (1.0, 0.90),
    "nasals": (0.73, 0.32),
    "pros": (0.99, 0.62),
    "sri1": (0.31, 0.09),
    "sri2": (0.29, 0.08),
}


def _names(rows: Sequence[Row]) -> list[str]:
    systems = [row.system for row in rows]
    return [row.system if systems.count(row.system) == 1 else row.name for row in rows]


def costs(rows: Sequence[Row], fusions: Sequence[str], corpus: str) -> list[Table]:
    """Table 2, and the fusions' actual costs."""
    conditions = by(rows, "condition")
    first = next(iter(conditions.values()))
    body = [
        [heading(name), *(f"{figure(r, 'min_dcf_new')} / {figure(r, 'min_dcf_old')}" for r in own)]
        for name, own in conditions.items()
    ]
    paper = ["{:.2f} / {:.2f}".format(*_PAPER[r.base]) if r.base in _PAPER else "" for r in first]
    minima = Table(
        f"Table 2. Minimum newDCF / oldDCF on {corpus}",
        f"{FEW} rests on fewer than {FEW_ERRORS} errors of one kind. The last row is what Scheffer "
        "et al. (2011) report for the telephone condition of NIST SRE 2010.",
        ["Condition", *_names(first)],
        [*body, ["Paper (other data)", *paper]],
    )
    metrics = ("act_dcf_old", "min_dcf_old", "act_dcf_new", "min_dcf_new")
    actual = Table(
        f"The fusions' decisions on {corpus}",
        "Actual costs are at the Bayes threshold. No weights saw the speakers that they score.",
        ["Condition", "System", "Actual oldDCF", "Minimum", "Actual newDCF", "Minimum"],
        [
            [heading(name), row.system, *(figure(row, metric) for metric in metrics)]
            for name, own in conditions.items()
            for row in own
            if row.system in fusions
        ],
    )
    return [minima, actual]


def gains(rows: Sequence[Row], parts: Mapping[str, Sequence[str]], corpus: str) -> Table:
    """Each fusion against the best of its parts."""
    body = []
    for name, own in by(rows, "condition").items():
        for row in (row for row in own if row.system in parts):
            able = (other for other in own if other.system in parts[row.system])
            best = min(able, key=lambda other: other.values["min_dcf_old"])
            ratios = (row.over(best, metric) for metric in ("min_dcf_old", "eer"))
            cells = ("{:.2f} ({:.2f} to {:.2f})".format(*ratio) for ratio in ratios)
            body.append([heading(name), row.system, best.system, *cells])
    return Table(
        f"Each fusion over its best part on {corpus}",
        "Below 1 favours the fusion. The best part has the lowest oldDCF on these trials. In "
        "parentheses, the 95% interval on the same speaker draws.",
        ["Condition", "Fusion", "Best part", "Ratio of minimum oldDCF", "Ratio of EER"],
        body,
    )


def best_combinations(
    parts: Sequence[str], members: Array, minima: Mapping[str, Array], corpus: str
) -> list[Table]:
    """`members` is (n_sets, n_parts); each condition's minima are (n_sets, 2), old and new."""
    sizes, tables = members.sum(axis=1), []
    for column, cost in ((1, "newDCF"), (0, "oldDCF")):
        body = []
        for name, own in minima.items():
            for size in np.unique(sizes).tolist():
                best = np.where(sizes == size, own[:, column], np.inf).argmin()
                marks = ["X" if member else "" for member in members[best]]
                body.append([heading(name), str(size), shown(cost, own[best, column]), *marks])
        tables.append(
            Table(
                f"Figure 1. Best combinations by {cost} (oracle choices) on {corpus}",
                "Each is the best of its size on the evaluation trials, so its figure is "
                "optimistic. Weights are trained as the fusion's are, without side information.",
                ["Condition", "Systems", f"Minimum {cost}", *parts],
                body,
            )
        )
    return tables


def word_errors(counts: Mapping[str, Sequence[tuple[int, int]]], corpus: str) -> Table:
    """Each condition has the errors and the reference words of its two sides."""
    body = [
        [heading(name), *(f"{100 * e / n:.1f} (of {n:,})" if n else "n/a" for e, n in sides)]
        for name, sides in counts.items()
    ]
    caption = "Of the words that the systems use. In parentheses, the words of the reference."
    return Table(
        f"Word error rate (%) on {corpus}", caption, ["Condition", "Enrolment", "Test"], body
    )
