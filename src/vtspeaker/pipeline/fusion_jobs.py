"""The jobs of a fusion."""

from dataclasses import replace

from vtspeaker.backend.calibration import speaker_splits
from vtspeaker.config.design import System
from vtspeaker.errors import InputError
from vtspeaker.pipeline.audio_jobs import BASE_MB
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.jobs import Job
from vtspeaker.pipeline.speech_jobs import SpeechJobs
from vtspeaker.pipeline.versions import trial_versions


def _check_folds(experiment: Experiment, system: System) -> None:
    trials = experiment.trials["eval"].trials
    first, second = trials.sides
    for name, own in trials.groups.items():
        targets = trials.targets[own]
        for _, kept in speaker_splits((first[own], second[own]), system.settings.calibration.folds):
            if targets[kept].all() or not targets[kept].any():
                raise InputError(
                    f"system {system.name}: too few speakers have target trials among {name} "
                    "trials to train it by folds; add speakers with two sessions, or a dev split"
                )


def _sides(speech: SpeechJobs, split: str) -> list[list[dict[str, list[Job]]]]:
    return [
        [
            {"segmentation": [job for _, job in speech.segmented(v)], "words": speech.all_words(v)}
            for v in trial_versions(speech.config, split, condition)
        ]
        for condition in speech.experiment.design.conditions
    ]


def fusion_jobs(
    speech: SpeechJobs, system: System, scores: list[dict[str, Job]]
) -> tuple[Job, Job | None]:
    """From each part's scores by split: the fused scores, and its small combinations if wanted."""
    experiment, settings = speech.experiment, system.settings.fusion
    if "dev" not in experiment.trials:
        _check_folds(experiment, system)
    trials = sum(len(own.trials.test) for own in experiment.trials.values())

    def job(kind: str, side_information: bool, combinations: int) -> Job:
        splits = {
            split: {
                "trials": own.job,
                "scores": [part[split] for part in scores],
                "sides": _sides(speech, split) if side_information else [],
            }
            for split, own in experiment.trials.items()
        }
        return speech.audio.job(
            kind,
            f"{system.name} {kind}",
            BASE_MB + 400 + 4e-4 * trials,
            splits=splits,
            calibration=system.settings.calibration,
            settings=replace(settings, combinations=combinations),
        )

    fused = job("fusion", settings.side_information, 0)
    return fused, job(
        "combinations", False, settings.combinations
    ) if settings.combinations else None
