"""The Snakefile's view of an experiment."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from vtspeaker.config.design import design
from vtspeaker.config.validation import check_yaml
from vtspeaker.corpus.archives import archive_of
from vtspeaker.errors import InputError, explain
lazy from vtspeaker.pipeline.plan import plan_export, plan_results  # slow, and not for nodes


@contextmanager
def _reporting() -> Iterator[None]:
    """End with the message alone, where Snakemake would bury it in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.stdout.flush()
        print(f"error: {explain(error)}", file=sys.stderr, flush=True)
        os._exit(1)


@cache
def _lock(folder: Path) -> FileLock:
    """Held until the process ends, however it ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "run.lock", timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is using {folder}; wait for it to end, or stop it") from None
    return lock


class Workflow:
    """Only the main process plans. On a cluster's nodes, rules read what it wrote."""

    def __init__(self, config: Mapping[str, Any], files: Iterable[str], is_main: bool) -> None:
        with _reporting():
            for file in files:
                check_yaml(Path(file))
            self.design = design(config)
            self.config = self.design.config
            self.work = self.config.work_dir
            if {"{", "}"} & set(str(self.work)):
                raise InputError("work_dir holds a brace, which Snakemake reads; choose another")
            corpus, settings = self.config.corpus, self.config.librispeech
            needed = corpus.kind == "librispeech" and corpus.path is None
            subsets = [*settings.train, *settings.eval] if needed else []
            self.archives = {subset: archive_of(subset, settings) for subset in subsets}
            if is_main:
                _lock(Path(".snakemake").resolve())
                _lock(self.work.resolve())
        self.plan = cache(self._plan)

    def spec(self, kind: str, key: str) -> Callable[[Any], Any]:
        """A rule's function for one entry of its job's specification."""
        return lambda wildcards: _read_spec(self.work / kind / f"{wildcards.digest}.json")[key]

    def _plan(self, target: str) -> object:
        with _reporting():
            return {"results": plan_results, "export": plan_export}[target](self.design)


@cache
def _read_spec(path: Path) -> dict[str, Any]:
    spec = json.loads(path.read_text())
    return {key: spec[key] for key in ("inputs", "label", "memory_mb")}
