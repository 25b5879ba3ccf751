"""Train Kaldi's recipe on an experiment's export, and score the trials of one or more exports."""

import argparse
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from kaldi_steps import Kaldi

TRAINING = {  # patterns of the exported folders
    "multistyle": ["train_clean", "train_train*dB_*"],
    "augmented": ["train_clean", "train_speed*"],
}


def train(kaldi: Kaldi, data: Sequence[Path], posteriors: list[Path], dim: int) -> None:
    frames, vectors = kaldi.frames(data), kaldi.folder / "train.ark"
    kaldi.start_extractor(dim)
    for _ in range(5):
        kaldi.update_extractor(frames, posteriors)
    kaldi.extract(frames, posteriors, vectors)
    kaldi.train_back_end(data, vectors, dim)


def run(kaldi: Kaldi, kind: str, components: int, dims: list[int], exports: list[Path]) -> None:
    """One UBM serves every size of i-vector. Scores go beside its folder."""
    lists = (sorted(exports[0].glob(f"{pattern}/wav.scp")) for pattern in TRAINING[kind])
    training = [file.parent for files in lists for file in files]
    scored = {file.parent.name: file.parent for e in exports for file in e.glob("eval_*/wav.scp")}
    trials = {file.name: file for export in exports for file in export.glob("trials_*")}
    frames, vectors = kaldi.frames(list(scored.values())), kaldi.folder / "eval.ark"
    kaldi.train_ubm(kaldi.frames(training), components)
    training_posteriors, posteriors = map(kaldi.posteriors, [kaldi.frames(training), frames])
    for dim in dims:
        train(kaldi, training, training_posteriors, dim)
        kaldi.extract(frames, posteriors, vectors)
        kaldi.score(kaldi.project(vectors), list(trials.values()), Path(f"{kaldi.folder}x{dim}"))
    for file in training_posteriors + posteriors:
        file.unlink()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", choices=TRAINING)
    parser.add_argument("components", type=int)
    parser.add_argument("dims", type=int, nargs="+")
    parser.add_argument(
        "--exports", type=Path, nargs="+", required=True, help="the first has the training audio"
    )
    parser.add_argument("--work", type=Path, default=Path("work/kaldi"))
    options = parser.parse_args()
    # Other folders are named after their noise and seed; the ids here change with the corpus.
    corpus = b"".join(
        path.read_bytes() for path in sorted(options.exports[0].glob("*_clean/utt2spk"))
    )
    shared = options.work / f"frames-{hashlib.sha256(corpus).hexdigest()[:12]}"
    folder = options.work / f"{options.training}-{options.components}"
    kaldi = Kaldi(folder, shared, os.process_cpu_count() or 1)
    run(kaldi, options.training, options.components, options.dims, options.exports)
