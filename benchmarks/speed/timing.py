"""One timed run of one stage, in a process of its own. The peers' older Python imports this too."""

import json
import re
import resource
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

# A stage reads its inputs from a folder, untimed, and returns the work to time.
Work = Callable[[], Any]
Stage = Callable[[Path], Work]

_WARM_UP_BELOW = 3.0  # seconds; in longer runs, what a first call loads does not count for much


def main(stages: Mapping[str, Stage]) -> None:
    """Arguments: STAGE FOLDER OUTPUT. Prints the cost, and saves the result as an array.

    Work that leaves its result in a file returns a function that reads it.
    """
    name, folder, output = sys.argv[1:]
    work = stages[name](Path(folder))
    for _ in range(2):
        started = time.perf_counter()
        result = work()
        if (seconds := time.perf_counter() - started) > _WARM_UP_BELOW:
            break
    # getrusage would count the parent's memory too.
    peak_mb = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) >> 10
    peak_mb = max(peak_mb, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
    np.save(output, result() if callable(result) else result)
    print(json.dumps({"seconds": seconds, "peak_mb": peak_mb}))
