"""The jobs from a system's vectors to its metrics."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from vtspeaker.backend.calibration import Calibration
from vtspeaker.config.design import System
from vtspeaker.config.schema import STATISTICS_OF
from vtspeaker.config.sre10 import FRAMES_OF, SUBSYSTEMS
from vtspeaker.pipeline.audio_jobs import BASE_MB, AudioJobs
from vtspeaker.pipeline.exchange import Imported, ImportedScores
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.extractor_jobs import ExtractorJobs
from vtspeaker.pipeline.fusion_jobs import fusion_jobs
from vtspeaker.pipeline.jfa_jobs import JfaJobs
from vtspeaker.pipeline.jobs import Job
from vtspeaker.pipeline.speech_jobs import SpeechJobs
from vtspeaker.pipeline.svm_jobs import SvmJobs
from vtspeaker.pipeline.training_checks import widest_lda
from vtspeaker.pipeline.versions import Version, training_versions, trial_versions
from vtspeaker.settings import CalibrationSettings, FrontEnd, IvectorSettings, UbmSettings
from vtspeaker.storage.atomic import file_digest
from vtspeaker.storage.saved_system import SavedSystem

Outcome = dict[str, Any]  # the fields of `stages.outcomes.Outcome`, and `splits`, its scores


@dataclass(frozen=True)
class _Branch:
    """All of a system's part, or that for one sex."""

    vectors: Callable[[Version], list[Job]]
    models: list[Job]  # the back end last


def _sources(experiment: Experiment, imported: Imported, version: Version) -> list[Job]:
    vectors = imported.vectors[version]
    identity = [list(vectors), hashlib.sha256(np.array(list(vectors.values())).data).hexdigest()]
    records = [{"id": k, "quality": np.full(2, np.nan), "vector": v} for k, v in vectors.items()]
    return [experiment.workspace.source("vtspeaker.storage.records", identity, lambda: records)]


def _memory_mb(experiment: Experiment, per_score: int = 30) -> float:
    count = sum(len(own.trials.test) for own in experiment.trials.values())
    return BASE_MB + 200 + count * (200 + per_score * len(experiment.design.conditions)) / 1e6


def _scores(experiment: Experiment, label: str, parts: list[dict[str, _Branch]]) -> dict[str, Job]:
    """For each split that has trials."""
    jobs = {}
    for split, trials in experiment.trials.items():
        pairs = [trial_versions(experiment.config, split, c) for c in experiment.design.conditions]
        own = [
            [
                {"backend": b.models[-1], "vectors": [list(map(b.vectors, pair)) for pair in pairs]}
                for b in branches.values()
            ]
            for branches in parts
        ]
        jobs[split] = experiment.workspace.job(
            "scores", f"{label} scores", _memory_mb(experiment), trials=trials.job, parts=own
        )
    return jobs


def _evaluated(
    experiment: Experiment,
    label: str,
    parts: list[dict[str, _Branch]],
    settings: CalibrationSettings | None,
    saved: Calibration | None = None,
    scores: dict[str, Job] | None = None,
) -> Outcome:
    job, scores = experiment.workspace.job, scores or _scores(experiment, label, parts)
    trials = {split: own.job for split, own in experiment.trials.items()}
    calibration = job(
        "calibration",
        f"{label} calibration",
        _memory_mb(experiment, 100 if settings and settings.side_information else 30),
        scores=scores,
        trials=trials,
        settings=settings,
        saved=saved,
    )
    own = {"scores": scores["eval"], "calibration": calibration}
    metrics = job(
        "metrics", f"{label} metrics", _memory_mb(experiment), **own, trials=trials["eval"]
    )
    models = [{name: branch.models for name, branch in branches.items()} for branches in parts]
    return {"models": models, "metrics": metrics, "splits": scores, **own}


def _front_end(part: System) -> FrontEnd:
    settings = part.settings
    vts = settings.vts if STATISTICS_OF[part.base] == "vts" else None
    return FrontEnd(part.base, settings.features, vts, settings.ivector.posterior_scale)


