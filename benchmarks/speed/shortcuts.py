"""Usage: shortcuts.py FOLDER. What pruning and early stopping cost the recipe's saved systems."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import recipes
from agreement import cosines
from pages import publish

from vtspeaker import Recogniser
from vtspeaker.arrays import Array
from vtspeaker.backend.scorer import Scorer
from vtspeaker.evaluation.metrics import measure
from vtspeaker.models import moments, noise_covariances, noise_estimation, subspace
from vtspeaker.storage.records import build
from vtspeaker.storage.saved_system import POOLED, load_system, save_system

_CONDITIONS = {"clean": "clean", "8": "8 dB"}
_LEAST_COSINE, _LEAST_SHARE, _MOST_RISE = 0.995, 0.99, 0.02
_EXACT = {
    moments: {"BEAM": 20.0, "KEPT_BEAM": 1e9},  # a smaller share is lost in a float32 sum
    noise_estimation: {"FIRST_BEAM": 1e9, "LEAST_MEAN_GAIN": 0},
    noise_covariances: {"LEAST_GAIN": 5e-4, "LEAST_COUNT": 0},
    subspace: {"_TOLERANCE": 1e-9},
}


@contextmanager
def _without_shortcuts(model: Path) -> Iterator[Recogniser]:
    saved, copy = load_system(model), model.with_suffix(".exact")
    saved.header.front_ends[:] = [
        replace(own, vts=own.vts and replace(own.vts, covariance_steps=1000))
        for own in saved.header.front_ends
    ]
    save_system(copy, saved)
    with ExitStack() as stack:
        for module, constants in _EXACT.items():
            stack.enter_context(patch.multiple(module, **constants))
        yield Recogniser(copy)
    copy.unlink()


def _row(model: Path, export: Path, condition: str) -> dict[str, object]:
    key = np.loadtxt(export / f"trials_eval_{condition}", str)
    names, pairs = np.unique(key[:, :2], return_inverse=True)
    lists = (file.read_text().splitlines() for file in export.glob("eval_*/wav.scp"))
    paths = dict(line.split(maxsplit=1) for lines in lists for line in lines)
    files = [paths[name] for name in names]
    scorer = build(Scorer, load_system(model).parts[0][POOLED])

    def eer(vectors: Array) -> float:
        scores = scorer.score(vectors, np.arange(len(names))[:, None], vectors, tuple(pairs.T))
        return measure(scores, key[:, 2] == "target", None)["eer"]

    fast = Recogniser(model).extract(files)
    with _without_shortcuts(model) as recogniser:
        exact = recogniser.extract(files)
    found, rise = cosines(fast, exact), eer(fast) / eer(exact) - 1
    share = np.mean(found > _LEAST_COSINE)
    return {
        "System": f"`{model.name.split('.')[0]}`",
        "Condition": _CONDITIONS[condition],
        "Segments": len(files),
        f"Cosine over {_LEAST_COSINE}": f"{share:.1%}" + (", missed" * int(share < _LEAST_SHARE)),
        "Least cosine": f"{found.min():.4f}",
        "Exact EER (%)": f"{100 * eer(exact):.2f}",
        "Its change": f"{rise:+.1%}" + (", missed" * int(rise > _MOST_RISE)),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    systems = [recipes.saved_system(folder, name) for name in ("mvn", "vts")]
    export = recipes.export(folder)
    publish("shortcuts", [_row(model, export, own) for model in systems for own in _CONDITIONS])
