"""Usage: interfaces.py FOLDER. What a user waits for, with the recipe's saved systems."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import recipes
from inputs import audio_files
from pages import publish

from vtspeaker import Recogniser

_COMMAND = [sys.executable, "-m", "vtspeaker"]


def _write_trials(folder: Path, scratch: Path) -> None:
    data = np.load(folder / "synthetic.npz")
    pairs = [f"model{enrol} test{test}" for enrol, test in data["pairs"].T.tolist()]
    labels = np.where(data["targets"], "target", "nontarget")
    for name, values in {"scores": data["scores"].astype(float).round(5), "key": labels}.items():
        lines = map("{} {}\n".format, pairs, values.tolist(), strict=True)
        (scratch / name).write_text("".join(lines))


def _tasks(folder: Path, scratch: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    files, command = audio_files(folder), partial(partial, recipes.execute, scratch, *_COMMAND)
    (scratch / "list.tsv").write_text("id\tpath\n" + "".join(f"{f.stem}\t{f}\n" for f in files))
    _write_trials(folder, scratch)
    yield "`vtspeaker --version`", command("--version")
    for system in ("mvn", "vts"):
        model, pair = recipes.saved_system(folder, system), [files[0], files[-1]]
        verify = partial(command, "verify", model, *pair)
        yield f"`{system}`: `verify`, the first time", verify(NUMBA_CACHE_DIR=f"{scratch}/{system}")
        yield f"`{system}`: `verify`", verify()
        (recogniser := Recogniser(model)).verify(*pair)
        yield f"`{system}`: `Recogniser.verify`", partial(recogniser.verify, *pair)
        yield f"`{system}`: `extract`", command("extract", model, "list.tsv", "vectors.npz")
        yield f"`{system}`: `Recogniser.extract`", partial(recogniser.extract, files)
    yield "`evaluate`, 6 million lines", command("evaluate", "scores", "key")
    idle = partial(recipes.execute, folder / "recipe", *recipes.command("mvn", "vts"))
    yield "`snakemake`, nothing to do", idle
    for cores in (1, 2):
        demo = partial(recipes.execute, scratch / str(cores), *recipes.SNAKEMAKE, "--cores", cores)
        yield f"`snakemake --cores {cores}`, the demo", demo


def _row(name: str, task: Callable[[], object]) -> dict[str, object]:
    started = time.perf_counter()
    task()
    return {"Interface": name, "Seconds": f"{time.perf_counter() - started:.2f}"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tasks = _tasks(Path(sys.argv[1]).absolute(), Path(scratch))
        publish("interfaces", [_row(*task) for task in tasks])
