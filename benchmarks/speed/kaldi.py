"""Kaldi's side of each stage, with our models, at its fastest settings. It must be on PATH."""

import shutil
import sys
from pathlib import Path

import numpy as np
import recipes
from inputs import COMPONENTS, DIM, models
from kaldi_files import read_matrices
from timing import Work, main

from vtspeaker.arrays import Array
from vtspeaker.storage.embeddings import read_embeddings

sys.path.append(str(Path(__file__).parents[1]))
from kaldi_recipe import train_and_score
from kaldi_steps import MFCC, Kaldi, shell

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
        return matrices / np.sqrt(models(folder, "mvn")[0].ubm.covariances[..., 0])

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


def recipe(folder: Path) -> Work:
    """Like our experiment, it trains the UBM and T on clean speech alone, and no variances."""
    export, out = recipes.export(folder), folder / "kaldi"
    shutil.rmtree(out, ignore_errors=True)
    script = "paste {scores} {key} | awk '{{print $3, $6}}' | compute-eer - > {scores}.eer"

    def work() -> list[float]:
        kaldi = Kaldi(out / "models", out / "frames", recipes.CORES, update_variances=False)
        train_and_score(kaldi, "multistyle back end", COMPONENTS, [DIM], [export])
        scores = {name: out / f"modelsx{DIM}/scores_eval_{name}" for name in recipes.CONDITIONS}
        for name, file in scores.items():
            shell(script, scores=file, key=export / f"trials_eval_{name}")
        return [float(Path(f"{file}.eer").read_text()) / 100 for file in scores.values()]

    return work


if __name__ == "__main__":
    main({stage.__name__: stage for stage in (mfcc, t_matrix, extract, audio_to_vector, recipe)})
