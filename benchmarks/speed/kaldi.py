"""Kaldi's side of each stage, with our models, at its fastest settings. It must be on PATH."""

import sys
from pathlib import Path

import numpy as np
from kaldi_files import read_matrices
from timing import Work, main

from vtspeaker.arrays import Array
from vtspeaker.storage.embeddings import read_embeddings
from vtspeaker.storage.records import read_record

sys.path.append(str(Path(__file__).parents[1]))
from kaldi_steps import MFCC, shell

_CEPSTRA = (
    f"compute-mfcc-feats {MFCC} --num-mel-bins=24 --window-type=hamming --use-energy=false "
    "--cepstral-lifter=0 --remove-dc-offset=false scp:{here}/wav.scp ark:{here}/mfcc.ark"
)
_POSTERIORS = """gmm-global-get-post --n=20 --min-post=0.025 {here}/ubm ark:{frames} ark:- |
    scale-post ark:- 0.2 ark:{frames}.post"""
_EXTRACT = """ivector-extract --compute-objf-change=false {here}/extractor \
    ark:{frames} ark:{frames}.post ark:{here}/vectors.ark"""


def _vectors(folder: Path) -> Array:
    return np.array(list(read_embeddings([folder / "vectors.ark"]).values()))[:, 1:]


def mfcc(folder: Path) -> Work:
    def work() -> Work:
        shell(_CEPSTRA, here=folder)
        return lambda: np.concatenate(read_matrices(folder / "mfcc.ark", "F"))[:, 1:]

    return work


def _with_posteriors(folder: Path, script: str, result: Work) -> Work:
    words = {"here": folder, "frames": folder / "frames.ark"}
    shell(_POSTERIORS, **words)
    return lambda: shell(script, **words) or result


def t_matrix(folder: Path) -> Work:
    def whitened() -> Array:
        matrices = np.array(read_matrices(folder / "updated", "D"))
        return matrices / np.sqrt(read_record(folder / "mvn.rec")["covariances"][..., 0])

    script = """ivector-extractor-acc-stats --update-variances=false --compute-auxf=false \
            {here}/extractor ark:{frames} ark:{frames}.post {here}/sums
        ivector-extractor-est --gaussian-min-count=0 {here}/extractor {here}/sums {here}/updated"""
    return _with_posteriors(folder, script, whitened)


def extract(folder: Path) -> Work:
    return _with_posteriors(folder, _EXTRACT, lambda: _vectors(folder))


def audio_to_vector(folder: Path) -> Work:
    script = (
        _CEPSTRA
        + """
        compute-vad --vad-energy-threshold=0 --vad-energy-mean-scale=0.85 \
            ark:{here}/mfcc.ark ark:{here}/vad.ark
        add-deltas ark:{here}/mfcc.ark ark:- |
            select-voiced-frames ark:- ark,s,cs:{here}/vad.ark ark:{here}/speech.ark
        compute-cmvn-stats ark:{here}/speech.ark ark:- |
            apply-cmvn --norm-vars=true ark,s,cs:- ark:{here}/speech.ark ark:{frames}
        """
        + f"{_POSTERIORS}\n{_EXTRACT}"
    )
    words = {"here": folder, "frames": folder / "own_frames.ark"}
    return lambda: shell(script, **words) or (lambda: _vectors(folder))


if __name__ == "__main__":
    main({stage.__name__: stage for stage in (mfcc, t_matrix, extract, audio_to_vector)})
