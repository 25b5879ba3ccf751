import sys

from vtspeaker.pipeline.workflow import Workflow
from vtspeaker.projects import ROOT

experiment = Workflow(config, workflow.configfiles, workflow.is_main_process)
spec = experiment.spec
WORK = experiment.work
RESULTS = experiment.config.results
DOWNLOADS = experiment.config.librispeech.download_to
RUN_JOB = [sys.executable, str(ROOT / "scripts/run_job.py")]
RUN_DOWNLOAD = [sys.executable, str(ROOT / "scripts/download.py")]
ENVIRONMENT = str(ROOT / "envs/conda.yaml")


wildcard_constraints:
    digest="[0-9a-f]{20}",


def planned(target, part):
    """Part of a plan's last job. Planning reads the corpus, so it waits for any downloads."""

    def after_downloads(wildcards):
        for subset in experiment.archives:
            checkpoints.download.get(subset=subset)
        return getattr(experiment.plan(target), part)

    return after_downloads


onstart:
    # With a rate limit, Snakemake 9.27 adds a once-a-second timer for every job that has ended,
    # and after some hundreds they take a whole core. No option turns the limit off.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
