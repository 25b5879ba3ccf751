"""Running one job from its specification."""

import ctypes
import gc
import json
import platform
import resource
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from pydantic import validate_call

from vtspeaker import progress
from vtspeaker.errors import InputError, explain
from vtspeaker.parallel import workers
from vtspeaker.pipeline.code import code_digest

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _keep_freed_memory() -> None:
    """Otherwise page faults on temporary arrays take a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 512 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)


def _peak_mb() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 20
    # On Linux that figure starts from the size of the parent process.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) >> 10


def _run(output: Path, threads: int) -> str:
    spec = json.loads(output.with_suffix(".json").read_text())
    if code_digest(spec["modules"]) != spec["code"]:
        raise InputError("the code or a library changed during the run; run snakemake again")
    progress.job_label.set(spec["label"])
    gc.disable()  # searching the libraries' objects for garbage costs a third of a second a job
    stage, *_ = [import_module(module) for module in spec["modules"]]
    gc.freeze()
    gc.enable()
    with workers(threads):
        validate_call(stage.run)(output, **spec["parameters"])
    return str(spec["label"])


def run_job(output: Path, threads: int, log: Path) -> int:
    """Returns the exit status. The log gets the job's cost, or its error."""
    _keep_freed_memory()
    started = time.monotonic()
    try:
        label = _run(output, threads)
        usage = resource.getrusage(resource.RUSAGE_SELF)
        cost = {
            "job": label,
            "seconds": round(time.monotonic() - started, 2),
            "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
            "peak_mb": _peak_mb(),
        }
        log.write_text(json.dumps(cost) + "\n")
    except Exception as error:
        expected = isinstance(error, InputError | OSError)
        message = f"error: {explain(error)}" if expected else traceback.format_exc()
        print(message, file=sys.stderr)
        if not isinstance(error, OSError):
            log.write_text(message + "\n")
        return 1
    return 0
