"""Jobs, named by a digest of their settings, their code and their inputs.

A job whose output exists is therefore up to date, whatever experiment made it.
"""

import dataclasses
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vtspeaker.pipeline.code import code_digest, digest
from vtspeaker.storage.atomic import PARTIAL, write_text
from vtspeaker.storage.records import write_records


@dataclass(frozen=True)
class Job:
    digest: str
    output: Path


@dataclass(frozen=True)
class Located:
    """A parameter such as a path, which counts in the digest by what it stands for."""

    value: Any
    identity: Any


def _encode(value: Any, inputs: list[Path] | None) -> str:
    """With `inputs`, as the stage gets it, collecting them; without, as the digest sees it."""

    def convert(item: Any) -> Any:
        if isinstance(item, Job):
            if inputs is None:
                return item.digest
            inputs.append(item.output)
            return str(item.output)
        if isinstance(item, Located):
            return item.identity if inputs is None else item.value
        if isinstance(item, Path):
            return str(item)
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}

    return json.dumps(value, default=convert)


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._planned: set[str] = set()

    def remove_partial_files(self) -> None:
        """What killed jobs left."""
        for path in self.folder.glob(f"*/.*{PARTIAL}"):
            path.unlink(missing_ok=True)

    def _named(self, kind: str, code: str, identity: Any) -> Job:
        name = digest(_encode([kind, code, identity], None))
        return Job(name, self.folder / kind / f"{name}.rec")

    def job(
        self,
        kind: str,
        label: str,
        memory_mb: float,
        modules: Sequence[str] = (),
        /,
        **parameters: Any,
    ) -> Job:
        """A call of `vtspeaker.stages.<kind>.run`, which imports `modules` by name."""
        modules = [f"vtspeaker.stages.{kind}", *modules]
        code = code_digest(modules)
        job = self._named(kind, code, parameters)
        if job.digest not in self._planned:
            self._planned.add(job.digest)
            inputs: list[Path] = []
            spec = {
                "label": label,
                "modules": modules,
                "code": code,
                "memory_mb": 100 * round(memory_mb / 100),
                "parameters": json.loads(_encode(parameters, inputs)),
                "inputs": list(dict.fromkeys(map(str, inputs))),
            }
            path, text = job.output.with_suffix(".json"), json.dumps(spec)
            if not path.exists() or path.read_text() != text:
                write_text(path, text)
        return job

    def source(
        self, module: str, identity: Any, records: Callable[[], Iterable[Mapping[str, Any]]]
    ) -> Job:
        """A file that `module` makes from the user's own while planning, and so checks in time."""
        job = self._named("sources", code_digest([module]), identity)
        if not job.output.exists():
            write_records(job.output, records())
        return job
