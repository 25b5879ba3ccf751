"""What the Snakefile asks for: the jobs that give an experiment's results, or its export."""

import json
import math
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from vtspeaker.config.design import Design
from vtspeaker.corpus.splits import by_speaker
from vtspeaker.errors import refuse
from vtspeaker.parallel import workers
from vtspeaker.pipeline.audio_jobs import BASE_MB, AudioJobs
from vtspeaker.pipeline.code import digest
from vtspeaker.pipeline.corpora import describe
from vtspeaker.pipeline.exchange import folder_name, kaldi_ids
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.jobs import Job, Workspace
from vtspeaker.pipeline.speech_jobs import SpeechJobs
from vtspeaker.pipeline.system_jobs import all_outcomes, saved_outcome
from vtspeaker.pipeline.training_checks import check_system
from vtspeaker.pipeline.versions import trial_versions
from vtspeaker.storage.atomic import write_text
from vtspeaker.storage.published import is_published

_CHECKING_THREADS = min(4, os.process_cpu_count() or 1)


def _read(design: Design) -> Experiment:
    workspace = Workspace(design.config.work_dir)
    workspace.remove_partial_files()
    with workers(_CHECKING_THREADS):
        return Experiment(design, workspace)


def _report_findings(experiment: Experiment) -> None:
    refuse(f"experiment {experiment.config.name}", experiment.findings.problems)
    for note in experiment.findings.notes:
        print(f"note: {note}", file=sys.stderr)


def _about(experiment: Experiment) -> dict[str, object]:
    """The fields of `stages.outcomes.About`."""
    config, design, saved = experiment.config, experiment.design, experiment.saved
    rows = [
        (s.id, s.speaker, s.split, s.session, s.sex, s.role, s.content)
        for segments in experiment.splits.values()
        for s in segments
    ]
    return {
        "name": config.name,
        "corpus": describe(config),
        "corpus_digest": digest(str(rows)),
        "trained_on": saved.header.trained_on if saved else describe(config),
        "splits": {
            split: {"speakers": len(by_speaker(own)), "segments": len(own)}
            | {"hours": round(sum(segment.seconds for segment in own) / 3600, 2)}
            for split, own in experiment.splits.items()
            if own
        },
        "notes": experiment.findings.notes,
        "conditions": [
            {
                "name": c.name,
                "snrs": [math.nan if side.varies else side.snr for side in (c.enrol, c.test)],
                "swept": design.swept_conditions[c.name],
            }
            | {"plain": c.enrol == c.test and not (c.test.seconds or c.test.noise or c.test.varies)}
            for c in design.conditions
        ],
        "config": config.model_dump(mode="json", exclude={"work_dir"}),
    }


@dataclass(frozen=True)
class Plan:
    job: str
    inputs: list[str]


def _demanded(job: Job, folder: Path) -> Plan:
    """The folder's name has no digest. Unless its stamp is the job's, it gets a newer input."""
    inputs = json.loads(job.output.with_suffix(".json").read_text())["inputs"]
    if not is_published(folder, job.digest):
        request, earlier = job.output.with_suffix(".request"), time.time() - 2
        write_text(request, str(earlier))  # Snakemake overlooks a file that has its old content
        for path in folder.glob("*"):
            if path.stat().st_mtime > earlier:
                os.utime(path, (earlier, earlier))
        inputs.append(str(request))
    return Plan(str(job.output), inputs)


def plan_results(design: Design) -> Plan:
    experiment = _read(design)
    systems = [(system, check_system(experiment, system)) for system in design.systems]
    _report_findings(experiment)
    audio, saved = AudioJobs(experiment), experiment.saved
    planned = [saved_outcome(audio, saved)] if saved else []
    planned += all_outcomes(speech := SpeechJobs(audio), systems)
    heard = (
        saved.training_audio.tolist() if saved else [s.source for s in experiment.splits["train"]]
    )
    job = audio.job(
        "results",
        "tables, plots and saved systems",
        BASE_MB,
        folder=design.config.results,
        about=_about(experiment),
        trials=experiment.trials["eval"].job,
        outcomes=planned,
        word_errors=speech.word_errors(),
        training_audio=sorted(set(heard)),
    )
    return _demanded(job, design.config.results)


def plan_export(design: Design) -> Plan:
    _report_findings(experiment := _read(design))
    audio, folders = AudioJobs(experiment), {}
    for version, segments in experiment.versions.items():
        name = folder_name(experiment, version)
        folders[name] = {
            "renderings": [audio.rendering(version, shard) for shard in audio.audio(version)],
            "utterances": {
                segment.id: (*kaldi_ids(segment, name), segment.sex) for segment in segments
            },
        }
    keys = [
        {
            "name": f"{split}_{condition.name}",
            "trials": own.job,
            "sides": [
                folder_name(experiment, version)
                for version in trial_versions(design.config, split, condition)
            ],
        }
        for split, own in experiment.trials.items()
        for condition in design.conditions
    ]
    folder = design.config.results.absolute() / "export"
    corpus = describe(design.config)
    job = audio.job(
        "export", "export", BASE_MB, folder=folder, corpus=corpus, data=folders, keys=keys
    )
    return _demanded(job, folder)
