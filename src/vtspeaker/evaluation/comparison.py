"""Two experiments side by side."""

import csv
import os
from pathlib import Path

import numpy as np

from vtspeaker.corpus.text import open_text
from vtspeaker.errors import InputError
from vtspeaker.evaluation.markup import Table
from vtspeaker.evaluation.metrics import METRICS
from vtspeaker.evaluation.rows import Measured
from vtspeaker.evaluation.tables import TITLES, shown, shown_difference

DRAWS_FILE = "scores/bootstrap.npz"
_SHOWN = ("eer", "min_dcf_old", "cllr")


def _load(name: Path) -> tuple[list[Measured], str]:
    """`name` is an experiment's name, its folder or its metrics.tsv."""
    places = [name, name / "metrics.tsv", "results" / name / "metrics.tsv"]
    if not (path := next((place for place in places if place.is_file()), None)):
        raise InputError(f"there is no {places[2]}; give an experiment's name or results folder")
    with open_text(path) as file:
        lines = list(csv.DictReader(file, delimiter="\t"))
    try:
        values = [{metric: float(line[metric]) for metric in METRICS} for line in lines]
        names = [(line["system"], line["backend"], line["condition"]) for line in lines]
        corpus = lines[0]["corpus"]
    except IndexError, KeyError, TypeError, ValueError:
        raise InputError(f"{path} is not as the workflow wrote it; run snakemake again") from None
    draws, trials = [None] * len(lines), [""] * len(lines)
    if (path.parent / DRAWS_FILE).exists():
        with np.load(path.parent / DRAWS_FILE, allow_pickle=False) as arrays:
            ours = np.array([list(own.values()) for own in values])
            # The table may have come from git since these draws were made.
            if ours.shape == arrays["values"].shape and np.allclose(
                ours, arrays["values"], 1e-5, equal_nan=True
            ):
                draws, trials = list(arrays["draws"]), arrays["trials"].tolist()
    parts = zip(names, values, draws, trials, strict=True)
    return [Measured(*own, *rest) for own, *rest in parts], corpus  # type: ignore[arg-type]


def _matches(row: Measured, others: list[Measured]) -> list[Measured]:
    """The same system and back end, or failing that the nearest thing."""
    same = [other for other in others if other.condition == row.condition]
    same = [other for other in same if other.system == row.system] or same
    return [other for other in same if other.backend == row.backend] or same


def compare(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> Table:
    (ours, our_corpus), (theirs, their_corpus) = _load(Path(first)), _load(Path(second))
    shared = {row.system for row in ours} & {row.system for row in theirs}
    pairs = [(a, b) for a in ours if a.system in shared or not shared for b in _matches(a, theirs)]
    if not pairs:
        raise InputError(f"{first} and {second} share no condition; name their conditions alike")
    header, body = ["system", "backend", "condition"], []
    for metric in _SHOWN:
        header += [f"{TITLES[metric]} A", "B", "B - A"]
    for a, b in pairs:
        body.append([" / ".join(dict.fromkeys(getattr(r, k) for r in (a, b))) for k in header[:3]])
        for metric in _SHOWN:
            body[-1] += [shown(metric, row.values[metric]) for row in (a, b)]
            body[-1].append(shown_difference(metric, *b.minus(a, metric)))
    notes = []
    if any(a.draws is None or b.draws is None for a, b in pairs):
        notes.append(f"No intervals: {DRAWS_FILE} is missing or old; run that experiment again.")
    elif any(a.trials != b.trials for a, b in pairs):
        notes.append("A row with no interval has different trials in A and B, so it is not paired.")
    if any(a.trials == b.trials != "" for a, b in pairs):
        notes.append("In parentheses, the paired 95% interval from resampling speakers.")
    for name, rows, side in (("A", ours, 0), ("B", theirs, 1)):
        used = {id(pair[side]) for pair in pairs}
        if alone := [f"{r.system}/{r.backend}/{r.condition}" for r in rows if id(r) not in used]:
            notes.append(f"Only in {name}: {', '.join(alone)}.")
    title = f"A: {first} ({our_corpus})\nB: {second} ({their_corpus})"
    return Table(title, "\n".join(notes), header, body)
