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


def train(kaldi: Kaldi, data: Sequence[Path], components: int, dim: int, variances: bool) -> None:
    frames, vectors = kaldi.frames(data), kaldi.folder / "train.ark"
    kaldi.train_ubm(frames, components)
    posteriors = kaldi.posteriors(frames)
    kaldi.start_extractor(dim)
    for _ in range(5):
        kaldi.update_extractor(frames, posteriors, variances)
    kaldi.extract(frames, posteriors, vectors)
    kaldi.train_back_end(data, vectors, dim)


def score(kaldi: Kaldi, exports: Sequence[Path], out: Path) -> None:
    lists = (file for export in exports for file in export.glob("eval_*/wav.scp"))
    data = {file.parent.name: file.parent for file in lists}
    frames, vectors = kaldi.frames(list(data.values())), kaldi.folder / "eval.ark"
    kaldi.extract(frames, kaldi.posteriors(frames), vectors)
    trials = {file.name: file for export in exports for file in export.glob("trials_*")}
    kaldi.score(kaldi.project(vectors), list(trials.values()), out)


def training_folders(export: Path, kind: str) -> list[Path]:
    lists = (sorted(export.glob(f"{pattern}/wav.scp")) for pattern in TRAINING[kind])
    return [file.parent for files in lists for file in files]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", choices=TRAINING)
    parser.add_argument("components", type=int)
    parser.add_argument("dim", type=int)
    parser.add_argument("exports", type=Path, nargs="+", help="the first has the training audio")
    parser.add_argument("--work", type=Path, default=Path("work/kaldi"))
    options = parser.parse_args()
    name = f"{options.training}-{options.components}x{options.dim}"
    # Other folders are named after their noise and seed; the ids here change with the corpus.
    corpus = b"".join(
        path.read_bytes() for path in sorted(options.exports[0].glob("*_clean/utt2spk"))
    )
    shared = options.work / f"frames-{hashlib.sha256(corpus).hexdigest()[:12]}"
    kaldi = Kaldi(options.work / name, shared, os.cpu_count() or 1)
    data = training_folders(options.exports[0], options.training)
    train(kaldi, data, options.components, options.dim, variances=True)
    score(kaldi, options.exports, kaldi.folder)
