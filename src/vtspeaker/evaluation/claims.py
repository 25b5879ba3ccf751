"""The paper's three claims, tested by paired differences."""

from collections.abc import Iterator, Sequence

from vtspeaker.evaluation.markup import Table
from vtspeaker.evaluation.rows import Row, by
from vtspeaker.evaluation.tables import TITLES, heading, shown_difference

_DECIDING = ("eer", "min_dcf_old")
_SHOWN = (*_DECIDING, "min_dcf_new")
_RULE = (
    "A claim reproduces if the 95% intervals of the differences in EER and in oldDCF lie below "
    "zero in every noisy condition, and in part if some do and none lies above. It is "
    "contradicted if some lie above zero and none below."
)


def _comparisons(rows: Sequence[Row]) -> Iterator[tuple[str, list[Row], list[Row]]]:
    """A VTS system meets the MVN system that is named like it, or else the first."""
    own = {(same[0].system, same[0].backend): same for same in by(rows, "name").values()}
    bases = {row.system: row.base for row in rows}
    baselines = [name for name, base in bases.items() if base == "mvn"]
    for system in (name for name, base in bases.items() if base in ("vts", "svts")):
        twin = system.replace(bases[system], "mvn")
        mvn = twin if twin in baselines else next(iter(baselines), "")
        for claim, ours, theirs in (
            ("VTS beats MVN in noise", (system, "clean"), (mvn, "clean")),
            (
                "VTS with a clean back end beats multistyle MVN",
                (system, "clean"),
                (mvn, "multistyle"),
            ),
            ("Multistyle adds to VTS", (system, "multistyle"), (system, "clean")),
        ):
            if ours in own and theirs in own:
                yield claim, own[ours], own[theirs]


def verdict(differences: Sequence[tuple[float, float, float]]) -> str:
    wins = sum(high < 0 for _, _, high in differences)
    if any(low > 0 for _, low, _ in differences):
        return "mixed" if wins else "contradicted"
    return "reproduces" if wins == len(differences) else "in part" if wins else "not shown"


def claim_tables(rows: Sequence[Row], corpus: str) -> list[Table]:
    verdicts, details = [], []
    for claim, ours, theirs in _comparisons([row for row in rows if row.noisy]):
        pairs = list(zip(ours, theirs, strict=True))
        names = [f"{side[0].system}, {side[0].backend}" for side in (ours, theirs)]
        verdicts.append(
            [claim, *names, verdict([a.minus(b, m) for a, b in pairs for m in _DECIDING])]
        )
        details += [
            [*names, heading(a.condition), *(shown_difference(m, *a.minus(b, m)) for m in _SHOWN)]
            for a, b in pairs
        ]
    if not verdicts:
        return []
    return [
        Table(f"The paper's claims on {corpus}", _RULE, ["Claim", "A", "B", "Verdict"], verdicts),
        Table(
            f"A minus B on {corpus}",
            "Below zero favours A. In parentheses, the 95% interval on the same speaker draws.",
            ["A", "B", "Condition", *(TITLES[metric] for metric in _SHOWN)],
            details,
        ),
    ]
