"""Time each stage beside its best peer, on one thread, and check that their results agree."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from inputs import COMPONENTS, DIM, SEGMENTS

from vtspeaker.arrays import Array
from vtspeaker.evaluation.markup import tsv
from vtspeaker.storage.atomic import write_text

HERE = Path(__file__).parent


def entries(ours: Array, theirs: Array) -> float:
    """Each of these measures is 0 for results that agree."""
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def typical_rows(ours: Array, theirs: Array) -> float:
    """The quietest frames differ, as each toolkit has its own floor."""
    return float(np.median(np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)))


def directions(ours: Array, theirs: Array) -> float:
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return float(1 - np.mean(np.vecdot(ours, theirs) / lengths))


def spans(ours: Array, theirs: Array) -> float:
    """Toolkits rotate their subspaces differently."""
    ours, theirs = (own.reshape(-1, own.shape[-1]).astype(float) for own in (ours, theirs))
    axes = np.linalg.qr(theirs)[0]
    return entries(axes @ (axes.T @ ours), ours)


def neighbours(ours: Array, theirs: Array) -> float:
    """Vectors of different extractors should find the same segments alike."""

    def nearest(vectors: Array) -> Array:
        unit = vectors - vectors.mean(axis=0)
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
        return np.argsort(unit @ unit.T)[:, -2]

    return float(np.mean(nearest(ours) != nearest(theirs)))


@dataclass(frozen=True)
class Stage:
    peer: str
    disagreement: Callable[[Array, Array], float]
    tolerance: float


STAGES = {
    "mfcc": Stage("Kaldi", typical_rows, 0.01),
    "ubm": Stage("hyperion", entries, 0.01),
    "stats": Stage("hyperion", entries, 0.01),
    "t_matrix": Stage("Kaldi", spans, 0.35),  # it moves the means too; no update gives 0.95
    "extract": Stage("Kaldi", directions, 0.005),
    "jfa": Stage("SIDEKIT", spans, 0.01),
    "plda": Stage("hyperion", entries, 0.05),
    "metrics": Stage("llreval", entries, 1e-6),
    "mvn_audio_to_vector": Stage("Kaldi", directions, 0.1),
    "vts_audio_to_vector": Stage("Kaldi", neighbours, 0.5),
}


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


def compared(name: str, folder: Path, peers: Path, repeats: int) -> dict[str, object]:
    stage, python, script = STAGES[name], peers / "bin/python", "python_peers"
    if stage.peer == "Kaldi":
        python, script = Path(sys.executable), "kaldi"
    theirs = name.removeprefix("mvn_").removeprefix("vts_")
    ours, peer = [], []
    for _ in range(repeats):
        ours.append(timed(sys.executable, "ours", name, folder, peers))
        peer.append(timed(python, script, theirs, folder, peers))
    gap = stage.disagreement(*(np.load(folder / f"{own}.npy") for own in ("ours", script)))
    if not gap <= stage.tolerance:
        raise SystemExit(f"{name}: the results differ by {gap:.3g}, over {stage.tolerance}")
    ours_s, peer_s = (min(run["seconds"] for run in runs) for runs in (ours, peer))
    return {
        "stage": name,
        "ours_s": round(ours_s, 3),
        "peer": stage.peer,
        "peer_s": round(peer_s, 3),
        "speedup": round(peer_s / ours_s, 1),
        "peak_mb": max(run["peak_mb"] for run in ours),
        "disagreement": float(f"{gap:.2g}"),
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
