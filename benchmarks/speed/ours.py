"""Our side of each stage. Where the peer is Kaldi, which reads files, the time includes ours."""

from collections import deque
from pathlib import Path

import numpy as np
import recipes
from inputs import FRONT_ENDS, JFA_RANKS, audio_files, literal_analyses, models
from timing import Work, main

from vtspeaker.arrays import Array, seeded
from vtspeaker.backend.lda import SpeakerSums
from vtspeaker.backend.plda import train_plda
from vtspeaker.backend.scorer import picked_products
from vtspeaker.evaluation.metrics import measure
from vtspeaker.features.analysis import analyse
from vtspeaker.features.mfcc import mfcc
from vtspeaker.models.gmm import Gmm
from vtspeaker.models.jfa import train_jfa
from vtspeaker.models.moments import accumulate
from vtspeaker.models.subspace import Evidence
from vtspeaker.models.subspace_training import EmStep
from vtspeaker.models.ubm import em_step
from vtspeaker.parallel import workers
from vtspeaker.signal.audio import read_audio
from vtspeaker.storage.records import build, read_records, write_records
from vtspeaker.systems.extractor import ivectors


def cepstra(folder: Path) -> Work:
    def work() -> Work:
        settings, out = FRONT_ENDS["mvn"].features, folder / "cepstra.rec"
        found = (mfcc(read_audio(file), settings, timed=True)[0] for file in audio_files(folder))
        write_records(out, ({"cepstra": own} for own in found))
        return lambda: np.concatenate([record["cepstra"][:, 1:] for record in read_records(out)])

    return work


def ubm(folder: Path) -> Work:
    speech = dict(np.load(folder / "speech.npz"))
    return lambda: em_step(build(Gmm, speech), speech["frames"], np.full(60, 1e-3))[0].means


def stats(folder: Path) -> Work:
    speech = dict(np.load(folder / "speech.npz"))
    segments, density = np.split(speech["frames"], speech["ends"][:-1]), build(Gmm, speech).density
    return lambda: [accumulate(density, frames).first for frames in segments]


def t_matrix(folder: Path) -> Work:
    def work() -> Array:
        method, subspace = models(folder, "mvn")
        with (folder / "scratch").open("w+b") as scratch:
            records = read_records(folder / "statistics.rec")
            step = EmStep(subspace, lambda: map(method.evidence, records), scratch)
            matrix = step.maximise() @ np.linalg.cholesky(step.latent_covariance)
        write_records(folder / "updated.rec", [{"matrix": matrix}])
        return matrix

    return work


def extract(folder: Path) -> Work:
    statistics = folder / "statistics.rec"
    return lambda: list(ivectors(*models(folder, "mvn"), read_records(statistics)))


def jfa(folder: Path) -> Work:
    speech = np.load(folder / "speech.npz")
    segments = map(Evidence, speech["counts"], speech["first"], strict=True)
    sessions = [(k // 2, own) for k, own in enumerate(segments)].copy
    return lambda: train_jfa(sessions, [sessions], JFA_RANKS, 0, 1, seeded(0)).voices


def plda(folder: Path) -> Work:
    data = dict(np.load(folder / "synthetic.npz"))

    def work() -> Array:
        sums = SpeakerSums.empty(1 + data["speakers"].max(), data["training"].shape[1])
        sums.add(data["training"], data["speakers"])
        model, _ = deque(train_plda(sums, 10), 1)[0]
        factors = model.factors(data["enrolled"], np.ones(len(data["enrolled"])), data["tests"])
        return picked_products(*factors, tuple(data["pairs"]))

    return work


def metrics(folder: Path) -> Work:
    data = dict(np.load(folder / "synthetic.npz"))

    def work() -> list[float]:
        values = measure(data["scores"], data["targets"], None)
        return [values[name] for name in ("eer", "min_dcf_old", "min_dcf_new")]

    return work


def _audio_to_vector(folder: Path, base: str) -> list[Array]:
    method, subspace = models(folder, base)
    analyses = (
        analyse(read_audio(file), method.front_end.features) for file in audio_files(folder)
    )
    return list(ivectors(method, subspace, map(method.collect, analyses)))


def vts_literal(folder: Path) -> Work:
    (method, subspace), analyses = models(folder, "vts"), literal_analyses(folder)
    return lambda: list(ivectors(method, subspace, map(method.collect, analyses)))


def product_rate(_: Path) -> Work:
    square = np.ones((2000, 2000), np.float32)
    return lambda: (square @ square)[0, 0]


if __name__ == "__main__":
    own = (ubm, stats, t_matrix, extract, jfa, plda, metrics, vts_literal, product_rate)
    with workers(1):
        main(
            {stage.__name__: stage for stage in own}
            | {
                "mfcc": cepstra,
                "mvn_audio_to_vector": lambda folder: lambda: _audio_to_vector(folder, "mvn"),
                "vts_audio_to_vector": lambda folder: lambda: _audio_to_vector(folder, "vts"),
                "recipe": lambda folder: lambda: recipes.run(folder, "mvn"),
                "recipe_vts": lambda folder: lambda: recipes.run(folder, "mvn", "vts"),
            }
        )
