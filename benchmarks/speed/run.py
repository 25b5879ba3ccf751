"""Time each stage beside its best peer, and check that their results agree."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import agreement
import numpy as np
from inputs import COMPONENTS, DIM, NOISY, SEGMENTS
from pages import publish

from vtspeaker.arrays import Array
from vtspeaker.evaluation.markup import tsv
from vtspeaker.storage.atomic import write_text

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Stage:
    peer: str
    disagreement: Callable[[Array, Array], float]
    tolerance: float
    aim: float = 2


STAGES = {
    "mfcc": Stage("Kaldi", agreement.typical_rows, 0.01),
    "ubm": Stage("hyperion", agreement.entries, 0.01),
    "stats": Stage("hyperion", agreement.entries, 0.01),
    "t_matrix": Stage("Kaldi", agreement.spans, 0.35),  # it moves the means; no update gives 0.95
    "extract": Stage("Kaldi", agreement.directions, 0.005),
    "jfa": Stage("SIDEKIT", agreement.spans, 0.01),
    "plda": Stage("hyperion", agreement.entries, 0.05),
    "metrics": Stage("llreval", agreement.entries, 1e-6),
    "mvn_audio_to_vector": Stage("Kaldi", agreement.directions, 0.1, 3),
    "vts_audio_to_vector": Stage("Kaldi", agreement.neighbours, 0.5, 1),
    "vts_literal": Stage("NumPy", agreement.worst_direction, 0.005, 30),
    f"vts_literal_{NOISY}": Stage("NumPy", agreement.worst_direction, 0.005, 30),
    "recipe": Stage("Kaldi", agreement.excess_errors, 0.25, 4),
    "recipe_vts": Stage("Kaldi", agreement.excess_errors, 0.25, 1),
}
_SCRIPTS = {"Kaldi": "kaldi", "NumPy": "literal"}


def _flops(folder: Path) -> dict[str, float]:
    """In the dense matrix products that a stage cannot avoid."""
    scoring = 2 * len(np.load(folder / "speech.npz")["frames"]) * COMPONENTS * 121
    packed = COMPONENTS * DIM * (DIM + 1)
    posterior = 60 * packed + SEGMENTS * (packed + 2 * COMPONENTS * 60 * DIM + DIM**3 / 3)
    solving = COMPONENTS * (DIM**3 / 3 + 4 * 60 * DIM**2)
    return {
        "ubm": scoring,
        "stats": scoring,
        "extract": posterior,
        "t_matrix": 2 * posterior - 60 * packed + SEGMENTS * DIM**3 / 3 + solving,
        "plda": 2 * 6e6 * 200,
        "mvn_audio_to_vector": scoring + posterior,
    }


def timed(
    python: Path | str, script: str, stage: str, folder: Path, peers: Path
) -> dict[str, float]:
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    path = {"PATH": f"{os.environ['PATH']}{os.pathsep}{peers / 'bin'}"}
    command = [python, HERE / f"{script}.py", stage, folder, folder / f"{script}.npy"]
    done = subprocess.run(command, env=os.environ | threads | path, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{done.stderr[-3000:]}\n{script} failed in {stage}")
    return json.loads(done.stdout.splitlines()[-1])


_once = cache(timed)


def compared(name: str, folder: Path, peers: Path, repeats: int) -> dict[str, object]:
    stage, own = STAGES[name], name.removesuffix(f"_{NOISY}")
    folder = folder if own == name else folder / NOISY
    script = _SCRIPTS.get(stage.peer, "python_peers")
    python = sys.executable if stage.peer in _SCRIPTS else peers / "bin/python"
    theirs = own.removeprefix("mvn_").removeprefix("vts_").removesuffix("_vts")
    ours, peer = [], []
    for _ in range(1 if theirs == "recipe" else repeats):
        ours.append(timed(sys.executable, "ours", own, folder, peers))
        peer.append((_once if theirs == "recipe" else timed)(python, script, theirs, folder, peers))
    gap = stage.disagreement(*(np.load(folder / f"{side}.npy") for side in ("ours", script)))
    if not gap <= stage.tolerance:
        raise SystemExit(f"{name}: the results differ by {gap:.3g}, over {stage.tolerance}")
    ours_s, peer_s = (min(run["seconds"] for run in runs) for runs in (ours, peer))
    return {
        "stage": name,
        "ours_s": round(ours_s, 3),
        "peer": stage.peer,
        "peer_s": round(peer_s, 3),
        "speedup": round(peer_s / ours_s, 2),
        "peak_mb": max(run["peak_mb"] for run in ours),
        "aim": stage.aim,
        "disagreement": float(f"{gap:.2g}"),
    }


def _line(row: dict[str, Any]) -> dict[str, object]:
    share = row["share_of_product_rate"]
    return {
        "Stage": f"`{row['stage']}`",
        "Ours (s)": f"{row['ours_s']:.3g}",
        "Peer": row["peer"],
        "Its (s)": f"{row['peer_s']:.3g}",
        "Speed-up": f"{row['speedup']:.1f}",
        "Aim": f"{row['aim']}" + (", missed" if row["speedup"] < row["aim"] else ""),
        "Our MB": row["peak_mb"],
        f"Share of {row['product_gflops']} GFLOP/s": share and f"{share:.0%}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what inputs.py wrote")
    parser.add_argument("peers", type=Path, help="the environment of peers.yaml")
    parser.add_argument("--only", nargs="+", choices=STAGES, help="print these, and write nothing")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    places, rows = (options.folder.absolute(), options.peers.absolute()), []
    products = (timed(sys.executable, "ours", "product_rate", *places) for _ in range(5))
    rate = 2 * 2000**3 / min(run["seconds"] for run in products)
    flops = _flops(options.folder)
    for name in options.only or STAGES:
        row = compared(name, *places, options.repeats)
        share = round(flops[name] / rate / row["ours_s"], 2) if name in flops else ""
        rows.append(row | {"share_of_product_rate": share, "product_gflops": round(rate / 1e9)})
        print(*rows[-1].values(), sep="\t", flush=True)
    if not options.only:
        write_text(Path("results/benchmarks.tsv"), tsv(rows))
        publish("stages", map(_line, rows))
