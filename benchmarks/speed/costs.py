"""Usage: costs.py WORK_DIR NAME. What the jobs cost, from their logs, as the table NAME."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from pages import publish

_STAGES = {
    "Audio, mixing and features": "audio babble features",
    "UBMs": "ubm",
    "Statistics, with the noise EM": "statistics",
    "T matrices": "subspace",
    "I-vectors": "vectors",
    "Back ends to report": "backend scores calibration metrics results",
    "All": "*",
}


def _rows(work: Path) -> Iterator[dict[str, object]]:
    for stage, kinds in _STAGES.items():
        logs = (log for kind in kinds.split() for log in work.glob(f"{kind}/*.log"))
        jobs = [json.loads(log.read_text()) for log in logs]
        yield {
            "Stage": stage,
            "CPU seconds": f"{sum(job['cpu_seconds'] for job in jobs):,.0f}",
            "Largest job (MB)": f"{max(job['peak_mb'] for job in jobs):,}",
        }


if __name__ == "__main__":
    publish(sys.argv[2], _rows(Path(sys.argv[1])))
