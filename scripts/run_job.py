"""Usage: run_job.py OUTPUT THREADS LOG. The job's specification lies beside its output."""

import sys
from pathlib import Path

from vtspeaker.pipeline.runner import run_job

output, threads, log = sys.argv[1:]
sys.exit(run_job(Path(output), int(threads), Path(log)))
