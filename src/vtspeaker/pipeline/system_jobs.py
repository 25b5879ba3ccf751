"""The jobs from a system's vectors to its metrics."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from vtspeaker.config.design import System
from vtspeaker.config.schema import STATISTICS_OF
from vtspeaker.pipeline.audio_jobs import BASE_MB, AudioJobs
from vtspeaker.pipeline.exchange import Imported
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.extractor_jobs import ExtractorJobs
from vtspeaker.pipeline.jobs import Job
from vtspeaker.pipeline.training_checks import widest_lda
from vtspeaker.pipeline.versions import Version, training_versions, trial_versions
from vtspeaker.settings import CalibrationSettings, FrontEnd, IvectorSettings, UbmSettings
from vtspeaker.storage.atomic import file_digest
from vtspeaker.storage.saved_system import POOLED, SavedSystem


@dataclass(frozen=True)
class _Branch:
    """All of a system, or its part for one sex."""

    vectors: Callable[[Version], list[Job]]
    models: list[Job]  # the back end last


def _sources(experiment: Experiment, imported: Imported, version: Version) -> list[Job]:
    vectors = imported.vectors[version]
    identity = [list(vectors), hashlib.sha256(np.array(list(vectors.values())).data).hexdigest()]
    records = [{"id": k, "quality": np.full(2, np.nan), "vector": v} for k, v in vectors.items()]
    return [experiment.workspace.source("vtspeaker.storage.records", identity, lambda: records)]


def _evaluated(
    experiment: Experiment,
    label: str,
    branches: dict[str, _Branch],
    settings: CalibrationSettings,
    saved: SavedSystem | None = None,
) -> dict[str, object]:
    """The jobs among the fields of `stages.outcomes.Outcome`."""
    job, conditions = experiment.workspace.job, experiment.design.conditions
    trials = {split: own.job for split, own in experiment.trials.items()}
    count = sum(len(own.trials.test) for own in experiment.trials.values())
    memory = BASE_MB + 200 + count * (200 + 30 * len(conditions)) / 1e6
    scores = {}
    for split in trials:
        versions = [trial_versions(experiment.config, split, c) for c in conditions]
        parts = [
            {"backend": b.models[-1], "vectors": [list(map(b.vectors, pair)) for pair in versions]}
            for b in branches.values()
        ]
        scores[split] = job(
            "scores", f"{label} scores", memory, trials=trials[split], branches=parts
        )
    calibration = job(
        "calibration",
        f"{label} calibration",
        memory,
        scores=scores,
        trials=trials,
        settings=settings,
    )
    metrics = job(
        "metrics",
        f"{label} metrics",
        memory,
        scores=scores["eval"],
        calibration=calibration,
        trials=trials["eval"],
        saved_weights=saved and saved.header.calibration and saved.header.calibration.weights,
    )
    models = {name: branch.models for name, branch in branches.items()}
    return {
        "models": models,
        "scores": scores["eval"],
        "calibration": calibration,
        "metrics": metrics,
    }


def trained_outcomes(
    audio: AudioJobs, system: System, imported: Imported | None
) -> Iterator[dict[str, object]]:
    experiment, settings = audio.experiment, system.settings
    front_end, dim, extractors = None, settings.ivector.dim, {}
    if imported:
        dim = imported.dim
        extractors[POOLED] = _Branch(cache(partial(_sources, experiment, imported)), [])
    else:
        vts = settings.vts if STATISTICS_OF[system.base] == "vts" else None
        front_end = FrontEnd(system.base, settings.features, vts, settings.ivector.posterior_scale)
        for name in experiment.branches(system):
            jobs = ExtractorJobs(
                audio, system.name, name, front_end, settings.ubm, settings.ivector
            )
            extractors[name] = _Branch(cache(jobs.vectors), jobs.models)
    for backend in experiment.design.backends:
        label, branches = f"{system.name} {backend}", {}
        for name, extractor in extractors.items():
            segments, lda = experiment.members("train", name), settings.lda
            versions = training_versions(experiment.design, backend)
            scorer = audio.job(
                "backend",
                f"{label} back end",
                BASE_MB + len(segments) / 100,
                vectors=[job for version in versions for job in extractor.vectors(version)],
                speakers={segment.id: segment.speaker for segment in segments},
                lda=replace(lda, dim=widest_lda(segments, dim)) if lda.dim == "max" else lda,
                plda=settings.plda,
            )
            branches[name] = replace(extractor, models=[*extractor.models, scorer])
        names = {"system": system.name, "backend": backend, "base": system.base}
        about = names | {"front_end": front_end, "swept": system.swept}
        yield about | _evaluated(experiment, label, branches, settings.calibration)


def saved_outcome(audio: AudioJobs, saved: SavedSystem) -> dict[str, object]:
    experiment, header, branches = audio.experiment, saved.header, {}
    assert experiment.config.model
    content = file_digest(experiment.config.model)
    for name, arrays in saved.branches.items():
        models = experiment.workspace.source(
            "vtspeaker.storage.saved_system", [content, name], partial(iter, [arrays])
        )
        components, _, dim = arrays["matrix"].shape
        sizes = UbmSettings(components), IvectorSettings(dim)
        jobs = ExtractorJobs(audio, header.system, name, header.front_end, *sizes, models)
        branches[name] = _Branch(jobs.vectors, [models])
    names = {"system": header.system, "backend": header.backend, "base": header.front_end.base}
    about = names | {"front_end": header.front_end, "swept": {"system": header.system}}
    settings = experiment.config.calibration
    return about | _evaluated(experiment, header.system, branches, settings, saved)
