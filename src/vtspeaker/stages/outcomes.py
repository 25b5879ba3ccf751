"""What the results job is told of the experiment and of each system."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vtspeaker.corpus.trials import Trials
from vtspeaker.evaluation.rows import Row
from vtspeaker.settings import FrontEnd
from vtspeaker.storage.records import read_records


@dataclass(frozen=True)
class Condition:
    name: str
    snrs: tuple[float | None, float | None]  # enrolment, test; NaN if it varies
    plain: bool  # the SNR says all there is to say of it
    swept: dict[str, Any]


@dataclass(frozen=True)
class About:
    name: str
    corpus: str
    corpus_digest: str
    trained_on: str
    splits: dict[str, dict[str, int | float]]
    notes: list[str]
    conditions: list[Condition]
    config: dict[str, Any]

    def condition_name(self, condition: int, trials: Trials, label: int) -> str:
        """The trial list's own conditions are crossed with the config's."""
        name, listed = self.conditions[condition].name, str(trials.labels[label])
        if len(trials.labels) == 1:
            return name
        return listed if len(self.conditions) == 1 and name == "clean" else f"{listed}, {name}"


@dataclass(frozen=True)
class Outcome:
    system: str
    backend: str
    base: str
    front_ends: list[FrontEnd]  # of each part; none for another toolkit's system
    swept: dict[str, Any]
    models: list[dict[str, list[Path]]]  # for each part and branch
    scores: Path
    calibration: Path
    metrics: Path
    parts: tuple[str, ...] = ()  # of a fusion
    combinations: Path | None = None

    def rows(self, about: About, trials: Trials) -> Iterator[Row]:
        for record in read_records(self.metrics):
            index, label = record["place"].tolist()
            condition = about.conditions[index]
            snr = math.inf if condition.snrs[1] is None else condition.snrs[1]
            swept = self.swept | {"backend": self.backend} | condition.swept
            if len(trials.labels) > 1:
                swept["condition"] = f"{trials.labels[label]}, {swept.get('condition', '')}".strip(
                    ", "
                )
            yield Row(
                self.system,
                self.backend,
                about.condition_name(index, trials, label),
                json.loads(record["values"].item()),
                record["draws"],
                record["trials"].item(),
                self.base,
                condition.snrs != (None, None),
                snr if condition.plain and not label else None,
                swept,
                *(record[curve] for curve in ("det", "tippett", "bayes")),
            )
