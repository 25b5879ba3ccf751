"""Write results/<name>: tables, plots, the report, score files and saved systems."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vtspeaker.corpus.trials import Trials
from vtspeaker.evaluation.comparison import DRAWS_FILE
from vtspeaker.evaluation.metrics import METRICS
from vtspeaker.evaluation.rows import Row
from vtspeaker.progress import progress
from vtspeaker.stages.fusion_results import tables_of_fusions
from vtspeaker.stages.outcomes import About, Outcome
from vtspeaker.stages.presentation import present
from vtspeaker.storage.atomic import write_text
from vtspeaker.storage.published import file_name, publishing
from vtspeaker.storage.records import build, read_record, read_records
from vtspeaker.storage.saved_system import Header, SavedSystem, save_system
from vtspeaker.storage.trial_text import write_key, write_scores

_SCORES_NOTE = """Scores on {corpus}.
<system>.<backend>.<condition>.llr  enrol, test, calibrated natural-log likelihood ratio (unbounded)
<system>.<backend>.<condition>.raw  enrol, test, score before calibration
<condition>.key                     enrol, test, target or nontarget
"""
_UNCALIBRATED = (
    "There are too few evaluation speakers to calibrate by folds, so there are no likelihood "
    "ratios. Add speakers who have two sessions, or a dev split."
)


def _stem(outcome: Outcome) -> str:
    return f"{file_name(outcome.system)}.{outcome.backend}"


def _write_scores(folder: Path, about: About, trials: Trials, outcomes: Sequence[Outcome]) -> None:
    write_text(folder / "README.txt", _SCORES_NOTE.format(corpus=about.corpus))
    for outcome in progress(outcomes, "score files of system"):
        llrs = read_record(outcome.calibration)["llrs"]
        for condition, record in enumerate(read_records(outcome.scores)):
            for label in range(len(trials.labels)):
                name = file_name(about.condition_name(condition, trials, label))
                chosen, stem = trials.subset(label), f"{_stem(outcome)}.{name}"
                write_scores(folder / f"{stem}.raw", trials, chosen, record["scores"])
                if llrs.size:
                    write_scores(folder / f"{stem}.llr", trials, chosen, llrs[condition])
                if outcome is outcomes[0]:
                    names = trials.models.tolist(), trials.segments.tolist()
                    write_key(folder / f"{name}.key", *names, trials, chosen)


def _write_draws(path: Path, rows: Sequence[Row]) -> None:
    np.savez(
        path,
        draws=np.array([row.draws for row in rows]),
        trials=[row.trials for row in rows],
        values=[[row.values[metric] for metric in METRICS] for row in rows],
    )


def _save(folder: Path, about: About, outcome: Outcome, training_audio: list[str]) -> None:
    if not outcome.front_ends:
        return
    if summary := json.loads(read_record(outcome.calibration)["summary"].item()):
        conditions = ", ".join(condition.name for condition in about.conditions)
        summary["data"] = f"{about.corpus}, {summary['data']}, conditions {conditions}"
    header = Header(
        system=outcome.system,
        backend=outcome.backend,
        trained_on=about.trained_on,
        front_ends=outcome.front_ends,
        calibration=summary,
    )
    parts = [
        {
            name: {key: array for path in paths for key, array in read_record(path).items()}
            for name, paths in branches.items()
        }
        for branches in outcome.models
    ]
    system = SavedSystem(header, parts, np.array(training_audio))
    save_system(folder / f"{_stem(outcome)}.npz", system)


def run(
    output: Path,
    folder: Path,
    about: About,
    trials: Path,
    outcomes: list[Outcome],
    word_errors: list[list[Path]],
    training_audio: list[str],
) -> None:
    data = build(Trials, read_record(trials))
    rows = [row for outcome in outcomes for row in outcome.rows(about, data)]
    if not rows[0].tippett.size:
        about = dataclasses.replace(about, notes=[*about.notes, _UNCALIBRATED])
        print(f"note: {_UNCALIBRATED}")
    sre10_tables = tables_of_fusions(about, data, outcomes, rows, word_errors)
    with publishing(folder, output.stem, output.with_name("lock")) as staging:
        summary = present(staging, about, outcomes, rows, sre10_tables)
        _write_scores(staging / "scores", about, data, outcomes)
        _write_draws(staging / DRAWS_FILE, rows)
        for outcome in outcomes:
            _save(staging / "models", about, outcome, training_audio)
    print(f"\n{summary.text()}\n\nThe full report is {folder / 'report.html'}\n")
