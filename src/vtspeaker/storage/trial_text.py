"""Writing keys and score files, one trial to a line."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.corpus.trials import Trials
from vtspeaker.parallel import slices
from vtspeaker.storage.atomic import replacing

_LINES = 100_000


def _write(
    path: Path,
    names: tuple[Sequence[str], Sequence[str]],
    pairs: tuple[Array, Array],
    separator: str,
    endings: Callable[[slice], Iterable[str]],
) -> None:
    models, tests = (np.array([name + separator for name in side], object) for side in names)
    with replacing(path) as file:
        for part in slices(len(pairs[0]), _LINES):
            cells = np.empty((part.stop - part.start, 3), object)
            cells[:, 0], cells[:, 1] = models[pairs[0][part]], tests[pairs[1][part]]
            cells[:, 2] = list(endings(part))
            file.write("".join(cells.ravel().tolist()).encode())


def write_key(
    path: Path,
    models: Sequence[str],
    tests: Sequence[str],
    trials: Trials,
    chosen: Array | slice,
    separator: str = "\t",
) -> None:
    labels = np.array(["nontarget\n", "target\n"], object)[trials.targets[chosen].view(np.int8)]
    pairs = trials.enrol[chosen], trials.test[chosen]
    _write(path, (models, tests), pairs, separator, labels.__getitem__)


def write_scores(path: Path, trials: Trials, chosen: Array, scores: Array) -> None:
    """Nine digits give a float32 back exactly, and with it every tie and every metric."""
    names, own = (trials.models.tolist(), trials.segments.tolist()), scores[chosen]
    pairs = trials.enrol[chosen], trials.test[chosen]
    _write(path, names, pairs, "\t", lambda part: map("%.9g\n".__mod__, own[part].tolist()))
