"""Train Kaldi's recipe on an experiment's export, and score the trials of one or more exports."""

import argparse
import hashlib
import os
from pathlib import Path

from kaldi_steps import Kaldi

_CLEAN = ["train_clean"]
_MULTISTYLE, _AUGMENTED = [*_CLEAN, "train_train*dB_*"], [*_CLEAN, "train_speed*"]
TRAINING = {  # patterns of the exported folders for the UBM and T, and for the back end
    "multistyle": (_MULTISTYLE, _MULTISTYLE),
    "multistyle back end": (_CLEAN, _MULTISTYLE),
    "augmented": (_AUGMENTED, _AUGMENTED),
}


def _folders(export: Path, patterns: list[str]) -> list[Path]:
    return [file.parent for own in patterns for file in sorted(export.glob(f"{own}/wav.scp"))]


def train_and_score(
    kaldi: Kaldi, kind: str, components: int, dims: list[int], exports: list[Path]
) -> None:
    """One UBM serves every size of i-vector. Scores go beside its folder."""
    modelled, training = (_folders(exports[0], patterns) for patterns in TRAINING[kind])
    scored = {file.parent.name: file.parent for e in exports for file in e.glob("eval_*/wav.scp")}
    trials = {file.name: file for export in exports for file in export.glob("trials_*")}
    frames, vectors = kaldi.frames(list(scored.values())), kaldi.folder / "eval.ark"
    training_frames, training_vectors = kaldi.frames(training), kaldi.folder / "train.ark"
    first = slice(len(modelled))
    kaldi.train_ubm(training_frames[first], components)
    training_posteriors, posteriors = map(kaldi.posteriors, [training_frames, frames])
    for dim in dims:
        kaldi.start_extractor(dim)
        for _ in range(5):
            kaldi.update_extractor(training_frames[first], training_posteriors[first])
        kaldi.extract(training_frames, training_posteriors, training_vectors)
        kaldi.train_back_end(training, training_vectors, dim)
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
    train_and_score(kaldi, options.training, options.components, options.dims, options.exports)