def _trained(
    audio: AudioJobs, part: System, backend: str, imported: Imported | None
) -> dict[str, _Branch]:
    experiment, settings, branches = audio.experiment, part.settings, {}
    versions = training_versions(experiment.design, settings, backend)
    for name in experiment.branches(part):
        if imported:
            branch = _Branch(partial(_sources, experiment, imported), [])
        else:
            training = versions if settings.augmentation.copies else versions[:1]
            sizes = settings.ubm, settings.ivector
            jobs = ExtractorJobs(audio, part.name, name, _front_end(part), *sizes, training)
            branch = _Branch(cache(jobs.vectors), jobs.models)
        segments, lda = experiment.training_segments(versions, name), settings.lda
        widest = widest_lda(segments, imported.dim if imported else settings.ivector.dim)
        scorer = audio.job(
            "backend",
            f"{part.name} {backend} back end",
            BASE_MB + len(segments) / 100,
            vectors=[job for version in versions for job in branch.vectors(version)],
            speakers={segment.id: segment.speaker for segment in segments},
            lda=replace(lda, dim=widest) if lda.dim == "max" else lda,
            plda=settings.plda,
        )
        branches[name] = replace(branch, models=[*branch.models, scorer])
    return branches


def _outcomes(
    audio: AudioJobs, system: System, imported: Imported | ImportedScores | None
) -> Iterator[Outcome]:
    experiment, settings = audio.experiment, system.settings.calibration
    front_ends = [] if imported else [_front_end(part) for part in system.parts]
    about = {"system": system.name, "base": system.base, "swept": system.swept}
    for backend in experiment.design.backends_of(system):
        label = f"{system.name} {backend}"
        if isinstance(imported, ImportedScores):
            jobs = _evaluated(experiment, label, [], settings, scores=imported.jobs)
        else:
            parts = [_trained(audio, part, backend, imported) for part in system.parts]
            jobs = _evaluated(experiment, label, parts, settings)
        yield {"backend": backend, "front_ends": front_ends, **about, **jobs}


def _own_outcome(
    experiment: Experiment, system: System, scores: dict[str, Job], are_ratios: bool
) -> Outcome:
    settings = None if are_ratios else system.settings.calibration
    about = {"system": system.name, "base": system.base, "swept": system.swept}
    jobs = _evaluated(experiment, system.name, [], settings, scores=scores)
    return {"backend": "own", "front_ends": [], **about, **jobs}


def all_outcomes(
    speech: SpeechJobs, systems: list[tuple[System, Imported | ImportedScores | None]]
) -> list[Outcome]:
    """In the order of the systems. A fusion takes a part's multistyle back end if it has one."""
    planned: dict[str, list[Outcome]] = {}
    experiment = speech.experiment
    for system, imported in sorted(systems, key=lambda own: bool(own[0].members)):
        if system.members:
            parts = [max(planned[name], key=lambda own: own["backend"]) for name in system.members]
            fused, combinations = fusion_jobs(speech, system, [part["splits"] for part in parts])
            outcome = _own_outcome(experiment, system, {"eval": fused}, are_ratios=True)
            planned[system.name] = [
                outcome | {"parts": system.members, "combinations": combinations}
            ]
        elif system.base in SUBSYSTEMS:
            jobs = (JfaJobs if system.base in FRAMES_OF else SvmJobs)(speech, system)
            scores = {split: jobs.scores(split) for split in experiment.trials}
            planned[system.name] = [_own_outcome(experiment, system, scores, are_ratios=False)]
        else:
            planned[system.name] = list(_outcomes(speech.audio, system, imported))
    return [outcome for system, _ in systems for outcome in planned[system.name]]


def saved_outcome(audio: AudioJobs, saved: SavedSystem) -> Outcome:
    experiment, header = audio.experiment, saved.header
    assert experiment.config.model
    content = file_digest(experiment.config.model)

    def branch(part: int, name: str) -> _Branch:
        arrays = saved.parts[part][name]
        models = experiment.workspace.source(
            "vtspeaker.storage.saved_system", [content, part, name], partial(iter, [arrays])
        )
        components, _, dim = arrays["matrix"].shape
        sizes = UbmSettings(components), IvectorSettings(dim)
        jobs = ExtractorJobs(
            audio, header.system, name, header.front_ends[part], *sizes, [], models
        )
        return _Branch(jobs.vectors, [models])

    parts = [{name: branch(k, name) for name in own} for k, own in enumerate(saved.parts)]
    settings = experiment.config.calibration
    if header.calibration and header.calibration.has_side_information:
        settings = replace(settings, side_information=True)
    return {
        "system": header.system,
        "backend": header.backend,
        "base": "saved",
        "front_ends": header.front_ends,
        "swept": {"system": header.system},
        **_evaluated(experiment, header.system, parts, settings, header.calibration),
    }
